//! A snapshot of the whole deployment, as entries.

use postern_store::{Id, Snapshot, Store, Time, sql, tables::Table};

use super::{FORMAT, MANIFEST, Manifest, SUMMARY, Sink, Summary, VERSION, rows};
use crate::signing::{SecretKey, register};

pub const SCHEMA_VERSION: &str = "SELECT COUNT(*) FROM migrations";
/// Stands in a path for the owner of rows that are no tenant's.
pub const DEPLOYMENT: &str = "deployment";

/// Leaves out what describes the database itself, its processes and the place of its files.
pub fn portable(mut tables: Vec<Table>) -> Vec<Table> {
    tables.retain(|table| !["migrations", "counters", "object_holds"].contains(&table.name.as_str()));
    for table in tables.iter_mut().filter(|table| table.name == "settings") {
        table.only = Some("name NOT IN ('blob_store', 'geoip')");
    }
    tables
}

pub(super) async fn run(store: &Store, key: Option<&SecretKey>, sink: Sink) -> anyhow::Result<Summary> {
    let mut snapshot = Snapshot::take(store).await?;
    let outcome = send_all(store, &mut snapshot, key, &sink).await;
    snapshot.end().await;
    outcome
}

async fn send_all(
    store: &Store,
    snapshot: &mut Snapshot,
    key: Option<&SecretKey>,
    sink: &Sink,
) -> anyhow::Result<Summary> {
    let tables = portable(snapshot.tables().await?);
    let mut secret_keys = Vec::new();
    if let Some(key) = key {
        key.refresh(store).await?;
        secret_keys.extend(key.keys().into_iter().map(|key| key.to_hex()));
    }
    let manifest = Manifest {
        format: FORMAT.into(),
        version: VERSION,
        postern: env!("CARGO_PKG_VERSION").into(),
        schema: snapshot.tx.scalar(sql!(SCHEMA_VERSION)).await?,
        made_at: Time::now(),
        keys: snapshot.tx.all(sql!(register::SELECT)).await?,
        tables: tables.iter().map(|table| (table.name.clone(), table.columns.clone())).collect(),
        secret_keys,
    };
    sink.send(MANIFEST, serde_json::to_vec_pretty(&manifest)?).await?;

    let tenants: Vec<Id> = snapshot.tx.column(sql!("SELECT id FROM tenants ORDER BY id")).await?;
    let mut summary = Summary::default();
    for table in &tables {
        let mut count = 0;
        for owner in table.owners(&tenants) {
            let folder = format!("rows/{}/{}", table.name, owner.map_or(DEPLOYMENT.into(), |id| id.to_string()));
            let found = snapshot.rows(table, owner).await?;
            count += rows::send(sink, &folder, table, found, |_, _, datum| Some(rows::to_json(datum))).await?;
        }
        summary.rows.insert(table.name.clone(), count);
    }
    for tenant in tenants {
        send_objects(snapshot, tenant, sink, &mut summary).await?;
    }
    sink.send(SUMMARY, serde_json::to_vec_pretty(&summary)?).await?;
    Ok(summary)
}

async fn send_objects(snapshot: &mut Snapshot, tenant: Id, sink: &Sink, summary: &mut Summary) -> anyhow::Result<()> {
    snapshot.enter(Some(tenant)).await?;
    let text = "SELECT sha256, object_id FROM blobs WHERE tenant_id = $1 AND sha256 > $2 AND object_id IS NOT NULL
                ORDER BY sha256 LIMIT 1000";
    let mut after = String::new();
    loop {
        let page: Vec<(String, Id)> = snapshot.tx.all(sql!(text, tenant, after)).await?;
        if page.is_empty() {
            return Ok(());
        }
        for (sha256, id) in page {
            let path = format!("objects/{tenant}/{id}");
            match snapshot.object(tenant, id).await? {
                Some(bytes) => sink.send(path, bytes).await.map(|()| summary.objects += 1)?,
                None => summary.missing_objects.push(path),
            }
            after = sha256;
        }
    }
}
