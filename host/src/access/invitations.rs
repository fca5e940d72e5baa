//! One-time set-up links: the only way to an account, a membership or the operator's role.
//!
//! A tenant's link never sets the password of an account that exists, and a membership begins only when its link
//! is used. So an admin of one tenant can neither take over an account nor plant one that another tenant will trust.

use std::{net::IpAddr, time::Duration};

use axum::http::StatusCode;
use postern_store::{DeploymentDb, Id, Json, TenantDb, TenantTx, Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{
    accounts::{self, Account},
    owner::Owner,
    passwords,
    roles::Permission,
    secrets,
    tenant_roles::{self, TenantRole},
    totp,
};
use crate::{
    address,
    audit::Actor,
    error::{Error, Result},
    node::Node,
};

const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct PendingInvitation {
    pub id: Id,
    pub email: String,
    pub role_id: String,
    pub expires_at: Time,
}

/// What a link offers.
#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct Invitation {
    #[serde(skip)]
    id: Id,
    #[serde(skip)]
    pub tenant_id: Option<Id>,
    /// Null for the first operator, who chooses the address.
    pub email: Option<String>,
    /// Null, like `role_id`, when the link makes an operator.
    pub tenant: Option<String>,
    pub role_id: Option<String>,
    /// Of a role that the tenant has made.
    pub role_name: Option<String>,
    /// Whether accepting takes the account's present password rather than a new one.
    pub needs_existing_password: bool,
    /// Whether the tenant has an identity provider, through which the invitation can be accepted without a password.
    #[row(skip)]
    pub has_sso: bool,
}

#[derive(Deserialize, ToSchema)]
pub struct Acceptance {
    pub token: String,
    pub password: String,
    /// Needed when the invitation names no address.
    pub email: Option<String>,
    /// For a new account.
    pub name: Option<String>,
    /// For an account with two-step sign-in.
    pub code: Option<String>,
}

pub fn url(base_url: &str, token: &str) -> String {
    // A fragment reaches no log and no Referer.
    format!("{base_url}/setup#{token}")
}

/// Replaces any earlier invitation of that address to this tenant, and gives the token.
pub async fn invite_member(
    tx: &mut TenantTx,
    actor: &Actor,
    email: &str,
    role: impl Into<TenantRole>,
) -> Result<String> {
    let role: TenantRole = role.into();
    let (email, token) = (address::email(email)?, secrets::generate());
    let text = "SELECT EXISTS (SELECT 1 FROM memberships JOIN accounts ON id = account_id WHERE tenant_id = $tenant AND email = $1)";
    if tx.scalar(sql!(text, email)).await? {
        return Err(Error::conflict("already_member", format!("{email} is already a member.")));
    }
    tx.execute(sql!("DELETE FROM invitations WHERE tenant_id = $tenant AND email = $1", email)).await?;
    tx.execute(sql!(
        "INSERT INTO invitations (id, token_hash, tenant_id, role_id, email, expires_at, inviter)
         VALUES ($1, $2, $tenant, $3, $4, $5, $6)",
        Id::generate(),
        secrets::hash(&token),
        role.role_id,
        email,
        Time::now() + LIFETIME,
        actor.owner.as_ref().map(Json)
    ))
    .await?;
    actor.record(tx, "member.invited", &email, json!({ "role": role.role_id })).await?;
    Ok(token)
}

/// The role with which someone who holds `held` may invite that address. An invitation that it would replace counts too.
pub async fn grantable(tx: &mut TenantTx, held: &[Permission], email: &str, role_id: &str) -> Result<TenantRole> {
    let text = "SELECT role_id FROM invitations WHERE tenant_id = $tenant AND email = $1 AND expires_at > $2";
    if let Some(replaced) = tx.column::<String>(sql!(text, address::email(email)?, Time::now())).await?.pop() {
        tenant_roles::grantable(tx, held, &replaced).await?;
    }
    tenant_roles::grantable(tx, held, role_id).await
}

/// Revokes the open invitations that their inviter could not make today. Call it before any is accepted.
pub async fn drop_unbacked(db: &TenantDb) -> Result<()> {
    let text = "SELECT DISTINCT inviter, role_id FROM invitations
                WHERE tenant_id = $tenant AND inviter IS NOT NULL AND expires_at > $1";
    let open: Vec<(String, String)> = db.all(sql!(text, Time::now())).await?;
    for (inviter, role_id) in open {
        let owner: Owner = serde_json::from_str(&inviter)?;
        let mut needed = tenant_roles::find(&db.deployment(), db.tenant_id(), &role_id).await?.permissions;
        needed.push(Permission::ManageMembers);
        let cause = match owner.rights(db, &needed).await {
            Ok(_) => continue,
            Err(Error::Refused { code: "owner_lacks_rights", detail, .. }) => detail,
            Err(error) => return Err(error),
        };
        let (mut tx, system) = (db.begin().await?, Actor::system());
        let text =
            "DELETE FROM invitations WHERE tenant_id = $tenant AND inviter = $1 AND role_id = $2 RETURNING email";
        let emails: Vec<String> = tx.column(sql!(text, inviter, role_id)).await?;
        for email in emails {
            system.record(&mut tx, "invitation.revoked", &email, json!({ "cause": cause })).await?;
        }
        tx.commit().await?;
    }
    Ok(())
}

/// Only the command line calls this, so its link may also replace a lost password.
pub async fn invite_operator(db: &DeploymentDb, actor: &Actor, email: Option<&str>) -> Result<String> {
    let (email, token) = (email.map(address::email).transpose()?, secrets::generate());
    let target = email.as_deref().unwrap_or_default();
    let mut tx = db.begin().await?;
    tx.execute(sql!("DELETE FROM invitations WHERE tenant_id IS NULL AND COALESCE(email, '') = $1", target)).await?;
    let text = "INSERT INTO invitations (id, token_hash, email, expires_at) VALUES ($1, $2, $3, $4)";
    tx.execute(sql!(text, Id::generate(), secrets::hash(&token), email, Time::now() + LIFETIME)).await?;
    actor.record_for_operators(&mut tx, "operator.invited", target, json!({})).await?;
    tx.commit().await?;
    Ok(token)
}

pub async fn pending(db: &TenantDb) -> Result<Vec<PendingInvitation>> {
    Ok(db
        .all(sql!(
            "SELECT * FROM invitations WHERE tenant_id = $tenant AND expires_at > $1 ORDER BY email",
            Time::now()
        ))
        .await?)
}

pub async fn revoke(db: &TenantDb, actor: &Actor, held: &[Permission], id: Id) -> Result<()> {
    let mut tx = db.begin().await?;
    let text = "DELETE FROM invitations WHERE tenant_id = $tenant AND id = $1 RETURNING email, role_id";
    let (email, role_id): (String, String) =
        tx.optional(sql!(text, id)).await?.ok_or_else(|| Error::not_found("invitation"))?;
    tenant_roles::grantable(&mut tx, held, &role_id).await?;
    actor.record(&mut tx, "invitation.revoked", &email, json!({})).await?;
    Ok(tx.commit().await?)
}

pub async fn inspect(db: &DeploymentDb, token: &str) -> Result<Invitation> {
    let statement = sql!(
        "SELECT invitations.id, tenant_id, email, tenants.name AS tenant, role_id,
                (SELECT role_name FROM roles WHERE roles.tenant_id = invitations.tenant_id AND roles.role_id = invitations.role_id) AS role_name,
                tenant_id IS NOT NULL AND EXISTS (
                    SELECT 1 FROM accounts WHERE accounts.email = invitations.email AND provider_tenant IS NULL
                ) AS needs_existing_password
         FROM invitations LEFT JOIN tenants ON tenants.id = tenant_id WHERE token_hash = $1 AND expires_at > $2",
        secrets::hash(token),
        Time::now()
    );
    db.optional(statement).await?.ok_or_else(used_up)
}

pub async fn accept(node: &Node, acceptance: Acceptance, peer: IpAddr) -> Result<Account> {
    let db = &node.store.deployment();
    let invitation = inspect(db, &acceptance.token).await?;
    if let Some(tenant) = invitation.tenant_id {
        // If this one goes, using it up below fails.
        drop_unbacked(&node.store.tenant(tenant)).await?;
    }
    let email = address::email(invitation.email.as_ref().or(acceptance.email.as_ref()).map_or("", String::as_str))?;
    let (existing, new_hash) = if invitation.needs_existing_password {
        (Some(accounts::authenticate(db, &email, &acceptance.password, peer).await?), None)
    } else {
        // Never looked up for a tenant's link: an account made since the check must fail the insert instead.
        let existing = if invitation.tenant_id.is_none() { accounts::find(db, &email).await? } else { None };
        (existing, Some(passwords::hash(&acceptance.password).await?))
    };
    if let Some(account) = &existing {
        totp::check(node, account, acceptance.code.as_deref()).await?;
    }

    let mut tx = db.begin().await?;
    if tx.execute(sql!("DELETE FROM invitations WHERE id = $1", invitation.id)).await? == 0 {
        return Err(used_up());
    }
    let mut account = match (existing, new_hash) {
        (Some(account), None) => account,
        (Some(account), Some(hash)) => accounts::replace_password(&mut tx, &account, &hash).await.map(|()| account)?,
        (None, hash) => {
            let name = acceptance.name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| email.clone());
            let account =
                Account { id: Id::generate(), name: address::name("name", &name)?, email, is_operator: false };
            let text = "INSERT INTO accounts (id, email, name, password_hash, is_operator, created_at) VALUES ($1, $2, $3, $4, FALSE, $5)";
            tx.execute(sql!(text, account.id, account.email, account.name, hash, Time::now())).await?;
            account
        }
    };

    if let (Some(tenant), Some(role_id)) = (invitation.tenant_id, invitation.role_id) {
        let mut tx = tx.enter(tenant).await?;
        let text = "INSERT INTO memberships (tenant_id, account_id, role_id, created_at) VALUES ($tenant, $1, $2, $3)";
        tx.execute(sql!(text, account.id, role_id, Time::now())).await?;
        let actor = Actor::new(tenant_roles::lock(&mut tx, &role_id).await?.actor_kind, &account.email);
        actor.record(&mut tx, "member.joined", &account.email, json!({ "role": role_id })).await?;
        tx.commit().await?;
    } else {
        account.is_operator = true;
        tx.execute(sql!("UPDATE accounts SET is_operator = TRUE WHERE id = $1", account.id)).await?;
        // The open first-run link ends as soon as there is an operator.
        tx.execute(sql!("DELETE FROM invitations WHERE email IS NULL")).await?;
        account.actor().record_for_operators(&mut tx, "operator.joined", &account.email, json!({})).await?;
        tx.commit().await?;
    }
    Ok(account)
}

fn used_up() -> Error {
    Error::refused(
        StatusCode::NOT_FOUND,
        "invalid_invitation",
        "This link has been used, replaced or has expired. Ask for a new one.",
    )
}
