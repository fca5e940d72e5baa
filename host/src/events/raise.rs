//! Opens events, and keeps them in step with verdicts and with what was done about them.

use std::time::Duration;

use postern_plugin_sdk::Finding;
use postern_store::{Id, Json, TenantTx, Time, fold, sql};
use serde_json::json;

use super::{CONTENT, Event, EventType, State, alerts, lock_of_entity};
use crate::{
    audit::Actor,
    error::Result,
    scan::Verdict,
    webhooks::{self, WebhookTopic},
};

/// What was received longer ago is no news, however it came in.
const NEWS: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, Clone, Copy, Default)]
pub struct Handling {
    /// No copy reached, or stays in, a mailbox.
    pub is_held: bool,
    pub is_backfill: bool,
}

/// What an event shows of its entity.
#[derive(postern_store::Row)]
pub struct About {
    pub entity_type: String,
    pub entity_id: Id,
    pub app_id: String,
    pub title: String,
    pub party: String,
    pub campaign: String,
    pub seen_at: Time,
}

#[derive(postern_store::Row)]
pub(super) struct Judged {
    #[row(flatten)]
    pub about: About,
    verdict: Verdict,
    is_corrected: bool,
}

/// Emails belong together by their content, and files by their hash.
pub(super) async fn read(tx: &mut TenantTx, entity: Id) -> Result<Judged> {
    let statement = sql!(
        "SELECT e.entity_type, e.id AS entity_id, e.app_id, e.verdict, e.corrected_verdict IS NOT NULL AS is_corrected,
                e.received_at AS seen_at, COALESCE(m.subject, f.name, '') AS title, COALESCE(m.from_address, '') AS party,
                COALESCE(m.content_key, f.sha256, $2) AS campaign
         FROM entities e LEFT JOIN emails m ON m.tenant_id = e.tenant_id AND m.id = e.id
         LEFT JOIN files f ON f.tenant_id = e.tenant_id AND f.id = e.id
         WHERE e.tenant_id = $tenant AND e.id = $1",
        entity,
        entity.to_string()
    );
    Ok(tx.one(statement).await?)
}

/// Spam, and what could not be scanned, are too common to work unless someone is waiting for them.
pub(super) fn type_of(verdict: Verdict, is_held: bool) -> Option<EventType> {
    match verdict {
        Verdict::Malware => Some(EventType::Malware),
        Verdict::Phishing => Some(EventType::Phishing),
        Verdict::Dlp => Some(EventType::Dlp),
        Verdict::Suspicious => Some(EventType::Suspicious),
        Verdict::Spam if is_held => Some(EventType::Spam),
        Verdict::NotScanned if is_held => Some(EventType::NotScanned),
        _ => None,
    }
}

/// Brings the event of an email, or of a file on its own, into line with its verdict. Safe to repeat.
pub async fn raise(tx: &mut TenantTx, entity: Id, handling: Handling) -> Result<()> {
    let (system, judged, existing) = (Actor::system(), read(tx, entity).await?, lock_of_entity(tx, entity).await?);
    let Some(event_type) = type_of(judged.verdict, handling.is_held) else {
        return match existing {
            Some(event) => close_if_harmless(tx, &event, &judged).await,
            None => Ok(()),
        };
    };
    // What is held unread still needs someone to judge it.
    let state = if handling.is_held && event_type != EventType::NotScanned { State::Remediated } else { State::New };
    let is_news = !handling.is_backfill && !judged.is_corrected && judged.about.seen_at > Time::now() - NEWS;
    let id = match existing {
        None => {
            let summary = summary(tx, &judged).await?;
            open(tx, &system, CONTENT, &judged.about, (event_type, state), &summary).await?
        }
        Some(event) => {
            let is_graver = event_type > event.event_type;
            if is_graver || event_type != event.event_type && event.event_type != EventType::ReportedPhishing {
                let summary = summary(tx, &judged).await?;
                retype(tx, &event, event_type, &summary).await?;
            }
            if state == State::Remediated && event.state.is_open() {
                set_state(tx, &system, &event, state, "Every copy is in quarantine.").await?;
            } else if is_graver && !event.state.is_open() && !judged.is_corrected {
                set_state(tx, &system, &event, state, "The verdict has become graver.").await?;
            }
            if !is_graver {
                return Ok(());
            }
            event.id
        }
    };
    if is_news { alerts::consider(tx, id, event_type.severity(), state).await } else { Ok(()) }
}

/// For emails whose verdict a person has just corrected.
pub async fn follow_corrections(tx: &mut TenantTx, emails: &[Id]) -> Result<()> {
    let text = "SELECT COUNT(*) > 0 AND COUNT(CASE WHEN is_quarantine THEN 1 END) = COUNT(*) FROM email_copies
                WHERE tenant_id = $tenant AND email_id = $1 AND state <> 'gone'";
    for &email in emails {
        let is_held = tx.scalar(sql!(text, email)).await?;
        raise(tx, email, Handling { is_held, is_backfill: false }).await?;
    }
    Ok(())
}

pub(super) async fn close_if_harmless(tx: &mut TenantTx, event: &Event, judged: &Judged) -> Result<()> {
    let state = match (event.event_type, judged.verdict) {
        _ if !event.state.is_open() => return Ok(()),
        // Engines that found nothing in the first place cannot refute a person.
        (EventType::ReportedPhishing, _) | (_, Verdict::Pending) => return Ok(()),
        (EventType::NotScanned | EventType::Spam, _) | (_, Verdict::Spam) => State::Dismissed,
        (_, Verdict::NotScanned) => return Ok(()),
        _ => State::FalsePositive,
    };
    let why = match judged.verdict {
        Verdict::NotScanned => "It is no longer held.".to_owned(),
        verdict => format!("The verdict is now “{}”.", verdict.label()),
    };
    set_state(tx, &Actor::system(), event, state, &why).await.map(drop)
}

/// The gravest finding of a result that gave the verdict.
pub(super) async fn summary(tx: &mut TenantTx, judged: &Judged) -> Result<String> {
    let statement = sql!(
        "SELECT r.findings, r.reason FROM entities e
         JOIN results r ON r.tenant_id = e.tenant_id AND r.entity_id = e.id AND r.scan = e.scans
         WHERE e.tenant_id = $tenant AND r.verdict = $2
           AND e.id IN (SELECT $1 UNION ALL SELECT id FROM entities WHERE tenant_id = $tenant AND parent_id = $1)
         ORDER BY e.id, r.sequence LIMIT 20",
        judged.about.entity_id,
        judged.verdict
    );
    let results: Vec<(Json<Vec<Finding>>, Option<String>)> = tx.all(statement).await?;
    let findings = results.iter().flat_map(|(findings, _)| findings.iter());
    let gravest = findings.min_by_key(|finding| std::cmp::Reverse(finding.severity)).map(|finding| &finding.summary);
    let fallback = if judged.is_corrected { "Classified by an analyst." } else { "" };
    let reason = results.iter().find_map(|(_, reason)| reason.as_ref());
    Ok(gravest.or(reason).map_or(fallback, String::as_str).to_owned())
}

/// Adds an event about any kind of entity, which must have none on that topic yet.
pub(super) async fn open(
    tx: &mut TenantTx,
    actor: &Actor,
    topic: &str,
    about: &About,
    (event_type, state): (EventType, State),
    summary: &str,
) -> Result<Id> {
    open_with_severity(tx, actor, topic, about, (event_type, state, event_type.severity()), summary).await
}

pub(super) async fn open_with_severity(
    tx: &mut TenantTx,
    actor: &Actor,
    topic: &str,
    about: &About,
    (event_type, state, severity): (EventType, State, i64),
    summary: &str,
) -> Result<Id> {
    let id = Id::generate();
    tx.execute(sql!(
        "INSERT INTO events (tenant_id, id, entity_type, entity_id, topic, app_id, event_type, severity, state, title, title_fold,
                             party, party_fold, summary, summary_fold, campaign, seen_at, created_at, updated_at)
         VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $17)",
        id,
        about.entity_type,
        about.entity_id,
        topic,
        about.app_id,
        event_type,
        severity,
        state,
        about.title,
        fold(&about.title),
        about.party,
        fold(&about.party),
        summary,
        fold(summary),
        about.campaign,
        about.seen_at,
        Time::now()
    ))
    .await?;
    actor
        .record(tx, "event.raised", &about.entity_id.to_string(), json!({ "type": event_type, "state": state }))
        .await?;
    webhooks::announce(tx, WebhookTopic::Created, id).await?;
    Ok(id)
}

pub(super) async fn retype(tx: &mut TenantTx, event: &Event, event_type: EventType, summary: &str) -> Result<()> {
    let text = "UPDATE events SET event_type = $2, severity = $3, summary = $4, summary_fold = $5, updated_at = $6
                WHERE tenant_id = $tenant AND id = $1";
    tx.execute(sql!(text, event.id, event_type, event_type.severity(), summary, fold(summary), Time::now())).await?;
    webhooks::announce(tx, WebhookTopic::Changed, event.id).await?;
    let details = json!({ "from": event.event_type, "to": event_type });
    Actor::system().record(tx, "event.type_changed", &event.entity_id.to_string(), details).await
}

/// For an event whose trouble has come back, or has changed.
pub(super) async fn refresh(tx: &mut TenantTx, event: &Event, about: &About, summary: &str) -> Result<()> {
    tx.execute(sql!(
        "UPDATE events SET title = $2, title_fold = $3, summary = $4, summary_fold = $5, campaign = $6, seen_at = $7
         WHERE tenant_id = $tenant AND id = $1",
        event.id,
        about.title,
        fold(&about.title),
        summary,
        fold(summary),
        about.campaign,
        about.seen_at
    ))
    .await?;
    if summary == event.summary { Ok(()) } else { webhooks::announce(tx, WebhookTopic::Changed, event.id).await }
}

/// Records what an action on an entity means for its event, if it has one. Gives whether that changed.
pub async fn settle(tx: &mut TenantTx, actor: &Actor, entity: Id, state: State, why: &str) -> Result<bool> {
    match lock_of_entity(tx, entity).await? {
        Some(event) => set_state(tx, actor, &event, state, why).await,
        None => Ok(false),
    }
}

/// An event stays open until its reporters have their answer.
pub(super) async fn set_state(
    tx: &mut TenantTx,
    actor: &Actor,
    event: &Event,
    state: State,
    why: &str,
) -> Result<bool> {
    let text = "UPDATE events SET state = $2, updated_at = $3
                WHERE tenant_id = $tenant AND id = $1 AND state <> $2 AND (waiting_reports = 0 OR $4)";
    if tx.execute(sql!(text, event.id, state, Time::now(), state.is_open())).await? == 0 {
        return Ok(false);
    }
    webhooks::announce(tx, WebhookTopic::Changed, event.id).await?;
    let details = json!({ "from": event.state, "to": state, "note": why });
    actor.record(tx, "event.state_changed", &event.entity_id.to_string(), details).await?;
    Ok(true)
}
