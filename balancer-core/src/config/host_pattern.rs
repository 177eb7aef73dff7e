//! A pattern for hosts, with what every name that it matches must start with.

use regex_lite::Regex;
use regex_syntax::ast::{self, AssertionKind, Ast, RepetitionKind, RepetitionRange};
use wildmatch::WildMatch;

pub(super) enum HostPattern {
    /// Its starts are whole names, so they say all.
    Listed,
    /// In lower case. The number is its length.
    Wildcard(WildMatch, u64),
    /// The number is its size, with repetitions written out.
    Regex(Regex, u64),
}

/// How a name starts.
#[derive(Default)]
pub(super) struct Start {
    /// In lower case. `None` is any character.
    pub(super) characters: Vec<Option<char>>,
    /// Nothing may follow.
    pub(super) is_whole: bool,
}

/// Each character stays one, so that `?` and `.` still match it.
pub(super) fn lower_case(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

impl HostPattern {
    /// Of a pattern with `*` and `?`.
    pub(super) fn of_wildcard(text: &str) -> (Self, Start) {
        let text: String = text.chars().map(lower_case).collect();
        let fixed = text.chars().take_while(|&character| character != '*');
        let start = Start {
            characters: fixed.map(|character| (character != '?').then_some(character)).collect(),
            is_whole: !text.contains('*'),
        };
        if start.is_whole {
            return (Self::Listed, start);
        }
        (Self::Wildcard(WildMatch::new(&text), text.len() as u64), start)
    }

    /// Of a regular expression for the whole name, with a start for each of its alternatives.
    pub(super) fn of_regex(text: &str) -> Result<(Self, Vec<Start>), String> {
        let syntax = ast::parse::Parser::new().parse(text).map_err(|why| why.kind().to_string())?;
        let starts: Vec<Start> = match &syntax {
            Ast::Alternation(alternatives) => alternatives.asts.iter().map(start_of).collect(),
            single => vec![start_of(single)],
        };
        if starts.iter().all(|start| start.is_whole) {
            return Ok((Self::Listed, starts));
        }
        let regex = Regex::new(&format!("(?i)^(?:{text})$")).map_err(|why| why.to_string())?;
        Ok((Self::Regex(regex, size_of(&syntax)), starts))
    }

    /// `name` is in lower case, and has one of the pattern's starts.
    pub(super) fn matches(&self, name: &str, as_written: &str) -> bool {
        match self {
            Self::Listed => true,
            Self::Wildcard(pattern, _) => pattern.matches(name),
            Self::Regex(regex, _) => regex.is_match(as_written),
        }
    }

    /// The work of trying it on a name of so many bytes, in look-ups of a name.
    pub(super) fn steps(&self, name_length: usize) -> u64 {
        match *self {
            Self::Listed => 0,
            Self::Wildcard(_, length) => length.saturating_mul(name_length as u64) / 256,
            Self::Regex(_, size) => 8 + size.saturating_mul(name_length as u64) / 32,
        }
    }
}

fn start_of(alternative: &Ast) -> Start {
    let parts = match alternative {
        Ast::Concat(sequence) => &sequence.asts[..],
        single => std::slice::from_ref(single),
    };
    let mut start = Start::default();
    for (index, part) in parts.iter().enumerate() {
        match part {
            Ast::Literal(literal) => start.characters.push(Some(lower_case(literal.c))),
            Ast::Dot(_) => start.characters.push(None),
            Ast::Assertion(anchor) if anchor.kind == AssertionKind::StartLine && index == 0 => {}
            Ast::Assertion(anchor)
                if anchor.kind == AssertionKind::EndLine && index + 1 == parts.len() => {}
            _ => return start,
        }
    }
    Start { is_whole: true, ..start }
}

/// The parser bounds the nesting.
fn size_of(syntax: &Ast) -> u64 {
    let sum = |parts: &[Ast]| parts.iter().map(size_of).fold(1, u64::saturating_add);
    match syntax {
        Ast::Concat(sequence) => sum(&sequence.asts),
        Ast::Alternation(alternatives) => sum(&alternatives.asts),
        Ast::Group(group) => size_of(&group.ast),
        Ast::Repetition(repetition) => {
            let times = match repetition.op.kind {
                RepetitionKind::Range(
                    RepetitionRange::Exactly(times)
                    | RepetitionRange::AtLeast(times)
                    | RepetitionRange::Bounded(_, times),
                ) => times.max(1),
                _ => 1,
            };
            size_of(&repetition.ast).saturating_add(1).saturating_mul(times.into())
        }
        _ => 1,
    }
}
