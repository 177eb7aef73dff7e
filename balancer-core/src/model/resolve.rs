//! Matches a plan's names with a snapshot, and refuses a plan that can't be made on it.

use foldhash::HashMap;

use super::{cluster::Cluster, ids::RegionId, placement::Move};
use crate::error::{Error, ErrorKind, Path, Subject, did_you_mean};
use crate::snapshot::Name;

const PLAN_AGAIN: &str = "The plan is not for this snapshot: plan again.";

/// A move, by the names in a snapshot.
#[derive(Clone, Copy)]
pub(crate) struct NamedMove<'a> {
    pub(crate) region: &'a Name,
    pub(crate) from: Option<&'a Name>,
    pub(crate) to: &'a Name,
}

fn fault(kind: ErrorKind, index: usize, key: &str, message: String) -> Error {
    Error::new(Subject::Plan, Path::of("moves").index(index).key(key), message).of_kind(kind)
}

impl Cluster<'_> {
    pub(crate) fn resolve(&self, moves: &[NamedMove]) -> Result<Vec<Move>, Error> {
        if moves.is_empty() {
            return Ok(Vec::new());
        }
        let mut places = HashMap::default();
        for (index, NamedMove { region, .. }) in moves.iter().enumerate() {
            if let Some(first) = places.insert(*region, index) {
                let message = format!("region {region:?} also moves in moves[{first}]. Keep one.");
                return Err(fault(ErrorKind::Invalid, index, "region", message));
            }
        }
        let mut ids = vec![None; moves.len()];
        for (id, region) in self.listed_regions() {
            if let Some(&place) = places.get(&region.name) {
                ids[place] = Some(id);
            }
        }
        (0..moves.len()).map(|index| self.resolve_one(index, moves[index], ids[index])).collect()
    }

    fn resolve_one(
        &self,
        index: usize,
        given: NamedMove,
        id: Option<RegionId>,
    ) -> Result<Move, Error> {
        let NamedMove { region: name, from, to: target } = given;
        let stale = |key, what: String, fix: &str| {
            Err(fault(ErrorKind::StalePlan, index, key, format!("{what}. {fix}")))
        };
        let Some(region) = id else {
            return stale("region", format!("there is no region {name:?}"), PLAN_AGAIN);
        };
        let is_on = self.region(region).server.as_ref();
        if is_on != from {
            let [is, was] =
                [is_on, from].map(|on| on.map_or("unassigned".into(), |on| format!("on {on:?}")));
            return stale("from", format!("region {name:?} is {is}, not {was}"), PLAN_AGAIN);
        }
        let moves_to = |trouble| format!("region {name:?} moves to {target:?}, {trouble}");
        match self.find_server(target) {
            Some(to) if Some(to) == self.home(region) => Err(fault(
                ErrorKind::Invalid,
                index,
                "to",
                moves_to("where it is. Drop this move."),
            )),
            Some(to) if self.is_live(to) => Ok(self.start().moving(region, to)),
            Some(_) => stale("to", moves_to("which is not live"), PLAN_AGAIN),
            None => {
                let known = self.servers().map(|id| self.server(id).name.as_str());
                let fix = did_you_mean(target, known);
                stale("to", moves_to("which is not listed"), fix.as_deref().unwrap_or(PLAN_AGAIN))
            }
        }
    }
}
