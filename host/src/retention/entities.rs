//! Which emails, files and chat messages are due, and what goes with them.

use std::time::Duration;

use postern_store::{Id, Param, Statement, TenantDb, TenantTx, Time, sql};

use super::{MAX_COUNTED, Periods, marks};
use crate::error::Result;

/// On SQLite, mail waits for one such batch.
const BATCH: usize = 50;

// In these conditions on `e`, `$1` is the cutoff, `$2` the first id after it, and `$3` the present.

/// An id carries the time of receipt, which is never after the time of storing, so it narrows the search.
const IS_OLD: &str =
    "e.tenant_id = $tenant AND e.parent_id IS NULL AND e.id < $2 AND COALESCE(e.renewed_at, e.created_at) < $1";
/// `|| ''` keeps SQLite from reading all rows of a state. A release begins the period again, so that it can be undone.
const IS_SPARED: &str = "(e.verdict = 'pending'
    OR EXISTS (SELECT 1 FROM email_copies c WHERE c.tenant_id = e.tenant_id AND c.email_id = e.id AND (
        c.is_quarantine OR c.receipt IS NOT NULL OR c.busy_until > $3 OR c.restore_state = 'requested'
        OR c.password_status <> 'released' OR c.restored_at >= $1 OR c.original_sent_at >= $1))
    OR EXISTS (SELECT 1 FROM gateway_deliveries d WHERE d.tenant_id = e.tenant_id AND d.email_id = e.id
        AND d.state || '' <> 'delivered' AND (d.copy_id IS NOT NULL OR d.state || '' <> 'failed'))
    OR EXISTS (SELECT 1 FROM items i WHERE i.tenant_id = e.tenant_id AND i.id = e.id AND (
        i.busy_until > $3 OR i.restored_at >= $1 OR NOT i.is_deleted AND (i.hold IS NOT NULL OR i.receipt IS NOT NULL)))
    OR EXISTS (SELECT 1 FROM events v WHERE v.tenant_id = e.tenant_id AND v.entity_id = e.id
        AND (v.state || '' IN ('new', 'in_progress') OR v.waiting_reports > 0)))";
/// Without its record, nobody would notice when such a file is shared.
const IS_IN_A_DRIVE: &str = "EXISTS (
    SELECT 1 FROM items i JOIN connections n ON n.tenant_id = i.tenant_id AND n.id = i.connection_id
    WHERE i.tenant_id = e.tenant_id AND i.id = e.id AND i.kind = 'file' AND NOT i.is_deleted)";

const REMOVE_CONTENT: [&str; 5] = [
    "DELETE FROM email_texts WHERE tenant_id = $tenant AND email_id = $1",
    "DELETE FROM cleaned_files WHERE tenant_id = $tenant AND email_id = $1",
    "UPDATE email_copies SET blob_sha256 = NULL WHERE tenant_id = $tenant AND email_id = $1",
    "UPDATE gateway_receipts SET blob_sha256 = '' WHERE tenant_id = $tenant AND email_id = $1",
    "UPDATE chat_messages SET text_fold = '' WHERE tenant_id = $tenant AND id = $1",
];
/// Everything else cascades.
const REMOVE_RECORD: [&str; 2] = [
    "DELETE FROM events WHERE tenant_id = $tenant AND entity_id = $1",
    "DELETE FROM entities WHERE tenant_id = $tenant AND id = $1",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Content,
    Everything,
}

impl Part {
    fn is_due(self) -> String {
        match self {
            Self::Content => format!("{IS_OLD} AND e.content_expired_at IS NULL AND NOT {IS_SPARED}"),
            Self::Everything => format!("{IS_OLD} AND NOT {IS_IN_A_DRIVE} AND NOT {IS_SPARED}"),
        }
    }
}

/// `last` is `$4`.
fn at_cutoff(text: String, cutoff: Time, last: impl Param) -> Statement {
    let first_newer = Id::first_at(cutoff + Duration::from_secs(1));
    Statement::composed(text, vec![cutoff.to_value(), first_newer.to_value(), Time::now().to_value(), last.to_value()])
}

/// Their number and size.
pub async fn count(db: &TenantDb, part: Part, cutoff: Time) -> Result<(u64, u64)> {
    count_where(db, &part.is_due(), cutoff).await
}

pub async fn count_spared(db: &TenantDb, cutoff: Time) -> Result<u64> {
    Ok(count_where(db, &format!("{IS_OLD} AND {IS_SPARED}"), cutoff).await?.0)
}

async fn count_where(db: &TenantDb, condition: &str, cutoff: Time) -> Result<(u64, u64)> {
    // An item that was too large to fetch has a size and no bytes.
    let text = format!(
        "SELECT COUNT(*), CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM (
             SELECT CASE WHEN EXISTS (SELECT 1 FROM items i WHERE i.tenant_id = e.tenant_id AND i.id = e.id AND i.unread IS NOT NULL)
                    THEN 0 ELSE e.size END AS size
             FROM entities e WHERE {condition} LIMIT $4) due"
    );
    let (count, bytes): (i64, i64) = db.one(at_cutoff(text, cutoff, MAX_COUNTED)).await?;
    Ok((count as u64, bytes as u64))
}

pub async fn expire(db: &TenantDb, part: Part, periods: Periods, cutoff: Time) -> Result<u64> {
    let table = match part {
        Part::Content => db.dialect().through_index("entities e", "entities_with_content"),
        Part::Everything => "entities e".into(),
    };
    let next = format!("SELECT e.id FROM {table} WHERE {} AND e.id > $4 ORDER BY e.id LIMIT {BATCH}", part.is_due());
    let (mut after, mut count) = (Id(-1), 0);
    loop {
        let batch: Vec<Id> = db.column(at_cutoff(next.clone(), cutoff, after)).await?;
        if batch.is_empty() || !periods.still_hold(db).await? {
            return Ok(count);
        }
        let mut tx = db.begin().await?;
        for id in batch {
            count += u64::from(expire_one(&mut tx, part, cutoff, id).await?);
            after = id;
        }
        tx.commit().await?;
    }
}

async fn expire_one(tx: &mut TenantTx, part: Part, cutoff: Time, id: Id) -> Result<bool> {
    // Whoever holds or delivers an entity locks it first. Only a statement after the lock sees what they did.
    let lock = "SELECT id FROM entities WHERE tenant_id = $tenant AND id = $1 $skip_locked";
    let still_due = format!("SELECT e.id FROM entities e WHERE e.id = $4 AND {}", part.is_due());
    if tx.column::<Id>(sql!(lock, id)).await?.is_empty()
        || tx.column::<Id>(at_cutoff(still_due, cutoff, id)).await?.is_empty()
    {
        return Ok(false);
    }
    marks::leave_for_email(tx, id).await?;
    if part == Part::Everything {
        marks::leave_for_message(tx, id).await?;
        for text in REMOVE_RECORD {
            tx.execute(sql!(text, id)).await?;
        }
        return Ok(true);
    }
    for text in REMOVE_CONTENT {
        tx.execute(sql!(text, id)).await?;
    }
    for text in [
        "UPDATE entities SET content_expired_at = $2 WHERE tenant_id = $tenant AND id = $1",
        "UPDATE entities SET content_expired_at = $2 WHERE tenant_id = $tenant AND parent_id = $1",
    ] {
        tx.execute(sql!(text, id, Time::now())).await?;
    }
    Ok(true)
}
