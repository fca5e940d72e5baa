//! A task's items and their outcomes, as people read them.

use postern_store::{Id, TenantDb, sql, words};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{entities::EntityType, error::Result};

const PAGE_ROWS: usize = 250;

words! {
    pub enum ItemOutcome {
        Pending = "pending",
        Done = "done",
        Skipped = "skipped",
        Gone = "gone",
        Failed = "failed",
    }
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct TaskItem {
    pub position: i64,
    pub entity_id: Id,
    pub copy_id: Option<Id>,
    /// Null unless it is an email or a file that still exists.
    pub entity_type: Option<EntityType>,
    /// The subject, or the file's name.
    pub title: Option<String>,
    pub recipient: Option<String>,
    pub outcome: ItemOutcome,
    /// For a pending item, why its last attempt failed.
    pub reason: Option<String>,
}

#[derive(Deserialize, IntoParams)]
pub struct ItemFilter {
    pub outcome: Option<ItemOutcome>,
    /// The previous page's `next`.
    pub after: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct TaskItemPage {
    pub items: Vec<TaskItem>,
    pub next: Option<i64>,
}

pub async fn page(db: &TenantDb, task: Id, filter: ItemFilter) -> Result<TaskItemPage> {
    let statement = sql!(
        "SELECT i.position, i.entity_id, i.copy_id, i.outcome, i.reason, e.entity_type, c.recipient,
                COALESCE(m.subject, f.name, 'Message in ' || t.channel_name) AS title
         FROM task_items i
         LEFT JOIN entities e ON e.tenant_id = i.tenant_id AND e.id = i.entity_id
         LEFT JOIN emails m ON m.tenant_id = i.tenant_id AND m.id = i.entity_id
         LEFT JOIN files f ON f.tenant_id = i.tenant_id AND f.id = i.entity_id
         LEFT JOIN chat_messages t ON t.tenant_id = i.tenant_id AND t.id = i.entity_id
         LEFT JOIN email_copies c ON c.tenant_id = i.tenant_id AND c.email_id = i.entity_id AND c.id = i.copy_id
         WHERE i.tenant_id = $tenant AND i.task_id = $1 AND i.position > $2 AND i.outcome = COALESCE($3, i.outcome)
         ORDER BY i.position LIMIT $4",
        task,
        filter.after.unwrap_or(0),
        filter.outcome,
        PAGE_ROWS + 1
    );
    let mut items: Vec<TaskItem> = db.all(statement).await?;
    let next = (items.len() > PAGE_ROWS).then(|| items[PAGE_ROWS - 1].position);
    items.truncate(PAGE_ROWS);
    Ok(TaskItemPage { items, next })
}
