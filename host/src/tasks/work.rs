//! Works through a task's items. Each job takes a short turn and queues the next, so that tasks share their lane.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use postern_store::{Id, TenantDb, TenantTx, Time, jobs::Priority, sql};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::task::JoinSet;

use super::{ActionKind, Item, Outcome, Step, items::ItemOutcome, task};
use crate::{
    error::{Error, Result},
    jobs::{self, Job, JobKind},
    node::Node,
};

/// After this long, a job begins no further item.
const TURN: Duration = Duration::from_secs(2);
const ITEMS_PER_TURN: usize = 500;
const LOCAL_ITEMS_AT_ONCE: usize = 4;
const NETWORK_ITEMS_AT_ONCE: usize = 2;
/// With waits of 1, 2, 4… seconds between them, a little over four minutes.
const MAX_ATTEMPTS: i64 = 9;

#[derive(Serialize, Deserialize)]
struct TaskJob {
    task: Id,
}

inventory::submit!(JobKind::of::<TaskJob>());

pub(super) async fn queue(tx: &mut TenantTx, task: Id, kind: &ActionKind, at: Time) -> Result<()> {
    let priority = if kind.uses_network { Priority::Action } else { Priority::Live };
    jobs::enqueue_at(tx, &TaskJob { task }, priority, at).await
}

impl Job for TaskJob {
    const KIND: &'static str = "task";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let task = task::find(&db, self.task).await?;
        let kind = task.kind()?;
        if let Some(owner) = &task.owner {
            match owner.rights(&db, &kind.needs()).await {
                Err(Error::Refused { detail, .. }) => {
                    let mut tx = db.begin().await?;
                    return self.give_up(&mut tx, &detail).await.map(|()| tx);
                }
                rights => rights?,
            };
        }
        let text = "SELECT position, entity_id, copy_id, attempts FROM task_items
                    WHERE tenant_id = $tenant AND task_id = $1 AND outcome = 'pending' AND retry_at <= $2
                    ORDER BY retry_at, position LIMIT $3";
        let due: Vec<(i64, Id, Option<Id>, i64)> = db.all(sql!(text, task.id, Time::now(), ITEMS_PER_TURN)).await?;

        let at_once = if kind.uses_network { NETWORK_ITEMS_AT_ONCE } else { LOCAL_ITEMS_AT_ONCE };
        let (started, mut running) = (Instant::now(), JoinSet::new());
        // A fault ends the turn only once the items under way have their outcomes.
        let mut results = Vec::new();
        for (position, entity, copy, attempts) in due {
            if running.len() == at_once {
                results.extend(running.join_next().await);
            }
            if started.elapsed() > TURN {
                break;
            }
            let (node, db, item) = (node.clone(), db.clone(), Item { entity, copy });
            let step = Step { node, db, actor: task.started_by(), task: task.id, item, attempt: attempts + 1 };
            running.spawn(attempt(kind, task.action_params.0.clone(), step, position));
        }
        while let Some(result) = running.join_next().await {
            results.push(result);
        }
        for result in results {
            result??;
        }

        let mut tx = db.begin().await?;
        let text =
            "SELECT MIN(retry_at) FROM task_items WHERE tenant_id = $tenant AND task_id = $1 AND outcome = 'pending'";
        match tx.scalar::<Option<Time>>(sql!(text, task.id)).await? {
            Some(next) => queue(&mut tx, task.id, kind, next).await?,
            None => task::end_if_complete(&mut tx, task.id).await?,
        }
        Ok(tx)
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        let text = "UPDATE task_items SET outcome = 'failed', reason = $2
                    WHERE tenant_id = $tenant AND task_id = $1 AND outcome = 'pending'";
        let count = tx.execute(sql!(text, self.task, format!("The task could not go on: {error}"))).await? as i64;
        let text = "UPDATE tasks SET failed = failed + $2 WHERE tenant_id = $tenant AND id = $1";
        tx.execute(sql!(text, self.task, count)).await?;
        task::end_if_complete(tx, self.task).await
    }
}

async fn attempt(kind: &'static ActionKind, params: Value, step: Step, position: i64) -> Result<()> {
    // What happens elsewhere cannot be rolled back, so the item is marked first: cancelling then leaves it alone.
    if kind.uses_network {
        let text = "UPDATE task_items SET attempts = $3, retry_at = 0
                    WHERE tenant_id = $tenant AND task_id = $1 AND position = $2 AND outcome = 'pending' AND attempts < $3";
        if step.db.execute(sql!(text, step.task, position, step.attempt)).await? == 0 {
            return Ok(());
        }
    }
    let (mut tx, outcome) = match (kind.calls.apply)(params, step.clone()).await {
        Ok(applied) => applied,
        Err(error) => step.ends(outcome_of(error)).await?,
    };
    if record(&mut tx, &step, position, outcome).await? {
        tx.commit().await?;
    }
    Ok(())
}

fn outcome_of(error: Error) -> Outcome {
    match error {
        Error::Refused { status, detail, .. } if status == StatusCode::NOT_FOUND => Outcome::Gone(detail),
        Error::Refused { detail, .. } => Outcome::Failed(detail),
        fault => {
            tracing::warn!("an item of a task failed: {fault:#}");
            Outcome::Retry("The server failed; its log has the cause.".into())
        }
    }
}

/// `false` means that the item has an outcome already, and that `tx` must not be committed.
async fn record(tx: &mut TenantTx, step: &Step, position: i64, outcome: Outcome) -> Result<bool> {
    let (outcome, reason) = match outcome {
        Outcome::Done => (ItemOutcome::Done, None),
        Outcome::Skipped(reason) => (ItemOutcome::Skipped, Some(reason)),
        Outcome::Gone(reason) => (ItemOutcome::Gone, Some(reason)),
        Outcome::Retry(reason) if step.attempt < MAX_ATTEMPTS => (ItemOutcome::Pending, Some(reason)),
        Outcome::Retry(reason) | Outcome::Failed(reason) => (ItemOutcome::Failed, Some(reason)),
    };
    let retry_at = match outcome {
        ItemOutcome::Pending => Time::now() + Duration::from_secs(1 << (step.attempt - 1)),
        _ => Time(0),
    };
    let text = "UPDATE task_items SET outcome = $3, reason = $4, attempts = $5, retry_at = $6
                WHERE tenant_id = $tenant AND task_id = $1 AND position = $2 AND outcome = 'pending'";
    if tx.execute(sql!(text, step.task, position, outcome, reason, step.attempt, retry_at)).await? == 0 {
        return Ok(false);
    }
    let one_if = |counted: ItemOutcome| i64::from(outcome == counted);
    tx.execute(sql!(
        "UPDATE tasks SET done = done + $2, skipped = skipped + $3, gone = gone + $4, failed = failed + $5
         WHERE tenant_id = $tenant AND id = $1",
        step.task,
        one_if(ItemOutcome::Done),
        one_if(ItemOutcome::Skipped),
        one_if(ItemOutcome::Gone),
        one_if(ItemOutcome::Failed)
    ))
    .await?;
    Ok(true)
}
