//! Freezes a task's items, in the transaction of whatever calls for the task.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql};
use serde_json::json;

use super::{ActionKind, ActionRequest, Item, Task, task, work};
use crate::{
    audit::Actor,
    error::{Error, Result},
};

const ITEMS_PER_STATEMENT: usize = 5000;
const MAX_LABEL_CHARS: usize = 200;
const MAX_DELAY: Duration = Duration::from_secs(366 * 24 * 3600);

pub struct NewTask<'a> {
    pub action: ActionRequest,
    pub actor: &'a Actor,
    /// What the items are, such as a query's name.
    pub label: String,
    pub items: Vec<Item>,
    /// At once, if this is missing or past.
    pub start_at: Option<Time>,
}

/// The caller has checked the action's permission.
pub async fn create(tx: &mut TenantTx, new: NewTask<'_>) -> Result<Id> {
    let (kind, params) = (new.action.kind()?, new.action.checked_params()?);
    let (id, now) = (Id::generate(), Time::now());
    let start_at = new.start_at.map_or(now, |time| time.max(now));
    if start_at > now + MAX_DELAY {
        return Err(Error::invalid("invalid_start", "A task can start at most a year from now."));
    }
    let items = items_for(tx, kind, new.items).await?;

    let label: String = new.label.chars().take(MAX_LABEL_CHARS).collect();
    tx.execute(sql!(
        "INSERT INTO tasks (tenant_id, id, action_id, action_params, label, actor_kind, actor, total, created_at, start_at, owner)
         VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        id,
        kind.id,
        Json(&params),
        label,
        new.actor.kind,
        new.actor.name,
        items.len(),
        now,
        start_at,
        new.actor.owner.as_ref().map(Json)
    ))
    .await?;
    insert_items(tx, id, &items).await?;
    let details = json!({ "action": kind.id, "params": params, "label": label, "items": items.len() });
    new.actor.record(tx, "task.created", &id.to_string(), details).await?;
    if items.is_empty() {
        task::end_if_complete(tx, id).await?;
    } else {
        work::queue(tx, id, kind, start_at).await?;
    }
    Ok(id)
}

/// What an action of this kind works on, once each.
pub(super) async fn items_for(tx: &mut TenantTx, kind: &ActionKind, given: Vec<Item>) -> Result<Vec<Item>> {
    let mut items = if kind.on_rows {
        given
    } else if kind.on_copies {
        with_copies(tx, given).await?
    } else {
        given.into_iter().map(|item| Item::entity(item.entity)).collect()
    };
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(*item));
    Ok(items)
}

async fn insert_items(tx: &mut TenantTx, task: Id, items: &[Item]) -> Result<()> {
    for (batch, first) in items.chunks(ITEMS_PER_STATEMENT).zip((1usize..).step_by(ITEMS_PER_STATEMENT)) {
        // The entity's id at its full width, then the copy's if there is one.
        let ids = |item: &Item| {
            format!("{:019}{}", item.entity.0, item.copy.map(|copy| copy.0.to_string()).unwrap_or_default())
        };
        let pairs: HashMap<usize, String> = (first..).zip(batch.iter().map(ids)).collect();
        tx.execute(sql!(
            "INSERT INTO task_items (tenant_id, task_id, position, entity_id, copy_id)
             SELECT $tenant, $2, CAST(key AS BIGINT), CAST(substr(value, 1, 19) AS BIGINT),
                    CAST(NULLIF(substr(value, 20), '') AS BIGINT)
             FROM $pairs",
            Json(pairs),
            task
        ))
        .await?;
    }
    Ok(())
}

/// An email that has no copies stays as it is, so that it still gets an outcome.
async fn with_copies(tx: &mut TenantTx, items: Vec<Item>) -> Result<Vec<Item>> {
    let mut expanded = Vec::with_capacity(items.len());
    for batch in items.chunks(ITEMS_PER_STATEMENT) {
        let whole: HashMap<i64, &str> =
            batch.iter().filter(|item| item.copy.is_none()).map(|item| (item.entity.0, "")).collect();
        let text = "SELECT email_id, id FROM email_copies
                    WHERE tenant_id = $tenant AND email_id IN (SELECT CAST(key AS BIGINT) FROM $pairs)
                    ORDER BY email_id, id";
        let rows: Vec<(Id, Id)> = tx.all(sql!(text, Json(whole))).await?;
        let mut copies: HashMap<Id, Vec<Item>> = HashMap::new();
        for (email, copy) in rows {
            copies.entry(email).or_default().push(Item::copy(email, copy));
        }
        for item in batch {
            match copies.get(&item.entity).filter(|_| item.copy.is_none()) {
                Some(all) => expanded.extend_from_slice(all),
                None => expanded.push(*item),
            }
        }
    }
    Ok(expanded)
}

/// Starts the reverse of `task` over the items that it changed. Asking twice gives the same task.
pub async fn undo(db: &TenantDb, actor: &Actor, task: &Task) -> Result<Id> {
    let action = task.reverse()?;
    let mut tx = db.begin().await?;
    // Also locks the row, so that the second of two clicks sees the first one's task.
    let text = "UPDATE tasks SET undone_by = undone_by WHERE tenant_id = $tenant AND id = $1 RETURNING undone_by";
    if let Some(earlier) = tx.scalar::<Option<Id>>(sql!(text, task.id)).await? {
        tx.commit().await?;
        return Ok(earlier);
    }
    let text = "SELECT entity_id, copy_id FROM task_items
                WHERE tenant_id = $tenant AND task_id = $1 AND outcome = 'done' ORDER BY position";
    let changed: Vec<(Id, Option<Id>)> = tx.all(sql!(text, task.id)).await?;
    let items = changed.into_iter().map(|(entity, copy)| Item { entity, copy }).collect();
    let id = create(&mut tx, NewTask { action, actor, label: task.label.clone(), items, start_at: None }).await?;
    tx.execute(sql!("UPDATE tasks SET undone_by = $2 WHERE tenant_id = $tenant AND id = $1", task.id, id)).await?;
    tx.execute(sql!("UPDATE tasks SET undo_of = $2 WHERE tenant_id = $tenant AND id = $1", id, task.id)).await?;
    actor.record(&mut tx, "task.undone", &task.id.to_string(), json!({ "by_task": id })).await?;
    tx.commit().await?;
    Ok(id)
}
