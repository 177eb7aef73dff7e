//! The range of the numbers in snapshots and configs.

/// The largest load, limit, capacity or weight. Sums of their squares must stay finite.
pub const MAX_AMOUNT: f64 = 1e15;
const MIN_CAPACITY: f64 = 1e-6;

pub(crate) fn check_amount(amount: f64) -> Result<f64, String> {
    if (0.0..=MAX_AMOUNT).contains(&amount) {
        Ok(amount)
    } else {
        Err(format!("{amount:?} is out of range. Use a number from 0 to {MAX_AMOUNT:e}."))
    }
}

pub(crate) fn check_capacity(capacity: f64) -> Result<f64, String> {
    if (MIN_CAPACITY..=MAX_AMOUNT).contains(&capacity) {
        Ok(capacity)
    } else {
        Err(format!(
            "a capacity of {capacity:?} is out of range. Use a number from {MIN_CAPACITY:e} to \
             {MAX_AMOUNT:e}; to empty a server, set `state: draining`."
        ))
    }
}
