//! Signed links to one entity.

use std::time::Duration;

use axum::http::StatusCode;
use postern_store::Time;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::{Caller, Credential},
    entities::{EntityPath, Profile, profile},
    extract::{Json, Path},
    profiles::{ANY_APP, checked},
};
use crate::{
    access::roles::Permission,
    entities::{self, links::Link},
    error::{Error, Result},
    settings,
    tenants::Brand,
};

const DEFAULT_HOURS: u64 = 7 * 24;
const MAX_HOURS: u64 = 30 * 24;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(create_link)).routes(routes!(open_link))
}

#[derive(Deserialize, ToSchema)]
struct NewLink {
    /// From 1 to 720; 168 when left out.
    expires_in_hours: Option<u64>,
}

#[derive(Serialize, ToSchema)]
struct SignedLink {
    /// The opaque segment for `GET /api/v1/{link}`.
    link: String,
    /// The page that shows it.
    url: String,
    expires_at: Time,
}

/// Make an expiring link that shows an entity's summary without signing in
#[utoipa::path(post, path = "/entity/{type}/{id}/link", params(EntityPath), request_body = NewLink, responses((status = OK, body = SignedLink)))]
async fn create_link(
    caller: Caller,
    node: State,
    Path(at): Path<EntityPath>,
    Json(new): Json<NewLink>,
) -> Result<Json<SignedLink>> {
    let db = caller.permit(Permission::Share)?;
    let entity = checked(db, ANY_APP, at.entity_type, at.id).await?;
    let hours = new.expires_in_hours.unwrap_or(DEFAULT_HOURS);
    if !(1..=MAX_HOURS).contains(&hours) {
        return Err(Error::invalid("invalid_expiry", format!("A link lasts 1 to {MAX_HOURS} hours.")));
    }
    let expires_at = Time::now() + Duration::from_hours(hours);
    caller.actor.record_alone(db, "entity.shared", &entity.to_string(), json!({ "expires_at": expires_at })).await?;
    let link = Link { tenant: caller.tenant.id, entity, expires_at }.sign(&node.key);
    let url = format!("{}/shared/{link}", caller.tenant.config.brand.url(&settings::base_url(&db.deployment()).await?));
    Ok(Json(SignedLink { link, url, expires_at }))
}

#[derive(Serialize, ToSchema)]
struct SharedEntity {
    tenant: String,
    brand: Brand,
    expires_at: Time,
    /// Without Bcc, and without anything about sharing.
    entity: Profile,
}

/// Open a signed link, which is its own credential
#[utoipa::path(get, path = "/{link}", params(("link" = String, Path)), responses((status = OK, body = SharedEntity)))]
async fn open_link(
    credential: Result<Credential>,
    node: State,
    Path(segment): Path<String>,
) -> Result<Json<SharedEntity>> {
    let Some(link) = Link::verify(&node.key, &segment) else {
        // Every mistyped route of one segment ends here too.
        return Err(match credential {
            Ok(_) => Error::not_found("route or link"),
            Err(_) => Error::refused(StatusCode::UNAUTHORIZED, "invalid_link", "This is not a valid link."),
        });
    };
    if link.expires_at < Time::now() {
        return Err(Error::refused(StatusCode::GONE, "link_expired", "This link has expired. Ask for a new one."));
    }
    let (tenant, db) = (node.tenant(link.tenant).await?, node.store.tenant(link.tenant));
    tenant.admit(crate::audit::ActorKind::Visitor)?;
    let mut entity =
        profile(&db, &tenant.config.flags, entities::find(&db, link.entity).await?.entity_type, link.entity).await?;
    match &mut entity {
        Profile::Email(email) => email.addressing.0.bcc.clear(),
        Profile::File(file) => file.item = Default::default(),
        Profile::Message(message) => message.item = Default::default(),
        Profile::User(_) | Profile::Group(_) => {}
    }
    Ok(Json(SharedEntity {
        tenant: tenant.name.clone(),
        brand: tenant.config.brand.clone(),
        expires_at: link.expires_at,
        entity,
    }))
}
