//! The service's status page.

use askama::Template;
use balancer_core::Timestamp;

use super::chart::{Chart, Line};
use super::page::{Head, Tile};
use super::{axis::Unit, busy::BusyList};
use crate::notes::Note;
use crate::status::group::{GroupStatus, Record};
use crate::status::{day::Peaks, health::Health, round::LoadState};
use crate::words::{Count, Grouped, duration, moment, name, times};

/// A cluster or a server group that a service knows.
#[derive(Debug, Clone, Copy)]
pub struct ListedGroup<'a> {
    /// Its cluster's id; empty for calls that name none.
    pub cluster: &'a str,
    /// Empty for the whole cluster.
    pub group: &'a str,
    /// Its rounds.
    pub status: &'a GroupStatus,
}

#[derive(Template)]
#[template(path = "status.html")]
struct StatusPage<'a> {
    head: Head,
    now: Timestamp,
    /// The worst first.
    groups: Vec<Row<'a>>,
    shown: Option<Row<'a>>,
    notes: &'a [Note],
}

#[derive(Clone)]
struct Row<'a> {
    listed: ListedGroup<'a>,
    health: Health,
    cause: String,
}

/// A page that lists all `groups`, and shows one in full: the `chosen` cluster and group, or else
/// the one that is least well. `remarks` are the service's own.
pub fn status_page(
    groups: &[ListedGroup<'_>],
    chosen: Option<(&str, &str)>,
    mut remarks: Vec<String>,
    now: Timestamp,
) -> String {
    let mut rows = Vec::new();
    for &listed in groups {
        let (health, cause) = listed.status.health(now);
        rows.push(Row { listed, health, cause });
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.health));
    let asked_for = rows.iter().find(|row| Some((row.listed.cluster, row.listed.group)) == chosen);
    if chosen.is_some() && asked_for.is_none() {
        remarks.push("The service knows no such cluster or group.".to_owned());
    }
    let shown = asked_for.or(rows.first()).cloned();
    let head = match &shown {
        Some(row) => row.head(remarks, now),
        None => Head {
            title: "Region balancer".to_owned(),
            remarks,
            leads: vec!["No plan has been asked for yet. This page fills as masters call.".into()],
            tiles: Vec::new(),
        },
    };
    let notes = shown.as_ref().map_or(&[][..], |row| &row.listed.status.state.notes);
    StatusPage { head, now, groups: rows, shown, notes }.to_string()
}

impl StatusPage<'_> {
    fn is_shown(&self, row: &Row<'_>) -> bool {
        self.shown
            .as_ref()
            .is_some_and(|shown| std::ptr::eq(shown.listed.status, row.listed.status))
    }

    fn age(&self, row: &Row<'_>) -> String {
        duration(row.listed.status.age(self.now) as f64)
    }

    fn time_since(&self, status: &GroupStatus, time: &Timestamp) -> String {
        duration((self.clock_of(status) - time.as_second()) as f64)
    }

    fn time_until(&self, status: &GroupStatus, time: &Timestamp) -> String {
        duration((time.as_second() - self.clock_of(status)) as f64)
    }

    /// Now, in seconds by the cluster's clock, which may differ from the service's.
    fn clock_of(&self, status: &GroupStatus) -> i64 {
        status.state.at.as_second() + status.age(self.now)
    }
}

impl Row<'_> {
    fn title(&self) -> String {
        let cluster = match self.listed.cluster {
            "" => "Calls without a cluster id".to_owned(),
            id => format!("Cluster {}", name(id)),
        };
        match self.listed.group {
            "" => cluster,
            group => format!("{cluster}, group {}", name(group)),
        }
    }

    fn class(&self) -> &'static str {
        match self.health {
            Health::Well => "good",
            Health::Uneven | Health::Waiting | Health::Balancing => "middling",
            Health::NeedsAttention | Health::Silent => "bad",
        }
    }

    fn head(&self, mut remarks: Vec<String>, now: Timestamp) -> Head {
        let status = self.listed.status;
        let state = &status.state;
        let (at, age) = (moment(state.at), duration(status.age(now) as f64));
        if !status.has_rounds() {
            remarks.push(format!("No call has got a plan yet. The latest came {age} ago."));
            return Head { title: self.title(), remarks, leads: Vec::new(), tiles: Vec::new() };
        }
        remarks
            .push(format!("{}. The latest snapshot is of {at}, and came {age} ago.", state.size));
        let mut tiles = Vec::new();
        for load in state.loads.iter().take(2) {
            let tile = Tile::new(format!("Peak of {}", load.words), times(load.peak));
            tiles.push(tile.remark(&load.busiest));
        }
        let hot = Tile::new("Hot servers", Grouped(state.hot_servers));
        tiles.push(hot.alarming(state.hot_servers > 0));
        let moves = status.records.front().map_or(0, |record| record.report.moves);
        tiles.push(Tile::new("Moves", Grouped(moves)).remark("in the latest plan"));
        tiles.extend(state.locality.as_ref().map(|share| Tile::new("Locality", share)));
        tiles.push(
            Tile::new("Violations", Grouped(state.violations)).alarming(state.violations > 0),
        );
        Head { title: self.title(), remarks, leads: Vec::new(), tiles }
    }

    fn busy_list(&self) -> BusyList<'_> {
        BusyList { servers: &self.listed.status.state.busy }
    }

    fn verdict(&self) -> Vec<String> {
        let status = self.listed.status;
        let load = status.load_of_the_day();
        load.map(|load| status.day.verdict(load.key, &load.words)).unwrap_or_default()
    }

    fn charts(&self) -> Vec<Chart> {
        let status = self.listed.status;
        if status.day.0.len() < 2 {
            return Vec::new();
        }
        let mut charts: Vec<_> =
            status.state.loads.iter().map(|it| peak_chart(status, it)).collect();
        let values = status.day.0.iter().map(|point| Some(point.moves.into())).collect();
        let lines = vec![Line { name: "planned".to_owned(), values, ..Line::default() }];
        charts.push(Chart { y_unit: Unit::Count, ..day_chart(status, "Moves".to_owned(), lines) });
        charts
    }
}

fn peak_chart(status: &GroupStatus, load: &LoadState) -> Chart {
    let line = |name: &str, value: fn(Peaks) -> Option<f32>| {
        let peaks = status.day.0.iter().map(|point| point.peaks_of(load.key));
        let values = peaks.map(|peaks| value(peaks?).map(f64::from)).collect();
        Line { name: name.to_owned(), values, ..Line::default() }
    };
    let mut lines =
        vec![line("measured", |it| it.measured), line("promised", |it| Some(it.promised))];
    if status.day.0.iter().any(|point| point.is_ignored()) {
        lines.push(line("with the plan's moves", |it| it.with_moves));
    }
    let chart = day_chart(status, format!("Peak of {}", load.words), lines);
    Chart { y_unit: Unit::Ratio, magnifies: true, ..chart }
}

fn day_chart(status: &GroupStatus, title: String, lines: Vec<Line>) -> Chart {
    Chart {
        title,
        x_label: "time of the plan (UTC)".to_owned(),
        x_unit: Unit::Clock,
        xs: status.day.0.iter().map(|point| point.at.as_second() as f64).collect(),
        lines,
        ..Chart::default()
    }
}

impl Record {
    /// `12 of 12`, or nothing.
    fn made_words(&self) -> String {
        let made = self.made.filter(|made| made.followed > 0);
        made.map(|it| format!("{} of {}", Grouped(it.made), Grouped(it.followed)))
            .unwrap_or_default()
    }

    fn unnamed_moves(&self) -> Grouped<usize> {
        Grouped(self.report.moves - self.report.first_moves.len())
    }

    fn peak_words(&self) -> [String; 2] {
        let peaks = [self.peaks.map(|it| it.promised), self.peaks.and_then(|it| it.measured)];
        peaks.map(|peak| peak.map_or("–".to_owned(), |peak| times(peak.into())))
    }
}
