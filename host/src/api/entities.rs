//! Entities by id, whatever their app.

use axum::http::StatusCode;
use postern_store::{Id, TenantDb};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes,
    caller::Caller,
    extract::{Json, Path},
    profiles::checked,
};
use crate::{
    access::roles::Permission,
    directory::EntryKind,
    entities::{
        self, EntityType,
        email::{self, EmailProfile},
        file::{self, FileProfile},
        people::{self, PersonProfile},
        statistics::{self, AppStatistics},
    },
    error::{Error, Result},
    items::{self, profile::MessageProfile},
    scan,
    tenants::Flags,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(read_entity))
        .routes(routes!(rescan))
        .routes(routes!(identify))
        .routes(routes!(read_in_app))
        .routes(routes!(app_statistics))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct EntityPath {
    #[serde(rename = "type")]
    pub entity_type: EntityType,
    pub id: Id,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "entity_type", rename_all = "snake_case")]
pub enum Profile {
    Email(Box<EmailProfile>),
    File(Box<FileProfile>),
    Message(Box<MessageProfile>),
    User(Box<PersonProfile>),
    Group(Box<PersonProfile>),
}

pub async fn profile(db: &TenantDb, flags: &Flags, entity_type: EntityType, id: Id) -> Result<Profile> {
    match entity_type {
        EntityType::Email => {
            email::profile(db, id).await.map(|profile| Profile::Email(Box::new(profile.shown_under(flags))))
        }
        EntityType::File => file::profile(db, flags, id).await.map(|profile| Profile::File(Box::new(profile))),
        EntityType::Message => items::profile::message(db, id).await.map(|profile| Profile::Message(Box::new(profile))),
    }
}

/// An entity's profile
#[utoipa::path(get, path = "/entity/{type}/{id}", params(EntityPath), responses((status = OK, body = Profile)))]
async fn read_entity(caller: Caller, Path(at): Path<EntityPath>) -> Result<Json<Profile>> {
    profile(caller.permit(Permission::ReadEntities)?, &caller.tenant.config.flags, at.entity_type, at.id)
        .await
        .map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct InAppPath {
    /// The entity's source, or `common` for any.
    app: String,
    id: Id,
}

/// The profile of an entity of any type, users and groups included
#[utoipa::path(get, path = "/apps/{app}/entity/{id}", params(InAppPath), responses((status = OK, body = Profile)))]
async fn read_in_app(caller: Caller, Path(InAppPath { app, id }): Path<InAppPath>) -> Result<Json<Profile>> {
    let db = caller.permit(Permission::ReadEntities)?;
    if let Some(entry) = people::find(db, id).await? {
        let profile = Box::new(people::profile(caller.permit(Permission::ReadDirectory)?, entry.kind, id, None).await?);
        return Ok(Json(if entry.kind == EntryKind::User { Profile::User(profile) } else { Profile::Group(profile) }));
    }
    let entity_type = entities::find(db, id).await?.entity_type;
    profile(db, &caller.tenant.config.flags, entity_type, checked(db, &app, entity_type, id).await?).await.map(Json)
}

#[derive(Serialize, ToSchema)]
struct Statistics {
    /// By app id.
    apps: std::collections::BTreeMap<String, AppStatistics>,
}

/// How much each app has brought in, and what was found in it
#[utoipa::path(get, path = "/apps/statistics", responses((status = OK, body = Statistics)))]
async fn app_statistics(caller: Caller) -> Result<Json<Statistics>> {
    let db = caller.permit(Permission::ReadEntities)?;
    Ok(Json(Statistics { apps: statistics::by_app(db, caller.holds(Permission::ReadEvents)).await? }))
}

#[derive(Deserialize, ToSchema)]
struct Rescan {
    entity_id: Id,
}

/// Scan an entity again; an attachment is scanned with its email
#[utoipa::path(post, path = "/entity/rescan_sec", request_body = Rescan, responses((status = NO_CONTENT, description = "Queued")))]
async fn rescan(caller: Caller, Json(request): Json<Rescan>) -> Result<StatusCode> {
    let db = caller.permit(Permission::Rescan)?;
    scan::job::rescan(db, &caller.actor, &entities::find(db, request.entity_id).await?).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct Identifier {
    /// A Message-ID, with or without its angle brackets, a provider's id, or an id of ours.
    #[serde(alias = "message_id", alias = "provider_id")]
    identifier: String,
    /// One app's id; all apps when left out.
    saas_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Identified {
    /// The newest match.
    entity_id: Id,
    entity_type: EntityType,
    /// Up to 100 matches, newest first: a Message-ID need not be unique.
    entity_ids: Vec<Id>,
}

/// Find our id for a Message-ID or a provider's id
#[utoipa::path(put, path = "/entity_identifier", request_body = Identifier, responses((status = OK, body = Identified)))]
async fn identify(caller: Caller, Json(request): Json<Identifier>) -> Result<Json<Identified>> {
    let mut matches = entities::identify(caller.permit(Permission::ReadEntities)?, &request.identifier).await?;
    matches.retain(|entity| request.saas_id.as_ref().is_none_or(|app_id| *app_id == entity.app_id));
    let newest = matches.first().ok_or_else(|| Error::not_found("entity"))?;
    let entity_ids = matches.iter().map(|entity| entity.id).collect();
    Ok(Json(Identified { entity_id: newest.id, entity_type: newest.entity_type, entity_ids }))
}
