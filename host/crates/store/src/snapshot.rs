//! The whole database and its objects as they were at one moment, read while everything else carries on.

use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use object_store::ObjectStoreExt;
use tokio::{sync::oneshot, task::JoinHandle};

use crate::{
    DeploymentTx, Id, Result, Statement, Store, Time,
    blobs::object_path,
    rows::Fetched,
    sql,
    tables::{self, Datum, Kind, Table},
};

/// A process that is killed keeps objects from being removed for no longer than this.
const HOLD: Duration = Duration::from_mins(15);

pub struct Snapshot {
    /// For reading. It sees the tenant that was entered last.
    pub tx: DeploymentTx,
    store: Store,
    ends_hold: oneshot::Sender<()>,
    holding: JoinHandle<()>,
}

impl Snapshot {
    /// The hold comes first: whoever deletes a row that the snapshot still sees then also sees the hold.
    pub async fn take(store: &Store) -> Result<Self> {
        let (id, (ends_hold, ended)) = (Id::generate(), oneshot::channel());
        renew_hold(store, id).await?;
        let holding = tokio::spawn(keep_hold(store.clone(), id, ended));
        let mut tx = DeploymentTx::reading(store).await?;
        tx.connection.freeze().await?;
        Ok(Self { tx, store: store.clone(), ends_hold, holding })
    }

    pub async fn tables(&mut self) -> Result<Vec<Table>> {
        tables::read(&mut self.tx, self.store.dialect()).await
    }

    pub async fn enter(&mut self, owner: Option<Id>) -> Result<()> {
        self.tx.connection.enter_tenant(owner.map_or(0, |tenant| tenant.0)).await
    }

    /// That owner's rows, in an order in which they can be inserted.
    pub async fn rows<'a>(
        &'a mut self,
        table: &'a Table,
        owner: Option<Id>,
    ) -> Result<BoxStream<'a, Result<Vec<Datum>>>> {
        self.enter(owner).await?;
        let text = format!("SELECT {} {} {}", table.column_list(), table.rows_of(owner), table.order_by());
        Ok(self.tx.connection.stream(Statement::composed(text, Vec::new()))?.map_ok(|row| typed(row, table)).boxed())
    }

    /// `None` if the blob store has lost it, or its tenant has been deleted since.
    pub fn object(&self, tenant: Id, id: Id) -> impl Future<Output = Result<Option<Bytes>>> + Send + use<> {
        let objects = self.store.objects.clone();
        async move {
            match objects.get(&object_path(tenant, id)).await {
                Err(object_store::Error::NotFound { .. }) => Ok(None),
                found => Ok(Some(found?.bytes().await?)),
            }
        }
    }

    /// Dropping it does the same without waiting.
    pub async fn end(self) {
        let Self { tx, ends_hold, holding, .. } = self;
        drop((tx, ends_hold));
        let _ = holding.await;
    }
}

/// SQLite's booleans are numbers.
fn typed(row: Fetched, table: &Table) -> Vec<Datum> {
    let with_type = |(datum, column): (Datum, &tables::Column)| match datum {
        Datum::Integer(number) if column.kind == Kind::Boolean => Datum::Boolean(number != 0),
        other => other,
    };
    row.values.into_iter().zip(&table.columns).map(with_type).collect()
}

async fn renew_hold(store: &Store, id: Id) -> Result<()> {
    let text =
        "INSERT INTO object_holds (id, held_until) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET held_until = $2";
    store.deployment().execute(sql!(text, id, Time::now() + HOLD)).await.map(drop)
}

async fn keep_hold(store: Store, id: Id, mut ended: oneshot::Receiver<()>) {
    while tokio::time::timeout(HOLD / 5, &mut ended).await.is_err() {
        if let Err(error) = renew_hold(&store, id).await {
            tracing::warn!("cannot renew a snapshot's hold on objects: {error}");
        }
    }
    let text = "DELETE FROM object_holds WHERE id = $1 OR held_until < $2";
    let _ = store.deployment().execute(sql!(text, id, Time::now())).await;
}

/// Ask only after the rows that referred to the objects are gone.
pub(crate) async fn are_objects_held(store: &Store) -> Result<bool> {
    let text = "SELECT EXISTS (SELECT 1 FROM object_holds WHERE held_until > $1)";
    store.deployment().scalar(sql!(text, Time::now())).await
}
