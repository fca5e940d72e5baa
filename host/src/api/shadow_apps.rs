//! The outside apps that engines have found in use.

use postern_store::Id;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes,
    caller::Caller,
    extract::{Json, Path},
};
use crate::{
    access::roles::Permission::{ManageEvents, ReadEntities},
    error::Result,
    shadow_apps::{self, ShadowApp, ShadowAppDecision, ShadowAppDetails},
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_shadow_apps)).routes(routes!(read_shadow_app)).routes(routes!(decide_shadow_app))
}

#[derive(Serialize, ToSchema)]
struct ShadowAppList {
    apps: Vec<ShadowApp>,
}

/// List the outside apps in use: those with risky access first, then by their number of users
#[utoipa::path(get, path = "/shadow-apps", responses((status = OK, body = ShadowAppList)))]
async fn list_shadow_apps(caller: Caller) -> Result<Json<ShadowAppList>> {
    Ok(Json(ShadowAppList { apps: shadow_apps::list(caller.permit(ReadEntities)?).await? }))
}

/// An outside app, with its users
#[utoipa::path(get, path = "/shadow-apps/{id}", params(("id" = Id, Path)), responses((status = OK, body = ShadowAppDetails)))]
async fn read_shadow_app(caller: Caller, Path(id): Path<Id>) -> Result<Json<ShadowAppDetails>> {
    Ok(Json(shadow_apps::details(caller.permit(ReadEntities)?, &caller.tenant, id).await?))
}

/// Approve or dismiss an outside app, or take that back. Nothing is blocked or revoked
#[utoipa::path(
    put, path = "/shadow-apps/{id}/decision", params(("id" = Id, Path)), request_body = ShadowAppDecision,
    responses((status = OK, body = ShadowApp))
)]
async fn decide_shadow_app(
    caller: Caller,
    Path(id): Path<Id>,
    Json(decision): Json<ShadowAppDecision>,
) -> Result<Json<ShadowApp>> {
    Ok(Json(shadow_apps::decide(caller.permit(ManageEvents)?, &caller.actor, id, decision).await?))
}
