use std::sync::{Arc, Mutex};

use tracing::field::Field;
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::support::{balancer, cluster};

#[derive(Clone, Default)]
struct Lines(Arc<Mutex<Vec<String>>>);

impl<S: Subscriber> Layer<S> for Lines {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = event.metadata().level().to_string();
        event.record(&mut |field: &Field, value: &dyn std::fmt::Debug| {
            line += &format!(" {field}={value:?}")
        });
        self.0.lock().unwrap().push(line);
    }
}

#[test]
fn events_say_why_a_run_starts_and_which_rule_rejects_what() {
    let lines = Lines::default();
    let balancer = balancer(
        "conditionals: [{rule: max-per-server, tables: t, regions: 2}], search: {effort: 0.01}",
    );
    let snapshot = cluster(2, &[("t", &[2, 2]), ("u", &[6])]);
    // With one subscriber alone, other tests' threads could cache "not interested" for an event.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry().with(Lines::default()));
    let subscriber = tracing_subscriber::registry().with(lines.clone());
    tracing::subscriber::with_default(subscriber, || balancer.plan(&snapshot).unwrap());
    let lines = lines.0.lock().unwrap();
    let has =
        |parts: &[&str]| lines.iter().any(|line| parts.iter().all(|part| line.contains(part)));
    assert!(has(&["INFO", "anneals=true", "times its share of regions"]), "{lines:?}");
    assert!(has(&["DEBUG", r#"conditional="max-per-server""#, "over the cap of 2"]), "{lines:?}");
}
