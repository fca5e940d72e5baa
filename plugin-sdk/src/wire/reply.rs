use std::fmt;

use serde::{Deserialize, Serialize};

/// The last byte of a host function's reply when the bytes before it are the answer.
pub const REPLY_OK: u8 = 0;
/// The last byte of a host function's reply when the bytes before it are an [`Error`].
pub const REPLY_ERROR: u8 = 1;

/// What an exported entry point answers: `{"ok": …}` or `{"error": …}`.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Reply<T> {
    Ok(T),
    Error(Error),
}

impl<T> From<Result<T, Error>> for Reply<T> {
    fn from(outcome: Result<T, Error>) -> Self {
        outcome.map_or_else(Self::Error, Self::Ok)
    }
}

/// A failure on either side of the wall.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// With `retry_later`: how long to wait.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after_seconds: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The manifest does not declare the capability, or the tenant has not approved it.
    Denied,
    /// The request to the host was malformed or past a limit.
    Invalid,
    /// The outside service did not answer. The host tries again, with back-off.
    Unreachable,
    /// The service asked to slow down. The host frees the worker and calls again later.
    RetryLater,
    /// The cursor is no longer valid. The host starts the stream again without one.
    Resync,
    /// Only an admin can mend it, as with a wrong password. The host stops, or tries only rarely, until one does.
    NeedsPerson,
    /// The item to fetch or act on is no longer there.
    Gone,
    #[serde(other)]
    Failed,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), retry_after_seconds: None }
    }

    pub fn failed(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub fn needs_person(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::NeedsPerson, message)
    }

    pub fn retry_after(seconds: u64, message: impl fmt::Display) -> Self {
        Self { retry_after_seconds: Some(seconds), ..Self::new(ErrorKind::RetryLater, message) }
    }

    pub fn gone(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Gone, message)
    }

    pub fn resync(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Resync, message)
    }

    pub fn unreachable(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unreachable, message)
    }

    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

// `Error` is deliberately no `std::error::Error`: that is what lets `?` convert every other error into it.
impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::failed(error)
    }
}
