//! Numbers, names and sentences as people write them.

use std::fmt::{self, Display, Formatter};

use balancer_core::{Timestamp, amount_words};
use balancer_io::printable;

/// A whole number with its thousands apart: `24,000`.
#[derive(Debug)]
pub struct Grouped<N>(pub N);

impl<N: Copy + TryInto<u64>> Display for Grouped<N> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0.try_into().unwrap_or(u64::MAX) {
            number @ ..1000 => write!(f, "{number}"),
            number => write!(f, "{},{:03}", Grouped(number / 1000), number % 1000),
        }
    }
}

/// A number of things: `1 move`, `4,106 moves`.
#[derive(Debug)]
pub struct Count<N>(pub N, pub &'static str);

impl<N: Copy + TryInto<u64>> Display for Count<N> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let plural = if matches!(self.0.try_into(), Ok(1)) { "" } else { "s" };
        write!(f, "{} {}{plural}", Grouped(self.0), self.1)
    }
}

/// The planner's words, on one line and with a full stop.
#[derive(Debug)]
pub struct Sentence<'a>(pub &'a str);

impl Display for Sentence<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let stop = if self.0.ends_with(['.', '?']) { "" } else { "." };
        write!(f, "{}{stop}", printable(self.0))
    }
}

/// A size in the unit that suits it.
pub fn megabytes(amount: f64) -> String {
    amount_words("storefile_mb", amount)
}

/// 0.5 is `50.0%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// 1.5 is `1.50×`.
pub fn times(ratio: f64) -> String {
    format!("{ratio:.2}×")
}

/// A length of time, to two units: `40 s`, `1 h 5 min`.
pub fn duration(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    let ((large, large_unit), (small, small_unit)) = match seconds {
        ..60 => return format!("{seconds} s"),
        60..3600 => ((seconds / 60, "min"), (seconds % 60, "s")),
        3600..86_400 => ((seconds / 3600, "h"), (seconds / 60 % 60, "min")),
        _ => ((seconds / 86_400, "d"), (seconds / 3600 % 24, "h")),
    };
    match small {
        0 => format!("{large} {large_unit}"),
        _ => format!("{large} {large_unit} {small} {small_unit}"),
    }
}

/// `2027-01-04 12:05:00 UTC`.
pub fn moment(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

/// A name as printable text of at most 120 bytes.
pub fn name(text: &str) -> String {
    shortened(text, 120)
}

/// Printable text of at most `most_bytes`. It ends in `...` if it was cut.
pub fn shortened(text: &str, most_bytes: usize) -> String {
    const CUT: &str = "...";
    let shown = printable(&text[..text.ceil_char_boundary(most_bytes + 1)]);
    if shown.len() <= most_bytes {
        return shown.into_owned();
    }
    [&shown[..shown.floor_char_boundary(most_bytes.saturating_sub(CUT.len()))], CUT].concat()
}

/// The first `most` items, and how many follow: `a, b and 38 more`.
pub fn first_few(mut items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let first = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match items.len() {
        0 => first,
        more => format!("{first} and {} more", Grouped(more)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_as_people_write_them() {
        assert_eq!(Count(1_u32, "move").to_string(), "1 move");
        assert_eq!(Count(1_024_000_usize, "move").to_string(), "1,024,000 moves");
    }

    #[test]
    fn a_duration_has_at_most_two_units() {
        let words = [-5.0, 59.6, 90.0, 3930.0, 90_000.0].map(duration);
        assert_eq!(words, ["0 s", "1 min", "1 min 30 s", "1 h 5 min", "1 d 1 h"]);
    }

    #[test]
    fn text_is_cut_between_characters_and_after_escaping() {
        assert_eq!(shortened("abcdefgh", 8), "abcdefgh");
        assert_eq!(shortened("abcdefghi", 8), "abcde...");
        assert_eq!(shortened("ééééé", 8), "éé...");
        assert_eq!(shortened("\n\n\n\n\n", 9), r"\n\n\n...");
    }
}
