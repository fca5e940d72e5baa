//! The scoped handles: [`Db`] reads, and [`Tx`] reads and writes.

use std::time::Instant;

use futures_util::future::BoxFuture;

use crate::{
    Cells, Dialect, Error, Id, Result, Statement, Store,
    backend::Connection,
    job_news::News,
    rows::{self, Fetched, Reading, Row},
    search,
    sqlite::Size,
};

pub trait Scope: Copy + Send + Sync + 'static {
    fn tenant(self) -> Option<Id>;
}

#[derive(Clone, Copy)]
pub struct Tenant(pub(crate) Id);

#[derive(Clone, Copy)]
pub struct Deployment;

impl Scope for Tenant {
    fn tenant(self) -> Option<Id> {
        Some(self.0)
    }
}

impl Scope for Deployment {
    fn tenant(self) -> Option<Id> {
        None
    }
}

pub type TenantDb = Db<Tenant>;
pub type TenantTx = Tx<Tenant>;
pub type DeploymentDb = Db<Deployment>;
pub type DeploymentTx = Tx<Deployment>;

#[derive(Clone)]
pub struct Db<S> {
    pub(crate) store: Store,
    scope: S,
}

/// A transaction, rolled back unless committed. On SQLite it holds the only writer: do no slow work inside one.
///
/// Commit before reporting success, even if nothing was changed. SQLite's commits are grouped, so what a transaction
/// has read may be neither on disk nor visible to readers until then.
pub struct Tx<S> {
    pub(crate) connection: Connection,
    pub(crate) news: News,
    dialect: Dialect,
    scope: S,
}

/// The ways to read, which [`Db`] and [`Tx`] both derive from their `fetch`.
macro_rules! readers {
    ($($mutable:tt)?) => {
        pub fn all<T: Row>(&$($mutable)? self, statement: Statement) -> Reading<'_, Vec<T>> {
            Reading { fetching: self.fetch(statement), decode: rows::all }
        }

        pub fn optional<T: Row>(&$($mutable)? self, statement: Statement) -> Reading<'_, Option<T>> {
            Reading { fetching: self.fetch(statement), decode: rows::optional }
        }

        pub fn one<T: Row>(&$($mutable)? self, statement: Statement) -> Reading<'_, T> {
            Reading { fetching: self.fetch(statement), decode: rows::one }
        }

        pub fn scalar<T>(&$($mutable)? self, statement: Statement) -> Reading<'_, T>
        where
            (T,): Row,
        {
            Reading { fetching: self.fetch(statement), decode: |found| Ok(rows::one::<(T,)>(found)?.0) }
        }

        /// The only column of every row.
        pub fn column<T>(&$($mutable)? self, statement: Statement) -> Reading<'_, Vec<T>>
        where
            (T,): Row,
        {
            Reading {
                fetching: self.fetch(statement),
                decode: |found| Ok(rows::all::<(T,)>(found)?.into_iter().map(|row| row.0).collect()),
            }
        }
    };
}

impl<S: Scope> Db<S> {
    pub(crate) fn new(store: Store, scope: S) -> Self {
        Self { store, scope }
    }

    pub fn dialect(&self) -> Dialect {
        self.store.dialect()
    }

    pub fn begin(&self) -> BoxFuture<'_, Result<Tx<S>>> {
        self.begin_of(Size::Usual)
    }

    /// For a transaction that may change more than would fit in memory.
    pub fn begin_large(&self) -> BoxFuture<'_, Result<Tx<S>>> {
        self.begin_of(Size::Large)
    }

    fn begin_of(&self, size: Size) -> BoxFuture<'_, Result<Tx<S>>> {
        Box::pin(async move {
            let connection = self.store.backend.write(size, row_security_id(self.scope)).await?;
            Ok(Tx { connection, news: News::for_board_of(&self.store), dialect: self.dialect(), scope: self.scope })
        })
    }

    /// Runs one write in a transaction of its own, and gives the number of rows that it changed.
    pub fn execute(&self, statement: Statement) -> BoxFuture<'_, Result<u64>> {
        Box::pin(async move {
            let mut tx = self.begin().await?;
            let changed = tx.execute(statement).await?;
            tx.commit().await?;
            Ok(changed)
        })
    }

    fn fetch(&self, statement: Statement) -> BoxFuture<'_, Result<Vec<Fetched>>> {
        Box::pin(async move {
            let statement = scoped(statement, self.scope, self.dialect())?;
            let mut connection = self.store.backend.read(row_security_id(self.scope)).await?;
            let rows = connection.fetch(statement).await?;
            connection.finish().await?;
            Ok(rows)
        })
    }

    readers!();
}

impl TenantDb {
    pub fn tenant_id(&self) -> Id {
        self.scope.0
    }

    /// For what the deployment shares with every tenant, such as feeds.
    pub fn deployment(&self) -> DeploymentDb {
        self.store.deployment()
    }

    /// Runs a read that may take long, and fails with [`Error::Deadline`] once the database has had until `deadline`.
    pub async fn search(&self, statement: Statement, deadline: Instant) -> Result<Vec<Cells>> {
        let statement = scoped(statement, self.scope, self.dialect())?;
        search::run(&self.store, self.tenant_id().0, statement, deadline).await
    }
}

impl<S: Scope> Tx<S> {
    /// Gives the number of rows changed.
    pub fn execute(&mut self, statement: Statement) -> BoxFuture<'_, Result<u64>> {
        Box::pin(async move { self.connection.execute(scoped(statement, self.scope, self.dialect)?).await })
    }

    fn fetch(&mut self, statement: Statement) -> BoxFuture<'_, Result<Vec<Fetched>>> {
        Box::pin(async move { self.connection.fetch(scoped(statement, self.scope, self.dialect)?).await })
    }

    readers!(mut);

    /// Returns once the changes are on disk.
    pub fn commit(self) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move { self.connection.finish().await.map(|()| self.news.post()) })
    }

    /// Need not wait for the disk, so a power cut may undo it, unless a later commit has returned.
    pub(crate) async fn commit_unsynced(self) -> Result<()> {
        self.connection.finish_unsynced().await.map(|()| self.news.post())
    }
}

impl TenantTx {
    pub fn tenant_id(&self) -> Id {
        self.scope.0
    }

    /// Carries on with the same transaction above the tenants.
    pub async fn leave(mut self) -> Result<DeploymentTx> {
        self.connection.enter_tenant(row_security_id(Deployment)).await?;
        Ok(Tx { connection: self.connection, news: self.news, dialect: self.dialect, scope: Deployment })
    }
}

impl DeploymentTx {
    /// One that only reads, and so leaves SQLite's writer free.
    pub(crate) async fn reading(store: &Store) -> Result<Self> {
        let (connection, news) = (store.backend.read(0).await?, News::for_board_of(store));
        Ok(Self { connection, news, dialect: store.dialect(), scope: Deployment })
    }

    /// Carries on with the same transaction inside one tenant.
    pub async fn enter(mut self, tenant: Id) -> Result<TenantTx> {
        self.connection.enter_tenant(tenant.0).await?;
        Ok(Tx { connection: self.connection, news: self.news, dialect: self.dialect, scope: Tenant(tenant) })
    }
}

fn row_security_id(scope: impl Scope) -> i64 {
    scope.tenant().map_or(0, |id| id.0)
}

fn scoped(Statement { text, mut values }: Statement, scope: impl Scope, dialect: Dialect) -> Result<Statement> {
    let placeholder = match scope.tenant() {
        Some(_) if !text.contains("$tenant") => return Err(Error::Unscoped(text.into_owned())),
        Some(tenant) => {
            values.push(tenant.0.into());
            format!("${}", values.len())
        }
        None => "$tenant".to_owned(),
    };
    Ok(Statement { text: dialect.translate(&text, &placeholder).into(), values })
}
