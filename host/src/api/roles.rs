//! A tenant's roles.

use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    extract::{Json, Path},
};
use crate::{
    access::{
        permissions::{self, PermissionInfo},
        roles::Permission::{self, ManageMembers},
        tenant_roles::{self, RoleForm, TenantRole},
    },
    error::Result,
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_roles, create_role)).routes(routes!(replace_role, delete_role))
}

#[derive(Serialize, ToSchema)]
struct RoleList {
    roles: Vec<TenantRole>,
    permissions: Vec<PermissionInfo>,
}

/// List the roles, and what each permission means
#[utoipa::path(get, path = "/roles", responses((status = OK, body = RoleList)))]
async fn list_roles(caller: Caller, node: State) -> Result<Json<RoleList>> {
    let roles = tenant_roles::list(&node.store.tenant(caller.tenant.id)).await?;
    Ok(Json(RoleList { roles, permissions: Permission::ALL.iter().copied().map(permissions::describe).collect() }))
}

/// Make a role from permissions that the caller holds
#[utoipa::path(post, path = "/roles", request_body = RoleForm, responses((status = OK, body = TenantRole)))]
async fn create_role(caller: Caller, Json(form): Json<RoleForm>) -> Result<Json<TenantRole>> {
    tenant_roles::save(caller.permit(ManageMembers)?, &caller.actor, caller.permissions(), None, form).await.map(Json)
}

/// Replace a role's name and permissions. The caller must hold both its old and its new ones
#[utoipa::path(put, path = "/roles/{id}", params(("id" = String, Path)), request_body = RoleForm, responses((status = OK, body = TenantRole)))]
async fn replace_role(caller: Caller, Path(id): Path<String>, Json(form): Json<RoleForm>) -> Result<Json<TenantRole>> {
    let db = caller.permit(ManageMembers)?;
    tenant_roles::save(db, &caller.actor, caller.permissions(), Some(&id), form).await.map(Json)
}

/// Delete a role that no member, invitation or token has
#[utoipa::path(delete, path = "/roles/{id}", params(("id" = String, Path)), responses((status = NO_CONTENT)))]
async fn delete_role(caller: Caller, Path(id): Path<String>) -> Result<StatusCode> {
    tenant_roles::remove(caller.permit(ManageMembers)?, &caller.actor, caller.permissions(), &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
