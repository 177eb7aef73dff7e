//! The library's errors as statuses, and back.

use balancer_core::{Error, ErrorKind, Path, Segment, Subject};
use serde_json::Value;
use tonic::{Code, Status, metadata::MetadataValue};

/// A trailer with a JSON list: the input at fault, then the steps of the path in it.
const PLACE: &str = "region-balancer-place-bin";
/// A trailer with the error's kind, such as `stale_plan`.
const KIND: &str = "region-balancer-kind";
/// Clients take 8 KB of trailers by default, and a message can triple when it is escaped.
const MAX_MESSAGE_BYTES: usize = 1800;
const MAX_PLACE_BYTES: usize = 1000;

const SUBJECTS: [(Subject, &str); 4] = [
    (Subject::Snapshot, "snapshot"),
    (Subject::Config, "config"),
    (Subject::Plan, "moves"),
    (Subject::Question, "question"),
];

/// The name that gRPC gives the code in every language.
pub(crate) fn code_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::Unknown => "UNKNOWN",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::NotFound => "NOT_FOUND",
        Code::AlreadyExists => "ALREADY_EXISTS",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::FailedPrecondition => "FAILED_PRECONDITION",
        Code::Aborted => "ABORTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        Code::DataLoss => "DATA_LOSS",
        Code::Unauthenticated => "UNAUTHENTICATED",
    }
}

pub(crate) fn status_of(error: Error) -> Status {
    let message = shorten(error.to_string());
    let Some((_, subject)) = SUBJECTS.iter().find(|(subject, _)| *subject == error.subject) else {
        return Status::internal(message);
    };
    let steps = error.path.0.into_iter().map(|segment| match segment {
        Segment::Key(key) => Value::from(key),
        Segment::Index(index) => index.into(),
    });
    let mut place = Value::from_iter([Value::from(*subject)].into_iter().chain(steps)).to_string();
    if place.len() > MAX_PLACE_BYTES {
        place = Value::from_iter([*subject]).to_string();
    }
    let mut status = Status::invalid_argument(message);
    status.metadata_mut().insert_bin(PLACE, MetadataValue::from_bytes(place.as_bytes()));
    if let Some(kind) =
        serde_json::to_value(error.kind).ok().and_then(|kind| kind.as_str()?.parse().ok())
    {
        status.metadata_mut().insert(KIND, kind);
    }
    status
}

/// The library's error, if the status is about bad input.
pub(crate) fn refusal_of(status: &Status) -> Option<Error> {
    if status.code() != Code::InvalidArgument {
        return None;
    }
    let (subject, path) = place_of(status).unwrap_or((Subject::Question, Path::default()));
    let message = status.message().strip_prefix(&format!("{path}: ")).unwrap_or(status.message());
    let kind = status
        .metadata()
        .get(KIND)
        .and_then(|kind| balancer_io::from_json(kind.to_str().ok()?).ok());
    Some(Error::new(subject, path, message).of_kind(kind.unwrap_or(ErrorKind::Invalid)))
}

fn place_of(status: &Status) -> Option<(Subject, Path)> {
    let place = status.metadata().get_bin(PLACE)?.to_bytes().ok()?;
    let place: Vec<Value> = serde_json::from_slice(&place).ok()?;
    let (word, steps) = place.split_first()?;
    let (subject, _) = SUBJECTS.iter().find(|(_, known)| word == known)?;
    let segment = |step: &Value| match step {
        Value::String(key) => Some(Segment::Key(key.clone())),
        index => Some(Segment::Index(index.as_u64()?.try_into().ok()?)),
    };
    Some((*subject, Path(steps.iter().map(segment).collect::<Option<_>>()?)))
}

/// Keeps both ends: a message starts with the place, and ends with the fix.
fn shorten(message: String) -> String {
    if message.len() <= MAX_MESSAGE_BYTES {
        return message;
    }
    let head = message.floor_char_boundary(MAX_MESSAGE_BYTES / 2);
    let tail = message.ceil_char_boundary(message.len() - MAX_MESSAGE_BYTES / 2);
    format!("{}...{}", &message[..head], &message[tail..])
}
