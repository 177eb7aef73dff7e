//! Names by pattern.

use std::{borrow::Cow, fmt};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

/// Patterns in which `*` is any text and `?` one character. In a file: one, or a list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Spelling", into = "Spelling")]
pub struct Patterns {
    texts: Vec<String>,
    ignores_case: bool,
    /// Those without a wildcard. A list may have thousands, which are not each to be tried.
    names: HashSet<String>,
    wildcards: Vec<WildMatch>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a name or pattern, or a list of them")]
enum Spelling {
    One(String),
    Many(Vec<String>),
}

impl Patterns {
    /// The names that match any of these.
    pub fn new(patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self::compile(patterns.into_iter().map(|text| text.as_ref().to_owned()).collect(), false)
    }

    fn compile(texts: Vec<String>, ignores_case: bool) -> Self {
        let mut patterns = Self { ignores_case, ..Self::default() };
        for text in &texts {
            let text = patterns.in_own_case(text);
            if text.contains(['*', '?']) {
                patterns.wildcards.push(WildMatch::new(&text));
            } else {
                patterns.names.insert(text.into_owned());
            }
        }
        Self { texts, ..patterns }
    }

    fn in_own_case<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let may_be_upper = |byte: u8| byte.is_ascii_uppercase() || !byte.is_ascii();
        if self.ignores_case && text.bytes().any(may_be_upper) {
            Cow::Owned(text.to_lowercase())
        } else {
            Cow::Borrowed(text)
        }
    }

    /// The same patterns without regard to case, as for hosts.
    #[must_use]
    pub fn ignoring_case(&self) -> Self {
        Self::compile(self.texts.clone(), true)
    }

    /// Whether any pattern matches the whole name.
    pub fn matches(&self, name: &str) -> bool {
        let name = self.in_own_case(name);
        self.names.contains(&*name) || self.wildcards.iter().any(|pattern| pattern.matches(&name))
    }

    /// Each pattern, as it is written.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.texts.iter().cloned()
    }

    /// Whether there is no pattern.
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// The patterns that match none of the names.
    pub fn unmatched<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<String> {
        let mut missing = self.clone();
        for name in names {
            if missing.names.is_empty() && missing.wildcards.is_empty() {
                break;
            }
            let name = self.in_own_case(name);
            missing.names.remove(&*name);
            missing.wildcards.retain(|pattern| !pattern.matches(&name));
        }
        let is_missing = |text: &String| {
            let text = self.in_own_case(text);
            missing.names.contains(&*text) || missing.wildcards.contains(&WildMatch::new(&text))
        };
        self.texts().filter(is_missing).collect()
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
        match &patterns.texts[..] {
            [one] => Self::One(one.clone()),
            _ => Self::Many(patterns.texts),
        }
    }
}

impl fmt::Display for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let patterns: Vec<_> = self.texts.iter().map(|text| format!("{text:?}")).collect();
        f.write_str(&patterns.join(" or "))
    }
}

#[cfg(test)]
mod tests {
    use super::Patterns;

    #[test]
    fn names_and_wildcards_match_alike() {
        let exact = Patterns::new(["RS1", "ssd-*", "Gone", "old-?"]);
        assert!(exact.matches("RS1") && exact.matches("ssd-7"));
        assert!(!exact.matches("rs1") && !exact.matches("SSD-7") && !exact.matches("RS10"));
        let hosts = exact.ignoring_case();
        assert!(hosts.matches("rs1") && hosts.matches("SSD-7") && hosts.matches("GONE"));
        assert_eq!(hosts.unmatched(["rs1", "SSD-7", "old-12"].into_iter()), ["Gone", "old-?"]);
    }
}
