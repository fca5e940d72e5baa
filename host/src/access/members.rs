//! Which accounts belong to a tenant, and in what role.

use postern_store::{DeploymentDb, Id, TenantDb, Time, sql};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{
    accounts::Account,
    roles::{self, Role},
};
use crate::{
    audit::Actor,
    error::{Error, Result},
};

#[derive(Serialize, ToSchema, sqlx_macros::FromRow)]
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
    pub role: Role,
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
    let access = |(tenant_id, name, is_sample, role_id): (_, _, _, Option<String>)| {
        let role = role_id.filter(|_| !account.is_operator).map_or(Ok(roles::ADMIN), |id| roles::find(&id))?;
        Ok(Access { tenant_id, name, is_sample, role, standing: Default::default() })
    };
    let own = rows.into_iter().map(access).collect::<Result<_>>()?;
    super::standing::complete(db, account, own).await
}

pub async fn list(db: &TenantDb) -> Result<Vec<Member>> {
    let text = "SELECT id, email, name, role_id, memberships.created_at AS joined_at
                FROM memberships JOIN accounts ON id = account_id WHERE tenant_id = $tenant ORDER BY email";
    Ok(db.all(sql!(text)).await?)
}

/// Gives a member another role, or with `None` removes them. The last admin stays.
pub async fn change(db: &TenantDb, actor: &Actor, account: Id, role: Option<Role>) -> Result<()> {
    let mut tx = db.begin().await?;
    // Locks the tenant's row, so that two admins cannot remove each other at once.
    tx.execute(sql!("UPDATE tenants SET revision = revision WHERE id = $tenant")).await?;
    let text =
        "SELECT email, role_id FROM memberships JOIN accounts ON id = account_id WHERE tenant_id = $tenant AND id = $1";
    let (email, old_role): (String, String) =
        tx.optional(sql!(text, account)).await?.ok_or_else(|| Error::not_found("member"))?;
    let role_id = role.map(|role| role.role_id);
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
    let action = if role.is_some() { "member.role_changed" } else { "member.removed" };
    actor.record(&mut tx, action, &email, json!({ "from": old_role, "to": role_id })).await?;
    Ok(tx.commit().await?)
}
