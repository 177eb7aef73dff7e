//! Leaves a server alone for a while after it was emptied: it is probably being restarted.

use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::hot_spot;
use super::key::{Key, address, key};
use super::track::{Departure, Track};
use crate::config::Config;
use crate::report::Plan;
use crate::snapshot::{Name, Server, ServerState, Snapshot};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Grace {
    /// By address.
    servers: HashMap<Key, Occupancy>,
    /// For each server group, when the latest server that was cordoned in it had been emptied.
    groups: HashMap<Key, f64>,
}

/// When a server last held regions, and how it last lost them all.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Occupancy {
    /// The number of the last snapshot that listed a region on it.
    occupied_in: u32,
    occupied_at: f64,
    /// Its regions were moved away while it ran.
    emptied_at: Option<f64>,
    /// Its regions were found elsewhere after it had stopped.
    crashed_at: Option<f64>,
    /// The number of the last snapshot in which it was dead, or a region of it was unassigned.
    failed_in: Option<u32>,
    /// The last plan wanted all its regions off it while it was live, so empty means no restart.
    is_being_cleared: bool,
}

impl Grace {
    /// Takes in that snapshot `number` lists a region on the server, or as having lost it.
    pub(super) fn occupy(&mut self, address: Key, is_assigned: bool, number: u32, now: f64) {
        let occupancy = self.servers.entry(address).or_default();
        if is_assigned {
            (occupancy.occupied_in, occupancy.occupied_at) = (number, now);
        } else {
            occupancy.failed_in = Some(number);
        }
    }

    /// A server is empty if no snapshot, whole or partial, has shown a region on it since one of
    /// these was last there. So the current snapshot's calls of [`Self::occupy`] come first.
    ///
    /// Only one that is seen running and empty, under the same start code, was emptied on purpose.
    pub(super) fn depart(
        &mut self,
        servers: &[Server],
        departures: &[Departure],
        number: u32,
        now: f64,
    ) {
        let mut running = HashSet::default();
        for server in servers {
            if server.state != ServerState::Dead {
                running.insert(key(&server.name));
            } else if let Some(occupancy) = self.servers.get_mut(&address(&server.name)) {
                occupancy.failed_in = Some(number);
            }
        }
        for departure in departures {
            let Some(occupancy) = self.servers.get_mut(&departure.from) else { continue };
            if occupancy.occupied_in != departure.last_there_in || occupancy.is_being_cleared {
                continue;
            }
            let has_failed =
                occupancy.failed_in.is_some_and(|failed_in| failed_in >= departure.last_there_in);
            let still_runs = departure.server.is_some_and(|server| running.contains(&server));
            *(if still_runs && !has_failed {
                &mut occupancy.emptied_at
            } else {
                &mut occupancy.crashed_at
            }) = Some(now);
        }
    }

    /// Takes in which servers the plan clears: at once, or over several plans to dedicate them.
    pub(super) fn note(&mut self, snapshot: &Snapshot, plan: &Plan) {
        let moved: HashSet<&Name> = plan.moves.iter().map(|step| &step.region).collect();
        let belonging: Vec<HashSet<&Name>> = plan
            .dedicated
            .iter()
            .map(|one| one.tables.iter().chain(&one.regions).collect())
            .collect();
        let mut kept_for = HashMap::<&Name, &HashSet<&Name>>::default();
        for (dedicated, belonging) in plan.dedicated.iter().zip(&belonging) {
            kept_for.extend(dedicated.servers.iter().map(|server| (server, belonging)));
        }
        let mut cleared = HashMap::<&Name, bool>::default();
        for region in &snapshot.regions {
            let Some(server) = &region.server else { continue };
            let is_stranger =
                |own: &&HashSet<_>| !own.contains(&region.table) && !own.contains(&region.name);
            let all_leave = cleared.entry(server).or_insert(true);
            *all_leave = *all_leave
                && (moved.contains(&region.name) || kept_for.get(server).is_some_and(is_stranger));
        }
        for server in &snapshot.servers {
            if let Some(&all_leave) = cleared.get(&server.name)
                && let Some(occupancy) = self.servers.get_mut(&address(&server.name))
            {
                occupancy.is_being_cleared = all_leave && server.state == ServerState::Live;
            }
        }
    }

    /// Cordons the servers that are in their grace period, and marks the regions that stay put.
    pub(super) fn fill(
        &mut self,
        snapshot: &mut Snapshot,
        tracks: &[&Track],
        now: f64,
        config: &Config,
    ) {
        let (grace, cool_down) =
            (config.history.grace.as_secs_f64(), config.history.cool_down.as_secs_f64());
        let lasts = |since: f64| (0.0..grace).contains(&(now - since));
        self.cordon(&mut snapshot.servers, grace, lasts);
        let origin = |track: &Track| track.came_from.and_then(|server| self.servers.get(&server));
        let displaced_at = |track: &Track| {
            // Emptying a server may take some snapshots. A region that left long before is no part of it.
            let emptying = track.moved_at..(track.moved_at + grace / 2.0);
            origin(track)?.emptied_at.filter(|at| emptying.contains(at) && *at <= now)
        };
        let is_waiting = |server: &&Server| {
            self.groups.get(&key(server.group_name())).is_some_and(|&since| lasts(since))
        };
        let mut waiting: Vec<&Server> = snapshot.servers.iter().filter(is_waiting).collect();
        if !waiting.is_empty() {
            // In a rolling restart one grace period follows another, for hours.
            let hot = hot_spot::groups(
                snapshot,
                |region| displaced_at(tracks[region]).is_some_and(lasts),
                config,
            );
            waiting.retain(|server| !hot.contains(server.group_name()));
        }
        let waiting: HashSet<Name> = waiting.iter().map(|server| server.name.clone()).collect();
        for (region, track) in snapshot.regions.iter_mut().zip(tracks) {
            region.cooling_down |= match displaced_at(track) {
                // It waits exactly as long as its server, or that would be refilled with strangers.
                Some(at) => lasts(at),
                // The displaced regions will leave again, so making up for them would be in vain.
                None if region.server.as_ref().is_some_and(|on| waiting.contains(on)) => true,
                // After a crash it is the best one to refill its old server, where its blocks are.
                None if origin(track)
                    .is_some_and(|server| server.crashed_at == Some(track.moved_at))
                    && track.came_from != track.address =>
                {
                    false
                }
                None => track.is_unmeasured || (now - track.moved_at).max(0.0) < cool_down,
            };
        }
    }

    /// A group that would lose more than half of its live servers needs them.
    fn cordon(&mut self, servers: &mut [Server], grace: f64, lasts: impl Fn(f64) -> bool) {
        let mut groups = HashMap::<Key, (usize, Vec<(usize, f64)>)>::default();
        for (index, server) in
            servers.iter().enumerate().filter(|(_, server)| server.state == ServerState::Live)
        {
            let (live, resting) = groups.entry(key(server.group_name())).or_default();
            let emptied_at =
                self.servers.get(&address(&server.name)).and_then(|known| known.emptied_at);
            *live += 1;
            resting.extend(emptied_at.filter(|&at| lasts(at)).map(|at| (index, at)));
        }
        groups.retain(|_, (live, resting)| 2 * resting.len() <= *live);
        for (group, (_, resting)) in groups {
            for (index, emptied_at) in resting {
                let until = SignedDuration::try_from_secs_f64(emptied_at + grace)
                    .and_then(Timestamp::from_duration);
                (servers[index].state, servers[index].grace_until) =
                    (ServerState::Cordoned, until.ok());
                let latest = self.groups.entry(group).or_insert(emptied_at);
                *latest = if lasts(*latest) { latest.max(emptied_at) } else { emptied_at };
            }
        }
    }

    pub(super) fn knows(&self, address: Key) -> bool {
        self.servers.contains_key(&address)
    }

    pub(super) fn retain(&mut self, is_recent: impl Fn(f64) -> bool) {
        self.groups.retain(|_, &mut since| is_recent(since));
        self.servers.retain(|_, known| {
            is_recent(known.occupied_at) || known.emptied_at.is_some_and(&is_recent)
        });
    }
}
