use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a request was refused: which input is at fault, where in it, and how to fix it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", if path.0.is_empty() { String::new() } else { format!("{path}: ") })]
#[non_exhaustive]
pub struct Error {
    /// What kind of fault it is, for a program to match on.
    pub kind: ErrorKind,
    /// The input at fault.
    pub subject: Subject,
    /// The place in that input, such as `regions[41].server`. Empty for the input as a whole.
    pub path: Path,
    /// The cause and the likely fix. Names in it are quoted and escaped.
    pub message: String,
}

/// What a caller can do about an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value is wrong. Correct the input.
    Invalid,
    /// The input is past one of the stated limits.
    TooLarge,
    /// The cluster has changed since the plan was made. Plan again.
    StalePlan,
    /// A region needs a server, and none is live. Try again when one is.
    NoLiveServer,
    /// A question names a region, server or rack that the snapshot lacks.
    NotFound,
    /// The deadline passed, or the caller cancelled, before there was an answer.
    CutShort,
    /// A conditional, a cost function or the planner contradicted itself.
    Bug,
}

/// The input that an [`Error`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// The snapshot.
    Snapshot,
    /// The config.
    Config,
    /// The plan that was given to be checked or applied.
    Plan,
    /// The region or server that a question names.
    Question,
    /// A saved history.
    History,
    /// No input: a conditional, a cost function or the planner contradicted itself.
    Bug,
}

impl Error {
    /// An error at `path` in `subject`.
    pub fn new(subject: Subject, path: Path, message: impl Into<String>) -> Self {
        let kind = if subject == Subject::Bug { ErrorKind::Bug } else { ErrorKind::Invalid };
        Self { kind, subject, path, message: message.into() }
    }

    /// The same error, of another kind than [`ErrorKind::Invalid`].
    #[must_use]
    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn bug(message: String) -> Self {
        Self::new(Subject::Bug, Path::default(), message)
    }

    /// An error in the snapshot.
    pub fn snapshot(path: Path, message: impl Into<String>) -> Self {
        Self::new(Subject::Snapshot, path, message)
    }

    /// An error in the config.
    pub fn config(path: Path, message: impl Into<String>) -> Self {
        Self::new(Subject::Config, path, message)
    }
}

/// A place in a document, from its root.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Path(pub Vec<Segment>);

/// One step of a [`Path`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Segment {
    /// An entry of a map.
    Key(String),
    /// An element of a list, from 0.
    Index(usize),
}

impl Path {
    /// The top-level entry `key`.
    pub fn of(key: &str) -> Self {
        Self::default().key(key)
    }

    /// The entry `key` below this place.
    pub fn key(mut self, key: &str) -> Self {
        self.0.push(Segment::Key(key.to_owned()));
        self
    }

    /// The element `index` below this place.
    pub fn index(mut self, index: usize) -> Self {
        self.0.push(Segment::Index(index));
        self
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Key(key) if depth == 0 => write!(f, "{}", key.escape_debug())?,
                Segment::Key(key) => write!(f, ".{}", key.escape_debug())?,
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

/// `Did you mean "…"?` for the known name that `wrong` most likely stands for, if one is close.
pub fn did_you_mean<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    // Comparing is quadratic in length, and a message must come quickly at any size.
    const MOST_COMPARED: usize = 100_000;
    let head = |name: &str| name.chars().take(100).collect::<String>().to_lowercase();
    let wrong = head(wrong);
    let likeness = |name: &str| {
        let name = head(name);
        let abbreviated = wrong.len() > 2 && name.starts_with(&wrong);
        strsim::normalized_damerau_levenshtein(&wrong, &name) + f64::from(abbreviated)
    };
    let (_, best) = (known.into_iter().take(MOST_COMPARED))
        .map(|name| (likeness(name), name))
        .filter(|&(likeness, _)| likeness >= 0.5)
        .min_by(|a, b| b.0.total_cmp(&a.0))?;
    Some(format!("Did you mean {best:?}?"))
}
