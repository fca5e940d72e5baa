//! The queue as an admin sees it.

use std::time::Duration;

use postern_store::{Id, TenantDb, TenantTx, Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};

use super::{DeliveryState, relay::RelayJob};
use crate::{
    audit::Actor,
    error::{Error, Result},
    jobs::Job,
};

const PAGE_ROWS: usize = 50;

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct GatewayDelivery {
    pub id: Id,
    pub email_id: Id,
    pub subject: String,
    pub from_address: String,
    pub recipient: String,
    /// A delivery status notice about that email, rather than the email.
    pub is_notice: bool,
    pub state: DeliveryState,
    pub attempts: i64,
    pub received_at: Time,
    pub next_attempt_at: Option<Time>,
    pub finished_at: Option<Time>,
    /// What the next hop last said, or why it could not be reached.
    pub last_reply: Option<String>,
}

#[derive(Deserialize, IntoParams)]
pub struct QueueFilter {
    /// `queued` unless given.
    pub state: Option<DeliveryState>,
    /// The previous page's `next`.
    pub before: Option<Id>,
}

/// Newest first.
#[derive(Serialize, ToSchema)]
pub struct GatewayQueue {
    pub entries: Vec<GatewayDelivery>,
    pub next: Option<Id>,
    pub waiting: i64,
    pub queued: i64,
    pub failed: i64,
}

pub async fn page(db: &TenantDb, filter: QueueFilter) -> Result<GatewayQueue> {
    let text =
        "SELECT d.id, d.email_id, m.subject, m.from_address, d.recipient, d.copy_id IS NULL AS is_notice, d.state,
                       d.attempts, e.received_at, d.next_attempt_at, d.finished_at, d.last_reply
                FROM gateway_deliveries d JOIN emails m ON m.tenant_id = d.tenant_id AND m.id = d.email_id
                JOIN entities e ON e.tenant_id = d.tenant_id AND e.id = d.email_id
                WHERE d.tenant_id = $tenant AND d.state = $1 AND d.id < $2 ORDER BY d.id DESC LIMIT $3";
    let (state, before) = (filter.state.unwrap_or(DeliveryState::Queued), filter.before.unwrap_or(Id(i64::MAX)));
    let mut entries: Vec<GatewayDelivery> = db.all(sql!(text, state, before, PAGE_ROWS + 1)).await?;
    let next = (entries.len() > PAGE_ROWS).then(|| entries[PAGE_ROWS - 1].id);
    entries.truncate(PAGE_ROWS);
    let count = |state: DeliveryState| {
        db.scalar::<i64>(sql!(
            "SELECT COUNT(*) FROM gateway_deliveries WHERE tenant_id = $tenant AND state = $1",
            state
        ))
    };
    Ok(GatewayQueue {
        entries,
        next,
        waiting: count(DeliveryState::Waiting).await?,
        queued: count(DeliveryState::Queued).await?,
        failed: count(DeliveryState::Failed).await?,
    })
}

/// Ends the back-off of everything that is queued.
pub async fn retry_all(db: &TenantDb, actor: &Actor) -> Result<()> {
    let mut tx = db.begin().await?;
    hurry(&mut tx).await?;
    actor.record(&mut tx, "gateway.queue_retried", "", json!({})).await?;
    Ok(tx.commit().await?)
}

pub(super) async fn hurry(tx: &mut TenantTx) -> Result<()> {
    let text = "UPDATE jobs SET run_at = $2 WHERE tenant_id = $tenant AND kind = $1 AND attempts = 0 AND run_at > $2";
    tx.execute(sql!(text, RelayJob::KIND, Time::now())).await?;
    Ok(())
}

/// Ends the back-off of a queued delivery, or queues a failed one again.
pub async fn retry(db: &TenantDb, actor: &Actor, id: Id) -> Result<()> {
    let mut tx = db.begin().await?;
    let text = "SELECT email_id, batch, recipient, state FROM gateway_deliveries
                WHERE tenant_id = $tenant AND state IN ('queued', 'failed') AND id = $1";
    let row: Option<(Id, Id, String, DeliveryState)> = tx.optional(sql!(text, id)).await?;
    let (email, batch, recipient, state) = row.ok_or_else(|| Error::not_found("queued or failed delivery"))?;
    if state == DeliveryState::Queued {
        RelayJob { email, batch }.hurry(&mut tx).await?;
    } else {
        let job = RelayJob { email, batch: Id::generate() };
        let text = "UPDATE gateway_deliveries
                    SET state = 'queued', batch = $3, attempts = 0, queued_at = $4, next_attempt_at = $4, finished_at = NULL
                    WHERE tenant_id = $tenant AND email_id = $1 AND id = $2 AND state = 'failed'";
        tx.execute(sql!(text, email, id, job.batch, Time::now())).await?;
        job.enqueue(&mut tx, Duration::ZERO).await?;
    }
    actor.record(&mut tx, "copy.delivery_retried", &email.to_string(), json!({ "mailbox": recipient })).await?;
    Ok(tx.commit().await?)
}
