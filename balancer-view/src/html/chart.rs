//! Lines over one pair of axes. The lines are SVG that stretches, and the labels are HTML, so that
//! they keep their size on any screen.

use std::fmt::Write;

use askama::{Template, filters::HtmlSafe};
use serde::Serialize;

use super::axis::{Axis, Unit};
use super::json::json_bytes;
use crate::words::shortened;

/// The picture's width and height, in its own units.
const SIZE: f64 = 1000.0;
/// A line is drawn with at most so many columns.
const COLUMNS: f64 = 400.0;
/// What the values for reading may add to a page.
const READING_BYTES: usize = 100_000;
/// Lines over a wider range than this factor get a logarithmic axis.
const WIDE_RANGE: f64 = 3.0;
const STYLES: usize = 9;
const MOST_EVENTS: usize = 200;

/// A chart. It prints as an HTML `<figure>`, whose size does not grow with the number of points.
#[derive(Debug, Default, Template)]
#[template(path = "chart.html")]
pub struct Chart {
    /// What it shows.
    pub title: String,
    /// Sentences under the title.
    pub captions: Vec<String>,
    /// What runs from left to right.
    pub x_label: String,
    /// The unit of `xs`.
    pub x_unit: Unit,
    /// The unit of the lines' values.
    pub y_unit: Unit,
    /// Rising.
    pub xs: Vec<f64>,
    /// The lines.
    pub lines: Vec<Line>,
    /// Small differences matter. A wide range is then drawn logarithmically, and each of several
    /// lines also on a scale of its own.
    pub magnifies: bool,
    /// A dashed level, such as the fair share, with its label.
    pub level: Option<(f64, String)>,
    /// Places on the x axis, such as the time of a crash, each with its name.
    pub events: Vec<(f64, String)>,
}

impl HtmlSafe for Chart {}

/// One line of a chart.
#[derive(Debug, Default)]
pub struct Line {
    /// For the legend.
    pub name: String,
    /// One for each of the chart's `xs`, 0 or more. One that is missing or not finite is left out.
    pub values: Vec<Option<f64>>,
    /// What a reader is told beside each value, if anything.
    pub remarks: Vec<String>,
    /// Draw it in grey, as what the other lines are compared with.
    pub is_muted: bool,
}

/// The values at one place on the x axis. `templates/chart.js` reads it.
#[derive(Serialize)]
struct Reading(f32, String, Vec<String>);

impl Chart {
    fn x_axis(&self) -> Axis {
        Axis::spanning(range(self.xs.iter().copied()), self.x_unit)
    }

    fn y_axis(&self) -> Axis {
        let values = self.lines.iter().flat_map(Line::finite_values);
        let (least, most) = range(values.chain(self.level.iter().map(|level| level.0)));
        if self.magnifies && least > 0.0 && most > WIDE_RANGE * least {
            Axis::logarithmic((least, most), self.y_unit)
        } else {
            Axis::around((least, most), self.y_unit)
        }
    }

    /// The class that gives the line at `index` its colour and its dashes.
    fn style(&self, index: usize) -> String {
        let coloured = self.lines[..index].iter().filter(|line| !line.is_muted).count();
        if self.lines[index].is_muted { "muted".into() } else { format!("c{}", coloured % STYLES) }
    }

    /// A line on a scale of its own: its path, and its range in words.
    fn lane(&self, line: &Line) -> (String, String) {
        let (least, most) = range(line.finite_values());
        let path = self.path(line, &Axis::around((least, most), self.y_unit));
        let [least, most] = [least, most].map(|value| self.y_unit.words(value));
        let words = match line.finite_values().next() {
            None => "no values".to_owned(),
            Some(_) if least == most => format!("always {least}"),
            Some(_) => format!("{least} to {most}"),
        };
        (path, words)
    }

    /// Of the points in one column it keeps the ends and the extremes, so no peak is lost.
    fn path(&self, line: &Line, y: &Axis) -> String {
        let x = self.x_axis();
        let mut places = Vec::new();
        for (index, &at) in self.xs.iter().enumerate() {
            let column = (x.percent(at) / 100.0 * COLUMNS).round() * SIZE / COLUMNS;
            let height = |value| (SIZE * (1.0 - y.percent(value) / 100.0)).round();
            places.extend(line.value(index).map(|value| (column, height(value))));
        }
        let mut path = String::new();
        for column in places.chunk_by(|a, b| a.0 == b.0) {
            let heights = || column.iter().map(|place| place.1);
            let extremes = [f64::min, f64::max].map(|pick| heights().reduce(pick));
            let mut kept = vec![heights().next(), extremes[0], extremes[1], heights().next_back()];
            kept.dedup();
            for height in kept.into_iter().flatten() {
                let command = if path.is_empty() { 'M' } else { ' ' };
                let _ = write!(path, "{command}{:.0},{height}", column[0].0);
            }
        }
        // A stroke of no length shows as a dot, so that a single point is seen.
        if path.is_empty() { path } else { path + "h0" }
    }

    /// Every place or, if those take too much room, evenly spaced ones with the first and the last.
    fn readings(&self) -> Vec<Reading> {
        let Some(last) = self.xs.len().checked_sub(1) else { return Vec::new() };
        let x = self.x_axis();
        let mut count = self.xs.len().min(READING_BYTES / 30);
        loop {
            let indices = (0..count).map(|n| n * last / (count - 1).max(1));
            let mut readings: Vec<_> = indices.map(|index| self.reading(index, &x)).collect();
            if count <= 2 || json_bytes(&readings) <= READING_BYTES {
                self.name_events(&mut readings, &x);
                return readings;
            }
            count = (count / 2).max(2);
        }
    }

    fn reading(&self, index: usize, x: &Axis) -> Reading {
        let words = |line: &Line| match (line.value(index), line.remarks.get(index)) {
            (None, _) => "–".to_owned(),
            (Some(value), None) => self.y_unit.words(value),
            (Some(value), Some(remark)) => format!("{} {remark}", self.y_unit.words(value)),
        };
        let at = self.xs[index];
        let place = (x.percent(at) * 100.0).round() / 100.0;
        Reading(place as f32, self.x_unit.words(at), self.lines.iter().map(words).collect())
    }

    /// An event is told with the first reading that is not before it.
    fn name_events(&self, readings: &mut [Reading], x: &Axis) {
        for (at, name) in self.events.iter().take(MOST_EVENTS) {
            let place = x.percent(*at) as f32 - 0.01;
            if let Some(reading) = readings.iter_mut().find(|reading| reading.0 >= place) {
                reading.1 = shortened(&format!("{}, {name}", reading.1), 80);
            }
        }
    }
}

impl Line {
    fn value(&self, index: usize) -> Option<f64> {
        self.values.get(index).copied().flatten().filter(|value| value.is_finite())
    }

    fn finite_values(&self) -> impl Iterator<Item = f64> {
        (0..self.values.len()).filter_map(|index| self.value(index))
    }
}

/// The least and the most, or 0 for both.
fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let ranges = values.map(|value| (value, value));
    ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

#[test]
fn a_long_line_stays_small_and_keeps_its_peak() {
    let mut values: Vec<_> = (0..100_000).map(|x| Some(f64::from(x % 7))).collect();
    (values[54_321], values[9]) = (Some(100.0), Some(f64::NAN));
    let line = Line { name: "<b>".into(), values, ..Line::default() };
    let xs = (0..100_000).map(f64::from).collect();
    let html = Chart { xs, x_unit: Unit::Count, lines: vec![line], ..Chart::default() }.to_string();
    assert!(html.len() < 130_000 && html.contains(" 542,0 "), "{html}");
    assert!(html.contains(r#"[100.0,"99,999",["4"]]"#));
    assert!(!html.contains("<b>") && !html.contains("NaN"));
}
