//! Reads XML into a value, with the line of any fault.

use std::{error, iter::successors, path::Path};

use quick_xml::{Reader, de::Deserializer, events::Event};
use serde::de::DeserializeOwned;

use crate::error::Error;

/// The line, from 1, that holds the byte at `offset`.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// The name of the outermost element, if the text starts as XML.
fn root(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Some(tag.local_name().into_inner().to_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// Parses `text` from the byte `start`. `fix` ends the message of an error.
pub(super) fn parse<T: DeserializeOwned>(
    file: &Path,
    text: &str,
    start: usize,
    fix: &str,
) -> Result<T, Error> {
    let mut parser = Deserializer::from_str(&text[start..]);
    T::deserialize(&mut parser).map_err(|cause| {
        let reader = parser.get_ref().get_ref();
        let position = Some(reader.error_position()).filter(|&at| at > 0);
        let offset = start + position.unwrap_or(reader.buffer_position()) as usize;
        let causes = successors(Some::<&dyn error::Error>(&cause), |cause| cause.source());
        let cause = causes.last().unwrap_or(&cause);
        let closed = root(&text[start..]).is_some_and(|root| text.contains(&format!("</{root}>")));
        let problem = match closed {
            true => format!("this XML can't be read: {cause}"),
            false => "it is cut off: the XML ends before its last closing tag".to_owned(),
        };
        Error::at(file, line_at(text.trim_end(), offset), format!("{problem}. {fix}"))
    })
}
