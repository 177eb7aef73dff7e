//! The one place that puts reasons, obstacles and advice into words.

use std::fmt::{self, Display, Formatter};

use super::advice::{Advice, AdviceKind};
use super::reason::{Obstacle, Reason, ServerLoad, Source};
use crate::snapshot::Name;

/// What people call a load: "reads" for `read_rate`.
pub fn load_words(load: &str) -> String {
    match load {
        "read_rate" => "reads".into(),
        "write_rate" => "writes".into(),
        "cp_rate" => "coprocessor calls".into(),
        "primaries" => "primary replicas".into(),
        "storefile_mb" => "store files".into(),
        "memstore_mb" => "memstore".into(),
        other => other.escape_debug().to_string(),
    }
}

/// What a cost is about: "table spread" for `table_skew`.
pub fn cost_words(cost: &str) -> String {
    let words = match cost {
        "region_count" => "region counts",
        "primary_count" => "primary counts",
        "table_skew" | "spread_skew" => "table spread",
        "next_peak" => "the next peak",
        "server_locality" => "locality",
        "rack_locality" => "rack locality",
        "cached" => "warm caches",
        "replica_host" => "replicas on one host",
        "replica_rack" => "replicas in one rack",
        "host_balance" => "even hosts",
        "table_storefile_mb" => "the spread of tables' bytes",
        "table_read_rate" => "the spread of tables' reads",
        "table_write_rate" => "the spread of tables' writes",
        "moves" => "the number of moves",
        "moved_mb" => "the bytes that move",
        "copied_mb" => "the bytes that are copied",
        "cross_rack" => "moves between racks",
        "moved_requests" => "requests that meet a cold cache",
        load => return load_words(load),
    };
    words.to_owned()
}

/// An amount of a load, with its unit and about three digits: "160,000 a second", "4.2 GB".
pub fn amount_words(load: &str, amount: f64) -> String {
    match load {
        "regions" | "primaries" if amount.fract() == 0.0 => grouped(amount as u64),
        "read_rate" | "write_rate" | "cp_rate" => format!("{} a second", rounded(amount)),
        "storefile_mb" | "memstore_mb" if amount >= 1024.0 * 1024.0 => {
            format!("{} TB", rounded(amount / 1024.0 / 1024.0))
        }
        "storefile_mb" | "memstore_mb" if amount >= 1024.0 => {
            format!("{} GB", rounded(amount / 1024.0))
        }
        "storefile_mb" | "memstore_mb" => format!("{} MB", rounded(amount)),
        _ => rounded(amount),
    }
}

/// To three significant digits.
fn rounded(amount: f64) -> String {
    if amount <= 0.0 || !amount.is_finite() {
        return "0".into();
    }
    let decimals = 2 - amount.log10().floor() as i32;
    if decimals <= 0 {
        let step = 10f64.powi(-decimals);
        return grouped(((amount / step).round() * step) as u64);
    }
    let text = format!("{amount:.*}", decimals.min(9) as usize);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Such as "1 region is" and "2 regions are".
fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { one } else { many })
}

/// The reasons' clauses, in a row.
pub(crate) fn sentence(reasons: &[Reason]) -> String {
    let mut clauses = Vec::new();
    let mut reasons = reasons.iter().peekable();
    while let Some(reason) = reasons.next() {
        // The second reason is the first one's obstacle, with a count.
        if let Reason::Blocked { busiest, obstacle: Obstacle::CoolingDown } = reason
            && let Some(cooling) = reasons.next_if(|it| matches!(it, Reason::CoolingDown { .. }))
        {
            clauses.push(format!("{busiest}, but its regions can't leave: {cooling}"));
        } else {
            clauses.push(reason.to_string());
        }
    }
    clauses.join("; ")
}

impl Display for ServerLoad {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { label, load, amount, ratio, .. } = self;
        let verb = if load.ends_with("_rate") { "serves" } else { "holds" };
        let (label, what, amount) =
            (label.escape_debug(), load_words(load), amount_words(load, *amount));
        match ratio {
            0.0 => write!(f, "{label} {verb} no {what}"),
            ..0.01 => write!(f, "{label} {verb} under 1% of its share of {what} ({amount})"),
            ..1.0 => write!(
                f,
                "{label} {verb} {:.0}% of its share of {what} ({amount})",
                (100.0 * ratio).floor()
            ),
            ..1.5 => write!(f, "{label} {verb} {ratio:.2} times its share of {what} ({amount})"),
            _ => write!(f, "{label} {verb} {ratio:.1} times its share of {what} ({amount})"),
        }
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Offline { regions } => {
                write!(f, "{} offline", counted(*regions, "region is", "regions are"))
            }
            Self::Draining { regions } => {
                write!(f, "{} on a draining server", counted(*regions, "region is", "regions are"))
            }
            Self::Broken { rule, violations } => {
                write!(f, "rule {rule:?} has {}", counted(*violations, "violation", "violations"))
            }
            Self::Overloaded { busiest, source: None } => write!(f, "{busiest}"),
            Self::Overloaded { busiest, source: Some(Source { table, regions }) } => {
                let regions = counted(*regions, "region", "regions");
                write!(f, "{busiest}, mostly from {regions} of {}", table.escape_debug())
            }
            Self::Underfilled { emptiest } => write!(f, "{emptiest}"),
            Self::Improvable { cost } => f.write_str(&improvement(cost)),
            Self::Blocked { busiest, obstacle } => {
                let obstacle = common_obstacle_words(obstacle);
                write!(f, "{busiest}, but its regions can't leave: {obstacle}")
            }
            Self::Indivisible { busiest, region } => {
                write!(
                    f,
                    "{busiest}, and no move helps: region {region:?} alone is more than a server's share"
                )
            }
            Self::Tolerated { busiest } => {
                write!(f, "{busiest}, but moves would gain too little to be worth it")
            }
            Self::Idle { idlest } => {
                write!(f, "{idlest}, which alone is no reason to move a region")
            }
            Self::Waiting { server, until } => {
                let (server, until) =
                    (server.escape_debug(), until.strftime("%Y-%m-%d %H:%M:%S UTC"));
                write!(
                    f,
                    "{server} was emptied, so it is left alone until {until} in case it restarts"
                )
            }
            Self::CoolingDown { regions } => {
                write!(
                    f,
                    "{} down, and can move only for a rule",
                    counted(*regions, "region is cooling", "regions are cooling")
                )
            }
            Self::SmallRack { rack } => {
                write!(f, "rack {rack:?} has too few servers for its part of the replicas")
            }
            Self::NeedsRates => f.write_str(
                "loads are not balanced until more samples give their rates (or `force` is set)",
            ),
            Self::OutOfScope => f.write_str("the scope leaves out balancing"),
            Self::Forced => f.write_str("the search is forced"),
            Self::CutShort => f.write_str("the search was cut short before it began"),
            Self::Balanced => f.write_str("the cluster is balanced"),
        }
    }
}

fn improvement(cost: &str) -> String {
    match cost {
        "table_skew" | "spread_skew" => "tables lie unevenly on the servers".into(),
        "table_storefile_mb" => "tables' bytes lie unevenly on the servers".into(),
        "table_read_rate" | "table_write_rate" => {
            "tables' traffic lies unevenly on the servers".into()
        }
        "server_locality" | "rack_locality" => "regions are away from their blocks".into(),
        "rules" => "moves can bring the rules closer to their aim".into(),
        "cached" => "regions are away from their caches".into(),
        "replica_host" | "replica_rack" => "replicas of a region share a host or a rack".into(),
        "host_balance" => "hosts with several servers carry uneven loads".into(),
        "next_peak" => "by recent traffic, some server is likely to be overloaded soon".into(),
        "region_count" | "primary_count" => "moves can make the counts of regions more even".into(),
        "read_rate" | "write_rate" | "cp_rate" | "storefile_mb" | "memstore_mb" => {
            format!("moves can spread the {} more evenly", load_words(cost))
        }
        other => format!("moves can lower the cost {other:?}"),
    }
}

impl Display for Obstacle {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rule { rule } => return write!(f, "it would break rule {rule:?}"),
            Self::FrozenByRule { rule } => return write!(f, "rule {rule:?} freezes the region"),
            Self::SmallRack { racks, share } => {
                let racks: Vec<_> = racks.iter().map(|rack| format!("{rack:?}")).collect();
                return write!(
                    f,
                    "rack {} is too small, and its servers get at most {share} times their share of regions \
                     (`balance.small_rack_share`)",
                    racks.join(" or ")
                );
            }
            Self::NoRoom => "the other server has no room under its limits",
            Self::Crowds => "it would put replicas closer together",
            Self::NotLive => "only live servers receive regions",
            Self::Frozen => "the region is frozen",
            Self::Cordoned => "a cordoned server keeps its regions",
            Self::CoolingDown => "the region is cooling down, and moves only for a rule",
            Self::GroupDown => "the table's group has no live server, so it moves only for a rule",
            Self::NeedsRates => "without rates, regions move only for a rule",
            Self::Scope => "the scope leaves out such moves",
            Self::MetaMovesAlone => "meta needs a wave of its own, so it moves only for a rule",
            Self::Budget => "the budget is used up",
        })
    }
}

/// An obstacle that many moves meet, and not one move.
pub(crate) fn common_obstacle_words(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::NoRoom => "the other servers have no room under their limits".into(),
        other => other.to_string(),
    }
}

/// The sentence for an advice's figures.
pub(crate) fn describe_advice(advice: &Advice) -> String {
    let text = |name: &Option<Name>| name.clone().unwrap_or_default();
    let (region, table, load) = (text(&advice.region), text(&advice.table), text(&advice.load));
    let too_large = || {
        let keys = match (&advice.start_key, &advice.end_key) {
            (Some(start), Some(end)) if !start.is_empty() || !end.is_empty() => {
                format!(", keys {} to {},", key(start, "the first"), key(end, "the last"))
            }
            (Some(start), None) if !start.is_empty() => {
                format!(", from key {},", key(start, "the first"))
            }
            _ => String::new(),
        };
        let (ratio, amount) =
            (advice.ratio.unwrap_or(0.0), amount_words(&load, advice.amount.unwrap_or(0.0)));
        let (table, load) = (table.escape_debug(), load_words(&load));
        format!(
            "Region {region:?} of {table}{keys} alone has {ratio:.1} times a server's share of {load} ({amount})."
        )
    };
    match advice.kind {
        AdviceKind::Split => format!("{} Split it.", too_large()),
        AdviceKind::HotKey => format!(
            "{} Its last split left nearly all of the load in it, so another won't help: one row is hot, \
             or the keys rise. Salt the key.",
            too_large()
        ),
        AdviceKind::AddServers => {
            let (servers, group) =
                (counted(advice.count.unwrap_or(0), "server", "servers"), text(&advice.group));
            match &advice.load {
                Some(load) => format!(
                    "Add at least {servers} to group {group:?}: its limits on {} are too low for its regions.",
                    load_words(load)
                ),
                None => format!(
                    "Add at least {servers} to group {group:?}: rule {:?} can't be met with fewer.",
                    text(&advice.rule)
                ),
            }
        }
        AdviceKind::Compact => {
            let regions =
                counted(advice.regions.len() as u64, "region that reads", "regions that read");
            let first = text(&advice.regions.first().cloned());
            format!(
                "Run a major compaction on the {regions} the most data from other hosts, to make that data \
                 local. Start with {first:?}."
            )
        }
    }
}

/// A key is printable already, but for one that a snapshot has in raw form.
fn key(text: &str, empty: &str) -> String {
    if text.is_empty() {
        return empty.to_owned();
    }
    let shown = text.split('\\').map(|part| part.escape_debug().to_string());
    format!("\"{}\"", shown.collect::<Vec<_>>().join("\\"))
}

#[cfg(test)]
mod tests {
    use super::amount_words;

    #[test]
    fn amounts_have_three_digits_and_a_unit() {
        for (load, amount, words) in [
            ("read_rate", 160_432.7, "160,000 a second"),
            ("write_rate", 0.0512, "0.0512 a second"),
            ("cp_rate", 10.0, "10 a second"),
            ("storefile_mb", 4300.0, "4.2 GB"),
            ("regions", 12_345.0, "12,345"),
            ("cpu", 99.96, "100"),
        ] {
            assert_eq!(amount_words(load, amount), words);
        }
    }
}
