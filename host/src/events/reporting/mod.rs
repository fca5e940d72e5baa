//! Phishing that people report: by forwarding it to the tenant's reporting address, or through the API.

mod answers;
mod intake;
mod quoted;
mod trace;

use std::time::Duration;

pub(super) use answers::Answers;
pub use intake::take;
use postern_store::{Id, TenantDb, TenantTx, Time, fold, sql, words};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{
    CONTENT, Event, EventState, EventType, State, alerts,
    campaign::stands_confirmed,
    find_in, lock_of_entity,
    raise::{self, About, retype, set_state},
    take_turn,
    triage::checked_note,
};
use crate::{
    audit::{Actor, ActorKind},
    error::Result,
    tenants::TenantContext,
};

/// A report that a backfill finds is worth no alert.
const NEWS: Duration = Duration::from_secs(24 * 3600);

words! {
    pub enum ReportStatus {
        Waiting = "waiting",
        Confirmed = "confirmed",
        Declined = "declined",
    }
}

words! {
    /// What led from a report to the original.
    pub enum TracedBy {
        /// The report named it.
        Api = "api",
        /// It was attached.
        Attachment = "attachment",
        /// The forward's headers refer to its Message-ID.
        Reference = "reference",
        /// The forward quotes its sender and subject.
        Quotation = "quotation",
        /// The reporter had received mail with that subject.
        Subject = "subject",
        Nothing = "nothing",
    }
}

struct NewReport {
    /// The original, or the forward when that was not found.
    about: About,
    traced_by: TracedBy,
    forward: Option<Id>,
    reporter: String,
    comment: String,
    at: Time,
}

/// Reports a stored email, and gives its event. A repeat adds nothing while the first waits.
pub async fn report(
    db: &TenantDb,
    tenant: &TenantContext,
    actor: &Actor,
    email: Id,
    reporter: String,
    comment: Option<&str>,
) -> Result<Id> {
    let comment = checked_note(comment)?.to_owned();
    let mut tx = db.begin().await?;
    take_turn(&mut tx).await?;
    let text = "SELECT event_id FROM phishing_reports WHERE tenant_id = $tenant AND email_id = $1 AND reporter = $2 AND status <> 'declined'";
    if let Some(event) = tx.column(sql!(text, email, reporter)).await?.pop() {
        tx.commit().await?;
        return Ok(event);
    }
    let about = raise::read(&mut tx, email).await?.about;
    let new = NewReport { about, traced_by: TracedBy::Api, forward: None, reporter, comment, at: Time::now() };
    let event = file(&mut tx, tenant, actor, new).await?;
    tx.commit().await?;
    Ok(event)
}

/// Puts a report before the analysts, or answers it at once if they have confirmed that mail already.
async fn file(tx: &mut TenantTx, tenant: &TenantContext, actor: &Actor, new: NewReport) -> Result<Id> {
    let (entity, is_traced) = (new.about.entity_id, new.traced_by != TracedBy::Nothing);
    let summary = if is_traced { "A person suspects it." } else { "A person suspects it. The original was not found." };
    // Locks the email as a scan does, so that the two cannot both open its event.
    tx.execute(sql!("UPDATE entities SET scans = scans WHERE tenant_id = $tenant AND id = $1", entity)).await?;
    let event = match lock_of_entity(tx, entity).await? {
        Some(event) if event.event_type < EventType::ReportedPhishing => {
            retype(tx, &event, EventType::ReportedPhishing, summary).await?;
            event.id
        }
        Some(event) => event.id,
        None => raise::open(tx, actor, CONTENT, &new.about, (EventType::ReportedPhishing, State::New), summary).await?,
    };
    tx.execute(sql!(
        "INSERT INTO phishing_reports (tenant_id, id, event_id, email_id, forward_id, traced_by, reporter, reporter_fold, comment, reported_at, status)
         VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, 'waiting')",
        Id::generate(),
        event,
        is_traced.then_some(entity),
        new.forward,
        new.traced_by,
        new.reporter,
        fold(&new.reporter),
        new.comment,
        new.at
    ))
    .await?;
    // An engine may have raised the forward's event first, under the reporter's name and subject.
    tx.execute(sql!(
        "UPDATE events SET waiting_reports = waiting_reports + 1, seen_at = $2, updated_at = $2, title = $3, title_fold = $4,
                           party = $5, party_fold = $6, campaign = $7 WHERE tenant_id = $tenant AND id = $1",
        event,
        new.at,
        new.about.title,
        fold(&new.about.title),
        new.about.party,
        fold(&new.about.party),
        new.about.campaign
    ))
    .await?;
    actor.record(tx, "report.received", &entity.to_string(), json!({ "reporter": new.reporter })).await?;

    let (event, system) = (find_in(tx, event).await?, Actor::system());
    let text = concat!("SELECT ", stands_confirmed!(), " FROM events ev WHERE ev.tenant_id = $tenant AND ev.id = $1");
    if tx.scalar::<bool>(sql!(text, event.id)).await? {
        Answers::new(tenant, &system, ReportStatus::Confirmed, "").give(tx, &event).await?;
        return Ok(event.id);
    }
    if !event.state.is_open() {
        set_state(tx, &system, &event, State::New, "It was reported.").await?;
    }
    if new.at > Time::now() - NEWS {
        alerts::consider_report(tx, &event).await?;
    }
    Ok(event.id)
}

fn as_actor(tenant: &TenantContext, reporter: &str) -> Actor {
    Actor::new(if tenant.is_internal(reporter) { ActorKind::EndUser } else { ActorKind::Visitor }, reporter)
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct PhishingReport {
    id: Id,
    event_id: Id,
    /// The original; null when it was not found.
    email_id: Option<Id>,
    /// The mail to the reporting address.
    forward_id: Option<Id>,
    traced_by: TracedBy,
    reporter: String,
    /// What the reporter wrote.
    comment: String,
    reported_at: Time,
    status: ReportStatus,
    decided_by: Option<String>,
    decided_at: Option<Time>,
    /// What the analyst wrote.
    reason: Option<String>,
    /// What the reporter was sent. An outsider is sent nothing.
    response: Option<String>,
}

/// Up to 200 about the event's campaign: its own first, then those that wait.
pub async fn of_campaign(db: &TenantDb, event: &Event) -> Result<Vec<PhishingReport>> {
    let text = "SELECT * FROM phishing_reports WHERE tenant_id = $tenant
                AND event_id IN (SELECT id FROM events WHERE tenant_id = $tenant AND campaign = $1)
                ORDER BY event_id = $2 DESC, status = 'waiting' DESC, id LIMIT 200";
    Ok(db.all(sql!(text, event.campaign, event.id)).await?)
}

/// An email's event, and its latest report.
#[derive(Debug, Default, Serialize, ToSchema, postern_store::Row)]
pub struct ReportFields {
    pub event_id: Option<Id>,
    pub event_state: Option<EventState>,
    /// Who reported it.
    pub report_phishing_actor: Option<String>,
    pub report_phishing_detected_at: Option<Time>,
    pub report_phishing_declined_at: Option<Time>,
    pub report_phishing_decline_reason: Option<String>,
    /// What the reporter was sent.
    pub report_phishing_auto_response: Option<String>,
}

pub async fn profile_fields(db: &TenantDb, email: Id) -> Result<ReportFields> {
    let statement = sql!(
        "SELECT ev.id AS event_id, ev.state AS event_state, r.reporter AS report_phishing_actor, r.reported_at AS report_phishing_detected_at,
                CASE WHEN r.status = 'declined' THEN r.decided_at END AS report_phishing_declined_at,
                CASE WHEN r.status = 'declined' THEN r.reason END AS report_phishing_decline_reason,
                r.response AS report_phishing_auto_response
         FROM events ev LEFT JOIN phishing_reports r ON r.tenant_id = ev.tenant_id AND r.email_id = ev.entity_id
         WHERE ev.tenant_id = $tenant AND ev.entity_id = $1 AND ev.topic = $2 ORDER BY r.id DESC LIMIT 1",
        email,
        CONTENT
    );
    Ok(db.optional(statement).await?.unwrap_or_default())
}
