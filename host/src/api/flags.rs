//! Feature flags: a tenant's own, and any tenant's for an operator.

use postern_store::Id;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::{Caller, Operator},
    extract::{Json, Path},
};
use crate::{
    access::roles::Permission::ManageTenant,
    error::Result,
    flags::{
        catalogue::{self, FeatureFlag},
        changes::{self, FlagChanges},
    },
    node::Node,
    tenants,
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(own_flags, change_own_flags)).routes(routes!(tenant_flags, change_tenant_flags))
}

#[derive(Serialize, ToSchema)]
struct FlagList {
    flags: Vec<FeatureFlag>,
}

async fn describe(node: &Node, tenant: Id) -> Result<Json<FlagList>> {
    Ok(Json(FlagList { flags: catalogue::of(&*node.tenant(tenant).await?) }))
}

/// The tenant's feature flags
#[utoipa::path(get, path = "/flags", responses((status = OK, body = FlagList)))]
async fn own_flags(caller: Caller, node: State) -> Result<Json<FlagList>> {
    describe(&node, caller.permit(ManageTenant)?.tenant_id()).await
}

/// Set flags that are not locked
#[utoipa::path(put, path = "/flags", request_body = FlagChanges, responses((status = OK, body = FlagList)))]
async fn change_own_flags(caller: Caller, node: State, Json(wanted): Json<FlagChanges>) -> Result<Json<FlagList>> {
    changes::apply(caller.permit(ManageTenant)?, &caller.tenant, &caller.actor, wanted).await?;
    describe(&node, caller.tenant.id).await
}

/// Any tenant's feature flags
#[utoipa::path(get, path = "/tenants/{name}/flags", params(("name" = String, Path)), responses((status = OK, body = FlagList)))]
async fn tenant_flags(_: Operator, node: State, Path(name): Path<String>) -> Result<Json<FlagList>> {
    describe(&node, tenants::find(&node.store.deployment(), &name).await?.id).await
}

/// Set, lock and unlock any tenant's flags
#[utoipa::path(
    put, path = "/tenants/{name}/flags", params(("name" = String, Path)), request_body = FlagChanges,
    responses((status = OK, body = FlagList))
)]
async fn change_tenant_flags(
    Operator(actor): Operator,
    node: State,
    Path(name): Path<String>,
    Json(wanted): Json<FlagChanges>,
) -> Result<Json<FlagList>> {
    let id = tenants::find(&node.store.deployment(), &name).await?.id;
    changes::apply(&node.store.tenant(id), &*node.tenant(id).await?, &actor, wanted).await?;
    describe(&node, id).await
}
