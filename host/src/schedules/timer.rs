//! A schedule's due time is a delayed job. Only the job that moves the time on makes a run, so there is one for
//! each, however many nodes try and whenever they restart.

use std::{sync::Arc, time::Duration};

use postern_store::{Id, TenantDb, TenantTx, Time, jobs::Priority, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::schedule::{self, Schedule};
use crate::{
    access::owner::Owner,
    audit::Actor,
    error::{Error, Result},
    exports::{
        Output,
        runs::{self, NewRun, RunState},
    },
    jobs::{self, Job, JobKind},
    node::Node,
    query::{
        Selection,
        saved::{self, QueryStatus},
    },
};

const WAIT_AFTER_FAILURE: Duration = Duration::from_secs(3600);

#[derive(Serialize, Deserialize)]
struct DueJob {
    query: Id,
    due: Time,
}

inventory::submit!(JobKind::of::<DueJob>());

/// A job for another time finds the schedule changed, and does nothing.
pub async fn set_next_run(tx: &mut TenantTx, query: Id, due: Time) -> Result<()> {
    let text = "UPDATE schedules SET next_run_at = $2 WHERE tenant_id = $tenant AND query_id = $1";
    tx.execute(sql!(text, query, due)).await?;
    jobs::enqueue_at(tx, &DueJob { query, due }, Priority::Live, due).await
}

impl Job for DueJob {
    const KIND: &'static str = "schedule_due";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let Some(schedule) = schedule::find(&db, self.query).await? else { return Ok(db.begin().await?) };
        let (selection, is_paused) = content_of(&db, &schedule).await?;
        let next = schedule.cadence.next_after(self.due)?;
        let output = schedule.output(&node.key);

        let mut tx = db.begin().await?;
        let text =
            "UPDATE schedules SET next_run_at = $3 WHERE tenant_id = $tenant AND query_id = $1 AND next_run_at = $2";
        if tx.execute(sql!(text, self.query, self.due, next)).await? == 0 {
            return Ok(tx);
        }
        set_next_run(&mut tx, self.query, next).await?;

        let obstacle = match &output {
            _ if is_paused => Some((RunState::Skipped, "The policy was paused.".to_owned())),
            // It would hold the same rows as the one that follows at once.
            _ if next <= Time::now() => {
                Some((RunState::Skipped, "The server was down until the next run was due.".into()))
            }
            Err(error) => Some((RunState::Failed, error.to_string())),
            Ok(_) => None,
        };
        let output = output.unwrap_or(Output { format: schedule.format, password: None });
        let run = NewRun { due_at: Some(self.due), ..run_of(&schedule, &selection, &output) };
        match obstacle {
            Some((state, reason)) => runs::pass_over(&mut tx, &node.key, run, state, &reason).await?,
            None => _ = runs::start(&mut tx, &node.key, run).await?,
        }
        Ok(tx)
    }

    /// A schedule has no other job, so this one must not die.
    async fn give_up(self, tx: &mut TenantTx, _: &str) -> Result<()> {
        jobs::enqueue_after(tx, &self, Priority::Live, WAIT_AFTER_FAILURE).await
    }
}

/// An extra run, on behalf of `owner`.
pub async fn run_now(node: &Node, db: &TenantDb, actor: &Actor, owner: &Owner, query_id: Id) -> Result<Id> {
    let schedule = schedule::find(db, query_id).await?.ok_or_else(|| Error::not_found("schedule"))?;
    let (selection, _) = content_of(db, &schedule).await?;
    let output = schedule.output(&node.key)?;
    let mut tx = db.begin().await?;
    let id = runs::start(&mut tx, &node.key, NewRun { owner, ..run_of(&schedule, &selection, &output) }).await?;
    let details = json!({ "label": schedule.label, "to": schedule.email_list });
    actor.record(&mut tx, "report.requested", &id.to_string(), details).await?;
    tx.commit().await?;
    Ok(id)
}

/// What it exports, and whether that is paused.
async fn content_of(db: &TenantDb, schedule: &Schedule) -> Result<(Selection, bool)> {
    if schedule.is_summary {
        // It tells of events, so only those who may query them can download it.
        return Ok((Selection { query_entity_type: "event".into(), ..Selection::default() }, false));
    }
    let query = saved::find(db, schedule.query_id).await?;
    Ok((query.selection.0, query.status == QueryStatus::Paused))
}

fn run_of<'a>(schedule: &'a Schedule, selection: &'a Selection, output: &'a Output) -> NewRun<'a> {
    NewRun {
        query_id: Some(schedule.query_id),
        task_id: None,
        due_at: None,
        label: &schedule.label,
        owner: &schedule.owner,
        selection,
        email_list: &schedule.email_list,
        output,
    }
}
