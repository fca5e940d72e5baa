//! What a tenant's terms and its MSP add to a role, and take from it.

use axum::http::StatusCode;
use postern_store::{DeploymentDb, Id, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    accounts::Account,
    members::Access,
    roles::{self, Permission, Role},
};
use crate::{
    audit::ActorKind,
    error::{Error, Result},
    tenants::{TenantContext, suspension},
};

/// With these a technician could make access that is not a technician's, and that outlasts the grant.
const FROM_TECHNICIANS: &[Permission] =
    &[Permission::ManageMembers, Permission::ManageTokens, Permission::ManageTenant, Permission::ManageWebhooks];
/// A managed service's provider has these to itself.
const FROM_MANAGED_CUSTOMERS: &[Permission] = &[Permission::ManagePolicies, Permission::ManageApps];

#[derive(Default, Serialize, ToSchema)]
pub struct Standing {
    pub is_msp: bool,
    /// The MSP as whose technician the account is here.
    pub technician_of: Option<String>,
    #[serde(skip)]
    pub msp_id: Option<Id>,
    /// Permissions that do not count here, even if the role has them.
    pub withheld: Vec<Permission>,
    /// Set while the tenant, or a technician's MSP, is suspended, which shuts out all but operators.
    pub suspension: Option<String>,
}

fn withheld(kind: ActorKind, is_managed_service: bool) -> &'static [Permission] {
    match kind {
        ActorKind::Operator => &[],
        ActorKind::Technician => FROM_TECHNICIANS,
        _ if is_managed_service => FROM_MANAGED_CUSTOMERS,
        _ => &[],
    }
}

pub fn check(tenant: &TenantContext, kind: ActorKind, permission: Permission) -> Result<()> {
    if !withheld(kind, tenant.terms.is_managed_service).contains(&permission) {
        return Ok(());
    }
    let detail = if kind == ActorKind::Technician {
        format!("A technician never has the permission {permission}.")
    } else {
        format!("{} is a managed service, so only its provider has the permission {permission}.", tenant.name)
    };
    Err(Error::refused(StatusCode::FORBIDDEN, "forbidden", detail))
}

#[derive(postern_store::Row)]
struct Row {
    id: Id,
    name: String,
    is_sample: bool,
    is_msp: bool,
    is_managed_service: bool,
    suspended_at: Option<Time>,
    suspension_reason: String,
    msp_id: Option<Id>,
    msp_name: Option<String>,
    /// Set while the MSP is suspended.
    msp_reason: Option<String>,
    granted_role: Option<String>,
}

/// Adds the tenants that the account has as a technician to those that it has in its own right, which go first.
pub(super) async fn complete(db: &DeploymentDb, account: &Account, mut own: Vec<Access>) -> Result<Vec<Access>> {
    let statement = sql!(
        "SELECT t.id, t.name, t.is_sample, t.is_msp, t.is_managed_service, t.suspended_at, t.suspension_reason,
                m.id AS msp_id, m.name AS msp_name, g.role_id AS granted_role,
                CASE WHEN m.suspended_at IS NOT NULL THEN m.suspension_reason END AS msp_reason
         FROM tenants t LEFT JOIN tenants m ON m.id = t.managed_by
         LEFT JOIN technician_grants g ON g.tenant_id = m.id AND g.account_id = $1 AND g.customer_id = t.id
         WHERE $2 OR g.role_id IS NOT NULL OR t.id IN (SELECT tenant_id FROM memberships WHERE account_id = $1)
         ORDER BY t.is_sample, t.name_fold",
        account.id,
        account.is_operator
    );
    let mut all = Vec::new();
    for row in db.all::<Row>(statement).await? {
        let (role, technician_of) = match (own.iter().position(|access| access.tenant_id == row.id), row.granted_role) {
            (Some(at), _) => (own.swap_remove(at).role, None),
            (None, Some(id)) => (Role { actor_kind: ActorKind::Technician, ..roles::find(&id)? }.into(), row.msp_name),
            (None, None) => continue,
        };
        let kind = if account.is_operator { ActorKind::Operator } else { role.actor_kind };
        let of_tenant = row.suspended_at.map(|_| suspension::notice(&row.name, &row.suspension_reason, kind));
        let of_msp = technician_of.as_ref().zip(row.msp_reason).map(|(msp, why)| suspension::notice(msp, &why, kind));
        let standing = Standing {
            is_msp: row.is_msp,
            msp_id: row.msp_id.filter(|_| technician_of.is_some()),
            technician_of,
            withheld: withheld(kind, row.is_managed_service).to_vec(),
            suspension: of_tenant.or(of_msp),
        };
        all.push(Access { tenant_id: row.id, name: row.name, is_sample: row.is_sample, role, standing });
    }
    Ok(all)
}
