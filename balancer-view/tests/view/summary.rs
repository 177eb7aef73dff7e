use balancer_core::Snapshot;
use balancer_core::generate::{Kind, Recipe};

use crate::support::{Planned, reading};

#[test]
fn it_names_the_busiest_server_before_and_after_in_real_units() {
    let planned = Planned::new(reading(&[&[1010.0, 1000.0], &[4000.0, 4000.0]]));
    let after = &planned.plan.after.peaks["read_rate"].server[..3];
    assert_eq!(
        planned.view().summary(Some("web")),
        format!(
            "group web: 2 moves; busiest for reads: rs1 at 1.60 times its share (8,000 a second) \
             -> {after} at 1.00 times its share (5,010 a second); tables moved: t (2)"
        )
    );
}

#[test]
fn a_load_that_is_too_small_to_matter_is_not_the_headline() {
    let mut snapshot = reading(&[&[1000.0], &[1020.0]]);
    snapshot.regions[0].write_rate = 2.0.into();
    assert_eq!(
        Planned::new(snapshot).view().summary(None),
        "no moves; busiest for reads: rs1 at 1.01 times its share (1,020 a second)"
    );
}

#[test]
fn it_has_locality_and_stays_one_short_line() {
    let recipe = Recipe { kind: Kind::Hotspot, servers: 10, regions: 600, tables: 20, seed: 1 };
    let planned = Planned::new(recipe.generate().unwrap());
    let summary = planned.view().summary(Some(&"a\n".repeat(10_000)));
    let locality = format!("locality {:.1}% -> ", 100.0 * planned.plan.before.locality.unwrap());
    assert!(summary.contains(&locality) && summary.ends_with(" more"), "{summary}");
    assert!(summary.len() < 600 && !summary.contains('\n'), "{summary}");
}

#[test]
fn an_empty_cluster_has_one_too() {
    assert_eq!(Planned::new(Snapshot::default()).view().summary(None), "no moves");
}

#[test]
fn the_usage_that_comes_with_a_plan_is_the_one_that_is_counted_anew() {
    let recipe = Recipe { kind: Kind::Drain, servers: 10, regions: 300, tables: 3, seed: 1 };
    let Planned { snapshot, balancer, plan, usage } = Planned::new(recipe.generate().unwrap());
    assert_eq!(balancer.usage(&snapshot, &plan.moves).unwrap(), usage);
}
