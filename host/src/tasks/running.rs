//! Starting and stopping the saved queries that apply their actions to new matches.

use axum::http::StatusCode;
use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{ActionRequest, freeze};
use crate::{
    access::{owner::Owner, roles::Permission},
    audit::Actor,
    error::{Error, Result},
    notifications::{self, Notice},
    query::{
        Plan,
        saved::{self, Author, QueryStatus, ReportAction, SavedQuery},
    },
};

const MAX_ACTIONS: usize = 10;

#[derive(Serialize, ToSchema, postern_store::Row)]
#[schema(as = RunningQuery)]
pub struct Running {
    pub query_id: Id,
    /// Whoever started it. It acts with their rights of that moment.
    #[schema(value_type = Owner)]
    pub owner: Json<Owner>,
    pub since: Time,
    /// Why it stopped by itself.
    pub error: Option<String>,
}

pub(super) fn request_of(action: &ReportAction) -> ActionRequest {
    ActionRequest { action_id: action.action_id.clone(), action_params: action.data.clone() }
}

/// Gives the permissions that running these actions over `plan` takes.
pub(super) fn check(plan: &Plan, actions: &[ReportAction]) -> Result<Vec<Permission>> {
    if actions.len() > MAX_ACTIONS {
        return Err(Error::invalid(
            "invalid_action",
            format!("A running query can have at most {MAX_ACTIONS} actions."),
        ));
    }
    let mut needed = vec![Permission::ManageQueries];
    for request in actions.iter().map(request_of) {
        let kind = request.kind()?;
        freeze::check_applies(kind, plan)?;
        if kind.on_rows {
            let detail = format!("A running query cannot {}. Give it a schedule instead.", kind.id);
            return Err(Error::invalid("invalid_action", detail));
        }
        request.checked_params()?;
        needed.extend(kind.needs());
    }
    Ok(needed)
}

/// Call it in the transaction that changes a query or its status. If the query runs, `owner` now answers for it,
/// and what counts as new stays as it was.
pub async fn follow(tx: &mut TenantTx, author: &Author<'_>, owner: &Owner, id: Id) -> Result<()> {
    let query: SavedQuery = tx.one(sql!("SELECT * FROM queries WHERE tenant_id = $tenant AND id = $1", id)).await?;
    // A legacy policy can be running for its schedule alone.
    if query.status != QueryStatus::Running || query.report_actions.is_empty() {
        tx.execute(sql!("DELETE FROM running_queries WHERE tenant_id = $tenant AND query_id = $1", id)).await?;
        return Ok(());
    }
    let plan = Plan::new(author.node, author.tenant, author.permissions, &query.selection)?;
    let needed = check(&plan, &query.report_actions)?;
    if let Some(missing) = needed.iter().find(|permission| !author.permissions.contains(permission)) {
        let detail = format!("Running these actions needs the permission {missing}.");
        return Err(Error::refused(StatusCode::FORBIDDEN, "forbidden", detail));
    }
    let text = "INSERT INTO running_queries (tenant_id, query_id, owner, since) VALUES ($tenant, $1, $2, $3)
                ON CONFLICT (tenant_id, query_id) DO UPDATE SET owner = $2, error = NULL,
                    since = CASE WHEN running_queries.error IS NULL THEN running_queries.since ELSE $3 END";
    tx.execute(sql!(text, id, Json(owner), Time::now())).await?;
    Ok(())
}

/// Starts a query with these actions, or without any stops it.
pub async fn set(
    db: &TenantDb,
    author: &Author<'_>,
    owner: &Owner,
    id: Id,
    actions: Option<&[ReportAction]>,
) -> Result<()> {
    if actions.is_some_and(<[_]>::is_empty) {
        return Err(Error::invalid("invalid_action", "Choose at least one action."));
    }
    let (status, event) = match actions {
        Some(_) => (QueryStatus::Running, "query.started"),
        None => (QueryStatus::Stopped, "query.stopped"),
    };
    let mut tx = db.begin().await?;
    saved::set_status(&mut tx, id, status, actions).await?;
    follow(&mut tx, author, owner, id).await?;
    author.actor.record(&mut tx, event, &id.to_string(), json!({ "actions": actions })).await?;
    Ok(tx.commit().await?)
}

pub(super) async fn stop_for(tx: &mut TenantTx, query: Id, cause: &str) -> Result<()> {
    let text = "UPDATE running_queries SET error = $2 WHERE tenant_id = $tenant AND query_id = $1 AND error IS NULL";
    if tx.execute(sql!(text, query, cause)).await? == 0 {
        return Ok(());
    }
    saved::set_status(tx, query, QueryStatus::Stopped, None).await?;
    let (key, path, permission) = (query.to_string(), format!("queries/{query}"), Permission::ManageQueries);
    let title = "A running query has stopped";
    let notice = Notice { kind: "query", key: &key, permission, is_urgent: true, title, detail: cause, path: &path };
    notifications::post(tx, notice).await?;
    Actor::system().record(tx, "query.stopped", &query.to_string(), json!({ "cause": cause })).await
}

pub async fn find(db: &TenantDb, query: Id) -> Result<Option<Running>> {
    Ok(db.optional(sql!("SELECT * FROM running_queries WHERE tenant_id = $tenant AND query_id = $1", query)).await?)
}

pub(super) async fn active(db: &TenantDb) -> Result<Vec<Running>> {
    let text = "SELECT r.* FROM running_queries r JOIN queries q ON q.tenant_id = r.tenant_id AND q.id = r.query_id
                WHERE r.tenant_id = $tenant AND q.status = 'running' AND q.deleted_at IS NULL ORDER BY r.query_id";
    Ok(db.all(sql!(text)).await?)
}
