//! What the benchmarks share: the clusters, and how a result is printed.

mod setup;
mod shapes;

pub use setup::{SIZES, Size, balancer, cluster, config_for, proposal_rules};
pub use shapes::{SHAPES, Shape};

use balancer_core::Score;

/// Whether the command line names no case, or a part of this one's name.
pub fn is_wanted(case: &str) -> bool {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    words.is_empty() || words.iter().any(|word| case.contains(word))
}

/// Starts a Markdown table for [`print_row`].
pub fn print_header() {
    println!("| Case | ms | Moves | Violations | Count peak | Read peak | Write peak | Locality |");
    println!("|---|---|---|---|---|---|---|---|");
}

/// A peak is followed by its floor where that is notable.
pub fn print_row(case: &str, milliseconds: f64, moves: usize, after: &Score) {
    let peak = |load| match after.peaks.get(load) {
        Some(peak) if peak.floor >= 1.02 => format!("{:.2} ({:.2})", peak.ratio, peak.floor),
        Some(peak) => format!("{:.2}", peak.ratio),
        None => String::new(),
    };
    let peaks = ["regions", "read_rate", "write_rate"].map(peak).join(" | ");
    let (violations, locality) = (after.total_violations(), after.locality.unwrap_or(1.0));
    println!("| {case} | {milliseconds:.0} | {moves} | {violations} | {peaks} | {locality:.3} |");
}
