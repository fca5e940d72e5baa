//! The end of activity records and of audit entries.

use std::time::Duration;

use postern_store::{Id, Param, Statement, TenantDb, Time, sql};

use super::{MAX_COUNTED, Periods};
use crate::{error::Result, logins};

const BATCH: usize = 500;

/// Each table, and when a row of it is due at the cutoff `$1`.
const ACTIVITY: [(&str, &str); 5] = [
    ("logins", "stored_at < $1 AND at < $1 AND unjudged_since IS NULL"),
    ("forwardings", "stored_at < $1 AND unjudged_since IS NULL"),
    ("file_events", "stored_at < $1"),
    ("clicks", "clicked_at < $1"),
    // The events of an entity go with it.
    (
        "events",
        "updated_at < $1 AND state || '' NOT IN ('new', 'in_progress')
         AND NOT EXISTS (SELECT 1 FROM entities e WHERE e.tenant_id = $tenant AND e.id = events.entity_id)",
    ),
];

/// These repeat subjects and senders. They go with the activity, and are not counted.
const COPIES: [(&str, &str); 2] =
    [("notifications", "created_at < $1"), ("webhook_deliveries", "created_at < $1 AND state <> 'pending'")];

/// No id is later than its row, so `$2` narrows the search.
fn at_cutoff(text: String, cutoff: Time) -> Statement {
    Statement::composed(text, vec![cutoff.to_value(), Id::first_at(cutoff + Duration::from_secs(1)).to_value()])
}

fn due_rows(table: &str, is_due: &str) -> String {
    format!("SELECT id FROM {table} WHERE tenant_id = $tenant AND id < $2 AND {is_due}")
}

async fn count(db: &TenantDb, table: &str, is_due: &str, cutoff: Time) -> Result<u64> {
    let text = format!("SELECT COUNT(*) FROM ({} LIMIT {MAX_COUNTED}) due", due_rows(table, is_due));
    Ok(db.scalar::<i64>(at_cutoff(text, cutoff)).await? as u64)
}

pub async fn count_activity(db: &TenantDb, cutoff: Time) -> Result<u64> {
    let mut total = 0;
    for (table, is_due) in ACTIVITY {
        total += count(db, table, is_due, cutoff).await?;
    }
    Ok(total)
}

pub async fn count_audit(db: &TenantDb, cutoff: Time) -> Result<u64> {
    count(db, "audit_log", "at < $1", cutoff).await
}

pub async fn expire_activity(db: &TenantDb, periods: Periods, cutoff: Time) -> Result<u64> {
    let mut total = 0;
    for (table, is_due) in ACTIVITY.into_iter().chain(COPIES) {
        let mut after = Id(-1);
        loop {
            let next = format!("{} AND id > {} ORDER BY id LIMIT {BATCH}", due_rows(table, is_due), after.0);
            let batch: Vec<Id> = db.column(at_cutoff(next, cutoff)).await?;
            let Some(&last) = batch.last() else { break };
            if !periods.still_hold(db).await? {
                return Ok(total);
            }
            let mut tx = db.begin().await?;
            if table == "logins" {
                logins::take_turn(&mut tx).await?;
                logins::mark_changed(&mut tx).await?;
            }
            let (low, high) = (after.0, last.0);
            let text = format!(
                "DELETE FROM {table} WHERE tenant_id = $tenant AND id > {low} AND id <= {high} AND id + 0 < $2 AND {is_due}"
            );
            let deleted = tx.execute(at_cutoff(text, cutoff)).await?;
            total += if COPIES.contains(&(table, is_due)) { 0 } else { deleted };
            tx.commit().await?;
            after = last;
        }
    }
    if total > 0 {
        // What is left of them would still name people.
        db.execute(sql!("DELETE FROM login_totals WHERE tenant_id = $tenant AND count = 0")).await?;
        let text = "DELETE FROM anomalies WHERE tenant_id = $tenant
                    AND NOT EXISTS (SELECT 1 FROM events v WHERE v.tenant_id = $tenant AND v.entity_id = anomalies.id)";
        db.execute(sql!(text)).await?;
    }
    Ok(total)
}

/// The entries about an entity are its event's history and notes, which stay while the event is open.
pub async fn expire_audit(db: &TenantDb, periods: Periods, cutoff: Time) -> Result<u64> {
    let next =
        "SELECT id, target FROM audit_log WHERE tenant_id = $tenant AND id > $1 AND id < $2 ORDER BY id LIMIT $3";
    let delete = "DELETE FROM audit_log WHERE tenant_id = $tenant AND id = $1 AND NOT EXISTS (
                      SELECT 1 FROM events WHERE tenant_id = $tenant AND entity_id = $2 AND state || '' IN ('new', 'in_progress'))";
    let (mut after, mut total) = (Id(-1), 0);
    loop {
        let batch: Vec<(Id, String)> = db.all(sql!(next, after, Id::first_at(cutoff), BATCH)).await?;
        if batch.is_empty() || !periods.still_hold(db).await? {
            return Ok(total);
        }
        let mut tx = db.begin().await?;
        for (id, target) in batch {
            total += tx.execute(sql!(delete, id, target.parse::<Id>().ok())).await?;
            after = id;
        }
        tx.commit().await?;
    }
}
