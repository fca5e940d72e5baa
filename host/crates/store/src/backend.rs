//! Connections to either database, behind one type.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::{TryStreamExt, stream::BoxStream};
use sqlx::{AssertSqlSafe, PgPool};

use crate::{
    Dialect, Error, Fetched, Result, Statement, postgres,
    sqlite::{Loan, Readers, Size, Writer},
};

pub const SQLITE_FILE: &str = "postern.db";

#[derive(Clone)]
pub(crate) enum Backend {
    Sqlite { readers: Arc<Readers>, writer: Writer },
    Postgres(PgPool),
}

impl Backend {
    pub async fn connect(data: &Path, url: Option<&str>) -> Result<Self> {
        let Some(url) = url else { return Self::sqlite(data.join(SQLITE_FILE)).await };
        match url.split_once(':') {
            Some(("sqlite", path)) => Self::sqlite(path.strip_prefix("//").unwrap_or(path).into()).await,
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(postgres::connect(url).await?)),
            _ => Err(Error::UnknownUrl),
        }
    }

    async fn sqlite(path: PathBuf) -> Result<Self> {
        Ok(Self::Sqlite { writer: Writer::start(path.clone()).await?, readers: Readers::new(path) })
    }

    pub fn dialect(&self) -> Dialect {
        match self {
            Self::Sqlite { .. } => Dialect::Sqlite,
            Self::Postgres(_) => Dialect::Postgres,
        }
    }

    pub async fn read(&self, tenant: i64) -> Result<Connection> {
        match self {
            Self::Sqlite { readers, .. } => Ok(Connection::Sqlite { loan: readers.lend().await?, is_writer: false }),
            Self::Postgres(_) => self.write(Size::Usual, tenant).await,
        }
    }

    pub async fn write(&self, size: Size, tenant: i64) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite { writer, .. } => Connection::Sqlite { loan: writer.turn(size).await?, is_writer: true },
            Self::Postgres(pool) => Connection::Postgres(postgres::begin(pool.clone(), tenant).await?),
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

pub(crate) enum Connection {
    Sqlite { loan: Loan, is_writer: bool },
    Postgres(postgres::Transaction),
}

impl Connection {
    pub async fn fetch(&mut self, statement: Statement) -> Result<Vec<Fetched>> {
        match self {
            Self::Sqlite { loan, .. } => Ok(loan.run(statement).await?.0),
            Self::Postgres(_) => self.stream(statement)?.try_collect().await,
        }
    }

    /// Fetches rows only as they are taken.
    pub fn stream(&mut self, statement: Statement) -> Result<BoxStream<'_, Result<Fetched>>> {
        Ok(match self {
            Self::Sqlite { loan, .. } => loan.stream(statement),
            Self::Postgres(transaction) => postgres::rows(transaction, postgres::query(statement)),
        })
    }

    /// Makes a reader see the database as it is at its next statement, until it is dropped.
    pub async fn freeze(&mut self) -> Result<()> {
        let script = match self {
            Self::Sqlite { .. } => "BEGIN",
            Self::Postgres(_) => "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        };
        self.script(script.into()).await
    }

    pub async fn execute(&mut self, statement: Statement) -> Result<u64> {
        Ok(match self {
            Self::Sqlite { loan, .. } => loan.run(statement).await?.1,
            Self::Postgres(transaction) => {
                postgres::query(statement).execute(&mut **transaction).await?.rows_affected()
            }
        })
    }

    pub async fn script(&mut self, script: String) -> Result<()> {
        match self {
            Self::Sqlite { loan, .. } => loan.script(script).await,
            Self::Postgres(transaction) => {
                Ok(sqlx::raw_sql(AssertSqlSafe(script)).execute(&mut **transaction).await.map(drop)?)
            }
        }
    }

    pub async fn enter_tenant(&mut self, tenant: i64) -> Result<()> {
        match self {
            Self::Sqlite { .. } => Ok(()),
            Self::Postgres(_) => self.script(postgres::set_tenant(tenant)).await,
        }
    }

    pub async fn finish(self) -> Result<()> {
        match self {
            Self::Sqlite { is_writer: false, .. } => Ok(()),
            Self::Sqlite { loan, .. } => loan.commit(true).await,
            Self::Postgres(transaction) => Ok(transaction.commit().await?),
        }
    }

    pub async fn finish_unsynced(self) -> Result<()> {
        match self {
            Self::Sqlite { loan, is_writer: true } => loan.commit(false).await,
            other => other.finish().await,
        }
    }
}
