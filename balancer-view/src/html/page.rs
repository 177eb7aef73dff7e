//! What all pages share: the style, the heading and the headline figures.

use askama::Template;

use super::chart::Chart;
use crate::notes::Note;

/// The top of a page. A template that extends `page.html` has one, as `head`.
#[derive(Debug, Default)]
pub struct Head {
    /// Also the window's title.
    pub title: String,
    /// Sentences under the title.
    pub remarks: Vec<String>,
    /// What to read first.
    pub leads: Vec<String>,
    /// The headline figures.
    pub tiles: Vec<Tile>,
}

/// A headline figure.
#[derive(Debug, Default)]
pub struct Tile {
    pub(super) label: String,
    /// What the figure was before, if it changes.
    pub(super) before: Option<String>,
    pub(super) value: String,
    pub(super) remark: String,
    pub(super) is_alarming: bool,
}

impl Tile {
    /// One figure.
    pub fn new(label: impl ToString, value: impl ToString) -> Self {
        Self { label: label.to_string(), value: value.to_string(), ..Self::default() }
    }

    /// A figure that goes from `before` to `after`. If they read the same, it shows once.
    pub fn change(label: impl ToString, before: impl ToString, after: impl ToString) -> Self {
        let tile = Self::new(label, after);
        Self { before: Some(before.to_string()).filter(|before| *before != tile.value), ..tile }
    }

    /// With some words under the figure.
    pub fn remark(self, remark: impl ToString) -> Self {
        Self { remark: remark.to_string(), ..self }
    }

    /// Marked, if the figure needs attention.
    pub fn alarming(self, is_alarming: bool) -> Self {
        Self { is_alarming, ..self }
    }
}

/// A whole page of charts. It prints as HTML.
#[derive(Debug, Template)]
#[template(path = "charts.html")]
pub struct ChartsPage {
    /// Its top.
    pub head: Head,
    /// Above the charts.
    pub notes: Vec<Note>,
    /// Two to a row.
    pub charts: Vec<Chart>,
}
