//! The caller's own tenant.

use std::collections::BTreeSet;

use postern_registry::ValueKind;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, State, caller::Caller, extract::Json};
use crate::{
    access::roles::Permission,
    error::Result,
    tenants::{self, Flags, TenantConfig, TenantContext},
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(read_tenant, update_tenant))
}

#[derive(Serialize, ToSchema)]
struct TenantInfo {
    name: String,
    is_sample: bool,
    /// The names that `flags.features` can set for the enabled plugins.
    known_features: BTreeSet<String>,
    #[serde(flatten)]
    config: TenantConfig,
}

fn describe(tenant: &TenantContext) -> Json<TenantInfo> {
    let mut known_features = BTreeSet::from(Flags::OF_HOST.map(str::to_owned));
    for tool in tenant.plugins.iter().flat_map(|plugin| &plugin.manifest().tools) {
        known_features
            .extend(tool.flag.iter().chain(tool.exception_types.iter().flat_map(|kind| &kind.flags)).cloned());
        let has_hashes = tool.exception_types.iter().any(|kind| kind.value_kind == ValueKind::Hash);
        known_features.extend(has_hashes.then(|| Flags::md5_exceptions_of(&tool.id)));
    }
    Json(TenantInfo {
        known_features,
        name: tenant.name.clone(),
        is_sample: tenant.is_sample,
        config: tenant.config.clone(),
    })
}

/// The tenant's domains, flags and brand
#[utoipa::path(get, path = "/tenant", responses((status = OK, body = TenantInfo)))]
async fn read_tenant(caller: Caller) -> Json<TenantInfo> {
    describe(&caller.tenant)
}

/// Replace the tenant's domains, flags and brand
#[utoipa::path(put, path = "/tenant", request_body = TenantConfig, responses((status = OK, body = TenantInfo)))]
async fn update_tenant(caller: Caller, node: State, Json(config): Json<TenantConfig>) -> Result<Json<TenantInfo>> {
    tenants::update(caller.permit(Permission::ManageTenant)?, &caller.actor, config).await?;
    Ok(describe(&*node.tenant(caller.tenant.id).await?))
}
