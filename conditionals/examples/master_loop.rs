//! Embeds the balancer in a master: each round reads the cluster, plans, and moves regions.

use std::time::Duration;

use balancer_conditionals::{DistributeReplicas, IsolateMeta};
use balancer_core::{Balancer, Error, History, Region, Server, Snapshot, Timestamp};

/// Stands in for a real master, whose regions count their reads.
struct Master(Snapshot);

impl Master {
    fn status_after(&mut self, interval: Duration) -> Snapshot {
        self.0.taken_at = self.0.taken_at.map(|then| then + interval);
        for (number, region) in (1..).zip(&mut self.0.regions) {
            *region.read_count.get_or_insert(0) += number * interval.as_secs();
        }
        self.0.clone()
    }
}

fn main() -> Result<(), Error> {
    let orders =
        (0..30).map(|n| Region::new(format!("orders-{n}"), "orders", format!("rs{}", n % 2)));
    let mut master = Master(Snapshot {
        taken_at: Some(Timestamp::UNIX_EPOCH),
        servers: (0..4).map(|n| Server::new(format!("rs{n}"))).collect(),
        regions: orders.chain([Region::new("meta", "hbase:meta", "rs0")]).collect(),
        ..Snapshot::default()
    });

    let balancer =
        Balancer::builder().conditional(DistributeReplicas).conditional(IsolateMeta).build();
    let mut history = History::default();
    for round in 1..=4 {
        let mut snapshot = master.status_after(Duration::from_mins(5));
        let plan = history.plan(&balancer, &mut snapshot)?;
        println!("round {round}: {} moves ({})", plan.moves.len(), plan.why);
        // The moves of a wave may run at once.
        for wave in plan.moves.chunk_by(|a, b| a.wave == b.wave) {
            master.0.apply(wave)?;
        }
    }
    Ok(())
}
