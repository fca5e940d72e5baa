//! One tenant's data, for the tenant to take away. It holds no secret, and cannot be restored.

use std::{path::Path, sync::Arc};

use bytes::Bytes;
use futures_util::{Stream, stream};
use postern_store::{
    Id, Snapshot, Store, Time, sql,
    tables::{Column, Datum, Kind, Table},
};
use serde_json::{Value, json};
use tokio::{runtime::Handle, sync::mpsc};

use super::{MANIFEST, SUMMARY, Sink, Summary, archive, pipe, rows, to_file};
use crate::{
    audit::Actor,
    error::{Error, Result},
    exports::ToClient,
    node::Node,
    tenants::TenantSummary,
};

const README: &str = include_str!("export-readme.txt");
/// Blobs become files. The others hold work in progress and keys, or whatever a plugin chose to keep.
const WITHHELD_TABLES: [&str; 6] = ["blobs", "report_chunks", "jobs", "app_state", "link_keys", "portal_sessions"];
const SECRET_WORDS: [&str; 8] = ["token", "tokens", "secret", "secrets", "password", "verifier", "hash", "nonce"];
/// Only ids are this large, and most readers of JSON would round them.
const LARGEST_EXACT_NUMBER: i64 = 1 << 53;

pub async fn to_path(node: &Node, actor: &Actor, tenant: &TenantSummary, path: &Path) -> anyhow::Result<Summary> {
    let produce = |sink| async move {
        audit(&node.store, actor, tenant).await?;
        run(&node.store, tenant, sink).await
    };
    to_file(path, produce).await
}

/// The archive's bytes as they are written. A failure breaks the stream off.
pub async fn stream(
    node: Arc<Node>,
    actor: &Actor,
    tenant: TenantSummary,
) -> Result<impl Stream<Item = Result<Bytes>> + Send + use<>> {
    audit(&node.store, actor, &tenant).await?;
    let (sender, mut receiver) = mpsc::channel(4);
    let out = ToClient { sender: sender.clone(), runtime: Handle::current() };
    tokio::spawn(async move {
        if let Err(error) = pipe(|sink| run(&node.store, &tenant, sink), |entries| archive::write(entries, out)).await {
            tracing::warn!("the export of a tenant broke off: {error:#}");
            let _ = sender.send(Err(Error::Internal(error))).await;
        }
    });
    Ok(stream::poll_fn(move |context| receiver.poll_recv(context)))
}

async fn audit(store: &Store, actor: &Actor, tenant: &TenantSummary) -> Result<()> {
    let mut tx = store.deployment().begin().await?;
    actor.record_for_operators(&mut tx, "tenant.exported", &tenant.name, json!({})).await?;
    let mut tx = tx.enter(tenant.id).await?;
    actor.record(&mut tx, "tenant.exported", &tenant.name, json!({})).await?;
    Ok(tx.commit().await?)
}

async fn run(store: &Store, tenant: &TenantSummary, sink: Sink) -> anyhow::Result<Summary> {
    let mut snapshot = Snapshot::take(store).await?;
    let outcome = send_all(&mut snapshot, tenant, &sink).await;
    snapshot.end().await;
    outcome
}

async fn send_all(snapshot: &mut Snapshot, tenant: &TenantSummary, sink: &Sink) -> anyhow::Result<Summary> {
    let manifest = json!({
        "format": "postern-tenant-export",
        "version": 1,
        "postern": env!("CARGO_PKG_VERSION"),
        "made_at": Time::now(),
        "tenant": { "id": tenant.id, "name": tenant.name, "created_at": tenant.created_at },
    });
    sink.send(MANIFEST, serde_json::to_vec_pretty(&manifest)?).await?;
    sink.send("README.txt", README).await?;

    let mut summary = Summary::default();
    for table in snapshot.tables().await? {
        if table.belongs_to_tenants() && !WITHHELD_TABLES.contains(&table.name.as_str()) {
            let found = snapshot.rows(&table, Some(tenant.id)).await?;
            let count = rows::send(sink, &format!("rows/{}", table.name), &table, found, render).await?;
            summary.rows.insert(table.name, count);
        }
    }
    snapshot.enter(Some(tenant.id)).await?;
    let text =
        "SELECT id, email, name FROM accounts WHERE id IN (SELECT account_id FROM memberships WHERE tenant_id = $1)
                ORDER BY id";
    let members: Vec<(Id, String, String)> = snapshot.tx.all(sql!(text, tenant.id)).await?;
    summary.rows.insert("accounts".into(), members.len() as u64);
    let mut lines = String::new();
    for (id, email, name) in members {
        lines += &format!("{}\n", json!({ "id": id, "email": email, "name": name }));
    }
    sink.send("rows/accounts/000001.jsonl", lines).await?;

    send_content(snapshot, tenant.id, sink, &mut summary).await?;
    sink.send(SUMMARY, serde_json::to_vec_pretty(&summary)?).await?;
    Ok(summary)
}

fn render(table: &Table, Column { name, kind }: &Column, datum: Datum) -> Option<Value> {
    let is_secret = match kind {
        Kind::Bytes => true,
        // A mail that has not been sent yet can hold a sign-in link.
        Kind::Text if table.name == "outbox" && name == "content" => true,
        Kind::Text => name.split('_').any(|word| SECRET_WORDS.contains(&word)) && !name.ends_with("_status"),
        Kind::Integer | Kind::Boolean => false,
    };
    let is_id = |number: i64| number > LARGEST_EXACT_NUMBER || name == "id" || name.ends_with("_id");
    match datum {
        _ if is_secret => None,
        // Its path or query is often the key.
        Datum::Text(url) if table.name == "webhooks" && name == "url" => {
            url::Url::parse(&url).ok().map(|url| Value::String(crate::outbound::allowed::shown(&url)))
        }
        Datum::Integer(number) if is_id(number) => Some(json!(Id(number))),
        datum => Some(rows::to_json(datum)),
    }
}

#[derive(postern_store::Row)]
struct Blob {
    sha256: String,
    object_id: Option<Id>,
    content: Option<Vec<u8>>,
    is_email: bool,
}

async fn send_content(snapshot: &mut Snapshot, tenant: Id, sink: &Sink, summary: &mut Summary) -> anyhow::Result<()> {
    let text = "SELECT sha256, object_id, content,
                       EXISTS (SELECT 1 FROM entities WHERE tenant_id = $1 AND blob_sha256 = b.sha256
                               AND content_expired_at IS NULL AND entity_type = 'email')
                       OR EXISTS (SELECT 1 FROM email_copies WHERE tenant_id = $1 AND blob_sha256 = b.sha256)
                       OR EXISTS (SELECT 1 FROM gateway_receipts WHERE tenant_id = $1 AND blob_sha256 = b.sha256) AS is_email
                FROM blobs b WHERE tenant_id = $1 AND sha256 > $2 ORDER BY sha256 LIMIT 50";
    let mut after = String::new();
    loop {
        let page: Vec<Blob> = snapshot.tx.all(sql!(text, tenant, after)).await?;
        if page.is_empty() {
            return Ok(());
        }
        for Blob { sha256, object_id, content, is_email } in page {
            let path = if is_email { format!("messages/{sha256}.eml") } else { format!("files/{sha256}") };
            let bytes = match object_id {
                Some(id) => snapshot.object(tenant, id).await?,
                None => content.map(Bytes::from),
            };
            match bytes {
                Some(bytes) => sink.send(path, bytes).await.map(|()| summary.objects += 1)?,
                None => summary.missing_objects.push(path),
            }
            after = sha256;
        }
    }
}
