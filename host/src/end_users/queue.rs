//! The analysts' queue of restore requests.

use std::sync::Arc;

use postern_store::{Id, TenantDb, Time, sql};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{held, settings};
use crate::{
    audit::Actor,
    error::{Error, Result},
    node::Node,
    protection::{self, CopyId, RestoreState},
    scan::Verdict,
};

const PAGE_ROWS: usize = 50;

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct RestoreRequest {
    pub id: Id,
    pub email_id: Id,
    pub copy_id: Id,
    pub requester: String,
    pub commentary: String,
    pub state: RestoreState,
    pub requested_at: Time,
    /// By the SLA of the time when it was made.
    pub due_at: Time,
    pub answered_at: Option<Time>,
    pub answered_by: Option<String>,
    pub decline_reason: Option<String>,
    /// Why the request before this one was declined.
    pub earlier_decline_reason: Option<String>,
    pub subject: String,
    pub from_address: String,
    pub verdict: Verdict,
}

macro_rules! requests_where {
    ($rest:literal) => {
        concat!(
            "SELECT r.*, m.subject, m.from_address, e.verdict,
                    (SELECT p.decline_reason FROM restore_requests p
                     WHERE p.tenant_id = r.tenant_id AND p.email_id = r.email_id AND p.copy_id = r.copy_id AND p.id < r.id
                     ORDER BY p.id DESC LIMIT 1) AS earlier_decline_reason
             FROM restore_requests r
             JOIN emails m ON m.tenant_id = r.tenant_id AND m.id = r.email_id
             JOIN entities e ON e.tenant_id = r.tenant_id AND e.id = r.email_id
             WHERE r.tenant_id = $tenant AND ",
            $rest
        )
    };
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct QueueFilter {
    /// Without one, `requested`.
    pub state: Option<RestoreState>,
    /// The previous page's `next`.
    pub after: Option<Id>,
}

#[derive(Serialize, ToSchema)]
pub struct RequestQueue {
    /// Waiting ones oldest first, and answered ones newest first.
    pub requests: Vec<RestoreRequest>,
    pub next: Option<Id>,
    pub waiting: i64,
    pub overdue: i64,
    pub sla_seconds: u64,
}

pub async fn page(db: &TenantDb, filter: QueueFilter) -> Result<RequestQueue> {
    let state = filter.state.unwrap_or(RestoreState::Requested);
    let (text, start) = match state {
        RestoreState::Requested => (requests_where!("r.state = $1 AND r.id > $2 ORDER BY r.id LIMIT $3"), 0),
        _ => (requests_where!("r.state = $1 AND r.id < $2 ORDER BY r.id DESC LIMIT $3"), i64::MAX),
    };
    let mut requests: Vec<RestoreRequest> =
        db.all(sql!(text, state, filter.after.unwrap_or(Id(start)), PAGE_ROWS + 1)).await?;
    let next = (requests.len() > PAGE_ROWS).then(|| requests[PAGE_ROWS - 1].id);
    requests.truncate(PAGE_ROWS);
    let text = "SELECT COUNT(*), COUNT(*) FILTER (WHERE due_at < $1) FROM restore_requests
                WHERE tenant_id = $tenant AND state = 'requested'";
    let (waiting, overdue) = db.one(sql!(text, Time::now())).await?;
    Ok(RequestQueue { requests, next, waiting, overdue, sla_seconds: settings::load(db).await?.sla_seconds })
}

/// The copy to act on. None if the request already has that answer, as after a double click.
async fn awaiting(db: &TenantDb, id: Id, answer: RestoreState) -> Result<Option<CopyId>> {
    let request: Option<RestoreRequest> = db.optional(sql!(requests_where!("r.id = $1"), id)).await?;
    let RestoreRequest { email_id, copy_id, state, answered_by, .. } =
        request.ok_or_else(|| Error::not_found("restore request"))?;
    match answered_by {
        None => Ok(Some(CopyId { email: email_id, copy: copy_id })),
        Some(_) if state == answer => Ok(None),
        Some(who) => {
            Err(Error::conflict("already_answered", format!("This request was {state} by {who} in the meantime.")))
        }
    }
}

pub async fn release(node: &Arc<Node>, db: &TenantDb, actor: &Actor, id: Id) -> Result<()> {
    match awaiting(db, id, RestoreState::Restored).await? {
        Some(copy) => held::restore(node, db, actor, copy).await,
        None => Ok(()),
    }
}

pub async fn decline(db: &TenantDb, actor: &Actor, id: Id, reason: &str) -> Result<()> {
    if let Some(copy) = awaiting(db, id, RestoreState::Declined).await? {
        let mut tx = db.begin().await?;
        protection::decline(&mut tx, actor, copy, reason).await?;
        tx.commit().await?;
    }
    Ok(())
}
