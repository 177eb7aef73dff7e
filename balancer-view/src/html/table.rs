//! A table that the reader can search, sort, copy and download. Its rows are data for
//! `templates/table.js`: rows of HTML would be ten times the size.

use std::borrow::Cow;

use askama::{Template, filters::HtmlSafe};
use balancer_io::printable;
use foldhash::HashMap;
use serde::{Serialize, Serializer};

use super::json::json_bytes;
use crate::words::Grouped;

#[derive(Template)]
#[template(path = "table.html")]
pub(super) struct Table {
    /// What its rows are, in the plural. It also names the elements and the download.
    subject: &'static str,
    /// How many rows it shows at first, and adds at a time.
    page_rows: usize,
    columns: Vec<Column>,
    data: Data,
    /// Where each word is in `data.words`.
    places: HashMap<String, usize>,
    bytes_left: usize,
    /// The rows that it would have with room for all.
    total: usize,
}

impl HtmlSafe for Table {}

pub(super) struct Column {
    title: String,
    kind: Kind,
    /// Columns with a choice show only while the reader has chosen it.
    choice: String,
}

/// How the script shows a column.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    /// Text in which every character counts, such as a key.
    Code,
    Count,
    Amount,
    /// With a bar.
    Ratio,
    /// In percent, with its sign.
    Change,
}

pub(super) enum Cell<'a> {
    /// Text that few other rows have.
    Text(&'a str),
    /// Text that many rows have, and so is stored once: as it is shown, and in full.
    Word(Cow<'a, str>, Cow<'a, str>),
    Number(Option<f64>),
}

#[derive(Default, Serialize)]
struct Data {
    /// Each as it is shown and, if that differs, in full.
    words: Vec<Vec<String>>,
    rows: Vec<Vec<Stored>>,
    /// The rows that need attention.
    marked: Vec<usize>,
}

enum Stored {
    Text(String),
    /// In a column of text, a place among the words.
    Number(f64),
    Empty,
}

impl Column {
    pub(super) fn new(title: impl ToString, kind: Kind) -> Self {
        Self { title: title.to_string(), kind, choice: String::new() }
    }

    pub(super) fn for_choice(self, choice: impl ToString) -> Self {
        Self { choice: choice.to_string(), ..self }
    }

    fn class(&self) -> &'static str {
        match self.kind {
            Kind::Text => "text",
            Kind::Code => "code",
            Kind::Count => "count",
            Kind::Amount => "amount",
            Kind::Ratio => "ratio",
            Kind::Change => "change",
        }
    }
}

impl<'a> Cell<'a> {
    pub(super) fn word(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        Self::Word(text.clone(), text)
    }

    pub(super) fn count(count: usize) -> Self {
        Self::Number(Some(count as f64))
    }
}

impl Table {
    /// An empty table that would have `total` rows, of which it takes as many as fit in `bytes`.
    pub(super) fn new(
        subject: &'static str,
        columns: Vec<Column>,
        total: usize,
        bytes: usize,
    ) -> Self {
        let (data, places) = Default::default();
        Self { subject, page_rows: 1000, columns, data, places, bytes_left: bytes, total }
    }

    pub(super) fn with_page_rows(self, page_rows: usize) -> Self {
        Self { page_rows, ..self }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.total == 0
    }

    /// Adds a row, and returns whether it fitted. After one that did not, add no more.
    pub(super) fn add(&mut self, cells: Vec<Cell<'_>>, is_marked: bool) -> bool {
        const MARK_BYTES: usize = 8;
        let known = self.data.words.len();
        let mut row = Vec::with_capacity(cells.len());
        for (column, cell) in cells.into_iter().enumerate() {
            row.push(self.store(cell, self.columns[column].kind));
        }
        let words: usize = self.data.words[known..].iter().map(|it| json_bytes(it) + 1).sum();
        let bytes = json_bytes(&row) + 1 + words + usize::from(is_marked) * MARK_BYTES;
        let Some(left) = self.bytes_left.checked_sub(bytes) else {
            self.data.words.truncate(known);
            return false;
        };
        self.bytes_left = left;
        self.data.marked.extend(is_marked.then_some(self.data.rows.len()));
        self.data.rows.push(row);
        true
    }

    fn store(&mut self, cell: Cell<'_>, kind: Kind) -> Stored {
        match cell {
            Cell::Text(text) => Stored::Text(printable(text).into()),
            Cell::Number(Some(number)) if number.is_finite() => {
                Stored::Number(rounded(number, kind))
            }
            Cell::Number(_) => Stored::Empty,
            Cell::Word(shown, full) => {
                let mut word = vec![printable(&shown).into_owned(), printable(&full).into_owned()];
                // Printable text has no line break.
                let place = *self.places.entry(word.join("\n")).or_insert_with(|| {
                    word.dedup();
                    self.data.words.push(word);
                    self.data.words.len() - 1
                });
                Stored::Number(place as f64)
            }
        }
    }

    /// What the reader can choose among, in the columns' order.
    fn choices(&self) -> Vec<&str> {
        let mut choices: Vec<_> = self.columns.iter().map(|column| &*column.choice).collect();
        choices.retain(|choice| !choice.is_empty());
        choices.dedup();
        choices
    }
}

/// To the digits that are shown, as rounding twice could disagree with the rest of the page.
fn rounded(number: f64, kind: Kind) -> f64 {
    let shown = match kind {
        Kind::Ratio => format!("{number:.2}"),
        _ if number.abs() >= 100.0 => return number.round(),
        _ => format!("{number:.2e}"),
    };
    shown.parse().unwrap_or(number)
}

impl Serialize for Stored {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Text(ref text) => serializer.serialize_str(text),
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 1e18 => {
                serializer.serialize_i64(number as i64)
            }
            Self::Number(number) => serializer.serialize_f64(number),
            Self::Empty => serializer.serialize_none(),
        }
    }
}
