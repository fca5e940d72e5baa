//! Brands: the one that a host name shows to anybody, their logos, and the operator's editing.

use std::{convert::Infallible, sync::Arc};

use axum::{
    Router,
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts, uri::Authority},
    response::{IntoResponse, Response},
    routing::get,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Operator,
    extract::{Json, Path, Query},
};
use crate::{
    audit::Actor,
    brands::{
        self, Brand, BrandDefinition, LOGO_PATH,
        apps::{self, BrandableApp},
        editing::{self, BrandRecord, Editor},
    },
    error::{Error, Result},
    node::Node,
    tenants,
};

/// Opened by itself, an SVG has no origin, runs no script and loads nothing.
const LOGO_POLICY: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(brand))
        .routes(routes!(list_brands))
        .routes(routes!(save_brand, remove_brand))
        .routes(routes!(assign_brand))
}

pub fn logo_route() -> Router<Arc<Node>> {
    Router::new().route(&format!("{LOGO_PATH}{{id}}/{{digest}}"), get(logo))
}

/// The name by which the request has reached us, in lower case and without a port.
pub struct HostName(String);

impl<S: Sync> FromRequestParts<S> for HostName {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> std::result::Result<Self, Infallible> {
        let named = parts.headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let host = named.as_ref().map(Authority::host).or(parts.uri.host()).unwrap_or_default();
        Ok(Self(host.trim_end_matches('.').to_ascii_lowercase()))
    }
}

impl HostName {
    pub async fn brand(&self, node: &Node) -> Result<Brand> {
        brands::for_host(&node.store.deployment(), &self.0).await
    }
}

/// The brand of this host name, to show before a tenant is known
#[utoipa::path(get, path = "/brand", security(()), responses((status = OK, body = Brand)))]
async fn brand(node: State, host: HostName) -> Result<Json<Brand>> {
    host.brand(&node).await.map(Json)
}

/// The URL changes with the image, so it can be cached for ever.
async fn logo(node: State, Path((id, digest)): Path<(String, String)>) -> Result<Response> {
    let logo = brands::find(&node.store.deployment(), &id).await?.and_then(|definition| definition.logo);
    let logo = logo.filter(|logo| logo.digest() == digest).ok_or_else(|| Error::not_found("logo"))?;
    let headers = [
        (header::CONTENT_TYPE, logo.media_type),
        (header::CACHE_CONTROL, super::web::FOREVER.to_owned()),
        (header::CONTENT_SECURITY_POLICY, LOGO_POLICY.to_owned()),
    ];
    Ok((headers, logo.bytes).into_response())
}

#[derive(Serialize, ToSchema)]
struct BrandList {
    /// The default one first.
    brands: Vec<BrandRecord>,
    /// What a brand can relabel or hide.
    apps: Vec<BrandableApp>,
}

/// List the brands, and the tenants that wear each
#[utoipa::path(get, path = "/operator/brands", responses((status = OK, body = BrandList)))]
async fn list_brands(_: Operator, node: State) -> Result<Json<BrandList>> {
    let brands = editing::list(&node.store.deployment()).await?;
    Ok(Json(BrandList { brands, apps: apps::brandable(&node).await? }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct BrandPath {
    #[param(example = "larkmoor")]
    brand_id: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Consent {
    /// Disable the enabled apps that the brand hides. Without it, there being any is refused as `app_in_use`.
    disable_apps: Option<bool>,
}

impl Consent {
    fn editor<'a>(&self, node: &'a Node, actor: &'a Actor) -> Editor<'a> {
        Editor { node, actor, disables_apps: self.disable_apps == Some(true) }
    }
}

/// Create or replace a brand
#[utoipa::path(
    put, path = "/operator/brands/{brand_id}", params(BrandPath, Consent), request_body = BrandDefinition,
    responses((status = NO_CONTENT))
)]
async fn save_brand(
    Operator(actor): Operator,
    node: State,
    Path(at): Path<BrandPath>,
    Query(consent): Query<Consent>,
    Json(definition): Json<BrandDefinition>,
) -> Result<StatusCode> {
    consent.editor(&node, &actor).save(&at.brand_id, definition).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Delete a brand that no tenant wears, or undo the edits of a shipped one
#[utoipa::path(delete, path = "/operator/brands/{brand_id}", params(BrandPath, Consent), responses((status = NO_CONTENT)))]
async fn remove_brand(
    Operator(actor): Operator,
    node: State,
    Path(at): Path<BrandPath>,
    Query(consent): Query<Consent>,
) -> Result<StatusCode> {
    consent.editor(&node, &actor).remove(&at.brand_id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct BrandChoice {
    #[schema(example = "default")]
    brand_id: String,
}

/// Give a tenant a brand
#[utoipa::path(
    put, path = "/tenants/{name}/brand", params(("name" = String, Path), Consent), request_body = BrandChoice,
    responses((status = NO_CONTENT))
)]
async fn assign_brand(
    Operator(actor): Operator,
    node: State,
    Path(name): Path<String>,
    Query(consent): Query<Consent>,
    Json(choice): Json<BrandChoice>,
) -> Result<StatusCode> {
    let tenant = tenants::find(&node.store.deployment(), &name).await?;
    consent.editor(&node, &actor).assign(&tenant, &choice.brand_id).await?;
    Ok(StatusCode::NO_CONTENT)
}
