//! Reading and triaging events, and their settings.

use postern_store::Id;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use crate::{
    access::roles::Permission::{ManageEvents, ManagePolicies, ReadEntities, ReadEvents},
    anomalies::{self, AnomalyDetails},
    api::{
        Routes,
        caller::Caller,
        extract::{Json, Path, Query},
    },
    audit::AuditEntry,
    error::Result,
    events::{
        self, Event,
        campaign::{self, Campaign, CampaignRecipients},
        queue::{self, Filter, QueuePage},
        reporting::{self, PhishingReport},
        settings::{self, EventSettings},
        triage::{self, Triage, Triaged},
    },
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_events))
        .routes(routes!(triage_events))
        .routes(routes!(event_assignees))
        .routes(routes!(read_event))
        .routes(routes!(event_recipients))
        .routes(routes!(read_event_settings, save_event_settings))
}

/// A page of the queue, with one row for each campaign
#[utoipa::path(get, path = "/events", params(Filter), responses((status = OK, body = QueuePage)))]
async fn list_events(caller: Caller, Query(filter): Query<Filter>) -> Result<Json<QueuePage>> {
    queue::page(caller.permit(ReadEvents)?, &filter, &caller.actor.name).await.map(Json)
}

/// Change the state or the assignee of up to 1,000 events, or add a note to them
#[utoipa::path(post, path = "/events/triage", request_body = Triage, responses((status = OK, body = Triaged)))]
async fn triage_events(caller: Caller, Json(request): Json<Triage>) -> Result<Json<Triaged>> {
    triage::apply(caller.permit(ManageEvents)?, &caller.actor, request).await.map(Json)
}

#[derive(Serialize, ToSchema)]
struct Assignees {
    assignees: Vec<String>,
}

/// Those to whom events can be assigned
#[utoipa::path(get, path = "/events/assignees", responses((status = OK, body = Assignees)))]
async fn event_assignees(caller: Caller) -> Result<Json<Assignees>> {
    Ok(Json(Assignees { assignees: triage::assignees(caller.permit(ReadEvents)?, &caller.actor).await? }))
}

#[derive(Serialize, ToSchema)]
struct EventDetails {
    event: Event,
    /// Newest first, notes included.
    history: Vec<AuditEntry>,
    /// Those about its whole campaign.
    reports: Vec<PhishingReport>,
    /// Empty for a caller who may not read entities.
    campaign: Campaign,
    /// For an event of that type.
    anomaly: Option<AnomalyDetails>,
}

/// An event, with its history, reports and campaign
#[utoipa::path(get, path = "/events/{id}", params(("id" = Id, Path)), responses((status = OK, body = EventDetails)))]
async fn read_event(caller: Caller, Path(id): Path<Id>) -> Result<Json<EventDetails>> {
    let db = caller.permit(ReadEvents)?;
    let event = events::find(db, id).await?;
    Ok(Json(EventDetails {
        history: events::history(db, &event).await?,
        reports: reporting::of_campaign(db, &event).await?,
        campaign: if caller.holds(ReadEntities) { campaign::of(db, &event).await? } else { Campaign::default() },
        anomaly: anomalies::details(db, &caller.tenant, &event).await?,
        event,
    }))
}

#[derive(Deserialize, IntoParams)]
struct RecipientPage {
    /// From 0.
    page: Option<u32>,
}

/// Who got an event's campaign, and where each copy is now
#[utoipa::path(
    get, path = "/events/{id}/recipients", params(("id" = Id, Path), RecipientPage),
    responses((status = OK, body = CampaignRecipients))
)]
async fn event_recipients(
    caller: Caller,
    Path(id): Path<Id>,
    Query(at): Query<RecipientPage>,
) -> Result<Json<CampaignRecipients>> {
    let event = events::find(caller.permit(ReadEvents)?, id).await?;
    campaign::recipients(caller.permit(ReadEntities)?, &event, at.page.unwrap_or(0) as usize).await.map(Json)
}

/// The reporting address, and the settings of alerts
#[utoipa::path(get, path = "/event_settings", responses((status = OK, body = EventSettings)))]
async fn read_event_settings(caller: Caller) -> Result<Json<EventSettings>> {
    settings::read(caller.permit(ReadEvents)?).await.map(Json)
}

/// Replace the reporting address and the settings of alerts
#[utoipa::path(put, path = "/event_settings", request_body = EventSettings, responses((status = OK, body = EventSettings)))]
async fn save_event_settings(caller: Caller, Json(typed): Json<EventSettings>) -> Result<Json<EventSettings>> {
    settings::save(caller.permit(ManagePolicies)?, &caller.tenant, &caller.actor, typed).await.map(Json)
}
