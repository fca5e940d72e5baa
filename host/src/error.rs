//! The one error type above storage: a refusal that the caller can act on, or a fault of ours.

use std::fmt::Display;

use axum::http::StatusCode;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// `code` is stable, for programs; `detail` names the cause, for people.
    #[error("{detail}")]
    Refused { status: StatusCode, code: &'static str, detail: String },
    #[error(transparent)]
    Store(#[from] postern_store::Error),
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

impl Error {
    pub fn refused(status: StatusCode, code: &'static str, detail: impl Display) -> Self {
        Self::Refused { status, code, detail: detail.to_string() }
    }

    pub fn invalid(code: &'static str, detail: impl Display) -> Self {
        Self::refused(StatusCode::UNPROCESSABLE_ENTITY, code, detail)
    }

    pub fn conflict(code: &'static str, detail: impl Display) -> Self {
        Self::refused(StatusCode::CONFLICT, code, detail)
    }

    pub fn too_large(detail: impl Display) -> Self {
        Self::refused(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail)
    }

    pub fn not_found(what: impl Display) -> Self {
        Self::refused(StatusCode::NOT_FOUND, "not_found", format!("There is no such {what}."))
    }

    pub fn is_duplicate(&self) -> bool {
        matches!(self, Self::Store(postern_store::Error::Duplicate(_)))
    }
}

macro_rules! internal_from {
    ($($source:ty),+) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::Internal(error.into())
            }
        }
    )+};
}

internal_from!(std::io::Error, serde_json::Error);

/// Without the panic's message, which can quote content. The log has its place.
impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Internal(anyhow::anyhow!(if error.is_panic() { "a task panicked" } else { "a task was cancelled" }))
    }
}

/// Turns "no row changed" into a 404.
pub fn found(changed_rows: u64, what: &str) -> Result<()> {
    if changed_rows == 0 { Err(Error::not_found(what)) } else { Ok(()) }
}
