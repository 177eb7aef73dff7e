//! Validates where each region's bytes are stored or cached.

use foldhash::HashMap;

use super::validate::{bad_value, check_keys};
use super::{ids::HostId, lists::Lists, regions::Regions, servers::Servers};
use crate::amount::check_amount;
use crate::error::Error;
use crate::snapshot::{Entries, Region, Snapshot, region_path};

/// For each region, the share of its bytes on each host, sorted by host.
pub(crate) type ByteShares = Lists<(HostId, f64)>;

/// Reads one field of every region. Hosts without a server are left out.
pub(super) fn read_shares(
    snapshot: &Snapshot,
    servers: &Servers,
    regions: &Regions,
    key: &str,
    field: fn(&Region) -> &Entries<f64>,
) -> Result<ByteShares, Error> {
    let (mut shares, mut found) = (ByteShares::default(), Vec::<(HostId, f64)>::new());
    let mut spellings = HashMap::<&str, Option<HostId>>::default();
    // In the snapshot's order, which is that of its memory.
    for (index, region) in snapshot.regions.iter().enumerate() {
        let path = || region_path(index, key);
        for (name, share) in field(region).iter() {
            let share = check_amount(*share)
                .map_err(|why| bad_value(&region.name, path().key(name), &why))?;
            let look_up = || servers.hosts.get(&name.to_lowercase()).copied();
            let host = *spellings.entry(name).or_insert_with(look_up);
            found.extend(host.map(|host| (host, share.min(1.0))));
        }
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        if found.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            check_keys(field(region), path)?;
            // What is left are spellings of one host that differ in case.
            found.dedup_by_key(|(host, _)| *host);
        }
        shares.push(found.drain(..));
    }
    let mut by_id = ByteShares::default();
    for info in &regions.info {
        by_id.push(shares.get(info.index as usize).iter().copied());
    }
    Ok(by_id)
}
