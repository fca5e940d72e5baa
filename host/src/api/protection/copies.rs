//! What has become of an email's copies, and acting on one at once.

use axum::http::StatusCode;
use postern_store::Id;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{
    access::roles::Permission::{Quarantine, ReadEntities},
    api::{
        Routes, State,
        caller::Caller,
        disclosure,
        extract::{Json, Path},
    },
    entities::email::{self, EmailProfile},
    error::{Error, Result},
    protection::{
        self, Change, CopyId,
        copies::{self, EmailCopy},
        timeline::{self, TimelineEntry},
    },
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(set_quarantine))
        .routes(routes!(is_quarantine_restorable))
        .routes(routes!(email_timeline))
        .routes(routes!(mta_email))
}

#[derive(Deserialize, ToSchema)]
struct QuarantineState {
    is_quarantine: bool,
}

/// Quarantine or restore one recipient's copy, and wait for the outcome
#[utoipa::path(
    put, path = "/emails/{email_id}/copies/{copy_id}", params(("email_id" = Id, Path), ("copy_id" = Id, Path)),
    request_body = QuarantineState, responses((status = NO_CONTENT))
)]
async fn set_quarantine(
    caller: Caller,
    node: State,
    Path((email, copy)): Path<(Id, Id)>,
    Json(wanted): Json<QuarantineState>,
) -> Result<StatusCode> {
    let (db, id) = (caller.permit(Quarantine)?, CopyId { email, copy });
    let change = match wanted.is_quarantine {
        true => protection::quarantine(&node, db, &caller.actor, id).await?,
        false => protection::restore(&node, db, &caller.actor, id).await?,
    };
    match change {
        Change::Done | Change::Already => Ok(StatusCode::NO_CONTENT),
        Change::Gone(why) => Err(Error::conflict("gone", why)),
    }
}

#[derive(Serialize, ToSchema)]
struct Restorable {
    entity_id: Id,
    /// Whether any copy is in quarantine and can be given back.
    is_restorable: bool,
    /// Those copies.
    copy_ids: Vec<Id>,
    /// Why none can.
    reason: Option<String>,
}

/// Whether an email can be released from quarantine
#[utoipa::path(get, path = "/entity/is_quarantine_restorable/{id}", params(("id" = Id, Path)), responses((status = OK, body = Restorable)))]
async fn is_quarantine_restorable(caller: Caller, Path(id): Path<Id>) -> Result<Json<Restorable>> {
    let db = caller.permit(ReadEntities)?;
    let mut held = copies::read(db, crate::entities::find(db, id).await?.id).await?;
    held.retain(|copy| copy.is_quarantine);
    let copy_ids: Vec<_> = held.iter().filter(|copy| copy.can_quarantine).map(|copy| copy.id).collect();
    let reason = copy_ids
        .is_empty()
        .then(|| held.pop().and_then(|copy| copy.obstacle).unwrap_or_else(|| "It is not in quarantine.".into()));
    Ok(Json(Restorable { entity_id: id, is_restorable: !copy_ids.is_empty(), copy_ids, reason }))
}

#[derive(Serialize, ToSchema)]
struct Timeline {
    entries: Vec<TimelineEntry>,
}

/// What has happened to an email, oldest first
#[utoipa::path(get, path = "/emails/{email_id}/timeline", params(("email_id" = Id, Path)), responses((status = OK, body = Timeline)))]
async fn email_timeline(caller: Caller, Path(email): Path<Id>) -> Result<Json<Timeline>> {
    let entries = timeline::read(caller.permit(ReadEntities)?, email).await?;
    Ok(Json(Timeline { entries: disclosure::timeline(&caller, entries) }))
}

#[derive(Serialize, ToSchema)]
struct MtaEmail {
    #[serde(flatten)]
    profile: EmailProfile,
    copies: Vec<EmailCopy>,
}

/// An email's profile with each copy's delivery
#[utoipa::path(get, path = "/entity/mta_email/{id}", params(("id" = Id, Path)), responses((status = OK, body = MtaEmail)))]
async fn mta_email(caller: Caller, Path(id): Path<Id>) -> Result<Json<MtaEmail>> {
    let db = caller.permit(ReadEntities)?;
    Ok(Json(MtaEmail {
        profile: email::profile(db, id).await?.shown_under(&caller.tenant.config.flags),
        copies: copies::read(db, id).await?,
    }))
}
