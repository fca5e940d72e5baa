//! On whose behalf a schedule, a running query or a task acts. Their rights are looked up each time, never remembered.

use axum::http::StatusCode;
use postern_store::{Id, TenantDb, sql};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{accounts::Account, api_tokens, members, roles::Permission, tenant_roles::TenantRole};
use crate::{
    audit::{Actor, ActorKind},
    error::{Error, Result},
};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Owner {
    /// An account's or a token's.
    pub id: Id,
    pub name: String,
    pub is_token: bool,
}

impl Owner {
    /// Who they are in this tenant now. Refuses unless they still hold every permission in `needed`.
    pub async fn rights(&self, db: &TenantDb, needed: &[Permission]) -> Result<(Actor, TenantRole)> {
        let refusal = |cause: &str| {
            Error::refused(StatusCode::FORBIDDEN, "owner_lacks_rights", format!("Its owner, {}, {cause}.", self.name))
        };
        let (kind, role) = self.standing(db).await?.ok_or_else(|| refusal("no longer has access"))?;
        match needed.iter().find(|permission| !role.permissions.contains(permission)) {
            Some(missing) => Err(refusal(&format!("no longer has the permission {missing}"))),
            None => Ok((Actor::new(kind, &self.name).on_behalf_of(self), role)),
        }
    }

    async fn standing(&self, db: &TenantDb) -> Result<Option<(ActorKind, TenantRole)>> {
        if self.is_token {
            let token = api_tokens::find(db, self.id).await?.filter(|token| !token.has_expired());
            let Some(token) = token else { return Ok(None) };
            return Ok(Some((ActorKind::ApiToken, token.role(&db.deployment()).await?)));
        }
        let deployment = db.deployment();
        let text = "SELECT id, email, name, is_operator FROM accounts WHERE id = $1";
        let Some(account) = deployment.optional::<Account>(sql!(text, self.id)).await? else { return Ok(None) };
        let open = members::access_of(&deployment, &account).await?;
        let role = open.into_iter().find(|access| access.tenant_id == db.tenant_id()).map(|access| access.role);
        Ok(role.map(|role| (if account.is_operator { ActorKind::Operator } else { role.actor_kind }, role)))
    }
}
