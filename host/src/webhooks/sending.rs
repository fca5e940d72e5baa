//! Signs and sends a delivery, and tries again with growing waits.

use std::{sync::Arc, time::Duration};

use axum::http::{HeaderValue, Method, StatusCode};
use base64::{Engine, prelude::BASE64_STANDARD};
use postern_store::{Id, TenantDb, TenantTx, Time, jobs::Priority, sql};
use ring::hmac;
use serde::{Deserialize, Serialize};

use super::{
    WebhookTopic,
    deliveries::{self, WebhookDelivery, WebhookDeliveryState},
    endpoints::{self, CREDENTIALS, SECRETS, Webhook},
};
use crate::{
    access::roles::Permission,
    error::Result,
    jobs::{self, Job, JobKind},
    node::Node,
    notifications::{self, Notice},
    outbound::http::Outgoing,
};

/// Between attempts. Together they are about a day.
const WAIT_SECONDS: [u64; 9] = [5, 30, 120, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600];
/// Fewer failures are a restart at the other end.
const ATTEMPTS_BEFORE_NOTICE: i64 = 4;
const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_ANSWER_BYTES: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
struct DeliverJob {
    delivery: Id,
    round: i64,
}

inventory::submit!(JobKind::of::<DeliverJob>());

pub(super) async fn queue(tx: &mut TenantTx, delivery: &WebhookDelivery, delay: Duration) -> Result<()> {
    jobs::enqueue_after(tx, &DeliverJob { delivery: delivery.id, round: delivery.round }, Priority::Webhook, delay)
        .await
}

impl Job for DeliverJob {
    const KIND: &'static str = "webhook";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let delivery = deliveries::find(&db, self.delivery).await?.filter(|delivery| delivery.round == self.round);
        let Some(delivery) = delivery else { return Ok(db.begin().await?) };
        let webhook = endpoints::find(&db, delivery.webhook_id).await?;
        if webhook.is_enabled {
            return attempt(&node, &db, &webhook, &delivery).await;
        }
        let mut tx = db.begin().await?;
        self.give_up(&mut tx, "The webhook was paused.").await?;
        Ok(tx)
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        let text = "UPDATE webhook_deliveries SET state = 'failed', error = $3, retry_at = NULL
                    WHERE tenant_id = $tenant AND id = $1 AND round = $2";
        tx.execute(sql!(text, self.delivery, self.round, error)).await?;
        Ok(())
    }
}

/// Sends it, and gives the record of that uncommitted.
pub(super) async fn attempt(
    node: &Node,
    db: &TenantDb,
    webhook: &Webhook,
    delivery: &WebhookDelivery,
) -> Result<TenantTx> {
    let answer = send(node, webhook, delivery).await;
    let error = match &answer {
        Ok(status) if status.is_success() => None,
        Ok(status) if status.is_redirection() => Some(format!("It answered {status}, and redirects are not followed.")),
        Ok(status) => Some(format!("It answered {status}.")),
        Err(cause) => Some(format!("It was not delivered: {cause}.")),
    };
    let is_retried = error.is_some() && delivery.topic != WebhookTopic::Test;
    let wait = WAIT_SECONDS.get(delivery.attempts as usize).filter(|_| is_retried).copied().map(Duration::from_secs);
    let state = match (&error, wait) {
        (None, _) => WebhookDeliveryState::Delivered,
        (Some(_), Some(_)) => WebhookDeliveryState::Pending,
        (Some(_), None) => WebhookDeliveryState::Failed,
    };
    let (mut tx, now, attempts) = (db.begin().await?, Time::now(), delivery.attempts + 1);
    // The webhook's row before the delivery's, which is the order in which deleting it locks them.
    tx.execute(match &error {
        None => sql!(
            "UPDATE webhooks SET failing_since = NULL, error = NULL, delivered_at = $2 WHERE tenant_id = $tenant AND id = $1",
            webhook.id,
            now
        ),
        Some(error) => sql!(
            "UPDATE webhooks SET failing_since = COALESCE(failing_since, $2), error = $3 WHERE tenant_id = $tenant AND id = $1",
            webhook.id,
            now,
            error
        ),
    })
    .await?;
    let recording = sql!(
        "UPDATE webhook_deliveries SET state = $3, attempts = $4, http_status = $5, error = $6, attempted_at = $7, retry_at = $8
         WHERE tenant_id = $tenant AND id = $1 AND round = $2",
        delivery.id,
        delivery.round,
        state,
        attempts,
        answer.ok().map(|status| i64::from(status.as_u16())),
        error,
        now,
        wait.map(|wait| now + wait)
    );
    if tx.execute(recording).await? == 0 {
        return Ok(tx);
    }
    if let Some(wait) = wait {
        queue(&mut tx, delivery, wait).await?;
    }
    if let Some(detail) = error.as_deref().filter(|_| attempts >= ATTEMPTS_BEFORE_NOTICE) {
        let (key, title) = (webhook.id.to_string(), format!("Webhook failing: {}", webhook.name));
        let (permission, path) = (Permission::ManageWebhooks, format!("settings/webhooks/{key}"));
        let notice =
            Notice { kind: "webhook", key: &key, permission, is_urgent: true, title: &title, detail, path: &path };
        notifications::post(&mut tx, notice).await?;
    }
    Ok(tx)
}

/// Only the status is kept, so that a webhook is no way to read another service's answers.
async fn send(node: &Node, webhook: &Webhook, delivery: &WebhookDelivery) -> anyhow::Result<StatusCode> {
    let key: [u8; 32] = node.key.unseal(SECRETS, webhook.id, &webhook.secret)?;
    let (id, seconds, body) = (delivery.id.to_string(), Time::now().0 / 1000, delivery.payload.0.to_string());
    let mut headers = vec![
        ("content-type", "application/json".to_owned()),
        ("webhook-signature", signature(&key, &id, seconds, &body)),
        ("webhook-timestamp", seconds.to_string()),
        ("webhook-id", id),
    ];
    if let Some(sealed) = &webhook.credential {
        headers.push(("authorization", node.key.unseal(CREDENTIALS, webhook.id, sealed)?));
    }
    let mut request = Outgoing::new(Method::POST, webhook.url.parse()?, MAX_ANSWER_BYTES);
    for (name, value) in headers {
        request.headers.insert(name, HeaderValue::from_str(&value)?);
    }
    request.body.push(body.into());
    // With or without a credential, events cross no public network in the clear.
    request.has_credential = true;
    match tokio::time::timeout(TIMEOUT, node.outbound.exchange(request, None)).await {
        Ok(Ok(answer)) => Ok(answer.status),
        Ok(Err(error)) => anyhow::bail!("{}", error.message),
        Err(_) => anyhow::bail!("there was no answer within {} seconds", TIMEOUT.as_secs()),
    }
}

fn signature(key: &[u8], id: &str, seconds: i64, body: &str) -> String {
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), format!("{id}.{seconds}.{body}").as_bytes());
    format!("v1,{}", BASE64_STANDARD.encode(tag))
}
