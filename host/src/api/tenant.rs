//! The caller's own tenant.

use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, State, caller::Caller, extract::Json};
use crate::{
    access::roles::Permission,
    error::Result,
    flags,
    tenants::{self, TenantConfig, TenantContext},
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(read_tenant, update_tenant))
}

#[derive(Serialize, ToSchema)]
struct TenantInfo {
    name: String,
    is_sample: bool,
    #[serde(flatten)]
    config: TenantConfig,
}

fn describe(tenant: &TenantContext) -> Json<TenantInfo> {
    Json(TenantInfo { name: tenant.name.clone(), is_sample: tenant.is_sample, config: tenant.config.clone() })
}

/// The tenant's domains, flags and brand
#[utoipa::path(get, path = "/tenant", responses((status = OK, body = TenantInfo)))]
async fn read_tenant(caller: Caller) -> Json<TenantInfo> {
    describe(&caller.tenant)
}

/// Replace the tenant's domains, flags and brand
#[utoipa::path(put, path = "/tenant", request_body = TenantConfig, responses((status = OK, body = TenantInfo)))]
async fn update_tenant(caller: Caller, node: State, Json(config): Json<TenantConfig>) -> Result<Json<TenantInfo>> {
    let db = caller.permit(Permission::ManageTenant)?;
    flags::changes::check_names(&caller.tenant, config.flags.features.keys())?;
    tenants::update(db, &caller.actor, config).await?;
    Ok(describe(&*node.tenant(caller.tenant.id).await?))
}
