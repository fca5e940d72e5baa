//! What stands above tenants.

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Operator,
    extract::{Json, Path, Query},
};
use crate::{
    error::Result,
    tenants::{
        self, CreatedTenant, NewTenant,
        checklist::{self, Checklist},
        overview::{self, TenantOverview},
    },
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tenants, create_tenant))
        .routes(routes!(delete_tenant))
        .routes(routes!(first_steps))
}

#[derive(Serialize, ToSchema)]
struct TenantList {
    tenants: Vec<TenantOverview>,
}

/// List the tenants, with their health
#[utoipa::path(get, path = "/tenants", responses((status = OK, body = TenantList)))]
async fn list_tenants(_: Operator, node: State) -> Result<Json<TenantList>> {
    Ok(Json(TenantList { tenants: overview::all(&node).await? }))
}

/// Create a tenant
#[utoipa::path(post, path = "/tenants", request_body = NewTenant, responses((status = OK, body = CreatedTenant)))]
async fn create_tenant(
    Operator(actor): Operator,
    node: State,
    Json(new): Json<NewTenant>,
) -> Result<Json<CreatedTenant>> {
    tenants::create(&node, &actor, new).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Deletion {
    /// Deletes it even if mail or files are held or undelivered.
    force: Option<bool>,
}

/// Delete a tenant and all of its data
#[utoipa::path(delete, path = "/tenants/{name}", params(("name" = String, Path), Deletion), responses((status = NO_CONTENT)))]
async fn delete_tenant(
    Operator(actor): Operator,
    node: State,
    Path(name): Path<String>,
    Query(how): Query<Deletion>,
) -> Result<StatusCode> {
    let tenant = tenants::find(&node.store.deployment(), &name).await?;
    tenants::delete(&node, &actor, &tenant, how.force == Some(true)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// How far the first steps have got
#[utoipa::path(get, path = "/checklist", responses((status = OK, body = Checklist)))]
async fn first_steps(_: Operator, node: State) -> Result<Json<Checklist>> {
    checklist::read(&node.store.deployment()).await.map(Json)
}
