//! The event of an anomaly, whose severity is that of its finding.

use std::time::Duration;

use postern_plugin_sdk::{Finding, Severity};
use postern_store::{TenantTx, Time, sql};

use super::{
    About, EventType, State, alerts, lock_on_topic,
    raise::{open_with_severity, refresh, set_state},
};
use crate::{
    audit::Actor,
    error::Result,
    webhooks::{self, WebhookTopic},
};

const TOPIC: &str = "anomaly";
/// Longer than services take to report a login. An old export brings events, but no alerts.
const NEWS: Duration = Duration::from_hours(48);

/// Opens it, or brings it up to date. One that was closed opens again only if it has become graver.
pub async fn raise(tx: &mut TenantTx, about: &About, finding: &Finding) -> Result<()> {
    let (system, summary) = (Actor::system(), finding.summary.as_str());
    let severity: i64 = match finding.severity {
        Severity::Info => 1,
        Severity::Low => 2,
        Severity::Medium => 3,
        Severity::High => 4,
    };
    let id = match lock_on_topic(tx, about.entity_id, TOPIC).await? {
        None => {
            open_with_severity(tx, &system, TOPIC, about, (EventType::Anomaly, State::New, severity), summary).await?
        }
        Some(event) => {
            refresh(tx, &event, about, summary).await?;
            if severity <= event.severity {
                return Ok(());
            }
            let text = "UPDATE events SET severity = $2 WHERE tenant_id = $tenant AND id = $1";
            tx.execute(sql!(text, event.id, severity)).await?;
            if event.state.is_open() {
                webhooks::announce(tx, WebhookTopic::Changed, event.id).await?;
            } else {
                set_state(tx, &system, &event, State::New, summary).await?;
            }
            event.id
        }
    };
    if about.seen_at > Time::now() - NEWS { alerts::consider(tx, id, severity, State::New).await } else { Ok(()) }
}
