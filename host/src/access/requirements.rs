//! What a tenant asks of those who sign in with a password. It is checked at every request, so a change applies at once.

use axum::http::StatusCode;
use postern_store::{TenantDb, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{owner::Owner, roles, sessions::Session, totp};
use crate::{
    audit::{Actor, ActorKind},
    error::{Error, Result},
};

#[derive(Default, Serialize, Deserialize, ToSchema, postern_store::Row)]
#[schema(as = SignInRequirements)]
pub struct Requirements {
    /// A password opens the tenant only for an account with two-step sign-in.
    pub requires_totp: bool,
    /// A member's password does not open the tenant. Operators are exempt.
    pub requires_sso: bool,
}

pub async fn load(db: &TenantDb) -> Result<Requirements> {
    Ok(db.optional(sql!("SELECT * FROM sign_in_requirements WHERE tenant_id = $tenant")).await?.unwrap_or_default())
}

pub async fn save(db: &TenantDb, actor: &Actor, owner: &Owner, new: Requirements) -> Result<()> {
    let mut tx = db.begin().await?;
    if new.requires_sso {
        let text = "SELECT EXISTS (SELECT 1 FROM sso_providers WHERE tenant_id = $tenant),
                           EXISTS (SELECT 1 FROM sso_identities WHERE tenant_id = $tenant AND account_id = $1)";
        let (has_provider, has_used_it): (bool, bool) = tx.one(sql!(text, owner.id)).await?;
        if !has_provider {
            return Err(Error::conflict("no_provider", "Set up single sign-on before you require it."));
        }
        if owner.is_token {
            let text = "SELECT EXISTS (SELECT 1 FROM sso_identities i
                            JOIN memberships m ON m.tenant_id = i.tenant_id AND m.account_id = i.account_id
                            WHERE i.tenant_id = $tenant AND m.role_id = $1)";
            if !tx.scalar::<bool>(sql!(text, roles::ADMIN.role_id)).await? {
                let detail = "An admin must sign in through single sign-on once before it is required.";
                return Err(Error::conflict("sso_untried", detail));
            }
        } else if !has_used_it && actor.kind != ActorKind::Operator {
            let detail = "Sign in through single sign-on once before you require it, or you could lock yourself out.";
            return Err(Error::conflict("sso_untried", detail));
        }
    }
    let text = "INSERT INTO sign_in_requirements (tenant_id, requires_totp, requires_sso) VALUES ($tenant, $1, $2)
                ON CONFLICT (tenant_id) DO UPDATE SET requires_totp = $1, requires_sso = $2";
    tx.execute(sql!(text, new.requires_totp, new.requires_sso)).await?;
    actor.record(&mut tx, "sign_in.requirements_changed", "", json!(new)).await?;
    Ok(tx.commit().await?)
}

/// Refuses a session that the tenant does not accept.
pub async fn admit(db: &TenantDb, session: &Session) -> Result<()> {
    if session.provider_tenant.is_some() {
        return Ok(());
    }
    let (required, account) = (load(db).await?, &session.account);
    let refusal = |code, detail: &str| Err(Error::refused(StatusCode::FORBIDDEN, code, detail));
    // Whoever gets in without being a member is staff from outside, whom the tenant's provider does not know.
    let is_member = "SELECT EXISTS (SELECT 1 FROM memberships WHERE tenant_id = $tenant AND account_id = $1)";
    if required.requires_sso && !account.is_operator && db.scalar::<bool>(sql!(is_member, account.id)).await? {
        return refusal("sso_required", "This tenant requires single sign-on.");
    }
    if required.requires_totp && !totp::status(&db.deployment(), account).await?.is_enabled {
        return refusal("totp_required", "This tenant requires two-step sign-in. Turn it on under Your account.");
    }
    Ok(())
}
