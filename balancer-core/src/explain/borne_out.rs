//! Keeps a plan from giving a reason that its moves don't act on.

use crate::model::{Cluster, Placement};
use crate::report::{Reason, RegionMove, ServerLoad};

/// Reasons are found before the search, which may then have better uses for its moves.
pub(crate) fn keep_borne_out(
    reasons: &mut Vec<Reason>,
    cluster: &Cluster,
    end: &Placement,
    moves: &[RegionMove],
) {
    let Some(first) = moves.first() else { return };
    let change = |named: &ServerLoad| {
        let (server, load) =
            cluster.find_server(&named.server).zip(cluster.find_load(&named.load))?;
        let held = |at| cluster.load_by_server(load, at)[server];
        Some(held(end) - held(cluster.start()))
    };
    reasons.retain(|reason| match reason {
        Reason::Overloaded { busiest, .. } => change(busiest).is_some_and(|change| change < 0.0),
        Reason::Underfilled { emptiest } => change(emptiest).is_some_and(|change| change > 0.0),
        Reason::Blocked { busiest, .. } => change(busiest).is_some_and(|change| change >= 0.0),
        _ => true,
    });
    if reasons.is_empty() {
        reasons.push(Reason::Improvable { cost: first.reason.clone() });
    }
}
