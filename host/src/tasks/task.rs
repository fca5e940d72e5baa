//! A task's row: its progress, its end and its cancellation.

use std::time::Duration;

use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql, words};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{ActionKind, ActionRequest};
use crate::{
    access::owner::Owner,
    audit::{Actor, ActorKind},
    error::{Error, Result},
};

pub const PAGE_ROWS: usize = 50;
const KEPT: Duration = Duration::from_secs(400 * 24 * 3600);

words! {
    #[derive(Default)]
    pub enum TaskState {
        /// For its start time.
        Waiting = "waiting",
        #[default]
        Running = "running",
        Done = "done",
        Cancelled = "cancelled",
    }
}

#[derive(Debug, Serialize, ToSchema, postern_store::Row)]
pub struct Task {
    pub id: Id,
    pub action_id: String,
    #[row(skip)]
    pub action_label: String,
    #[schema(value_type = HashMap<String, Value>)]
    pub action_params: Json<Value>,
    pub label: String,
    pub actor_kind: ActorKind,
    pub actor: String,
    #[serde(skip)]
    pub(super) owner: Option<Json<Owner>>,
    #[row(skip)]
    pub state: TaskState,
    pub total: i64,
    pub done: i64,
    pub skipped: i64,
    pub gone: i64,
    pub failed: i64,
    #[serde(skip)]
    is_cancelled: bool,
    pub undo_of: Option<Id>,
    pub undone_by: Option<Id>,
    #[row(skip)]
    pub can_undo: bool,
    pub created_at: Time,
    pub start_at: Time,
    pub finished_at: Option<Time>,
}

impl Task {
    pub fn kind(&self) -> Result<&'static ActionKind> {
        ActionKind::named(&self.action_id)
    }

    pub fn started_by(&self) -> Actor {
        Actor::new(self.actor_kind, &self.actor)
    }

    /// What undoes it, or why nothing does.
    pub fn reverse(&self) -> Result<ActionRequest> {
        let refusal = |detail: &str| Error::conflict("cannot_undo", detail);
        let action =
            (self.kind()?.calls.undo)(&self.action_params).ok_or_else(|| refusal("This action cannot be undone."))?;
        match (self.finished_at, self.done) {
            (None, _) => Err(refusal("The task has not ended. Cancel it, or wait.")),
            (_, 0) => Err(refusal("The task changed nothing.")),
            _ => Ok(action),
        }
    }

    fn described(mut self) -> Self {
        self.action_label = self.kind().map_or_else(|_| self.action_id.clone(), |kind| kind.label.to_owned());
        self.can_undo = self.undone_by.is_none() && self.reverse().is_ok();
        self.state = match self.finished_at {
            Some(_) if self.is_cancelled => TaskState::Cancelled,
            Some(_) => TaskState::Done,
            None if self.start_at > Time::now() => TaskState::Waiting,
            None => TaskState::Running,
        };
        self
    }
}

pub async fn find(db: &TenantDb, id: Id) -> Result<Task> {
    let task = db.optional(sql!("SELECT * FROM tasks WHERE tenant_id = $tenant AND id = $1", id)).await?;
    task.map(Task::described).ok_or_else(|| Error::not_found("task"))
}

/// Newest first, and one more than a page when there are more.
pub async fn list(db: &TenantDb, before: Option<Id>) -> Result<Vec<Task>> {
    let text = "SELECT * FROM tasks WHERE tenant_id = $tenant AND id < $1 ORDER BY id DESC LIMIT $2";
    let tasks: Vec<Task> = db.all(sql!(text, before.unwrap_or(Id(i64::MAX)), PAGE_ROWS + 1)).await?;
    Ok(tasks.into_iter().map(Task::described).collect())
}

/// Forgets the tasks that ended long ago. What they changed stays in the audit log.
pub async fn sweep(db: &TenantDb, now: Time) -> Result<()> {
    db.execute(sql!("DELETE FROM tasks WHERE tenant_id = $tenant AND finished_at < $1", now - KEPT)).await?;
    Ok(())
}

/// Ends the task if every item has its outcome, and only once.
pub(super) async fn end_if_complete(tx: &mut TenantTx, id: Id) -> Result<()> {
    let text = "UPDATE tasks SET finished_at = $2
                WHERE tenant_id = $tenant AND id = $1 AND finished_at IS NULL AND done + skipped + gone + failed = total
                RETURNING *";
    if let Some(task) = tx.optional::<Task>(sql!(text, id, Time::now())).await?.map(Task::described)
        && let Ok(kind) = task.kind()
    {
        (kind.calls.finish)(tx, &task).await?;
        super::notices::ended(tx, &task).await?;
    }
    Ok(())
}

/// Skips what has not begun, and tries nothing again. An item that is under way still gets its true outcome.
pub async fn cancel(db: &TenantDb, actor: &Actor, id: Id) -> Result<()> {
    let mut tx = db.begin().await?;
    let text = "UPDATE task_items SET outcome = 'skipped', reason = 'The task was cancelled.'
                WHERE tenant_id = $tenant AND task_id = $1 AND outcome = 'pending' AND attempts = 0";
    let skipped = tx.execute(sql!(text, id)).await? as i64;
    let text = "UPDATE task_items SET outcome = 'failed'
                WHERE tenant_id = $tenant AND task_id = $1 AND outcome = 'pending' AND retry_at > 0";
    let failed = tx.execute(sql!(text, id)).await? as i64;
    let text = "UPDATE tasks SET is_cancelled = TRUE, skipped = skipped + $2, failed = failed + $3
                WHERE tenant_id = $tenant AND id = $1 AND finished_at IS NULL";
    if tx.execute(sql!(text, id, skipped, failed)).await? == 0 {
        return Err(Error::conflict("task_ended", "The task has ended already."));
    }
    actor.record(&mut tx, "task.cancelled", &id.to_string(), json!({ "skipped": skipped })).await?;
    end_if_complete(&mut tx, id).await?;
    Ok(tx.commit().await?)
}
