//! The keys behind altered mail, and sending a recipient the original.

use axum::http::StatusCode;
use postern_store::Id;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{
    access::roles::Permission::{ManagePolicies, Quarantine},
    api::{
        Routes, State,
        caller::Caller,
        extract::{Json, Path},
    },
    error::Result,
    gateway::arc::{self, ArcSettings},
    protection::CopyId,
    safeguards::{originals, tickets},
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(set_arc, remove_arc)).routes(routes!(rotate_link_key)).routes(routes!(send_original))
}

/// Seal altered mail with ARC. The gateway's `arc_record` then says what to publish
#[utoipa::path(put, path = "/gateway/arc", request_body = ArcSettings, responses((status = NO_CONTENT)))]
async fn set_arc(caller: Caller, node: State, Json(settings): Json<ArcSettings>) -> Result<StatusCode> {
    caller.permit(ManagePolicies)?;
    arc::update(&node, &caller.tenant, &caller.actor, Some(settings)).await.map(|()| StatusCode::NO_CONTENT)
}

/// Stop sealing, and forget the key
#[utoipa::path(delete, path = "/gateway/arc", responses((status = NO_CONTENT)))]
async fn remove_arc(caller: Caller, node: State) -> Result<StatusCode> {
    caller.permit(ManagePolicies)?;
    arc::update(&node, &caller.tenant, &caller.actor, None).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct LinkKeyRotation {
    /// After a leak. Every link that has been delivered then stops working.
    #[serde(default)]
    drops_old_keys: bool,
}

/// Sign links with a new key from now on
#[utoipa::path(post, path = "/gateway/link_keys", request_body = LinkKeyRotation, responses((status = NO_CONTENT)))]
async fn rotate_link_key(caller: Caller, Json(rotation): Json<LinkKeyRotation>) -> Result<StatusCode> {
    tickets::rotate(caller.permit(ManagePolicies)?, &caller.actor, rotation.drops_old_keys).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Send a recipient the message again, with the attachments that were cleaned or held back
#[utoipa::path(post, path = "/emails/{email_id}/copies/{copy_id}/original", params(("email_id" = Id, Path), ("copy_id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn send_original(caller: Caller, Path((email, copy)): Path<(Id, Id)>) -> Result<StatusCode> {
    originals::send(caller.permit(Quarantine)?, &caller.actor, CopyId { email, copy }).await?;
    Ok(StatusCode::NO_CONTENT)
}
