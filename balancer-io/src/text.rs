//! Turns a file into text.

use std::{borrow::Cow, fs::File, io, io::Read, path::Path};

use crate::error::Error;
use crate::limits::MAX_FILE_BYTES;

/// The text of a file, or of standard input for `-`. It is UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(file: &Path) -> Result<String, Error> {
    let bytes = read_bytes(file).map_err(|cause| Error::io(file, "read", &cause))?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text.split('\u{fffd}').next().unwrap_or_default().split('\n').count();
        let message = format!("this is not {} text. Save the file as UTF-8.", encoding.name());
        return Err(Error::at(file, line, message));
    }
    Ok(match text {
        // The bytes are the text, and a copy of a large snapshot would double the peak memory.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).expect("they were just decoded")
        }
        text => text.into_owned(),
    })
}

fn read_bytes(file: &Path) -> io::Result<Vec<u8>> {
    let within_limit = |length: u64| match length {
        ..=MAX_FILE_BYTES => Ok(()),
        _ => Err(io::Error::other(format!("it is over the limit of {} GiB", MAX_FILE_BYTES >> 30))),
    };
    let mut bytes = Vec::new();
    let input: Box<dyn Read> = if file == "-" {
        Box::new(io::stdin().lock())
    } else {
        let input = File::open(file)?;
        let length = input.metadata()?.len();
        within_limit(length)?;
        bytes.try_reserve_exact(length as usize)?;
        Box::new(input)
    };
    within_limit(input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}
