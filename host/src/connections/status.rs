//! Connections as an admin sees them: no secrets, but health and progress.

use std::collections::HashMap;

use postern_store::{Id, Json, TenantDb, Time, sql, words};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::{error::Result, signing::SecretKey};

/// Enough to show; `stream_count` has them all.
const MAX_LISTED_STREAMS: usize = 200;

words! {
    /// From best to worst.
    #[derive(Default)]
    pub enum Health {
        #[default]
        Ok = "ok",
        /// The last attempt failed, and will be repeated.
        Failing = "failing",
        NeedsAuthorization = "needs_authorization",
        /// Stopped until an admin mends and tests it.
        NeedsPerson = "needs_person",
    }
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct ConnectionStatus {
    pub id: Id,
    pub app_id: String,
    pub label: String,
    #[serde(rename = "credential")]
    pub credential_id: Option<String>,
    /// Every field but the secrets.
    #[serde(rename = "values")]
    #[schema(value_type = HashMap<String, Value>)]
    pub settings: Json<Map<String, Value>>,
    /// The ids of the secrets that have a value.
    #[row(skip)]
    pub secrets_set: Vec<String>,
    #[serde(skip)]
    secrets: Vec<u8>,
    pub backfill_days: i64,
    /// What the last successful test said.
    pub summary: String,
    /// What it can do: some of `quarantine`, `vault`, `tombstone`, `junk`, `remove_link`, `remove_collaborator` and
    /// `revoke_sessions`.
    #[schema(value_type = Vec<String>)]
    pub actions: Json<Vec<String>>,
    /// What it has to do without, and why.
    #[schema(value_type = Vec<String>)]
    pub warnings: Json<Vec<String>>,
    pub can_quarantine: bool,
    /// Whether all has been read since it was last started, apart from what fails.
    pub is_caught_up: bool,
    pub health: Health,
    pub error: Option<String>,
    pub last_sync_at: Option<Time>,
    pub stream_count: i64,
    pub synced_items: i64,
    /// What is left of the backfill.
    pub remaining_items: i64,
    /// Up to 200, the failing ones first.
    #[row(skip)]
    pub streams: Vec<StreamStatus>,
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct StreamStatus {
    pub id: String,
    pub label: String,
    pub error: Option<String>,
    pub last_sync_at: Option<Time>,
    pub synced_items: i64,
    pub remaining_items: i64,
}

/// Every connection of the tenant, without its streams.
pub async fn list(db: &TenantDb) -> Result<Vec<ConnectionStatus>> {
    let statement = sql!(
        "SELECT c.*, s.last_sync_at, COALESCE(s.streams, 0) AS stream_count,
                CAST(COALESCE(s.synced, 0) AS BIGINT) AS synced_items, 
                CAST(COALESCE(s.remaining, 0) + COALESCE(h.hints, 0) AS BIGINT) AS remaining_items,
                c.needs_person OR c.is_discovered AND COALESCE(s.unread, 0) + COALESCE(h.untried, 0) = 0 AS is_caught_up,
                CASE WHEN c.needs_authorization THEN 'needs_authorization' WHEN c.needs_person THEN 'needs_person'
                     WHEN c.error IS NOT NULL OR s.errors > 0 THEN 'failing' ELSE 'ok' END AS health
         FROM connections c LEFT JOIN (
             SELECT connection_id, MAX(last_sync_at) AS last_sync_at, COUNT(*) AS streams, COUNT(error) AS errors,
                    SUM(synced_items) AS synced, SUM(remaining_items) AS remaining,
                    COUNT(CASE WHEN NOT is_at_end THEN 1 END) AS unread
             FROM streams WHERE tenant_id = $tenant AND is_present GROUP BY connection_id) s ON s.connection_id = c.id
         LEFT JOIN (
             SELECT h.connection_id, COUNT(*) AS hints, COUNT(CASE WHEN h.failures = 0 AND NOT s.needs_person THEN 1 END) AS untried
             FROM stream_hints h JOIN streams s ON s.tenant_id = h.tenant_id AND s.connection_id = h.connection_id AND s.id = h.stream_id
             WHERE h.tenant_id = $tenant AND s.is_present GROUP BY h.connection_id) h ON h.connection_id = c.id
         WHERE c.tenant_id = $tenant ORDER BY c.id"
    );
    Ok(db.all(statement).await?)
}

pub async fn of_app(db: &TenantDb, key: &SecretKey, app_id: &str) -> Result<Vec<ConnectionStatus>> {
    // The streams come first, so that a sync which ends in between cannot leave the totals behind them.
    let mut streams = HashMap::new();
    let ids = sql!("SELECT id FROM connections WHERE tenant_id = $tenant AND app_id = $1", app_id);
    for id in db.column::<Id>(ids).await? {
        let text = "SELECT id, label, error, last_sync_at, synced_items, remaining_items + (
                        SELECT COUNT(*) FROM stream_hints WHERE tenant_id = $tenant AND connection_id = $1 AND stream_id = s.id
                    ) AS remaining_items
                    FROM streams s WHERE tenant_id = $tenant AND connection_id = $1 AND is_present ORDER BY error IS NULL, label LIMIT $2";
        streams.insert(id, db.all(sql!(text, id, MAX_LISTED_STREAMS)).await?);
    }
    let mut connections = list(db).await?;
    connections.retain(|connection| connection.app_id == app_id);
    for connection in &mut connections {
        connection.secrets_set =
            super::configured::open_secrets(key, connection.id, &connection.secrets).into_keys().collect();
        connection.streams = streams.remove(&connection.id).unwrap_or_default();
    }
    Ok(connections)
}
