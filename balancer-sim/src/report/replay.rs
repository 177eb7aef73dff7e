//! A replay as a page: its assertions, and a chart of each measure over time.

use std::time::Duration;

use balancer_io::printable;
use balancer_replay::{Measure, PolicyResults, Results, Take};
use balancer_view::Note;
use balancer_view::html::{Chart, ChartsPage, Head, Line, Tile, Unit};

use crate::text::{extent, judged_figure};

const SKIPPED_NAMED: usize = 100;

pub(crate) fn replay_page(results: &Results, events: &[(Duration, &str)]) -> ChartsPage {
    let tiles = results.assertions.iter().map(|judgement| {
        Tile::new(if judgement.passed { "Holds" } else { "Fails" }, judged_figure(judgement))
            .remark(printable(&judgement.claim))
            .alarming(!judgement.passed)
    });
    let help =
        "Point at a chart, or use the arrow keys in it, for each policy's value at that time.";
    let mut remarks =
        Vec::from_iter(results.about.split("\n\n").map(|part| part.replace('\n', " ")));
    remarks.push(extent(results));
    remarks.extend(results.notes.iter().cloned().chain([help.to_owned()]));
    remarks.retain(|remark| !remark.is_empty());
    let head = Head {
        title: format!("Replay of {}", results.input),
        remarks: remarks.iter().map(|remark| printable(remark).into()).collect(),
        leads: Vec::new(),
        tiles: tiles.collect(),
    };
    let title = "Skipped assertions, about policies that did not run";
    let skipped = Note::new(title, results.skipped_claims.iter().cloned(), SKIPPED_NAMED);
    let charts = results.measures().into_iter().map(|measure| chart(results, measure, events));
    ChartsPage { head, notes: skipped.into_iter().collect(), charts: charts.collect() }
}

fn chart(results: &Results, measure: Measure, events: &[(Duration, &str)]) -> Chart {
    let figure =
        |p: &PolicyResults| Some(format!("{} {}", printable(&p.name), p.summary.get(&measure)?));
    let figures: Vec<String> = results.policies.iter().filter_map(figure).collect();
    let how = if measure.usual_take() == Take::Sum { "Running total. Sum" } else { "Mean" };
    Chart {
        title: measure.title().to_owned(),
        captions: vec![format!("{how} of {measure}: {}.", figures.join(", "))],
        x_label: "time".to_owned(),
        x_unit: Unit::Seconds,
        y_unit: unit(measure).0,
        xs: results.seconds.clone(),
        lines: results.policies.iter().map(|policy| line(policy, measure)).collect(),
        magnifies: true,
        level: None,
        events: events.iter().map(|&(at, key)| (at.as_secs_f64(), key.to_owned())).collect(),
    }
}

/// A measure that adds up is drawn as its running total.
fn line(policy: &PolicyResults, measure: Measure) -> Line {
    let (mut values, mut total) = (Vec::new(), 0.0);
    for &value in policy.series.get(&measure).into_iter().flatten() {
        total += value.unwrap_or(0.0);
        let shown = if measure.usual_take() == Take::Sum { Some(total) } else { value };
        values.push(shown.map(|shown| shown * unit(measure).1));
    }
    let name = printable(&policy.name).into();
    Line { name, values, remarks: Vec::new(), is_muted: policy.name == "none" }
}

/// The chart's unit, and how many of it make one of the measure's.
fn unit(measure: Measure) -> (Unit, f64) {
    use Measure::*;
    match measure {
        JobS | ResponseS | WaitS | RunS => (Unit::Seconds, 1.0),
        NetworkGb | MovedGb | CrossRackGb | CopiedGb => (Unit::Megabytes, 1024.0),
        Moves | FailedMoves | Violations => (Unit::Count, 1.0),
        MovedPercent | Locality | Cached => (Unit::Share, 0.01),
        RegionPeak | SizePeak | ReadPeak | ReadPeakOverFloor | WritePeak => (Unit::Ratio, 1.0),
        _ => (Unit::Number, 1.0),
    }
}
