//! A world as its master reports it.

use balancer_core::{Load, Region, Snapshot, Timestamp};

use super::state::{SimRegion, World};

impl World<'_> {
    /// The cluster with its true rates, at no particular time.
    pub(crate) fn truth(&self) -> Snapshot {
        Snapshot {
            taken_at: None,
            rate_samples: None,
            servers: self.servers.values().map(|server| server.stated.clone()).collect(),
            regions: self.regions.values().map(|region| self.describe(region)).collect(),
            table_groups: self.table_groups.clone(),
        }
    }

    /// The cluster as its master reports it.
    pub(crate) fn snapshot(&self) -> Snapshot {
        let mut snapshot = self.truth();
        snapshot.taken_at = Timestamp::UNIX_EPOCH.checked_add(self.now).ok();
        if self.is_recorded {
            return snapshot;
        }
        let added = self.scenario.model.adds_requests();
        for (region, truth) in snapshot.regions.iter_mut().zip(self.regions.values()) {
            let kinds = [
                (&mut region.read_rate, &mut region.read_count),
                (&mut region.write_rate, &mut region.write_count),
                (&mut region.cp_rate, &mut region.cp_count),
            ];
            for (kind, (rate, count)) in kinds.into_iter().enumerate() {
                *count = None;
                if added[kind] || rate.known().is_some() {
                    (*rate, *count) = (Load::Absent, Some(truth.counts[kind].round() as u64));
                }
            }
        }
        snapshot
    }

    fn describe(&self, region: &SimRegion) -> Region {
        let [read_rate, write_rate, cp_rate] = region.rates();
        let shares = |reported: bool, shares| reported.then(|| self.hosts.entries(shares));
        Region {
            server: region.on.map(|server| self.servers[server].stated.name.clone()),
            read_rate,
            write_rate,
            cp_rate,
            locality: shares(self.reports.locality, &region.blocks).unwrap_or_default(),
            cached: shares(self.reports.cache, &region.cache).unwrap_or_default(),
            ..region.base.clone()
        }
    }
}
