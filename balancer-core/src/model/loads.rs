//! Validates what regions weigh and what servers may hold, and fills in unknown loads.

use std::collections::BTreeSet;

use super::validate::{bad_value, check_keys};
use super::{ids::LoadId, lists::Lists, regions::Regions};
use crate::amount::check_amount;
use crate::error::{Error, Path, did_you_mean};
use crate::snapshot::{
    Load, MAX_NAMED_LOADS, MAX_REQUEST_CASES, Region, Server, Snapshot, region_path,
};

/// With one sample, a burst would be taken for the rate.
const FEWEST_SAMPLES: f64 = 1.5;

/// A named load is weighed under its name, so it can't have one of these.
const COST_NAMES: [&str; 14] = [
    "region_count",
    "primary_count",
    "table_skew",
    "server_locality",
    "rack_locality",
    "cached",
    "replica_host",
    "replica_rack",
    "moves",
    "moved_mb",
    "cross_rack",
    "table_storefile_mb",
    "table_read_rate",
    "table_write_rate",
];

impl LoadId {
    /// The names of the loads that every cluster has, in the order of their ids.
    pub const BUILT_IN: [&str; 7] = [
        "regions",
        "primaries",
        "read_rate",
        "write_rate",
        "cp_rate",
        "storefile_mb",
        "memstore_mb",
    ];
    /// 1 for every region.
    pub const REGIONS: Self = Self::new(0);
    /// 1 for every region that is not a secondary replica.
    pub const PRIMARIES: Self = Self::new(1);
    /// Reads a second.
    pub const READ_RATE: Self = Self::new(2);
    /// Writes a second.
    pub const WRITE_RATE: Self = Self::new(3);
    /// Coprocessor calls a second.
    pub const CP_RATE: Self = Self::new(4);
    /// Megabytes in store files.
    pub const STOREFILE_MB: Self = Self::new(5);
    /// Megabytes in the memstore.
    pub const MEMSTORE_MB: Self = Self::new(6);

    /// The kinds of request.
    pub(crate) const REQUESTS: [Self; 3] = [Self::READ_RATE, Self::WRITE_RATE, Self::CP_RATE];

    pub(crate) fn is_named(self) -> bool {
        self > Self::MEMSTORE_MB
    }

    /// Requests, and named loads.
    pub(crate) fn is_traffic(self) -> bool {
        !self.is_count() && !self.is_size()
    }

    pub(crate) fn is_count(self) -> bool {
        self == Self::REGIONS || self == Self::PRIMARIES
    }

    pub(crate) fn is_size(self) -> bool {
        self == Self::STOREFILE_MB || self == Self::MEMSTORE_MB
    }
}

pub(super) struct Loads<'s> {
    pub(super) names: Vec<&'s str>,
    /// For each load, each region's amount; empty if all are 0.
    pub(super) columns: Vec<Vec<f64>>,
    /// For each load, whether any region reports it, if only as 0.
    pub(super) is_reported: Vec<bool>,
    /// Whether some traffic is counted, yet too few samples tell its rates.
    pub(super) lacks_rates: bool,
    pub(super) has_request_cases: bool,
    /// For each server, its ceilings.
    pub(super) limits: Lists<(LoadId, f64)>,
}

impl<'s> Loads<'s> {
    /// `servers` are the snapshot's, with the config's facts.
    pub(super) fn new(
        all: &'s Snapshot,
        servers: &[Server],
        regions: &Regions,
        trusts_any_rates: bool,
    ) -> Result<Self, Error> {
        let names = load_names(all)?;
        let mut columns = vec![Vec::new(); names.len()];
        let mut is_reported = vec![false; names.len()];
        let (mut is_counted, mut has_request_cases) = ([false; 3], false);
        for (index, (region, &id)) in all.regions.iter().zip(&regions.ids).enumerate() {
            let mut note = |load: usize, given: Load| {
                let amount = match given {
                    Load::Absent => return Ok(()),
                    Load::Unknown => f64::NAN,
                    Load::Known(amount) => {
                        is_reported[load] = true;
                        check_amount(amount).map_err(|why| {
                            bad_value(&region.name, load_path(index, load, names[load]), &why)
                        })?
                    }
                };
                if amount != 0.0 {
                    columns[load].resize(regions.info.len(), 0.0);
                    columns[load][id] = amount;
                }
                Ok::<(), Error>(())
            };
            for (load, given) in builtin_loads(region).into_iter().enumerate() {
                note(load, given)?;
            }
            for (name, given) in region.loads.iter() {
                note(names.iter().position(|known| known == name).unwrap_or_default(), *given)?;
            }
            let counts = [region.read_count, region.write_count, region.cp_count];
            for (is_counted, count) in is_counted.iter_mut().zip(counts) {
                *is_counted |= count.is_some_and(|count| count > 0);
            }
            check_forecast(region, index)?;
            has_request_cases |= !region.request_cases.is_empty();
        }
        for column in &mut columns {
            fill_unknown(column, regions);
        }
        let is_unrated = |kind: usize| is_counted[kind] && !is_reported[LoadId::REQUESTS[kind]];
        let may_be_a_burst = all.rate_samples.is_some_and(|samples| samples < FEWEST_SAMPLES);
        let unlimited =
            if may_be_a_burst && !trusts_any_rates { &LoadId::REQUESTS[..] } else { &[] };
        Ok(Self {
            limits: limits(all, servers, &names, unlimited)?,
            lacks_rates: may_be_a_burst || (0..is_counted.len()).any(is_unrated),
            names,
            columns,
            is_reported,
            has_request_cases,
        })
    }
}

fn check_forecast(region: &Region, index: usize) -> Result<(), Error> {
    let refusal = |key, why: &str| bad_value(&region.name, region_path(index, key), why);
    if region.request_cases.len() > MAX_REQUEST_CASES {
        return Err(refusal("request_cases", &format!("give at most {MAX_REQUEST_CASES}.")));
    }
    for &rate in &region.request_cases {
        check_amount(rate.into()).map_err(|why| refusal("request_cases", &why))?;
    }
    if region.split_share.is_some_and(|share| !(0.0..=1.0).contains(&share)) {
        return Err(refusal("split_share", "use a fraction from 0 to 1."));
    }
    Ok(())
}

fn builtin_loads(region: &Region) -> [Load; LoadId::BUILT_IN.len()] {
    let Region { read_rate, write_rate, cp_rate, storefile_mb, memstore_mb, .. } = *region;
    let primary = f64::from(region.primary().is_none()).into();
    [1.0.into(), primary, read_rate, write_rate, cp_rate, storefile_mb, memstore_mb]
}

fn load_path(region: usize, load: usize, name: &str) -> Path {
    if load < LoadId::BUILT_IN.len() {
        region_path(region, name)
    } else {
        region_path(region, "loads").key(name)
    }
}

/// The built-in loads, then the named ones sorted, as the order of a map must not matter.
fn load_names(snapshot: &Snapshot) -> Result<Vec<&str>, Error> {
    let mut named = BTreeSet::new();
    for (index, region) in snapshot.regions.iter().enumerate() {
        if region.loads.iter().len() > 1 {
            check_keys(&region.loads, || region_path(index, "loads"))?;
        }
        for name in region.loads.iter().map(|(name, _)| name.as_str()) {
            let message = if !named.insert(name) {
                continue;
            } else if LoadId::BUILT_IN.contains(&name) || COST_NAMES.contains(&name) {
                format!("{name:?} is built in. Rename this load, or move it out of `loads`.")
            } else if name.bytes().all(|byte| byte.is_ascii_digit()) {
                format!(
                    "{name:?} is no name for a load. If it is part of a number, drop the comma."
                )
            } else if named.len() > MAX_NAMED_LOADS {
                format!("with {name:?}, there are more named loads than {MAX_NAMED_LOADS}.")
            } else {
                continue;
            };
            return Err(Error::snapshot(region_path(index, "loads").key(name), message));
        }
    }
    Ok(LoadId::BUILT_IN.into_iter().chain(named).collect())
}

/// An unknown amount, NaN until now, is the mean of its table's known ones, or else of all.
fn fill_unknown(column: &mut Vec<f64>, regions: &Regions) {
    fn mean(amounts: &[f64]) -> Option<f64> {
        let known = || amounts.iter().filter(|amount| !amount.is_nan());
        Some(known().sum::<f64>() / known().count() as f64).filter(|mean| !mean.is_nan())
    }
    if !column.iter().any(|amount| amount.is_nan()) {
        return;
    }
    let Some(overall) = mean(column).filter(|&mean| mean > 0.0) else { return column.clear() };
    for table in &regions.tables {
        let amounts = &mut column[table.regions.clone()];
        let estimate = mean(amounts).unwrap_or(overall);
        amounts.iter_mut().filter(|amount| amount.is_nan()).for_each(|amount| *amount = estimate);
    }
}

fn limits(
    all: &Snapshot,
    servers: &[Server],
    names: &[&str],
    unlimited: &[LoadId],
) -> Result<Lists<(LoadId, f64)>, Error> {
    let mut limits = Lists::default();
    for (index, server) in servers.iter().enumerate() {
        let mut ceilings = Vec::new();
        for (name, most) in server.limits.iter() {
            let path = || Path::of("servers").index(index).key("limits").key(name);
            let most = check_amount(*most).map_err(|why| bad_value(&server.name, path(), &why))?;
            if let Some(load) = names.iter().position(|known| known == name) {
                ceilings.push((LoadId::new(load), most));
            } else if !all.regions.is_empty() {
                let fix = did_you_mean(name, names.iter().copied())
                    .unwrap_or_else(|| format!("Limit one of {names:?}."));
                if all.servers[index].limits.get(name).is_none() {
                    let message = format!("`servers` limits {name:?}, which no region has. {fix}");
                    return Err(Error::config(Path::of("servers"), message));
                }
                let why = format!("no region has such a load. {fix}");
                return Err(bad_value(&server.name, path(), &why));
            }
        }
        ceilings.retain(|(load, _)| !unlimited.contains(load));
        ceilings.sort_by_key(|&(load, _)| load);
        limits.push(ceilings);
    }
    Ok(limits)
}
