//! Words the complaints of both parsers alike: the place, the cause and the fix.

use std::path::Path;

use balancer_core::did_you_mean;
use serde_json::error::Category;
use serde_path_to_error::Segment;
use serde_saphyr::{Error as YamlError, MessageFormatter, budget::BudgetBreach};

use crate::error::{Error, printable};
use crate::limits::MAX_YAML_DEPTH;

/// A parser's complaint.
#[derive(Default)]
pub(crate) struct Fault {
    pub(crate) line: Option<usize>,
    /// Such as `regions[41].server`. Empty at the top of the file.
    place: String,
    cause: String,
    fix: Option<String>,
    /// The cause quotes the key, so the place is the map that holds it.
    about_key: bool,
    /// The value is of the wrong type.
    mismatch: bool,
}

impl Fault {
    pub(crate) fn json(error: &serde_json::Error, text: &str) -> Self {
        let (line, column) = (error.line(), error.column());
        let whole = error.to_string();
        let cause = whole.trim_end_matches(&format!(" at line {line} column {column}"));
        let fault = match error.classify() {
            Category::Eof => Self::new("the file ends too soon").fix("Was it cut off?"),
            Category::Syntax => {
                let row = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
                let rest = &row[row.floor_char_boundary(column.saturating_sub(1))..];
                let near = printable(&rest[..rest.ceil_char_boundary(20)]);
                let fault =
                    Self::new(format!("not valid JSON at column {column}, near `{near}`: {cause}"));
                match cause {
                    "trailing comma" => fault.fix("Remove the comma before it."),
                    _ if near.starts_with(['/', '#']) => fault.fix("Only YAML has comments."),
                    _ => fault,
                }
            }
            Category::Data | Category::Io => Self::serde(cause),
        };
        Self { line: Some(line).filter(|&line| line > 0), ..fault }
    }

    pub(crate) fn yaml(error: &YamlError, text: &str) -> Self {
        let found = |expected: &str| {
            let span = error.location().map(|place| place.span());
            let range = span.and_then(|span| Some((span.byte_offset()?, span.byte_len()?)));
            let value =
                range.and_then(|(at, length)| text.get(at as usize..(at + length) as usize));
            match value.filter(|value| !["", "[", "{", "-"].contains(&value.trim())) {
                Some(value) => {
                    Self::new(format!("found `{}`, expected {expected}", shorten(value)))
                }
                None => Self::new(format!("expected {expected}")),
            }
        };
        let fault = match error.original_error() {
            YamlError::SerdeUnknownField { field, expected, .. } => {
                Self::unknown_key(field, expected)
            }
            YamlError::SerdeUnknownVariant { variant, expected, .. } => {
                Self::unknown("value", variant, expected)
            }
            YamlError::DuplicateMappingKey { key: Some(key), .. } => Self::repeated(key),
            YamlError::SerdeMissingField { field, .. } => Self::missing(field),
            YamlError::InvalidScalar { ty, .. } => found(in_words(ty)),
            YamlError::Unexpected { expected, .. } => found(in_words(expected)),
            YamlError::NullIntoString { .. } => Self::new("the value is missing"),
            YamlError::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
                Self::new(format!("lists and maps nest deeper than the limit of {MAX_YAML_DEPTH}"))
            }
            YamlError::Budget { .. } | YamlError::AliasReplayLimitExceeded { .. } => {
                Self::new("aliases expand beyond the limit").fix("Write the values out.")
            }
            YamlError::UnknownAnchor { .. } => Self::new("this alias has no anchor above it")
                .fix("If the value just starts with `*`, put it in quotes."),
            YamlError::MultipleDocuments { .. } => {
                Self::new("a second YAML document starts here").fix("Give each its own file.")
            }
            other => {
                let cause = serde_saphyr::UserMessageFormatter.format_message(other);
                match other {
                    YamlError::ExternalMessage { .. } => Self::yaml_syntax(&cause),
                    _ => Self::serde(&cause),
                }
            }
        };
        Self { line: error.location().map(|place| place.line() as usize), ..fault }
    }

    /// Adds where in the document the parser was.
    pub(crate) fn at(self, path: &serde_path_to_error::Path) -> Self {
        let steps = path.iter().len().saturating_sub(self.about_key.into());
        let step = |segment: &Segment| match segment {
            Segment::Seq { index } => format!("[{index}]"),
            Segment::Map { key } | Segment::Enum { variant: key } => format!(".{key}"),
            Segment::Unknown => String::new(),
        };
        let place: String = path.iter().take(steps).map(step).collect();
        Self { place: shorten(place.strip_prefix('.').unwrap_or(&place)), ..self }
    }

    /// Gives `advice` as the fix if the file fails at its very top, with no better guess.
    pub(crate) fn if_wrong_file(self, advice: &str) -> Self {
        let at_top = self.place.is_empty() || (self.mismatch && !self.place.contains(['.', '[']));
        if at_top && self.fix.is_none() { self.fix(advice) } else { self }
    }

    pub(crate) fn in_file(self, file: &Path) -> Error {
        let place = if self.place.is_empty() { self.place } else { self.place + ": " };
        let fix = self.fix.map(|fix| format!(".\n{fix}")).unwrap_or_default();
        Error { line: self.line, ..Error::new(file, format!("{place}{}{fix}", self.cause)) }
    }

    fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), ..Self::default() }
    }

    fn fix(self, fix: &str) -> Self {
        Self { fix: Some(fix.to_owned()), ..self }
    }

    fn missing(key: &str) -> Self {
        Self::new(format!("the key {key:?} is missing"))
    }

    fn repeated(key: &str) -> Self {
        Self::new(format!("the key \"{}\" is given twice", shorten(key))).fix("Remove one.")
    }

    fn unknown(kind: &str, wrong: &str, known: &[&str]) -> Self {
        let cause = format!("unknown {kind} \"{}\"", shorten(wrong));
        match did_you_mean(wrong, known.iter().copied()) {
            Some(guess) => Self::new(cause).fix(&guess),
            None => Self::new(format!("{cause}, expected one of: {}", known.join(", "))),
        }
    }

    fn unknown_key(key: &str, known: &[&str]) -> Self {
        let fault = Self { about_key: true, ..Self::unknown("key", key, known) };
        if key.parse::<f64>().is_err() {
            return fault;
        }
        fault.fix(
            "Within braces, a comma ends a value. \
             Quote a name that has one, and write numbers without.",
        )
    }

    fn yaml_syntax(cause: &str) -> Self {
        let fault = Self::new(format!("not valid YAML: {}", shorten(cause)));
        match cause {
            _ if cause.contains("tab") => fault.fix("Indent with spaces."),
            _ if cause.contains("did not find expected") || cause.contains("not allowed") => Self {
                cause: fault.cause + " (check the indentation, and quote a value that has \": \")",
                ..fault
            },
            _ => fault,
        }
    }

    /// Serde gives its complaints as text only.
    fn serde(cause: &str) -> Self {
        let key = |prefix| cause.strip_prefix(prefix).and_then(|rest| rest.strip_suffix('`'));
        let choice = |prefix| {
            let (wrong, known) = cause.strip_prefix(prefix)?.rsplit_once("`, expected ")?;
            Some((wrong, known.split('`').skip(1).step_by(2).collect::<Vec<_>>()))
        };
        let mismatch = (cause.strip_prefix("invalid type: "))
            .or_else(|| cause.strip_prefix("invalid value: "))
            .and_then(|rest| rest.rsplit_once(", expected "));
        if let Some(key) = key("missing field `") {
            Self::missing(key)
        } else if let Some(key) = key("duplicate field `") {
            Self::repeated(key)
        } else if let Some((key, known)) = choice("unknown field `") {
            Self::unknown_key(key, &known)
        } else if let Some((value, known)) = choice("unknown variant `") {
            Self::unknown("value", value, &known)
        } else if let Some((found, expected)) = mismatch {
            let (found, expected) = (shorten(in_words(found)), in_words(expected));
            Self { mismatch: true, ..Self::new(format!("found {found}, expected {expected}")) }
        } else if cause.contains("offset component") {
            Self::new("the time has no zone")
                .fix("Write it as 2027-01-02T10:00:00Z, or with +01:00.")
        } else {
            Self::new(shorten(cause))
        }
    }
}

/// A parser's name for a type, as a user would say it.
fn in_words(kind: &str) -> &str {
    match kind {
        "f64" | "floating point" => "a plain number, such as 1500 or 0.5",
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number, 0 or more",
        "boolean" | "a boolean" => "true or false",
        "a duration" => "a duration with its unit, such as 200ms or 10m",
        "a string" => "text in quotes",
        "string scalar" => "one value, not a list or a map",
        "sequence" | "a sequence" | "sequence start" => "a list",
        "map" | "mapping start" => "a map of keys to values",
        other => other,
    }
}

/// A file's own text, fit to quote: a wrong file can hold a megabyte where a word should be.
fn shorten(text: &str) -> String {
    const KEPT_AT_EACH_END: usize = 120;
    let head = text.ceil_char_boundary(KEPT_AT_EACH_END);
    let tail = text.floor_char_boundary(text.len().saturating_sub(KEPT_AT_EACH_END));
    match head < tail {
        true => format!("{}...{}", printable(&text[..head]), printable(&text[tail..])),
        false => printable(text).into_owned(),
    }
}
