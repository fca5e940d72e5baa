//! Postern's storage: one schema on SQLite or PostgreSQL, reached through scoped handles.
//!
//! [`Store::tenant`] is the only way to a tenant's data. Its statements must mention `$tenant`, which the handle
//! binds itself, and on PostgreSQL row-level security checks the same thing again.

// So that the derive finds this crate by its name here too.
extern crate self as postern_store;

mod backend;
pub mod blobs;
mod bucket;
mod cells;
mod dialect;
mod error;
mod handle;
mod id;
mod job_news;
pub mod jobs;
mod loading;
mod migrate;
mod node_number;
mod objects;
mod postgres;
mod rows;
mod search;
mod snapshot;
mod space;
mod sqlite;
mod statement;
pub mod tables;
mod text;
mod values;

use std::{path::Path, sync::Arc};

pub use backend::SQLITE_FILE;
pub use bucket::{Bucket, BucketUrl};
pub use cells::{Cell, Cells};
pub use dialect::Dialect;
pub use error::{Error, Result};
pub use handle::{Db, Deployment, DeploymentDb, DeploymentTx, Scope, Tenant, TenantDb, TenantTx, Tx};
pub use id::Id;
pub use loading::Loading;
use object_store::ObjectStore;
pub use postern_row_derive::Row;
pub use rows::{Fetched, Reading, Row};
pub use snapshot::Snapshot;
pub use statement::{Param, Statement, Value};
pub use text::fold;
use tokio::sync::Semaphore;
pub use values::{Column, Json, Time};

use crate::{backend::Backend, objects::Place};

/// What is kept outside the data folder. A database URL alone converts to it.
pub struct Places<'a> {
    pub database_url: Option<&'a str>,
    pub bucket: Option<Bucket>,
}

impl<'a> From<Option<&'a str>> for Places<'a> {
    fn from(database_url: Option<&'a str>) -> Self {
        Self { database_url, bucket: None }
    }
}

#[derive(Clone)]
pub struct Store {
    backend: Backend,
    objects: Arc<dyn ObjectStore>,
    blob_place: Arc<str>,
    search_slots: Arc<Semaphore>,
    job_board: Arc<job_news::Board>,
}

impl Store {
    /// Opens the data folder, creating and migrating what is needed. Without a URL, the database is SQLite inside it.
    pub async fn open(data: &Path, places: impl Into<Places<'_>>) -> Result<Self> {
        let Places { database_url, bucket } = places.into();
        let place = Place::new(data, bucket)?;
        let mut store = Self {
            backend: Backend::connect(data, database_url).await?,
            // Only the database can say which objects are this deployment's.
            objects: Arc::new(object_store::memory::InMemory::new()),
            blob_place: place.name().into(),
            search_slots: Arc::new(Semaphore::new(search::SLOTS)),
            job_board: Arc::default(),
        };
        migrate::run(&store).await?;
        store.objects = place.join(&store).await?;
        node_number::claim(&store).await?;
        Ok(store)
    }

    pub fn tenant(&self, id: Id) -> TenantDb {
        Db::new(self.clone(), Tenant(id))
    }

    /// The handle for what stands above tenants: accounts, sessions and the list of tenants itself.
    pub fn deployment(&self) -> DeploymentDb {
        Db::new(self.clone(), Deployment)
    }

    pub fn dialect(&self) -> Dialect {
        self.backend.dialect()
    }

    /// Whether the database user is exempt from row-level security, as a PostgreSQL superuser is.
    pub async fn bypasses_row_security(&self) -> Result<bool> {
        match self.dialect().row_security_exemption() {
            Some(query) => self.deployment().scalar(Statement::new(query, Vec::new())).await,
            None => Ok(false),
        }
    }

    pub async fn close(&self) {
        self.backend.close().await;
    }
}
