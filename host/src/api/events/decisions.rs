//! Reporting phishing, and confirming or declining it.

use postern_store::{Id, sql};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{
    access::roles::Permission::{Classify, ManageEvents, Quarantine, ReadEntities, ReadEvents, ReadExceptions},
    address,
    api::{
        Routes, State,
        caller::Caller,
        disclosure,
        extract::{Json, Path},
    },
    audit::ActorKind,
    entities::{self, EntityType},
    error::{Error, Result},
    events::{
        self,
        decide::{self, Confirmation, Decided, Declination},
        reporting,
    },
    exceptions::suggest::Suggestion,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(suspicious_report))
        .routes(routes!(confirm_event))
        .routes(routes!(decline_event))
        .routes(routes!(event_blocks))
}

#[derive(Deserialize, ToSchema)]
struct SuspiciousReport {
    /// The email's id, or its Message-ID.
    entity_id: String,
    /// The address of the person on whose behalf it is reported; the caller when left out.
    reporter: Option<String>,
    comment: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ReportReceipt {
    event_id: Id,
}

/// Report an email as phishing. A member who cannot work events can still report mail that they received
#[utoipa::path(post, path = "/suspicious_report", request_body = SuspiciousReport, responses((status = OK, body = ReportReceipt)))]
async fn suspicious_report(
    caller: Caller,
    node: State,
    Json(given): Json<SuspiciousReport>,
) -> Result<Json<ReportReceipt>> {
    let (db, refusal) = (node.store.tenant(caller.tenant.id), caller.permit(ManageEvents).err());
    let named = given.reporter.as_deref().map(address::email).transpose()?;
    let is_for_self = named.is_none() && caller.actor.kind != ActorKind::ApiToken;
    let reporter = named.unwrap_or_else(|| caller.actor.name.clone());
    let reporter = caller.tenant.directory.primary_address(&reporter).unwrap_or(&reporter).to_owned();

    let mut emails = entities::identify(&db, &given.entity_id).await?;
    emails.retain(|entity| entity.entity_type == EntityType::Email);
    let mut own = None;
    for email in &emails {
        let text =
            "SELECT EXISTS (SELECT 1 FROM email_copies WHERE tenant_id = $tenant AND email_id = $1 AND mailbox = $2)";
        if own.is_none() && db.scalar::<bool>(sql!(text, email.id, reporter)).await? {
            own = Some(email.id);
        }
    }
    let email = match refusal {
        Some(refusal) => own.filter(|_| is_for_self).ok_or(refusal)?,
        None => own.or(emails.first().map(|email| email.id)).ok_or_else(|| Error::not_found("email"))?,
    };
    let event_id =
        reporting::report(&db, &caller.tenant, &caller.actor, email, reporter, given.comment.as_deref()).await?;
    Ok(Json(ReportReceipt { event_id }))
}

/// Confirm that it is phishing: reclassify its campaign, quarantine every copy and answer every reporter
#[utoipa::path(
    post, path = "/events/{id}/confirm", params(("id" = Id, Path)), request_body = Confirmation,
    responses((status = OK, body = Decided))
)]
async fn confirm_event(caller: Caller, Path(id): Path<Id>, Json(given): Json<Confirmation>) -> Result<Json<Decided>> {
    caller.permit(Classify)?;
    caller.permit(Quarantine)?;
    let decided = decide::confirm(caller.permit(ManageEvents)?, &caller.tenant, &caller.actor, id, given).await?;
    Ok(Json(decided))
}

/// Tell its reporters that it is not phishing, and why
#[utoipa::path(
    post, path = "/events/{id}/decline", params(("id" = Id, Path)), request_body = Declination,
    responses((status = OK, body = Decided))
)]
async fn decline_event(caller: Caller, Path(id): Path<Id>, Json(given): Json<Declination>) -> Result<Json<Decided>> {
    let decided = decide::decline(caller.permit(ManageEvents)?, &caller.tenant, &caller.actor, id, given).await?;
    Ok(Json(decided))
}

#[derive(Serialize, ToSchema)]
struct BlockOffers {
    rows: Vec<Suggestion>,
}

/// The block-list entries that would stop more of the same
#[utoipa::path(get, path = "/events/{id}/blocks", params(("id" = Id, Path)), responses((status = OK, body = BlockOffers)))]
async fn event_blocks(caller: Caller, Path(id): Path<Id>) -> Result<Json<BlockOffers>> {
    let event = events::find(caller.permit(ReadEvents)?, id).await?;
    let db = caller.permit(ReadExceptions).and(caller.permit(ReadEntities))?;
    let mut rows = events::blocks::offers(db, &caller.tenant, &event).await?;
    let is_link = |offer: &Suggestion| offer.value.contains('/');
    if rows.iter().any(is_link) && !disclosure::shows_links(&caller, event.entity_id).await? {
        rows.retain(|offer| !is_link(offer));
    }
    Ok(Json(BlockOffers { rows }))
}
