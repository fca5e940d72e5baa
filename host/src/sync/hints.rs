//! What each stream has still to fetch. Hints about the same thing merge, and a live one stays live.

use std::time::Duration;

use postern_plugin_sdk::{Hint, Kind};
use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::word;
use crate::{error::Result, items};

const MAX_SHOWN: usize = 100;

#[derive(Serialize, ToSchema, postern_store::Row)]
#[schema(as = WaitingChange)]
pub struct Waiting {
    pub connection_id: Id,
    pub stream_id: String,
    pub kind: String,
    pub provider_id: String,
    pub id: Id,
    pub is_backfill: bool,
    #[serde(skip)]
    detail: Json<Value>,
    /// When it is fetched next.
    pub due_at: Time,
    pub failures: i64,
    pub error: Option<String>,
}

macro_rules! upsert {
    ($rows:literal) => {
        concat!(
            "INSERT INTO stream_hints (tenant_id, connection_id, stream_id, kind, provider_id, id, is_backfill, detail, due_at, failures) ",
            $rows,
            " ON CONFLICT (tenant_id, connection_id, stream_id, kind, provider_id) DO UPDATE
             SET id = excluded.id, is_backfill = stream_hints.is_backfill AND excluded.is_backfill, due_at = excluded.due_at,
                 failures = 0, detail = CASE WHEN excluded.detail = 'null' THEN stream_hints.detail ELSE excluded.detail END"
        )
    };
}

pub async fn add(tx: &mut TenantTx, connection: Id, stream: &str, hint: &Hint, delay: Duration) -> Result<()> {
    tx.execute(sql!(
        upsert!("VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, 0)"),
        connection,
        stream,
        word(hint.kind),
        hint.provider_id,
        Id::generate(),
        hint.is_backfill,
        Json(&hint.detail),
        Time::now() + delay
    ))
    .await?;
    Ok(())
}

/// Every file in that place, whichever stream found it.
pub async fn add_place(tx: &mut TenantTx, connection: Id, stream: &str, place: &str) -> Result<()> {
    let text = upsert!(
        "SELECT $tenant, $1, $2, i.kind, i.provider_id, $3, FALSE, 'null', $4, 0
         FROM item_places p CROSS JOIN items i
         WHERE p.tenant_id = $tenant AND p.place = $5 AND i.tenant_id = $tenant AND i.id = p.item_id AND i.connection_id = $1"
    );
    tx.execute(sql!(text, connection, stream, Id::generate(), Time::now(), items::place_key(place))).await?;
    Ok(())
}

/// A listing from the start does not tell what was deleted or unshared while the cursor was dead.
pub async fn add_known_files(tx: &mut TenantTx, connection: Id, stream: Option<&str>) -> Result<()> {
    let text = upsert!(
        "SELECT $tenant, $1, stream_id, kind, provider_id, $4, TRUE, 'null', $5, 0 FROM items
         WHERE tenant_id = $tenant AND connection_id = $1 AND stream_id BETWEEN $2 AND $3 AND kind = 'file' AND NOT is_deleted"
    );
    let (first, last) = (stream.unwrap_or(""), stream.unwrap_or("\u{10ffff}"));
    tx.execute(sql!(text, connection, first, last, Id::generate(), Time::now())).await?;
    Ok(())
}

/// Ends the back-off of those that have failed.
pub async fn hurry(tx: &mut TenantTx, connection: Id) -> Result<()> {
    let text = "UPDATE stream_hints SET due_at = $2 WHERE tenant_id = $tenant AND connection_id = $1 AND due_at > $2";
    tx.execute(sql!(text, connection, Time::now())).await?;
    Ok(())
}

pub async fn due(db: &TenantDb, connection: Id, stream: &str, is_backfill: bool, most: usize) -> Result<Vec<Waiting>> {
    let text = "SELECT * FROM stream_hints WHERE tenant_id = $tenant AND connection_id = $1 AND stream_id = $2
                AND is_backfill = $3 AND due_at <= $4 ORDER BY due_at LIMIT $5";
    Ok(db.all(sql!(text, connection, stream, is_backfill, Time::now(), most)).await?)
}

pub async fn next_due(tx: &mut TenantTx, connection: Id, stream: &str) -> Result<Option<Time>> {
    let text = "SELECT MIN(due_at) FROM stream_hints
                WHERE tenant_id = $tenant AND connection_id = $1 AND stream_id = $2 AND is_backfill = $3";
    let live: Option<Time> = tx.scalar(sql!(text, connection, stream, false)).await?;
    let old: Option<Time> = tx.scalar(sql!(text, connection, stream, true)).await?;
    Ok(live.into_iter().chain(old).min())
}

/// Those that have failed most often first. With `item`, only those about it.
pub async fn list(db: &TenantDb, item: Option<Id>) -> Result<Vec<Waiting>> {
    let text = "SELECT * FROM stream_hints h WHERE tenant_id = $tenant AND ($1 = 0 OR EXISTS (
                    SELECT 1 FROM items i WHERE i.tenant_id = $tenant AND i.id = $1 AND i.connection_id = h.connection_id
                    AND i.provider_id = h.provider_id))
                ORDER BY failures DESC, due_at LIMIT $2";
    Ok(db.all(sql!(text, item.unwrap_or(Id(0)), MAX_SHOWN)).await?)
}

impl Waiting {
    pub fn hint(&self) -> Hint {
        let kind = serde_json::from_value(self.kind.clone().into()).unwrap_or(Kind::Other);
        Hint::new(kind, &self.provider_id, self.is_backfill, self.detail.0.clone())
    }

    /// Unless it has been hinted again since it was read.
    pub async fn remove(&self, tx: &mut TenantTx) -> Result<()> {
        let text = "DELETE FROM stream_hints WHERE tenant_id = $tenant AND connection_id = $1 AND stream_id = $2
                    AND kind = $3 AND provider_id = $4 AND id = $5";
        tx.execute(sql!(text, self.connection_id, self.stream_id, self.kind, self.provider_id, self.id)).await?;
        Ok(())
    }

    /// Without an `error` it only goes to the back of the line.
    pub async fn put_off(&self, tx: &mut TenantTx, wait: Duration, error: Option<&str>) -> Result<()> {
        tx.execute(sql!(
            "UPDATE stream_hints SET due_at = $5, error = $6, failures = failures + $7
             WHERE tenant_id = $tenant AND connection_id = $1 AND stream_id = $2 AND kind = $3 AND provider_id = $4",
            self.connection_id,
            self.stream_id,
            self.kind,
            self.provider_id,
            Time::now() + wait,
            error,
            i64::from(error.is_some())
        ))
        .await?;
        Ok(())
    }
}
