use rusqlite::{ErrorCode, ffi};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("database: {0}")]
    Postgres(sqlx::Error),
    #[error("database: {0}")]
    Sqlite(rusqlite::Error),
    /// A unique key is already taken.
    #[error("database: {0}")]
    Duplicate(String),
    #[error("the commit failed in the {0}")]
    Commit(String),
    #[error("database: a row cannot be read: {0}")]
    Decode(String),
    #[error("database: a statement gave no row")]
    NoRow,
    #[error("database: a statement's ${0} has no value of a stored type")]
    Unbound(usize),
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

    /// PostgreSQL has ended this transaction to let another through, so it can be tried again.
    pub fn is_deadlock(&self) -> bool {
        self.has_postgres_code("40P01")
    }

    pub(crate) fn is_interruption(&self) -> bool {
        self.has_postgres_code("57014") || self.has_sqlite_code(ErrorCode::OperationInterrupted)
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.has_sqlite_code(ErrorCode::DatabaseBusy)
    }

    fn has_postgres_code(&self, wanted: &str) -> bool {
        matches!(self, Self::Postgres(sqlx::Error::Database(cause)) if cause.code().is_some_and(|code| code == wanted))
    }

    fn has_sqlite_code(&self, wanted: ErrorCode) -> bool {
        matches!(self, Self::Sqlite(cause) if cause.sqlite_error_code() == Some(wanted))
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::Database(cause) if cause.is_unique_violation() => Self::Duplicate(cause.to_string()),
            sqlx::Error::PoolClosed => Self::Closed,
            other => Self::Postgres(other),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error().map(|cause| cause.extended_code) {
            Some(ffi::SQLITE_CONSTRAINT_UNIQUE | ffi::SQLITE_CONSTRAINT_PRIMARYKEY) => {
                Self::Duplicate(error.to_string())
            }
            _ => Self::Sqlite(error),
        }
    }
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        Self::Objects(error)
    }
}
