//! What a webhook is told. Fields are chosen one by one, so that nothing a message says can get in: not even its subject.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use postern_store::{TenantTx, Time, sql};
use serde_json::{Value, json};

use super::WebhookTopic;
use crate::{
    brands,
    error::Result,
    events::{Event, SEVERITY_LABELS},
    settings,
};

/// A test has no event.
pub(super) async fn of(tx: &mut TenantTx, topic: WebhookTopic, event: Option<&Event>) -> Result<Value> {
    let tenant: String = tx.scalar(sql!("SELECT name FROM tenants WHERE id = $tenant")).await?;
    let base_url = settings::base_url_within(tx).await?;
    let base_url = brands::assigned_within(tx).await?.url(&base_url);
    let portal = format!("{base_url}/t/{}", utf8_percent_encode(&tenant, NON_ALPHANUMERIC));
    let data = event.map_or(json!({}), |event| {
        json!({
            "id": event.id,
            "event_type": event.event_type,
            "severity": event.severity,
            "severity_label": SEVERITY_LABELS[event.severity as usize - 1],
            "state": event.state,
            "assignee": event.assignee,
            "app_id": event.app_id,
            "entity_type": event.entity_type,
            "entity_id": event.entity_id,
            "party": event.party,
            "summary": event.summary,
            "campaign": event.campaign,
            "created_at": event.created_at,
            "seen_at": event.seen_at,
            "url": format!("{portal}/events/{}", event.id),
        })
    });
    Ok(json!({ "type": topic, "timestamp": Time::now(), "tenant": tenant, "data": data }))
}
