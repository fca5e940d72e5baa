//! The profiles of users and groups. `{app}` narrows their accounts to one app's, unless it is `common`.

use axum::http::StatusCode;
use postern_store::Id;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    extract::{Json, Path, Query},
    profiles::{InApp, OfEntity, Rows, rows},
};
use crate::{
    access::roles::Permission::{Quarantine, ReadDirectory},
    directory::{EntryKind, accounts},
    entities::people::{self, PersonProfile, Related},
    error::Result,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(user_in_app))
        .routes(routes!(group_in_app))
        .routes(routes!(user_groups))
        .routes(routes!(read_user))
        .routes(routes!(read_group))
        .routes(routes!(revoke_sessions))
}

async fn profile(caller: &Caller, kind: EntryKind, id: Id, app_id: Option<&str>) -> Result<Json<PersonProfile>> {
    people::profile(caller.permit(ReadDirectory)?, kind, id, app_id).await.map(Json)
}

/// A user's profile, with their accounts in that app
#[utoipa::path(get, path = "/sql_queries/{app}/entity/user", params(InApp, OfEntity), responses((status = OK, body = PersonProfile)))]
async fn user_in_app(caller: Caller, Path(at): Path<InApp>, Query(of): Query<OfEntity>) -> Result<Json<PersonProfile>> {
    profile(&caller, EntryKind::User, of.entity_id, at.only()).await
}

/// A group's profile, with its accounts in that app
#[utoipa::path(get, path = "/sql_queries/{app}/entity/group", params(InApp, OfEntity), responses((status = OK, body = PersonProfile)))]
async fn group_in_app(
    caller: Caller,
    Path(at): Path<InApp>,
    Query(of): Query<OfEntity>,
) -> Result<Json<PersonProfile>> {
    profile(&caller, EntryKind::Group, of.entity_id, at.only()).await
}

/// The groups of which a user is a direct member
#[utoipa::path(get, path = "/sql_queries/{app}/user_groups", params(InApp, OfEntity), responses((status = OK, body = inline(Rows<Related>))))]
async fn user_groups(caller: Caller, Path(at): Path<InApp>, Query(of): Query<OfEntity>) -> Result<Json<Rows<Related>>> {
    Ok(rows(profile(&caller, EntryKind::User, of.entity_id, at.only()).await?.0.groups))
}

/// A user's profile
#[utoipa::path(get, path = "/entity/user/{id}", params(("id" = Id, Path)), responses((status = OK, body = PersonProfile)))]
async fn read_user(caller: Caller, Path(id): Path<Id>) -> Result<Json<PersonProfile>> {
    profile(&caller, EntryKind::User, id, None).await
}

/// A group's profile
#[utoipa::path(get, path = "/entity/group/{id}", params(("id" = Id, Path)), responses((status = OK, body = PersonProfile)))]
async fn read_group(caller: Caller, Path(id): Path<Id>) -> Result<Json<PersonProfile>> {
    profile(&caller, EntryKind::Group, id, None).await
}

/// Sign the user of one of a profile's accounts out everywhere
#[utoipa::path(post, path = "/app_accounts/{id}/revoke_sessions", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn revoke_sessions(caller: Caller, node: State, Path(id): Path<Id>) -> Result<StatusCode> {
    accounts::revoke_sessions(&node, caller.permit(Quarantine)?, &caller.actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
