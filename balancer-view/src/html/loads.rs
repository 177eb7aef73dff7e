//! Each load against the servers' fair shares.

use super::axis::Unit;
use super::chart::{Chart, Line};
use crate::words::{name, times};
use crate::{load::Load, plan::PlanView, server::When};

/// The servers from busiest to idlest. Before and after are each sorted on their own.
pub(super) fn chart<'a>(view: &PlanView<'a>, load: Load<'a>) -> Option<Chart> {
    let lines: Vec<_> = view.sides().iter().map(|&when| line(view, load, when)).collect();
    let servers = lines.iter().map(|line| line.values.len()).max().filter(|&count| count > 0)?;
    let mut captions = Vec::new();
    for &when in view.sides() {
        let side = view.side_words(when);
        let peak = view.peak(load, when);
        captions
            .extend(peak.map(|peak| format!("Busiest {side}: {}.", view.peak_words(load, peak))));
    }
    let floor = view.peak(load, When::After).map(|peak| peak.floor).filter(|&floor| floor >= 1.005);
    captions.extend(floor.map(|floor| {
        format!("No plan can get below {}, as a region can't be divided.", times(floor))
    }));
    Some(Chart {
        title: load.title(),
        captions,
        x_label: "servers, busiest first".to_owned(),
        x_unit: Unit::Count,
        y_unit: Unit::Ratio,
        xs: (1..=servers).map(|rank| rank as f64).collect(),
        lines,
        level: Some((1.0, "fair share".to_owned())),
        ..Chart::default()
    })
}

fn line<'a>(view: &PlanView<'a>, load: Load<'a>, when: When) -> Line {
    let mut servers = Vec::new();
    for server in &view.servers {
        let standing = server.standing(load, when);
        servers.extend(standing.ratio().map(|ratio| (ratio, server.label)));
    }
    servers.sort_by(|a, b| b.0.total_cmp(&a.0));
    Line {
        name: view.side_words(when).to_owned(),
        values: servers.iter().map(|&(ratio, _)| Some(ratio)).collect(),
        remarks: servers.iter().map(|&(_, label)| name(label)).collect(),
        is_muted: view.has_moves() && when == When::Before,
    }
}
