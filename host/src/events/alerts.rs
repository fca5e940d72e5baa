//! Alerts by mail. Events are only marked; one job gathers them, so that a flood of mail is not a flood of alerts.

use std::{sync::Arc, time::Duration};

use postern_store::{Id, TenantDb, TenantTx, Time, jobs::Priority, sql};
use serde::{Deserialize, Serialize};

use super::{Event, SEVERITY_LABELS, State, find_in, notices, settings};
use crate::{
    error::Result,
    jobs::{self, Job, JobKind},
    mailer::{self, Mail},
    node::Node,
};

/// A campaign is announced once in this time, unless it turns graver.
const QUIET: Duration = Duration::from_secs(24 * 3600);
const MAX_LISTED: usize = 20;

pub(super) async fn consider(tx: &mut TenantTx, event: Id, severity: i64, state: State) -> Result<()> {
    notices::consider(tx, event, severity, state).await?;
    let alerts = settings::alerts(tx).await?;
    let is_wanted = severity >= alerts.min_severity && (state.is_open() || alerts.on_remediated);
    if is_wanted { mark(tx, event, &alerts).await } else { Ok(()) }
}

pub(super) async fn consider_report(tx: &mut TenantTx, event: &Event) -> Result<()> {
    notices::reported(tx, event).await?;
    let alerts = settings::alerts(tx).await?;
    let is_wanted = alerts.on_reports || event.severity >= alerts.min_severity;
    if is_wanted { mark(tx, event.id, &alerts).await } else { Ok(()) }
}

async fn mark(tx: &mut TenantTx, event: Id, alerts: &settings::AlertSettings) -> Result<()> {
    if alerts.recipients.is_empty() {
        return Ok(());
    }
    // The job takes the same lock, so it sees either this mark or a later job of its own.
    let lock = "UPDATE event_settings SET last_alert_at = last_alert_at WHERE tenant_id = $tenant RETURNING is_alert_queued, last_alert_at";
    let (is_queued, last_at): (bool, Time) = tx.one(sql!(lock)).await?;
    let marking = sql!(
        "UPDATE events SET needs_alert = TRUE WHERE tenant_id = $tenant AND id = $1 AND NOT EXISTS (
             SELECT 1 FROM events told WHERE told.tenant_id = $tenant AND told.alerted_at > $2
             AND told.campaign = events.campaign AND told.alerted_severity >= events.severity)",
        event,
        Time::now() - QUIET
    );
    if tx.execute(marking).await? > 0 && !is_queued {
        tx.execute(sql!("UPDATE event_settings SET is_alert_queued = TRUE WHERE tenant_id = $tenant")).await?;
        let due = last_at + Duration::from_secs(alerts.pause_minutes * 60);
        jobs::enqueue_at(tx, &AlertJob {}, Priority::Notice, due).await?;
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
struct AlertJob {}

inventory::submit!(JobKind::of::<AlertJob>());

impl Job for AlertJob {
    const KIND: &'static str = "alert";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let tenant = node.tenant(db.tenant_id()).await?;
        let name = percent_encoding::utf8_percent_encode(&tenant.name, percent_encoding::NON_ALPHANUMERIC).to_string();
        let queue_url = format!("{}/t/{name}/events", crate::settings::base_url(&db.deployment()).await?);
        let (mut tx, now) = (db.begin().await?, Time::now());
        let text = "UPDATE event_settings SET is_alert_queued = FALSE, last_alert_at = $1 WHERE tenant_id = $tenant";
        tx.execute(sql!(text, now)).await?;

        let gravest_of_each = sql!(
            "SELECT id FROM (SELECT id, severity, ROW_NUMBER() OVER (PARTITION BY campaign ORDER BY severity DESC, id) AS place
                             FROM events WHERE tenant_id = $tenant AND needs_alert) marked
             WHERE place = 1 ORDER BY severity DESC, id"
        );
        let ids: Vec<Id> = tx.column(gravest_of_each).await?;
        let text = "UPDATE events SET needs_alert = FALSE, alerted_at = $1, alerted_severity = severity WHERE tenant_id = $tenant AND needs_alert";
        tx.execute(sql!(text, now)).await?;
        let mut listed = Vec::new();
        for &id in ids.iter().take(MAX_LISTED) {
            listed.push(find_in(&mut tx, id).await?);
        }
        for recipient in settings::alerts(&mut tx).await?.recipients {
            if let Some(mail) = compose(&recipient, &tenant.name, &listed, ids.len(), &queue_url) {
                mailer::queue(&mut tx, mail).await?;
            }
        }
        Ok(tx)
    }

    /// The marks stay, and go out with the next alert.
    async fn give_up(self, tx: &mut TenantTx, _error: &str) -> Result<()> {
        tx.execute(sql!("UPDATE event_settings SET is_alert_queued = FALSE WHERE tenant_id = $tenant")).await?;
        Ok(())
    }
}

fn compose(to: &str, tenant: &str, listed: &[Event], total: usize, queue_url: &str) -> Option<Mail> {
    let gravest = listed.first()?;
    let severity = |event: &Event| SEVERITY_LABELS[event.severity as usize - 1].to_owned();
    let state = |event: &Event| event.state.as_str().replace('_', " ");
    let title = |event: &Event| mailer::inert(&event.title);
    let closing = "More of the same campaign brings no further alert for a day, unless it is graver.";
    if total == 1 {
        let kind = gravest.event_type.label();
        let facts = [
            ("About", title(gravest)),
            ("From", mailer::inert(&gravest.party)),
            ("Why", mailer::inert(&gravest.summary)),
            ("State", state(gravest)),
        ];
        let mail = Mail::new(to, format!("[{}] {kind} in {tenant}", severity(gravest)))
            .facts(facts.into_iter().filter(|(_, value)| !value.is_empty()))
            .button("Open the event", format!("{queue_url}/{}", gravest.id));
        return Some(mail.paragraph(closing));
    }
    let row = |event: &Event| {
        vec![
            severity(event),
            event.event_type.label().to_owned(),
            title(event),
            mailer::inert(&event.party),
            state(event),
        ]
    };
    let mut mail = Mail::new(to, format!("[{}] {total} new threats in {tenant}", severity(gravest)))
        .table(["Severity", "Type", "About", "From", "State"], listed.iter().map(row).collect());
    if total > listed.len() {
        mail = mail.paragraph(format!("{} more are in the queue.", total - listed.len()));
    }
    Some(mail.button("Open the queue", queue_url).paragraph(closing))
}
