//! The fields of each type on the wire. A type and its message have the same name.

use balancer_core::{
    Advice, AdviceKind, Error, Path, Reason, Server, ServerState, Snapshot, UnsafeMove,
};
use balancer_core::{Candidate, ClusterExplanation, Outcome, RegionExplanation, RuleVerdict};
use balancer_core::{Dedicated, Peak, Plan, RegionMove, Score, Stopped, TracePoint, Unmet};

use super::mirror::{Mirror, mirror, mirror_words, read_at, read_map};
use super::{config, message};

mirror_words!(ServerState, Stopped, Outcome, AdviceKind);

mirror!(exhaustive Snapshot { taken_at, rate_samples, servers; maps: table_groups; apart: regions });
mirror!(exhaustive Server {
    name, host, rack, state, grace_until, capacity, measured_capacity, utilization, task_ms, group;
    maps: labels, limits
});
mirror!(exhaustive RegionMove { region, from, to, wave, reason });

mirror!(Plan {
    before, after, unmet, dedicated, stopped, why, reasons, advice, seed, steps, trace, elapsed_ms;
    apart: moves
});
mirror!(Dedicated { servers, tables, regions });
mirror!(Advice {
    kind,
    text,
    region,
    table,
    load,
    amount,
    ratio,
    start_key,
    end_key,
    count,
    group,
    rule,
    regions
});
mirror!(Score { total_cost, locality, cached; maps: violations, costs, peaks });
mirror!(Peak { server, ratio, floor, amount });
mirror!(Unmet { rule, count, stood_down, why, examples });
mirror!(TracePoint { steps, total_cost, moves });
mirror!(UnsafeMove { index, why });

mirror!(ClusterExplanation { runs, why, reasons, score, violations, bounds; maps: weighted_costs });
mirror!(RegionExplanation { region, table, server, candidates });
mirror!(Candidate { server, outcome, why, rules, cost_change; maps: costs });
mirror!(RuleVerdict { rule, change, objection });

/// Each kind has its own fields, so a reason goes as the map that it is in a file.
impl Mirror<prost_types::Struct> for Reason {
    fn write(&self) -> prost_types::Struct {
        match serde_json::to_value(self) {
            Ok(serde_json::Value::Object(map)) => config::write(&map),
            _ => unreachable!("a reason is a map"),
        }
    }

    fn read(message: prost_types::Struct) -> Result<Self, Error> {
        balancer_io::from_json(config::read(message))
            .map_err(|why| Error::snapshot(Path::default(), why))
    }
}
