use std::sync::Arc;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("database: {0}")]
    Database(sqlx::Error),
    /// A unique key is already taken.
    #[error("database: {0}")]
    Duplicate(sqlx::Error),
    #[error("database: the commit failed: {0}")]
    Commit(Arc<sqlx::Error>),
    #[error("database: the search ran past its deadline")]
    Deadline,
    #[error("the database has been closed")]
    Closed,
    #[error("a tenant's statement does not mention $tenant: {0}")]
    Unscoped(String),
    #[error("the database URL must start with postgres:// or sqlite:")]
    UnknownUrl,
    #[error("this data has schema version {found}, and this Postern knows up to {known}: upgrade Postern")]
    NewerSchema { found: i64, known: i64 },
    #[error("the database is not as Postern made it: {0}")]
    Schema(String),
    #[error("the blob {0} is missing")]
    MissingBlob(String),
    #[error("blob storage: {0}")]
    Objects(object_store::Error),
    /// It is set up wrongly, and this says how.
    #[error("{0}")]
    BlobStore(String),
    #[error("over 1,000 processes are using this database")]
    TooManyNodes,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// Whether S3 is down or turns this node away, which is no fault of the work at hand.
    pub fn is_bucket_outage(&self) -> bool {
        use object_store::Error::{Generic, PermissionDenied, Unauthenticated};
        matches!(self, Self::Objects(Generic { store: "S3", .. } | PermissionDenied { .. } | Unauthenticated { .. }))
    }
}

impl Error {
    /// PostgreSQL has ended this transaction to let another through, so it can be tried again.
    pub fn is_deadlock(&self) -> bool {
        matches!(self, Self::Database(sqlx::Error::Database(cause)) if cause.code().is_some_and(|code| code == "40P01"))
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error() {
            Some(cause) if cause.is_unique_violation() => Self::Duplicate(error),
            _ => Self::Database(error),
        }
    }
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        Self::Objects(error)
    }
}
