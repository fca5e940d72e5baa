//! Exports that are made in the background and kept: for a schedule, a task, or to be mailed once.

use std::time::Duration;

use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql, words};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{ExportFormat, Output, writing};
use crate::{
    access::{owner::Owner, roles::Permission},
    error::{Error, Result},
    mailer::outbox::{self, SentMail},
    notifications::{self, Notice},
    query::Selection,
    signing::SecretKey,
};

pub(super) const SEALED_AS: &str = "report passwords";
const PAGE_ROWS: usize = 25;
const DAY: Duration = Duration::from_secs(24 * 3600);
pub const FILE_DAYS: u32 = 30;
const HISTORY_DAYS: u32 = 400;

words! {
    pub enum RunState {
        Running = "running",
        Done = "done",
        Failed = "failed",
        Skipped = "skipped",
    }
}

#[derive(Serialize, ToSchema, postern_store::Row)]
#[schema(as = ReportRun)]
pub struct Run {
    pub id: Id,
    pub query_id: Option<Id>,
    /// The export task whose items are the rows.
    pub task_id: Option<Id>,
    /// When a schedule called for it.
    pub due_at: Option<Time>,
    pub label: String,
    #[schema(value_type = Owner)]
    pub owner: Json<Owner>,
    #[serde(skip)]
    pub selection: Json<Selection>,
    #[schema(value_type = Vec<String>)]
    pub email_list: Json<Vec<String>>,
    pub format: ExportFormat,
    pub has_password: bool,
    #[serde(skip)]
    pub(super) password: Option<Vec<u8>>,
    pub state: RunState,
    /// Why it failed, or was skipped.
    pub error: Option<String>,
    pub row_count: Option<i64>,
    #[serde(skip)]
    pub file_id: Option<Id>,
    /// Null while there is no file, or no longer one.
    pub file_size: Option<i64>,
    pub created_at: Time,
    /// One for each recipient.
    #[row(skip)]
    pub mails: Vec<SentMail>,
}

#[derive(Clone)]
pub struct NewRun<'a> {
    pub query_id: Option<Id>,
    pub task_id: Option<Id>,
    pub due_at: Option<Time>,
    pub label: &'a str,
    pub owner: &'a Owner,
    pub selection: &'a Selection,
    pub email_list: &'a [String],
    pub output: &'a Output,
}

/// A task's run begins when that task ends; any other at once.
pub async fn start(tx: &mut TenantTx, key: &SecretKey, new: NewRun<'_>) -> Result<Id> {
    let id = insert(tx, key, &new).await?;
    if new.task_id.is_none() {
        writing::queue(tx, id).await?;
    }
    Ok(id)
}

/// Records a run that does not take place.
pub async fn pass_over(
    tx: &mut TenantTx,
    key: &SecretKey,
    new: NewRun<'_>,
    state: RunState,
    reason: &str,
) -> Result<()> {
    let id = insert(tx, key, &new).await?;
    end(tx, id, state, Some(reason)).await
}

async fn insert(tx: &mut TenantTx, key: &SecretKey, new: &NewRun<'_>) -> Result<Id> {
    let id = Id::generate();
    let password = new.output.password.as_ref().map(|password| key.seal(SEALED_AS, id, password));
    tx.execute(sql!(
        "INSERT INTO report_runs (tenant_id, id, query_id, task_id, due_at, label, owner, selection, email_list, format,
                                  has_password, password, state, created_at)
         VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
        id,
        new.query_id,
        new.task_id,
        new.due_at,
        new.label,
        Json(new.owner),
        Json(new.selection),
        Json(new.email_list),
        new.output.format,
        password.is_some(),
        password.as_deref(),
        RunState::Running,
        Time::now()
    ))
    .await?;
    Ok(id)
}

pub(super) async fn end(tx: &mut TenantTx, id: Id, state: RunState, reason: Option<&str>) -> Result<()> {
    let text = "UPDATE report_runs SET state = $2, error = $3, password = NULL WHERE tenant_id = $tenant AND id = $1
                RETURNING label, owner";
    let ended: Option<(String, Json<Owner>)> = tx.optional(sql!(text, id, state, reason)).await?;
    let Some((label, owner)) = ended.filter(|_| state != RunState::Skipped) else { return Ok(()) };
    let is_urgent = state == RunState::Failed;
    let (key, title) = (id.to_string(), format!("Report {}: {label}", if is_urgent { "failed" } else { "ready" }));
    let (permission, detail) = (Permission::Export, reason.unwrap_or_default());
    let notice = Notice { kind: "report", key: &key, permission, is_urgent, title: &title, detail, path: "reports" };
    notifications::post_to(tx, &owner, notice).await
}

#[derive(Default, Deserialize, IntoParams)]
pub struct RunFilter {
    pub query_id: Option<Id>,
    pub task_id: Option<Id>,
    /// The previous page's `next`.
    pub before: Option<Id>,
}

/// Newest first.
#[derive(Serialize, ToSchema)]
#[schema(as = ReportRunPage)]
pub struct RunPage {
    pub runs: Vec<Run>,
    pub next: Option<Id>,
}

pub async fn page(db: &TenantDb, filter: RunFilter) -> Result<RunPage> {
    let mut runs = select(db, &filter, PAGE_ROWS + 1).await?;
    let next = (runs.len() > PAGE_ROWS).then(|| runs[PAGE_ROWS - 1].id);
    runs.truncate(PAGE_ROWS);
    Ok(RunPage { runs, next })
}

pub async fn find(db: &TenantDb, id: Id) -> Result<Run> {
    let filter = RunFilter { before: Some(Id(id.0.saturating_add(1))), ..RunFilter::default() };
    select(db, &filter, 1).await?.pop().filter(|run| run.id == id).ok_or_else(|| Error::not_found("report"))
}

async fn select(db: &TenantDb, filter: &RunFilter, limit: usize) -> Result<Vec<Run>> {
    let statement = sql!(
        "SELECT r.*, f.size AS file_size
         FROM report_runs r LEFT JOIN report_files f ON f.tenant_id = r.tenant_id AND f.id = r.file_id
         WHERE r.tenant_id = $tenant AND r.id < $1 AND ($2 IS NULL OR r.query_id = $2) AND ($3 IS NULL OR r.task_id = $3)
         ORDER BY r.id DESC LIMIT $4",
        filter.before.unwrap_or(Id(i64::MAX)),
        filter.query_id,
        filter.task_id,
        limit
    );
    let mut runs: Vec<Run> = db.all(statement).await?;
    for run in runs.iter_mut() {
        run.mails = outbox::of(db, run.id).await?;
    }
    Ok(runs)
}

/// Removes old files, then much older history.
pub async fn sweep(db: &TenantDb, now: Time) -> Result<()> {
    let (files_end, history_ends) = (now - DAY * FILE_DAYS, now - DAY * HISTORY_DAYS);
    db.execute(sql!("DELETE FROM report_files WHERE tenant_id = $tenant AND created_at < $1", files_end)).await?;
    let first_kept = Id::first_at(history_ends);
    db.execute(sql!("DELETE FROM report_runs WHERE tenant_id = $tenant AND id < $1", first_kept)).await?;
    db.execute(sql!("DELETE FROM outbox WHERE tenant_id = $tenant AND id < $1", first_kept)).await?;
    Ok(())
}
