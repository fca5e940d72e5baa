//! The audit logs.

use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::{Caller, Operator},
    extract::{Json, Query},
};
use crate::{
    access::roles::Permission,
    audit_search::{self, AuditFilter, AuditPage},
    error::Result,
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(tenant_audit)).routes(routes!(operator_audit))
}

/// Search the tenant's audit log
#[utoipa::path(get, path = "/audit", params(AuditFilter), responses((status = OK, body = AuditPage)))]
async fn tenant_audit(caller: Caller, Query(filter): Query<AuditFilter>) -> Result<Json<AuditPage>> {
    audit_search::page(caller.permit(Permission::ReadAudit)?, filter).await.map(Json)
}

/// Search the deployment's audit log: sign-ins, operators and tenants
#[utoipa::path(get, path = "/operator/audit", params(AuditFilter), responses((status = OK, body = AuditPage)))]
async fn operator_audit(_: Operator, node: State, Query(filter): Query<AuditFilter>) -> Result<Json<AuditPage>> {
    audit_search::operators_page(&node.store.deployment(), filter).await.map(Json)
}
