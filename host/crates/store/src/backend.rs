//! Connections to either database, behind one type.

use std::{path::Path, time::Duration};

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use sea_query_sqlx::SqlxValues;
use sqlx::{
    AssertSqlSafe, ConnectOptions, PgPool, Postgres, Sqlite, SqliteConnection, SqlitePool, Transaction,
    pool::PoolConnection,
    postgres::{PgConnectOptions, PgPoolOptions},
    sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous},
};

use crate::{
    Dialect, Error, Result, Statement,
    rows::Fetched,
    sqlite_writer::{Turn, Writer},
};

pub const SQLITE_FILE: &str = "postern.db";
const SQLITE_READERS: u32 = 8;
const POSTGRES_CONNECTIONS: u32 = 16;
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) enum Backend {
    Sqlite { readers: SqlitePool, writer: Writer },
    Postgres(PgPool),
}

impl Backend {
    pub async fn connect(data: &Path, url: Option<&str>) -> Result<Self> {
        match url {
            None => Self::sqlite(SqliteConnectOptions::new().filename(data.join(SQLITE_FILE))).await,
            Some(url) if url.starts_with("sqlite:") => Self::sqlite(url.parse()?).await,
            Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
                let options = url.parse::<PgConnectOptions>()?.disable_statement_logging();
                // The pool would retry for 30 s and then report only a timeout; this names the cause at once.
                sqlx::Connection::close(options.connect().await?).await?;
                Ok(Self::Postgres(
                    PgPoolOptions::new().max_connections(POSTGRES_CONNECTIONS).connect_lazy_with(options),
                ))
            }
            Some(_) => Err(Error::UnknownUrl),
        }
    }

    async fn sqlite(options: SqliteConnectOptions) -> Result<Self> {
        let options =
            options.synchronous(SqliteSynchronous::Full).busy_timeout(BUSY_TIMEOUT).disable_statement_logging();
        let mut connection = options.clone().create_if_missing(true).connect().await?;
        enable_wal(&mut connection).await?;
        let readers = SqlitePoolOptions::new()
            .max_connections(SQLITE_READERS)
            .test_before_acquire(false)
            .connect_lazy_with(options.read_only(true).with_regexp());
        Ok(Self::Sqlite { readers, writer: Writer::start(connection) })
    }

    pub fn dialect(&self) -> Dialect {
        match self {
            Self::Sqlite { .. } => Dialect::Sqlite,
            Self::Postgres(_) => Dialect::Postgres,
        }
    }

    pub async fn read(&self, tenant: i64) -> Result<Connection> {
        match self {
            Self::Sqlite { readers, .. } => Ok(Connection::SqliteReader(readers.acquire().await?)),
            Self::Postgres(_) => self.write(tenant).await,
        }
    }

    pub async fn write(&self, tenant: i64) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite { writer, .. } => Connection::SqliteWriter(writer.turn().await?),
            Self::Postgres(pool) => {
                let pool = pool.clone();
                let begin = AssertSqlSafe(format!("BEGIN; {}", set_tenant(tenant)));
                // In a task of its own: a BEGIN that is cancelled halfway would go back to the pool still open.
                let begun = tokio::spawn(async move { pool.begin_with(begin).await });
                Connection::Postgres(begun.await.map_err(|_| Error::Closed)??)
            }
        })
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite { readers, writer } => {
                readers.close().await;
                writer.close().await;
            }
            Self::Postgres(pool) => pool.close().await,
        }
    }
}

/// Changing the journal mode ignores the busy timeout, so two processes that create the file at once must retry.
async fn enable_wal(connection: &mut SqliteConnection) -> Result<()> {
    let deadline = tokio::time::Instant::now() + BUSY_TIMEOUT;
    loop {
        // The first can be chosen only while the file is empty.
        match sqlx::query("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL").execute(&mut *connection).await
        {
            Err(sqlx::Error::Database(error))
                if error.message().contains("locked") && tokio::time::Instant::now() < deadline =>
            {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            outcome => return Ok(outcome.map(drop)?),
        }
    }
}

fn set_tenant(tenant: i64) -> String {
    format!("SET LOCAL postern.tenant = '{tenant}'")
}

pub(crate) enum Connection {
    SqliteReader(PoolConnection<Sqlite>),
    SqliteWriter(Turn),
    Postgres(Transaction<'static, Postgres>),
}

/// Runs the same expression against whichever connection this is.
macro_rules! on_connection {
    ($self:ident, |$connection:ident| $body:expr) => {
        match $self {
            Self::SqliteReader(pooled) => {
                let $connection = &mut **pooled;
                $body
            }
            Self::SqliteWriter(turn) => {
                let $connection = turn.connection();
                $body
            }
            Self::Postgres(transaction) => {
                let $connection = &mut **transaction;
                $body
            }
        }
    };
}

impl Connection {
    pub async fn fetch(&mut self, statement: Statement) -> Result<Vec<Fetched>> {
        let (text, values) = parts(statement);
        Ok(on_connection!(self, |connection| {
            sqlx::query_with(text, values).fetch_all(connection).await?.into_iter().map(Fetched::from).collect()
        }))
    }

    /// Fetches rows only as they are taken.
    pub fn stream(&mut self, text: String) -> BoxStream<'_, Result<Fetched>> {
        on_connection!(self, |connection| {
            sqlx::query(AssertSqlSafe(text)).fetch(connection).map_ok(Fetched::from).map_err(Error::from).boxed()
        })
    }

    /// Makes a reader see the database as it is at its next statement, until it is dropped.
    pub async fn freeze(&mut self) -> Result<()> {
        let Self::SqliteReader(pooled) = self else {
            return self.script("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY".into()).await;
        };
        pooled.close_on_drop();
        self.script("BEGIN".into()).await
    }

    pub async fn execute(&mut self, statement: Statement) -> Result<u64> {
        let (text, values) = parts(statement);
        Ok(on_connection!(self, |connection| sqlx::query_with(text, values).execute(connection).await?.rows_affected()))
    }

    pub async fn script(&mut self, script: String) -> Result<()> {
        let script = AssertSqlSafe(script);
        Ok(on_connection!(self, |connection| sqlx::raw_sql(script).execute(connection).await.map(drop))?)
    }

    pub async fn enter_tenant(&mut self, tenant: i64) -> Result<()> {
        match self {
            Self::Postgres(_) => self.script(set_tenant(tenant)).await,
            _ => Ok(()),
        }
    }

    pub async fn finish(self) -> Result<()> {
        match self {
            Self::SqliteReader(_) => Ok(()),
            Self::SqliteWriter(turn) => turn.commit().await,
            Self::Postgres(transaction) => Ok(transaction.commit().await?),
        }
    }
}

fn parts(statement: Statement) -> (AssertSqlSafe<String>, SqlxValues) {
    (AssertSqlSafe(statement.text.into_owned()), SqlxValues(sea_query::Values(statement.values)))
}
