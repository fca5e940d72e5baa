//! Records what has befallen an item.

use postern_store::{Id, TenantDb, TenantTx, Time, sql};
use serde_json::json;

use crate::{audit::Actor, error::Result, items::Hold, protection::outcomes::is_person};

const MAX_NAMED: usize = 50;

pub(super) async fn held(tx: &mut TenantTx, actor: &Actor, id: Id, hold: Hold, note: Option<&str>) -> Result<()> {
    tx.execute(sql!(
        "UPDATE items SET hold = $2, held_at = $3, held_by = $4, is_person_decided = $5, restored_at = NULL, restored_by = NULL
         WHERE tenant_id = $tenant AND id = $1",
        id,
        hold,
        Time::now(),
        actor.name,
        is_person(actor)
    ))
    .await?;
    mark_tombstone(tx, id, true).await?;
    actor.record(tx, "item.held", &id.to_string(), json!({ "hold": hold, "note": note })).await
}

/// `has_returned` says that somebody has put it back in the service itself, which is no analyst's decision.
pub async fn end_hold(tx: &mut TenantTx, actor: &Actor, id: Id, has_returned: bool) -> Result<()> {
    tx.execute(sql!(
        "UPDATE items SET hold = NULL, receipt = NULL, held_from = NULL, is_restoring = FALSE, restored_at = $2, restored_by = $3,
                is_changed = $4
         WHERE tenant_id = $tenant AND id = $1",
        id,
        (!has_returned).then(Time::now),
        (!has_returned).then_some(&actor.name),
        has_returned
    ))
    .await?;
    mark_tombstone(tx, id, false).await?;
    actor.record(tx, if has_returned { "item.returned" } else { "item.restored" }, &id.to_string(), json!({})).await
}

/// A receipt for what never happened must not vouch later for a file that its owner has deleted.
pub async fn drop_receipt(tx: &mut TenantTx, id: Id) -> Result<()> {
    let text = "UPDATE items SET hold = NULL, receipt = NULL, held_from = NULL, is_restoring = FALSE WHERE tenant_id = $tenant AND id = $1";
    tx.execute(sql!(text, id)).await?;
    Ok(())
}

async fn mark_tombstone(tx: &mut TenantTx, id: Id, is_tombstoned: bool) -> Result<()> {
    tx.execute(sql!(
        "UPDATE chat_messages SET tombstoned = $2 WHERE tenant_id = $tenant AND id = $1",
        id,
        is_tombstoned
    ))
    .await?;
    Ok(())
}

pub(super) async fn unshared(db: &TenantDb, actor: &Actor, id: Id, mut holders: Vec<&str>) -> Result<()> {
    holders.truncate(MAX_NAMED);
    if holders.is_empty() {
        return Ok(());
    }
    actor.record_alone(db, "item.unshared", &id.to_string(), json!({ "note": holders.join(", ") })).await
}

pub(super) async fn failed(tx: &mut TenantTx, actor: &Actor, id: Id, why: &str) -> Result<()> {
    let text =
        "UPDATE items SET action_error = $2 WHERE tenant_id = $tenant AND id = $1 AND COALESCE(action_error, '') <> $2";
    if tx.execute(sql!(text, id, why)).await? == 0 {
        return Ok(());
    }
    actor.record(tx, "item.action_failed", &id.to_string(), json!({ "note": why })).await
}
