//! Names by pattern.

use std::fmt;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

/// Patterns in which `*` is any text and `?` one character. In a file: one, or a list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Spelling", into = "Spelling")]
pub struct Patterns(Vec<WildMatch>);

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a name or pattern, or a list of them")]
enum Spelling {
    One(String),
    Many(Vec<String>),
}

impl Patterns {
    /// The names that match any of these.
    pub fn new(patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self(patterns.into_iter().map(|pattern| WildMatch::new(pattern.as_ref())).collect())
    }

    /// The same patterns without regard to case, as for hosts.
    #[must_use]
    pub fn ignoring_case(&self) -> Self {
        Self(self.0.iter().map(|one| WildMatch::new_case_insensitive(&one.pattern())).collect())
    }

    /// Whether any pattern matches the whole name.
    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(name))
    }

    /// Each pattern, as it is written.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(WildMatch::pattern)
    }

    /// Whether there is no pattern.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The patterns that match none of the names.
    pub fn unmatched<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
        let misses = |pattern: &&WildMatch| !names.clone().any(|name| pattern.matches(name));
        self.0.iter().filter(misses).map(WildMatch::pattern).collect()
    }
}

impl From<Spelling> for Patterns {
    fn from(spelling: Spelling) -> Self {
        match spelling {
            Spelling::One(pattern) => Self::new([pattern]),
            Spelling::Many(patterns) => Self::new(patterns),
        }
    }
}

impl From<Patterns> for Spelling {
    fn from(patterns: Patterns) -> Self {
        match &patterns.0[..] {
            [one] => Self::One(one.pattern()),
            many => Self::Many(many.iter().map(WildMatch::pattern).collect()),
        }
    }
}

impl fmt::Display for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let patterns: Vec<_> = self.0.iter().map(|one| format!("{:?}", one.pattern())).collect();
        f.write_str(&patterns.join(" or "))
    }
}
