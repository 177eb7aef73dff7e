use std::{fmt, path::Path, path::PathBuf};

use crate::error::{Error, file_name, printable};
use crate::format::Format;
use crate::limits::MOST_KEPT_BYTES;
use crate::locate;
use crate::text::read_text;

/// Where a value was read from. It prints as the file's name.
#[derive(Debug, Clone)]
pub struct Source {
    file: PathBuf,
    format: Option<Format>,
    /// A large file is not kept, but read again if an error needs a line.
    text: Option<String>,
}

impl Source {
    pub(crate) fn new(file: &Path, format: Format, text: Option<String>) -> Self {
        let text = text.filter(|text| text.len() <= MOST_KEPT_BYTES);
        Self { file: file.to_owned(), format: Some(format), text }
    }

    /// A file that is not JSON or YAML. Its errors give a path in place of a line.
    pub fn opaque(file: &Path) -> Self {
        Self { file: file.to_owned(), format: None, text: None }
    }

    /// The planner's complaint about the value, with the file and the line.
    pub fn blame(&self, error: &balancer_core::Error) -> Error {
        let Some((line, crowded)) = self.find(&error.path) else {
            return Error::new(&self.file, error.to_string());
        };
        Error::at(&self.file, line, if crowded { error.to_string() } else { error.message.clone() })
    }

    /// The line, and whether it is too long to show the place by itself.
    fn find(&self, path: &balancer_core::Path) -> Option<(usize, bool)> {
        const LONGEST_READABLE_LINE: usize = 1000;
        let format = self.format.filter(|_| !path.0.is_empty())?;
        let text = match &self.text {
            Some(text) => text,
            None if self.file != Path::new("-") && self.file.is_file() => {
                &read_text(&self.file).ok()?
            }
            None => return None,
        };
        let line = locate::line_of(text, format, &path.0)?;
        let length = text.lines().nth(line.saturating_sub(1)).map_or(0, str::len);
        Some((line, length > LONGEST_READABLE_LINE))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&file_name(&self.file)))
    }
}
