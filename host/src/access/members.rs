//! Which accounts belong to a tenant, and in what role.

use postern_store::{DeploymentDb, Id, TenantDb, Time, sql};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{
    accounts::Account,
    roles::{self, Permission},
    tenant_roles::{self, TenantRole},
};
use crate::{
    audit::Actor,
    error::{Error, Result},
};

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct Member {
    /// The account's id.
    pub id: Id,
    pub email: String,
    pub name: String,
    pub role_id: String,
    pub joined_at: Time,
}

/// A tenant that an account can open.
#[derive(Serialize, ToSchema)]
pub struct Access {
    #[serde(skip)]
    pub tenant_id: Id,
    pub name: String,
    pub is_sample: bool,
    #[serde(flatten)]
    pub role: TenantRole,
    pub standing: super::standing::Standing,
}

/// Real tenants first. An operator is an admin of every tenant.
pub async fn access_of(db: &DeploymentDb, account: &Account) -> Result<Vec<Access>> {
    let rows: Vec<(Id, String, bool, Option<String>)> = db
        .all(sql!(
            "SELECT id, name, is_sample, role_id FROM tenants LEFT JOIN memberships ON tenant_id = id AND account_id = $1
             WHERE role_id IS NOT NULL OR $2 ORDER BY is_sample, name_fold",
            account.id,
            account.is_operator
        ))
        .await?;
    let mut open = Vec::new();
    for (tenant_id, name, is_sample, role_id) in rows {
        let role = match role_id.filter(|_| !account.is_operator) {
            Some(id) => tenant_roles::find(db, tenant_id, &id).await?,
            None => roles::ADMIN.into(),
        };
        open.push(Access { tenant_id, name, is_sample, role, standing: Default::default() });
    }
    super::standing::complete(db, account, open).await
}

pub async fn list(db: &TenantDb) -> Result<Vec<Member>> {
    let text = "SELECT id, email, name, role_id, memberships.created_at AS joined_at
                FROM memberships JOIN accounts ON id = account_id WHERE tenant_id = $tenant ORDER BY email";
    Ok(db.all(sql!(text)).await?)
}

/// Gives a member another role, or with `None` removes them. Neither role may have more than `held`, and the last
/// admin stays.
pub async fn change(
    db: &TenantDb,
    actor: &Actor,
    held: &[Permission],
    account: Id,
    role_id: Option<&str>,
) -> Result<()> {
    let mut tx = db.begin().await?;
    // Locks the tenant's row, so that two admins cannot remove each other at once.
    tx.execute(sql!("UPDATE tenants SET revision = revision WHERE id = $tenant")).await?;
    let text =
        "SELECT email, role_id FROM memberships JOIN accounts ON id = account_id WHERE tenant_id = $tenant AND id = $1";
    let (email, old_role): (String, String) =
        tx.optional(sql!(text, account)).await?.ok_or_else(|| Error::not_found("member"))?;
    let from = tenant_roles::grantable(&mut tx, held, &old_role).await?.role_name;
    let to = match role_id {
        Some(id) => Some(tenant_roles::grantable(&mut tx, held, id).await?.role_name),
        None => None,
    };
    tx.execute(match role_id {
        Some(id) => {
            sql!("UPDATE memberships SET role_id = $2 WHERE tenant_id = $tenant AND account_id = $1", account, id)
        }
        None => sql!("DELETE FROM memberships WHERE tenant_id = $tenant AND account_id = $1", account),
    })
    .await?;
    let has_admin = sql!(
        "SELECT EXISTS (SELECT 1 FROM memberships WHERE tenant_id = $tenant AND role_id = $1)",
        roles::ADMIN.role_id
    );
    if old_role == roles::ADMIN.role_id && !tx.scalar::<bool>(has_admin).await? {
        return Err(Error::conflict(
            "last_admin",
            format!("{email} is the only admin. Make someone else an admin first."),
        ));
    }
    let action = if role_id.is_some() { "member.role_changed" } else { "member.removed" };
    actor.record(&mut tx, action, &email, json!({ "from": from, "to": to, "role": role_id })).await?;
    Ok(tx.commit().await?)
}
