//! Reads and writes single protobuf fields, borrowing instead of allocating.

use tonic::Status;

// The low three bits of a field's key.
const VARINT: u64 = 0;
const EIGHT_BYTES: u64 = 1;
const LENGTH_AND_BYTES: u64 = 2;
const FOUR_BYTES: u64 = 5;

/// The bytes are not the message that the .proto describes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Malformed;

impl From<prost::DecodeError> for Malformed {
    fn from(_: prost::DecodeError) -> Self {
        Self
    }
}

impl From<Malformed> for Status {
    fn from(_: Malformed) -> Self {
        Self::invalid_argument("the request is not a protobuf message of this method's type")
    }
}

/// One field of a message.
#[derive(Debug, Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) number: u64,
    pub(super) value: Value<'a>,
    /// With its key, and so a message of its own.
    pub(super) encoded: &'a [u8],
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Value<'a> {
    Varint(u64),
    Double(f64),
    Bytes(&'a [u8]),
    /// Of a type that the .proto does not use.
    Other,
}

impl<'a> Field<'a> {
    /// Takes the next field off the front of a message.
    #[inline]
    pub(super) fn next(message: &mut &'a [u8]) -> Result<Option<Self>, Malformed> {
        if message.is_empty() {
            return Ok(None);
        }
        let start = *message;
        let key = read_varint(message)?;
        let value = match key & 7 {
            VARINT => Value::Varint(read_varint(message)?),
            EIGHT_BYTES => {
                let (bytes, rest) = message.split_first_chunk().ok_or(Malformed)?;
                *message = rest;
                Value::Double(f64::from_le_bytes(*bytes))
            }
            LENGTH_AND_BYTES => {
                let length = usize::try_from(read_varint(message)?).map_err(|_| Malformed)?;
                Value::Bytes(message.split_off(..length).ok_or(Malformed)?)
            }
            FOUR_BYTES => message.split_off(..4).map(|_| Value::Other).ok_or(Malformed)?,
            _ => return Err(Malformed),
        };
        let encoded = &start[..start.len() - message.len()];
        Ok(Some(Self { number: key >> 3, value, encoded }))
    }
}

/// Seven bits a byte, the lowest first. The high bit says that more follow.
#[inline]
fn read_varint(bytes: &mut &[u8]) -> Result<u64, Malformed> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first().ok_or(Malformed)?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(Malformed)
}

impl<'a> Value<'a> {
    pub(super) fn varint(self) -> Result<u64, Malformed> {
        if let Self::Varint(value) = self { Ok(value) } else { Err(Malformed) }
    }

    pub(super) fn flag(self) -> Result<bool, Malformed> {
        Ok(self.varint()? != 0)
    }

    pub(super) fn double(self) -> Result<f64, Malformed> {
        if let Self::Double(value) = self { Ok(value) } else { Err(Malformed) }
    }

    /// Of a repeated field, which a sender may pack or not.
    pub(super) fn doubles(self) -> Result<impl Iterator<Item = f64>, Malformed> {
        let single = self.double().ok();
        let (packed, []) = (if single.is_some() { &[] } else { self.bytes()? }).as_chunks() else {
            return Err(Malformed);
        };
        Ok(single.into_iter().chain(packed.iter().copied().map(f64::from_le_bytes)))
    }

    pub(super) fn bytes(self) -> Result<&'a [u8], Malformed> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { Err(Malformed) }
    }

    pub(super) fn text(self) -> Result<&'a str, Malformed> {
        str::from_utf8(self.bytes()?).map_err(|_| Malformed)
    }

    /// The key of a map's entry, and its value unless that was left out as the default.
    pub(super) fn entry(self) -> Result<(&'a str, Option<Self>), Malformed> {
        let (mut entry, mut key, mut value) = (self.bytes()?, "", None);
        while let Some(field) = Field::next(&mut entry)? {
            match field.number {
                ENTRY_KEY => key = field.value.text()?,
                ENTRY_VALUE => value = Some(field.value),
                _ => {}
            }
        }
        Ok((key, value))
    }
}

const ENTRY_KEY: u64 = 1;
/// The number of the value in every map's entries.
pub(super) const ENTRY_VALUE: u64 = 2;

/// A message being written.
#[derive(Debug, Default)]
pub(super) struct Writer(pub(super) Vec<u8>);

impl Writer {
    pub(super) fn varint(&mut self, number: u64, value: u64) {
        self.push_varint(number << 3 | VARINT);
        self.push_varint(value);
    }

    pub(super) fn flag(&mut self, number: u64, value: bool) {
        if value {
            self.varint(number, 1);
        }
    }

    pub(super) fn double(&mut self, number: u64, value: f64) {
        self.push_varint(number << 3 | EIGHT_BYTES);
        self.0.extend_from_slice(&value.to_le_bytes());
    }

    pub(super) fn text(&mut self, number: u64, text: &str) {
        self.push_varint(number << 3 | LENGTH_AND_BYTES);
        self.push_varint(text.len() as u64);
        self.0.extend_from_slice(text.as_bytes());
    }

    /// Adds all the fields of a generated message.
    pub(super) fn fields_of(&mut self, message: &impl prost::Message) {
        message.encode(&mut self.0).expect("a vector grows");
    }

    /// A message that `fill` writes. Its length is put in front afterwards, which saves a pass.
    pub(super) fn nested(&mut self, number: u64, fill: impl FnOnce(&mut Self)) {
        self.push_varint(number << 3 | LENGTH_AND_BYTES);
        self.0.push(0);
        let start = self.0.len();
        fill(self);
        let (end, length) = (self.0.len(), self.0.len() - start);
        let width = prost::length_delimiter_len(length);
        if width > 1 {
            self.0.resize(end + width - 1, 0);
            self.0.copy_within(start..end, start + width - 1);
        }
        prost::encode_length_delimiter(length, &mut &mut self.0[start - 1..])
            .expect("there is room for it");
    }

    pub(super) fn entry(&mut self, number: u64, key: &str, value: impl FnOnce(&mut Self)) {
        self.nested(number, |entry| {
            entry.text(ENTRY_KEY, key);
            value(entry);
        });
    }

    fn push_varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }
}
