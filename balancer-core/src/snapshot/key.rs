//! Row keys, which snapshots hold as the text that HBase's `Bytes.toStringBinary` makes.

use std::fmt::Write;

/// The bytes of a key. `\xHH` is one byte, and all else stands for itself.
pub fn key_bytes(text: &str) -> impl Iterator<Item = u8> + Clone {
    let mut rest = text.as_bytes();
    std::iter::from_fn(move || {
        if let [b'\\', b'x', high, low, after @ ..] = rest
            && let Some(high) = char::from(*high).to_digit(16)
            && let Some(low) = char::from(*low).to_digit(16)
        {
            rest = after;
            return Some((16 * high + low) as u8);
        }
        rest.split_off_first().copied()
    })
}

/// The text of a key.
pub fn key_text(bytes: &[u8]) -> String {
    let mut text = String::new();
    for &byte in bytes {
        if (b' '..=b'~').contains(&byte) && byte != b'\\' {
            text.push(byte.into());
        } else {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::{key_bytes, key_text};

    #[test]
    fn every_byte_survives_as_text() {
        let bytes: Vec<u8> = (0..=255).collect();
        assert!(key_bytes(&key_text(&bytes)).eq(bytes));
        assert_eq!(key_text(b"a\\\x00"), r"a\x5C\x00");
        assert!(key_bytes(r"\xfe\xZ\").eq(*b"\xfe\\xZ\\"));
    }
}
