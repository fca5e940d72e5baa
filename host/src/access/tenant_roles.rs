//! The roles that can be held in a tenant: the built-in ones, and those that it has made.

use postern_store::{DeploymentDb, Id, Json, TenantDb, TenantTx, Time, fold, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{
    permissions,
    roles::{self, Permission, Role},
};
use crate::{
    address,
    audit::{Actor, ActorKind},
    error::{Error, Result},
};

const MAX_ROLES: i64 = 100;

/// What keeps the role `$1` from being deleted at the time `$2`.
const USES: &str = "
    SELECT 'members', COUNT(*) FROM memberships WHERE tenant_id = $tenant AND role_id = $1
    UNION ALL SELECT 'invitations', COUNT(*) FROM invitations WHERE tenant_id = $tenant AND role_id = $1 AND expires_at > $2
    UNION ALL SELECT 'single sign-on', COUNT(*) FROM sso_providers WHERE tenant_id = $tenant AND role_id = $1
    UNION ALL SELECT 'API tokens', COUNT(*) FROM api_tokens WHERE tenant_id = $tenant AND role_id = $1";

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct TenantRole {
    pub role_id: String,
    pub role_name: String,
    pub permissions: Vec<Permission>,
    pub is_custom: bool,
    #[serde(skip)]
    pub actor_kind: ActorKind,
}

impl From<Role> for TenantRole {
    fn from(role: Role) -> Self {
        Self {
            role_id: role.role_id.into(),
            role_name: role.role_name.into(),
            permissions: role.permissions.into(),
            is_custom: false,
            actor_kind: role.actor_kind,
        }
    }
}

impl TenantRole {
    pub fn check_within(&self, held: &[Permission]) -> Result<()> {
        permissions::check_within(held, &self.permissions, &format!("The role {}", self.role_name))
    }
}

type Stored = (String, String, Json<Vec<Permission>>);

fn custom((role_id, role_name, Json(permissions)): Stored) -> TenantRole {
    let is_admin = [Permission::ManageMembers, Permission::ManageTenant].iter().any(|one| permissions.contains(one));
    let actor_kind = if is_admin { ActorKind::Admin } else { ActorKind::Analyst };
    TenantRole { role_id, role_name, permissions, is_custom: true, actor_kind }
}

fn unknown(role_id: &str) -> Error {
    Error::invalid("unknown_role", format!("There is no role {role_id:?}. GET /api/v1/roles lists them."))
}

/// The built-in ones first.
pub async fn list(db: &TenantDb) -> Result<Vec<TenantRole>> {
    let text = "SELECT role_id, role_name, permissions FROM roles WHERE tenant_id = $tenant ORDER BY role_name_fold";
    let stored: Vec<Stored> = db.all(sql!(text)).await?;
    Ok(roles::ALL.into_iter().map(TenantRole::from).chain(stored.into_iter().map(custom)).collect())
}

pub async fn find(db: &DeploymentDb, tenant: Id, role_id: &str) -> Result<TenantRole> {
    if let Ok(role) = roles::find(role_id) {
        return Ok(role.into());
    }
    let text = "SELECT role_id, role_name, permissions FROM roles WHERE tenant_id = $1 AND role_id = $2";
    db.optional(sql!(text, tenant, role_id)).await?.map(custom).ok_or_else(|| unknown(role_id))
}

/// Until `tx` ends, nobody can change or delete it.
pub async fn lock(tx: &mut TenantTx, role_id: &str) -> Result<TenantRole> {
    match roles::find(role_id) {
        Ok(role) => Ok(role.into()),
        Err(_) => lock_custom(tx, role_id).await?.ok_or_else(|| unknown(role_id)),
    }
}

async fn lock_custom(tx: &mut TenantTx, role_id: &str) -> Result<Option<TenantRole>> {
    let text = "UPDATE roles SET role_name = role_name WHERE tenant_id = $tenant AND role_id = $1
                RETURNING role_id, role_name, permissions";
    Ok(tx.optional(sql!(text, role_id)).await?.map(custom))
}

/// The role, locked, if someone who holds `held` may give it or take it away.
pub async fn grantable(tx: &mut TenantTx, held: &[Permission], role_id: &str) -> Result<TenantRole> {
    let role = lock(tx, role_id).await?;
    role.check_within(held).map(|()| role)
}

async fn editable(tx: &mut TenantTx, held: &[Permission], role_id: &str) -> Result<TenantRole> {
    if let Ok(role) = roles::find(role_id) {
        return Err(Error::conflict("built_in_role", format!("{} is built in, and stays as it is.", role.role_name)));
    }
    let role = lock_custom(tx, role_id).await?.ok_or_else(|| Error::not_found("role"))?;
    role.check_within(held).map(|()| role)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RoleForm {
    role_name: String,
    permissions: Vec<Permission>,
}

/// Makes a role, or replaces the one named. Whoever holds it has the new permissions from their next request.
pub async fn save(
    db: &TenantDb,
    actor: &Actor,
    held: &[Permission],
    role_id: Option<&str>,
    form: RoleForm,
) -> Result<TenantRole> {
    let (name, wanted) = (address::name("role's name", &form.role_name)?, permissions::checked(form.permissions)?);
    let role = custom((role_id.map_or_else(|| Id::generate().to_string(), str::to_owned), name, Json(wanted)));
    let mut tx = db.begin().await?;
    let before = match role_id {
        Some(id) => editable(&mut tx, held, id).await?.permissions,
        None if tx.scalar::<i64>(sql!("SELECT COUNT(*) FROM roles WHERE tenant_id = $tenant")).await? >= MAX_ROLES => {
            return Err(Error::invalid("too_many_roles", format!("A tenant can make at most {MAX_ROLES} roles.")));
        }
        None => Vec::new(),
    };
    role.check_within(held)?;
    let folded = fold(&role.role_name);
    let taken = || Error::conflict("role_exists", format!("There is a role named {} already.", role.role_name));
    if roles::ALL.iter().any(|built_in| fold(built_in.role_name) == folded) {
        return Err(taken());
    }
    let text = "INSERT INTO roles (tenant_id, role_id, role_name, role_name_fold, permissions) VALUES ($tenant, $1, $2, $3, $4)
                ON CONFLICT (tenant_id, role_id) DO UPDATE SET role_name = $2, role_name_fold = $3, permissions = $4";
    match tx.execute(sql!(text, role.role_id, role.role_name, folded, Json(&role.permissions))).await {
        Err(postern_store::Error::Duplicate(_)) => return Err(taken()),
        saved => saved?,
    };
    let only_in = |one: &[Permission], other: &[Permission]| {
        Some(Vec::from_iter(one.iter().copied().filter(|permission| !other.contains(permission))))
            .filter(|list| !list.is_empty())
    };
    let details = json!({
        "role": role.role_id,
        "added": only_in(&role.permissions, &before),
        "removed": only_in(&before, &role.permissions),
    });
    let action = if role_id.is_some() { "role.changed" } else { "role.created" };
    actor.record(&mut tx, action, &role.role_name, details).await?;
    tx.commit().await?;
    Ok(role)
}

pub async fn remove(db: &TenantDb, actor: &Actor, held: &[Permission], role_id: &str) -> Result<()> {
    let mut tx = db.begin().await?;
    let role = editable(&mut tx, held, role_id).await?;
    let uses: Vec<(String, i64)> = tx.all(sql!(USES, role_id, Time::now())).await?;
    let uses: Vec<_> =
        uses.iter().filter(|(_, count)| *count > 0).map(|(what, count)| format!("{what}: {count}")).collect();
    if !uses.is_empty() {
        let detail = format!("The role {} is still in use ({}).", role.role_name, uses.join(", "));
        return Err(Error::conflict("role_in_use", detail));
    }
    tx.execute(sql!("DELETE FROM roles WHERE tenant_id = $tenant AND role_id = $1", role_id)).await?;
    actor.record(&mut tx, "role.deleted", &role.role_name, json!({ "role": role_id })).await?;
    Ok(tx.commit().await?)
}
