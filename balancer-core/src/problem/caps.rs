//! Ceilings on the regions of one table, or one key prefix, in each server, host, rack or zone.

use std::collections::BTreeMap;

use super::{eligibility::Eligibility, rules::Rule};
use crate::error::{Error, ErrorKind, Path};
use crate::model::{Cluster, IdMap, Level, Lists, PoolId, RegionId, ServerId, UnitId};
use crate::rule::Ceiling;
use crate::snapshot::ServerState;

/// Each rule counts each of its regions, and these take time and memory.
const MAX_CAPPED_REGIONS: usize = 20_000_000;
/// How far an even spread may be exceeded, so that two regions can trade places one at a time.
const SLACK: u32 = 1;

pub(crate) struct CappedUnit {
    pub(crate) rule: usize,
    pub(crate) level: Level,
    pub(crate) name: String,
    bound: Bound,
}

enum Bound {
    Regions(u32),
    /// Its regions, spread over a pool by the fractions with this number.
    Even {
        regions: f64,
        pool: PoolId,
        fractions: usize,
    },
}

#[derive(Default)]
pub(crate) struct Caps {
    pub(crate) units: Vec<CappedUnit>,
    /// For each region. Empty without units.
    units_of: Lists<UnitId>,
    /// For some pools and levels.
    fractions: Vec<Fractions>,
}

/// Each domain's part of a pool's capacity.
struct Fractions {
    of_domain: Vec<f64>,
    largest: f64,
}

/// The whole numbers on either side of a share, which are both as fair as a count can be.
#[inline]
pub(crate) fn whole_bounds(share: f64) -> (f64, f64) {
    const ROUNDING: f64 = 1e-6;
    let low = f64::from((share * (1.0 + ROUNDING)) as u32);
    (low, low + f64::from(share * (1.0 - ROUNDING) > low))
}

impl Caps {
    pub(super) fn new(cluster: &Cluster, rules: &[Rule], eligibility: &Eligibility) -> Self {
        let (mut caps, mut members) = (Self::default(), Vec::new());
        let mut known_fractions = IdMap::default();
        for (rule, cap) in rules.iter().enumerate().flat_map(|(number, rule)| {
            rule.setup.caps.iter().filter(|_| rule.is_in_force()).map(move |cap| (number, cap))
        }) {
            for unit in &cap.units {
                // An even spread is over the servers that the regions may use, which may differ.
                let mut parts = BTreeMap::<Option<PoolId>, Vec<RegionId>>::new();
                for region in unit.regions.iter() {
                    if cap.ceiling != Ceiling::Even {
                        parts.entry(None).or_default().push(region);
                    } else if !cluster.starts_on(region, ServerState::Cordoned) {
                        parts.entry(Some(eligibility.pool_id(region))).or_default().push(region);
                    }
                }
                for (pool, regions) in parts {
                    let bound = match (cap.ceiling, pool) {
                        (Ceiling::Regions(most), _) => Bound::Regions(most),
                        (Ceiling::Even, pool) => {
                            let pool = pool.unwrap_or(eligibility.pool_id(regions[0]));
                            let fractions =
                                *known_fractions.entry((pool, cap.level)).or_insert_with(|| {
                                    let servers = &eligibility.pools()[pool.index()].servers;
                                    caps.fractions
                                        .push(capacity_fractions(cluster, servers, cap.level));
                                    caps.fractions.len() - 1
                                });
                            Bound::Even { regions: regions.len() as f64, pool, fractions }
                        }
                    };
                    let id = UnitId::new(caps.units.len());
                    members.extend(regions.iter().map(|region| (region.index() as u32, id)));
                    caps.units.push(CappedUnit {
                        rule,
                        level: cap.level,
                        name: unit.name.clone(),
                        bound,
                    });
                }
            }
        }
        if !caps.units.is_empty() {
            caps.units_of = Lists::grouped(cluster.regions().len(), members);
        }
        caps
    }

    pub(super) fn check_size(rules: &[Rule]) -> Result<(), Error> {
        let units = rules.iter().flat_map(|rule| &rule.setup.caps).flat_map(|cap| &cap.units);
        let count: usize = units.map(|unit| unit.regions.len()).sum();
        if count > MAX_CAPPED_REGIONS {
            let message = format!(
                "the rules that cap or spread regions cover {count} in all, which is more than the \
                 limit of {MAX_CAPPED_REGIONS}. Remove those that overlap."
            );
            return Err(
                Error::config(Path::of("conditionals"), message).of_kind(ErrorKind::TooLarge)
            );
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn units_of(&self, region: RegionId) -> &[UnitId] {
        if self.units.is_empty() { &[] } else { self.units_of.get(region.index()) }
    }

    /// The domain in which a region of the unit counts on this server, if it counts there.
    #[inline]
    pub(crate) fn domain(
        &self,
        cluster: &Cluster,
        eligibility: &Eligibility,
        unit: UnitId,
        server: ServerId,
    ) -> Option<usize> {
        let CappedUnit { level, bound, .. } = &self.units[unit];
        match bound {
            Bound::Even { pool, .. } if !eligibility.pools()[pool.index()].contains(server) => None,
            _ => Some(cluster.domains(*level).of(server)),
        }
    }

    /// The most regions of the unit that the domain may hold.
    #[inline]
    pub(crate) fn ceiling(&self, unit: UnitId, domain: usize) -> u32 {
        match (&self.units[unit].bound, self.even_bounds(unit, domain)) {
            (Bound::Regions(most), _) => *most,
            (_, bounds) => bounds.map_or(0, |(_, high)| high) + SLACK,
        }
    }

    /// The fewest and the most regions of the unit that the domain holds in an even spread.
    #[inline]
    fn even_bounds(&self, unit: UnitId, domain: usize) -> Option<(u32, u32)> {
        let Bound::Even { regions, fractions, .. } = self.units[unit].bound else { return None };
        let (low, high) = whole_bounds(regions * self.fractions[fractions].of_domain[domain]);
        Some((low as u32, high as u32))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = UnitId> + use<> {
        (0..self.units.len()).map(UnitId::new)
    }

    pub(crate) fn is_even(&self, unit: UnitId) -> bool {
        matches!(self.units[unit].bound, Bound::Even { .. })
    }

    /// By how many regions a domain's count misses an even spread, if the unit is to have one.
    #[inline]
    pub(crate) fn unevenness(&self, unit: UnitId, domain: usize, count: u32) -> i64 {
        let miss = |(low, high): (u32, u32)| low.saturating_sub(count) + count.saturating_sub(high);
        self.even_bounds(unit, domain).map_or(0, miss).into()
    }

    /// The [`unevenness`](Self::unevenness) of all domains, if they held nothing.
    pub(crate) fn unevenness_when_empty(&self, unit: UnitId) -> i64 {
        let Bound::Even { regions, fractions, .. } = self.units[unit].bound else { return 0 };
        let Fractions { of_domain, largest } = &self.fractions[fractions];
        let domains = if regions * largest < 0.99 { 0 } else { of_domain.len() };
        (0..domains).map(|domain| self.unevenness(unit, domain, 0)).sum()
    }

    /// Such as `rack "/a" holds 5 regions of "t", over the cap of 4`.
    pub(crate) fn describe(
        &self,
        cluster: &Cluster,
        unit: UnitId,
        domain: usize,
        count: u32,
    ) -> String {
        let CappedUnit { level, name, .. } = &self.units[unit];
        let (place, most) = (cluster.domains(*level).describe(domain), self.ceiling(unit, domain));
        format!("{place} holds {count} regions of {name}, over the cap of {most}")
    }
}

fn capacity_fractions(cluster: &Cluster, servers: &[ServerId], level: Level) -> Fractions {
    let whole: f64 = servers.iter().map(|&server| cluster.capacity(server)).sum();
    let mut fractions = vec![0.0; cluster.domains(level).count()];
    for &server in servers {
        fractions[cluster.domains(level).of(server)] += cluster.capacity(server) / whole;
    }
    Fractions { largest: fractions.iter().copied().fold(0.0, f64::max), of_domain: fractions }
}
