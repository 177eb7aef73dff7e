//! Finds the patterns that match a host without trying each, and within a bound on the work.

use foldhash::HashMap;

use super::host_pattern::{HostPattern, Start, lower_case};
use crate::error::{Error, ErrorKind, Path};

/// About a second. A step is one look-up of a name.
const MAX_STEPS: u64 = 10_000_000;

/// For each choice of the places that are fixed, the patterns by their characters there.
type ByFixedPlaces = HashMap<Vec<bool>, HashMap<String, Vec<usize>>>;

/// The patterns of one list in the config, numbered in their order.
pub(super) struct HostIndex {
    /// The list's key in the config.
    list: &'static str,
    patterns: Vec<HostPattern>,
    /// By the length that a name must have, if any.
    starts: HashMap<Option<usize>, ByFixedPlaces>,
    steps: u64,
}

impl HostIndex {
    pub(super) fn new(list: &'static str) -> Self {
        Self { list, patterns: Vec::new(), starts: HashMap::default(), steps: 0 }
    }

    pub(super) fn add(&mut self, pattern: HostPattern, starts: Vec<Start>) -> Result<(), Error> {
        // Compiling a regular expression takes about as long as a try on a name of this length.
        const LIKE_COMPILING: usize = 320;
        self.spend(pattern.steps(LIKE_COMPILING))?;
        for Start { characters, is_whole } in starts {
            let fixed_places = characters.iter().map(Option::is_some).collect();
            let of_length = self.starts.entry(is_whole.then_some(characters.len())).or_default();
            let key = characters.into_iter().flatten().collect();
            let alike = of_length.entry(fixed_places).or_default().entry(key).or_default();
            alike.push(self.patterns.len());
        }
        self.patterns.push(pattern);
        Ok(())
    }

    /// The first `most` patterns that match the name.
    pub(super) fn matching(&mut self, name: &str, most: usize) -> Result<Vec<usize>, Error> {
        let characters: Vec<char> = name.chars().map(lower_case).collect();
        let (in_lower_case, mut found) = (String::from_iter(&characters), Vec::new());
        for number in self.candidates(&characters)? {
            self.spend(self.patterns[number].steps(name.len()))?;
            if self.patterns[number].matches(&in_lower_case, name) {
                found.push(number);
                if found.len() == most {
                    break;
                }
            }
        }
        Ok(found)
    }

    /// The patterns that start as the name does, in order.
    fn candidates(&mut self, name: &[char]) -> Result<Vec<usize>, Error> {
        let (mut found, mut steps, mut key) = (Vec::<usize>::new(), 0, String::new());
        for length in [Some(name.len()), None] {
            for (fixed_places, patterns) in self.starts.get(&length).into_iter().flatten() {
                steps += 1 + fixed_places.len() / 64;
                if fixed_places.len() <= name.len() {
                    let fixed = name.iter().zip(fixed_places).filter(|(_, is_fixed)| **is_fixed);
                    key.clear();
                    key.extend(fixed.map(|(character, _)| character));
                    found.extend(patterns.get(&key).into_iter().flatten());
                }
            }
        }
        self.spend((steps + found.len()) as u64)?;
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    /// Counts work against the bound.
    pub(super) fn spend(&mut self, steps: u64) -> Result<(), Error> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps <= MAX_STEPS {
            return Ok(());
        }
        let message = format!(
            "`{}` has too much to try on this many servers. Name hosts in full, or start each \
             pattern with text that few hosts start with.",
            self.list
        );
        Err(Error::config(Path::of(self.list), message).of_kind(ErrorKind::TooLarge))
    }
}
