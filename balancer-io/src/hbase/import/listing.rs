//! The frame of the shell's listings: a heading, rows, and a count such as `2 row(s)`.

use std::path::Path;

use super::text::numbered_lines;
use crate::error::Error;

/// One kind of listing.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    /// What prints it.
    pub(super) command: &'static str,
    /// The words of its first line.
    pub(super) heading: &'static [&'static str],
}

pub(super) struct Listing<'a> {
    file: &'a Path,
    command: &'static str,
    /// The words of each line. Log lines may be among them.
    pub(super) rows: Vec<Vec<&'a str>>,
    /// How many lines come before its heading.
    pub(super) lines_before: usize,
    last_line: usize,
    announced: usize,
}

impl Kind {
    /// The last such listing in `text`, unless its command failed.
    pub(super) fn last<'a>(
        self,
        file: &'a Path,
        text: &'a str,
    ) -> Result<Option<Listing<'a>>, Error> {
        self.each(file, text).pop().unwrap_or(Ok(None))
    }

    /// Each such listing in `text`; `None` where its command failed.
    pub(super) fn each<'a>(
        self,
        file: &'a Path,
        text: &'a str,
    ) -> Vec<Result<Option<Listing<'a>>, Error>> {
        let mut listings = Vec::new();
        if !text.contains(self.heading[0]) {
            return listings;
        }
        let mut open: Option<Listing<'a>> = None;
        for (lines_before, (number, line)) in numbered_lines(text).enumerate() {
            if self.is_heading(line) {
                listings.extend(open.take().map(|cut| Err(cut.cut_off())));
                open = Some(Listing {
                    file,
                    command: self.command,
                    rows: Vec::new(),
                    lines_before,
                    last_line: number,
                    announced: 0,
                });
                continue;
            }
            let Some(mut listing) = open.take() else { continue };
            listing.last_line = number;
            let words: Vec<_> = line.split_whitespace().collect();
            match words[..] {
                [count, "row(s)", ..] if let Ok(announced) = count.parse() => {
                    listings.push(Ok(Some(Listing { announced, ..listing })));
                }
                _ if is_failure(&words) && !listing.has_data() => listings.push(Ok(None)),
                _ => {
                    listing.rows.push(words);
                    open = Some(listing);
                }
            }
        }
        listings.extend(open.map(|cut| Err(cut.cut_off())));
        listings
    }

    fn is_heading(self, line: &str) -> bool {
        let mut words = line.split_whitespace().rev();
        let matches = self.heading.iter().rev().all(|&word| words.next() == Some(word));
        // A prompt may stand before it. One word alone could also be the end of another heading.
        matches && (self.heading.len() > 1 || words.next().is_none_or(|word| word.ends_with('>')))
    }
}

/// Under -n, a command that fails prints only its time, and no line end after that.
fn is_failure(words: &[&str]) -> bool {
    match words {
        ["Took", _, unit, ..] => unit.starts_with("seconds"),
        [first, ..] => ["ERROR:", "ERROR"].contains(first),
        [] => false,
    }
}

impl Listing<'_> {
    /// Whether anything but log lines has followed the heading.
    fn has_data(&self) -> bool {
        let is_data = |row: &Vec<&str>| {
            matches!(row[..], [_] | ["server" | "table", _] | [_, "server" | "table", _])
        };
        self.rows.iter().any(is_data)
    }

    /// The rows of one word.
    pub(super) fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for row in &self.rows {
            if let [name] = row[..] {
                names.push(name);
            }
        }
        names
    }

    /// Checks that as many `things` were read as the last line counts.
    pub(super) fn check(&self, read: usize, things: &str) -> Result<(), Error> {
        let announced = self.announced;
        if read == announced {
            return Ok(());
        }
        Err(self.refuse(&format!(
            "it is cut off, wrapped or edited: the listing counts {announced} {things}, but shows \
             {read}"
        )))
    }

    fn cut_off(&self) -> Error {
        self.refuse("it is cut off: the listing ends with no line such as \"2 row(s)\"")
    }

    pub(super) fn refuse(&self, problem: &str) -> Error {
        let fix = format!("echo \"{}\" | hbase shell > FILE", self.command);
        let message = format!("{problem}. Capture it straight into a file:\n  {fix}");
        Error::at(self.file, self.last_line, message)
    }
}
