//! A history as bytes, so that it can outlast its process.
//!
//! The format is the magic text, the version as a little-endian `u32`, the history in postcard, and
//! the little-endian XXH3 of all that.

use xxhash_rust::xxh3::xxh3_64;

use super::observe::History;
use crate::error::{Error, Path, Subject};

const MAGIC: &[u8] = b"region-balancer history\n";
const VERSION: u32 = 1;

fn refusal(message: impl Into<String>) -> Error {
    Error::new(Subject::History, Path::default(), message)
}

impl History {
    /// All that it remembers. Every later version reads this.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(200 * self.regions());
        bytes.extend(MAGIC.iter().chain(&VERSION.to_le_bytes()));
        let mut bytes =
            postcard::to_extend(&self.0, bytes).expect("a history has only maps and numbers");
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// The history that [`to_bytes`](Self::to_bytes) wrote. Damaged bytes, and those of a newer
    /// version, are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let Some((version, _)) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk)
        else {
            return Err(refusal("this is not a saved history"));
        };
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(refusal(format!(
                "the history has version {version}, and this program reads {VERSION}"
            )));
        }
        let whole = bytes
            .split_last_chunk()
            .filter(|(content, sum)| xxh3_64(content).to_le_bytes() == **sum);
        let memory = whole.and_then(|(content, _)| content.get(MAGIC.len() + size_of::<u32>()..));
        let memory = memory.and_then(|memory| postcard::from_bytes(memory).ok());
        memory.map(Self).ok_or_else(|| refusal("the history is damaged, or cut off"))
    }
}
