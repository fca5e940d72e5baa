//! What each webhook has been told, or is still to be told.

use std::time::Duration;

use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql, words};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

use super::{
    endpoints::{self, Webhook},
    payload, sending,
};
use crate::{
    audit::Actor,
    error::{Error, Result},
    events::Event,
    node::Node,
};

const PAGE_ROWS: usize = 50;
const KEPT: Duration = Duration::from_hours(14 * 24);

words! {
    pub enum WebhookTopic {
        Created = "event.created",
        Changed = "event.changed",
        Test = "test",
    }
}

words! {
    pub enum WebhookDeliveryState {
        Pending = "pending",
        Delivered = "delivered",
        Failed = "failed",
    }
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct WebhookDelivery {
    /// Sent as `webhook-id`, the same at every attempt.
    pub id: Id,
    pub webhook_id: Id,
    pub topic: WebhookTopic,
    pub event_id: Option<Id>,
    #[schema(value_type = HashMap<String, Value>)]
    pub payload: Json<Value>,
    pub state: WebhookDeliveryState,
    #[serde(skip)]
    pub(super) round: i64,
    /// Since it was last resent.
    pub attempts: i64,
    /// These three are of the last attempt.
    pub http_status: Option<i64>,
    pub error: Option<String>,
    pub attempted_at: Option<Time>,
    pub retry_at: Option<Time>,
    pub created_at: Time,
}

/// Call it in the transaction that has just opened or changed the event.
pub async fn announce(tx: &mut TenantTx, topic: WebhookTopic, event: Id) -> Result<()> {
    // One that was told of an event also hears that it has become milder.
    let text = "SELECT w.id FROM webhooks w WHERE w.tenant_id = $tenant AND w.is_enabled AND (
                    w.min_severity <= (SELECT severity FROM events WHERE tenant_id = $tenant AND id = $1)
                    OR EXISTS (SELECT 1 FROM webhook_deliveries d
                               WHERE d.tenant_id = $tenant AND d.event_id = $1 AND d.webhook_id = w.id))
                ORDER BY w.id";
    let webhooks: Vec<Id> = tx.column(sql!(text, event)).await?;
    if webhooks.is_empty() {
        return Ok(());
    }
    let event: Event = tx.one(sql!("SELECT * FROM events WHERE tenant_id = $tenant AND id = $1", event)).await?;
    let payload = payload::of(tx, topic, Some(&event)).await?;
    for webhook in webhooks {
        let delivery = insert(tx, webhook, topic, Some(event.id), &payload).await?;
        sending::queue(tx, &delivery, Duration::ZERO).await?;
    }
    Ok(())
}

async fn insert(
    tx: &mut TenantTx,
    webhook: Id,
    topic: WebhookTopic,
    event: Option<Id>,
    payload: &Value,
) -> Result<WebhookDelivery> {
    let text = "INSERT INTO webhook_deliveries (tenant_id, id, webhook_id, topic, event_id, payload, state, created_at)
                VALUES ($tenant, $1, $2, $3, $4, $5, 'pending', $6) RETURNING *";
    Ok(tx.one(sql!(text, Id::generate(), webhook, topic, event, Json(payload), Time::now())).await?)
}

pub(super) async fn find(db: &TenantDb, id: Id) -> Result<Option<WebhookDelivery>> {
    Ok(db.optional(sql!("SELECT * FROM webhook_deliveries WHERE tenant_id = $tenant AND id = $1", id)).await?)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DeliveryFilter {
    #[param(inline)]
    state: Option<WebhookDeliveryState>,
    /// The previous page's `next`.
    before: Option<Id>,
}

/// Newest first.
#[derive(Serialize, ToSchema)]
pub struct WebhookDeliveryPage {
    deliveries: Vec<WebhookDelivery>,
    next: Option<Id>,
}

pub async fn page(db: &TenantDb, webhook: Id, filter: DeliveryFilter) -> Result<WebhookDeliveryPage> {
    let text = "SELECT * FROM webhook_deliveries WHERE tenant_id = $tenant AND webhook_id = $1 AND id < $2
                AND ($3 IS NULL OR state = $3) ORDER BY id DESC LIMIT $4";
    let (webhook, before) = (endpoints::find(db, webhook).await?.id, filter.before.unwrap_or(Id(i64::MAX)));
    let mut deliveries: Vec<WebhookDelivery> = db.all(sql!(text, webhook, before, filter.state, PAGE_ROWS + 1)).await?;
    let next = (deliveries.len() > PAGE_ROWS).then(|| deliveries[PAGE_ROWS - 1].id);
    deliveries.truncate(PAGE_ROWS);
    Ok(WebhookDeliveryPage { deliveries, next })
}

/// Starts its attempts afresh, with the same id and payload.
pub async fn resend(db: &TenantDb, actor: &Actor, id: Id) -> Result<()> {
    let delivery = find(db, id).await?.ok_or_else(|| Error::not_found("delivery"))?;
    let Webhook { name, is_enabled, .. } = endpoints::find(db, delivery.webhook_id).await?;
    if !is_enabled {
        return Err(Error::conflict("webhook_paused", format!("{name} is paused. Enable it first.")));
    }
    let mut tx = db.begin().await?;
    let text = "UPDATE webhook_deliveries SET state = 'pending', round = round + 1, attempts = 0, retry_at = NULL
                WHERE tenant_id = $tenant AND id = $1 RETURNING *";
    let delivery: WebhookDelivery = tx.optional(sql!(text, id)).await?.ok_or_else(|| Error::not_found("delivery"))?;
    sending::queue(&mut tx, &delivery, Duration::ZERO).await?;
    actor.record(&mut tx, "webhook.resent", &name, json!({ "delivery": id })).await?;
    Ok(tx.commit().await?)
}

/// Sends a test at once, even to a paused webhook, and tries only that once.
pub async fn test(node: &Node, db: &TenantDb, actor: &Actor, webhook: Id) -> Result<WebhookDelivery> {
    let webhook = endpoints::find(db, webhook).await?;
    let mut tx = db.begin().await?;
    let payload = payload::of(&mut tx, WebhookTopic::Test, None).await?;
    let delivery = insert(&mut tx, webhook.id, WebhookTopic::Test, None, &payload).await?;
    actor.record(&mut tx, "webhook.tested", &webhook.name, json!({})).await?;
    tx.commit().await?;
    sending::attempt(node, db, &webhook, &delivery).await?.commit().await?;
    find(db, delivery.id).await?.ok_or_else(|| Error::not_found("webhook"))
}

pub async fn sweep(db: &TenantDb, now: Time) -> Result<()> {
    let text = "DELETE FROM webhook_deliveries WHERE tenant_id = $tenant AND id < $1
                AND (state <> 'pending' OR event_id IS NULL)";
    db.execute(sql!(text, Id::first_at(now - KEPT))).await?;
    Ok(())
}
