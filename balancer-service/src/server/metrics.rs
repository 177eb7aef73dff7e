//! Prometheus metrics.

use std::{sync::atomic::AtomicU64, time::Duration};

use balancer_core::{AdviceKind, Plan, Stopped};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::{
    counter::Counter, family::Family, gauge::ConstGauge, gauge::Gauge,
};
use prometheus_client::registry::Registry;
use tonic::Code;

use super::{admission::Admission, board::Board, group_id::GroupId, histories::Histories};
use crate::wire::{Rpc, code_name};

/// The codes that a call can end with.
const CODES: [Code; 9] = [
    Code::Ok,
    Code::Cancelled,
    Code::InvalidArgument,
    Code::DeadlineExceeded,
    Code::ResourceExhausted,
    Code::Unimplemented,
    Code::Internal,
    Code::Unavailable,
    Code::Unauthenticated,
];

const STOPS: [Stopped; 9] = [
    Stopped::Converged,
    Stopped::Balanced,
    Stopped::NotWorthIt,
    Stopped::NeedsRates,
    Stopped::OutOfScope,
    Stopped::StepLimit,
    Stopped::MoveLimit,
    Stopped::TimeLimit,
    Stopped::Cancelled,
];

const ADVICE: [AdviceKind; 4] =
    [AdviceKind::Split, AdviceKind::HotKey, AdviceKind::AddServers, AdviceKind::Compact];

/// The `rpc` of a call that is for none of the methods, such as reflection without a token.
pub(super) const OTHER_RPC: &str = "other";

type Label<'a> = (&'static str, &'a str);
type Labels = Vec<(&'static str, String)>;

/// Counts by outcome.
#[derive(Debug, Clone)]
pub(super) struct Outcomes(Family<Labels, Counter>);

impl Outcomes {
    fn new() -> Self {
        let family = Family::<Labels, Counter>::default();
        for result in ["ok", "failed"] {
            family.get_or_create(&labels([("result", result)])).inc_by(0);
        }
        Self(family)
    }

    pub(super) fn count(&self, ok: bool) {
        self.0.get_or_create(&labels([("result", if ok { "ok" } else { "failed" })])).inc();
    }
}

#[derive(Debug)]
pub(super) struct Metrics {
    calls: Family<Labels, Counter>,
    call_seconds: Family<Labels, Histogram>,
    runs: Family<Labels, Counter>,
    run_seconds: Histogram,
    steps: Counter,
    moves: Counter,
    pub(super) reloads: Outcomes,
    pub(super) records: Outcomes,
}

impl Metrics {
    /// Every series starts at 0, or `rate()` would miss its first rise.
    pub(super) fn new() -> Self {
        let seconds = || Histogram::new(exponential_buckets(0.001, 2.0, 17));
        let metrics = Self {
            calls: Family::default(),
            call_seconds: Family::new_with_constructor(seconds),
            runs: Family::default(),
            run_seconds: seconds(),
            steps: Counter::default(),
            moves: Counter::default(),
            reloads: Outcomes::new(),
            records: Outcomes::new(),
        };
        for rpc in Rpc::ALL.map(Rpc::name) {
            drop(metrics.call_seconds.get_or_create(&labels([("rpc", rpc)])));
            for code in CODES {
                metrics.calls_of(rpc, code);
            }
        }
        metrics.calls_of(OTHER_RPC, Code::Unauthenticated);
        for stopped in STOPS {
            metrics.runs_of(stopped);
        }
        metrics
    }

    fn calls_of(&self, rpc: &str, code: Code) -> Counter {
        self.calls.get_or_create_owned(&labels([("rpc", rpc), ("code", code_name(code))]))
    }

    fn runs_of(&self, stopped: Stopped) -> Counter {
        self.runs.get_or_create_owned(&labels([("stopped", &*stopped.to_string())]))
    }

    pub(super) fn count_call(&self, rpc: &str, code: Code, took: Duration) {
        self.calls_of(rpc, code).inc();
        self.call_seconds.get_or_create(&labels([("rpc", rpc)])).observe(took.as_secs_f64());
    }

    pub(super) fn count_run(&self, plan: &Plan) {
        self.runs_of(plan.stopped).inc();
        self.run_seconds.observe(plan.elapsed_ms / 1000.0);
        self.steps.inc_by(plan.steps);
        self.moves.inc_by(plan.moves.len() as u64);
    }

    /// In the OpenMetrics text format.
    pub(super) fn page(
        &self,
        admission: &Admission,
        histories: &Histories,
        board: &Board,
    ) -> String {
        let mut page = Registry::with_prefix("region_balancer");
        page.register("calls", "Calls by status code", self.calls.clone());
        page.register(
            "call_seconds",
            "From a call's start to its answer",
            self.call_seconds.clone(),
        );
        page.register("runs", "Runs of the planner, by why they stopped", self.runs.clone());
        page.register("run_seconds", "Time in the planner", self.run_seconds.clone());
        page.register("steps", "Annealing steps tried", self.steps.clone());
        page.register("moves", "Moves planned", self.moves.clone());
        page.register("reloads", "Reloads of the config and the secrets", self.reloads.0.clone());
        page.register("records", "Requests to be recorded", self.records.0.clone());
        for (name, help, value) in [
            ("running_calls", "Calls that are planning", admission.running() as f64),
            ("waiting_calls", "Calls that are uploading or queued", admission.waiting() as f64),
            (
                "charged_bytes",
                "Memory counted against --max-memory",
                admission.charged_bytes() as f64,
            ),
        ] {
            page.register(name, help, ConstGauge::new(value));
        }
        describe_clusters(&mut page, histories);
        describe_outcomes(&mut page, board);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &page).expect("a string takes all");
        text
    }
}

/// Made anew for each scrape, so that a forgotten cluster's series end.
fn describe_clusters(page: &mut Registry, histories: &Histories) {
    let remembered = gauges(page, "history_regions", "Regions in the load history");
    let planned_at = gauges(page, "plan_timestamp_seconds", "When the latest plan was made");
    let moves = gauges(page, "plan_moves", "Moves in the latest plan");
    let violations = gauges(page, "violations", "Each rule's count, around the latest plan");
    let costs = gauges(page, "cost", "Each cost from 0 to 1, around the latest plan");
    let total = gauges(page, "total_cost", "The weighted cost, around the latest plan");
    let peaks = gauges(page, "peak", "The busiest server's load over its fair share");
    let hot = gauges(page, "hot_servers", "Servers with too much traffic, around the latest plan");
    let advice = gauges(page, "advice", "Entries of advice in the latest plan");
    for (id, regions, latest) in histories.summaries() {
        let of = labels_of(&id);
        remembered(&of, &[], regions as f64);
        let Some(latest) = latest else { continue };
        planned_at(&of, &[], latest.at.as_duration().as_secs_f64());
        moves(&of, &[], latest.moves as f64);
        for kind in ADVICE {
            let count = latest.advice.iter().filter(|&&given| given == kind).count();
            advice(&of, &[("kind", &kind.to_string())], count as f64);
        }
        let sides = [(("when", "before"), latest.before), (("when", "after"), latest.after)];
        for ((when, score), hot_servers) in sides.into_iter().zip(latest.hot_servers) {
            hot(&of, &[when], hot_servers as f64);
            total(&of, &[when], score.total_cost);
            for (rule, count) in &score.violations {
                violations(&of, &[when, ("rule", rule)], *count as f64);
            }
            for (name, cost) in &score.costs {
                costs(&of, &[when, ("cost", name)], *cost);
            }
            for (load, peak) in &score.peaks {
                peaks(&of, &[when, ("load", load)], peak.ratio);
            }
        }
    }
}

/// What came of the plan before the latest.
fn describe_outcomes(page: &mut Registry, board: &Board) {
    let peaks = gauges(page, "measured_peak", "The peak between the last two snapshots");
    let made = gauges(page, "moves_made_ratio", "The share made of the previous plan's moves");
    board.for_each(|id, status| {
        let of = labels_of(id);
        for (load, peak) in status.measured_peaks() {
            peaks(&of, &[("load", load)], peak);
        }
        if let Some(share) = status.share_made() {
            made(&of, &[], share);
        }
    });
}

fn labels_of(id: &GroupId) -> Vec<Label<'_>> {
    let group = id.group().map(|group| ("group", group));
    [("cluster", id.cluster.as_str())].into_iter().chain(group).collect()
}

/// Registers a family of gauges, and returns what sets one by a cluster's labels and its own.
fn gauges(
    page: &mut Registry,
    name: &str,
    help: &str,
) -> impl Fn(&[Label<'_>], &[Label<'_>], f64) + use<> {
    let family = Family::<Labels, Gauge<f64, AtomicU64>>::default();
    page.register(name, help, family.clone());
    move |cluster, own, value| _ = family.get_or_create(&labels([cluster, own].concat())).set(value)
}

/// The encoder writes values as they are, and some are a caller's text.
fn labels<'a>(pairs: impl IntoIterator<Item = Label<'a>>) -> Labels {
    let escape = |text| balancer_io::printable(text).replace('\\', r"\\").replace('"', "\\\"");
    pairs.into_iter().map(|(name, value)| (name, escape(value))).collect()
}
