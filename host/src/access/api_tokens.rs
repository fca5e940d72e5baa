//! Tokens for programs. Each belongs to one tenant and carries one role, or a part of it.

use postern_store::{DeploymentDb, Id, Json, TenantDb, TenantTx, Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{
    permissions,
    roles::{Permission, Role},
    secrets,
    sessions::TOUCH_INTERVAL,
    tenant_roles::{self, TenantRole},
};
use crate::{
    address,
    audit::Actor,
    error::{Error, Result},
};

/// Lets secret scanners recognise a leaked token.
const PREFIX: &str = "postern_";

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct ApiToken {
    pub id: Id,
    #[serde(skip)]
    pub tenant_id: Id,
    pub name: String,
    pub role_id: String,
    /// It may do only what is both here and in its role. Null for the whole of a built-in role.
    #[schema(value_type = Option<Vec<Permission>>)]
    pub scopes: Option<Json<Vec<Permission>>>,
    pub created_by: String,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    pub last_used_at: Option<Time>,
}

impl ApiToken {
    pub fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|end| end <= Time::now())
    }

    /// Its role as it is now, less what its scopes leave out.
    pub async fn role(&self, db: &DeploymentDb) -> Result<TenantRole> {
        Ok(self.narrow(tenant_roles::find(db, self.tenant_id, &self.role_id).await?))
    }

    fn narrow(&self, mut role: TenantRole) -> TenantRole {
        if let Some(scopes) = &self.scopes {
            role.permissions.retain(|permission| scopes.contains(permission));
        }
        role
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    name: String,
    #[schema(example = "analyst")]
    role_id: String,
    /// Some of the role's permissions. All that it has now when left out.
    scopes: Option<Vec<Permission>>,
    /// Never when left out, unless the caller is a token that expires.
    expires_at: Option<Time>,
}

#[derive(Serialize, ToSchema)]
pub struct IssuedToken {
    pub id: Id,
    /// Shown only this once.
    pub token: String,
}

/// With the whole role and no end, for Postern's own use.
pub async fn issue(tx: &mut TenantTx, actor: &Actor, name: &str, role: Role) -> Result<IssuedToken> {
    insert(tx, actor, NewToken { name: name.into(), role_id: role.role_id.into(), scopes: None, expires_at: None })
        .await
}

/// On behalf of someone who holds `held`. A token's token does not outlive it.
pub async fn issue_within(db: &TenantDb, actor: &Actor, held: &[Permission], new: NewToken) -> Result<IssuedToken> {
    let own_end = match actor.owner.as_ref().filter(|owner| owner.is_token) {
        Some(owner) => find(db, owner.id).await?.ok_or_else(|| Error::not_found("token"))?.expires_at,
        None => None,
    };
    let expires_at = new.expires_at.or(own_end);
    if expires_at.is_some_and(|end| end <= Time::now()) {
        return Err(Error::invalid("invalid_expiry", "expires_at has passed already."));
    }
    if let Some(own_end) = own_end.filter(|&own_end| expires_at > Some(own_end)) {
        let detail = format!("A token cannot outlive the one that issues it, which expires at {own_end}.");
        return Err(Error::invalid("invalid_expiry", detail));
    }
    let mut tx = db.begin().await?;
    let role = tenant_roles::lock(&mut tx, &new.role_id).await?;
    let scopes = new.scopes.map(permissions::checked).transpose()?;
    if let Some(extra) = scopes.iter().flatten().find(|scope| !role.permissions.contains(scope)) {
        return Err(Error::invalid("invalid_scope", format!("The role {} does not have {extra}.", role.role_name)));
    }
    permissions::check_within(held, scopes.as_ref().unwrap_or(&role.permissions), "This token")?;
    // Whoever has the secret must not gain when the role is widened for others.
    let scopes = scopes.or(role.is_custom.then_some(role.permissions));
    let issued = insert(&mut tx, actor, NewToken { name: new.name, role_id: role.role_id, scopes, expires_at }).await?;
    tx.commit().await?;
    Ok(issued)
}

async fn insert(tx: &mut TenantTx, actor: &Actor, new: NewToken) -> Result<IssuedToken> {
    let name = address::name("token's name", &new.name)?;
    let issued = IssuedToken { id: Id::generate(), token: format!("{PREFIX}{}", secrets::generate()) };
    tx.execute(sql!(
        "INSERT INTO api_tokens (tenant_id, id, token_hash, name, role_id, created_by, created_at, scopes, expires_at)
         VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8)",
        issued.id,
        secrets::hash(&issued.token),
        name,
        new.role_id,
        actor.name,
        Time::now(),
        new.scopes.as_ref().map(Json),
        new.expires_at
    ))
    .await?;
    let details = json!({ "role": new.role_id, "scopes": new.scopes, "expires_at": new.expires_at });
    actor.record(tx, "token.created", &name, details).await?;
    Ok(issued)
}

/// `None` also for one that has expired.
pub async fn authenticate(db: &DeploymentDb, secret: &str) -> Result<Option<ApiToken>> {
    let (hash, now) = (secrets::hash(secret), Time::now());
    let token: Option<ApiToken> = db.optional(sql!("SELECT * FROM api_tokens WHERE token_hash = $1", hash)).await?;
    let token = token.filter(|token| !token.has_expired());
    if token.as_ref().is_some_and(|token| token.last_used_at < Some(now - TOUCH_INTERVAL)) {
        db.execute(sql!("UPDATE api_tokens SET last_used_at = $1 WHERE token_hash = $2", now, hash)).await?;
    }
    Ok(token)
}

pub async fn find(db: &TenantDb, id: Id) -> Result<Option<ApiToken>> {
    Ok(db.optional(sql!("SELECT * FROM api_tokens WHERE tenant_id = $tenant AND id = $1", id)).await?)
}

pub async fn list(db: &TenantDb) -> Result<Vec<ApiToken>> {
    Ok(db.all(sql!("SELECT * FROM api_tokens WHERE tenant_id = $tenant ORDER BY id")).await?)
}

/// Only one that may do no more than `held`.
pub async fn revoke(db: &TenantDb, actor: &Actor, held: &[Permission], id: Id) -> Result<()> {
    let mut tx = db.begin().await?;
    let deleted = tx.optional(sql!("DELETE FROM api_tokens WHERE tenant_id = $tenant AND id = $1 RETURNING *", id));
    let token: ApiToken = deleted.await?.ok_or_else(|| Error::not_found("token"))?;
    let role = token.narrow(tenant_roles::lock(&mut tx, &token.role_id).await?);
    permissions::check_within(held, &role.permissions, "This token")?;
    actor.record(&mut tx, "token.revoked", &token.name, json!({})).await?;
    Ok(tx.commit().await?)
}
