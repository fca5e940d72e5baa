//! From a provider's claims to a member of its tenant.

use axum::http::StatusCode;
use postern_store::{Id, TenantTx, Time, sql};
use serde_json::json;

use super::{id_token::Claims, provider::Provider};
use crate::{
    access::accounts::Account,
    address,
    audit::{Actor, ActorKind},
    error::{Error, Result},
    sender::history::domain_of,
};

/// The address finds a member only the first time. From then on the subject does, as an address can change hands.
pub async fn member(tx: &mut TenantTx, provider: &Provider, claims: &Claims) -> Result<Account> {
    let email = accepted_email(provider, claims)?;
    let text = "SELECT id, email, name, FALSE AS is_operator FROM sso_identities JOIN accounts ON id = account_id
                WHERE tenant_id = $tenant AND issuer = $1 AND subject = $2";
    if let Some(account) = tx.optional(sql!(text, provider.issuer, claims.sub)).await? {
        return Ok(account);
    }
    let text = "SELECT id, email, name, FALSE AS is_operator FROM memberships JOIN accounts ON id = account_id
                WHERE tenant_id = $tenant AND email = $1 ORDER BY id LIMIT 1";
    let account: Account = match tx.optional(sql!(text, email)).await? {
        Some(account) => account,
        None => join(tx, provider, email, claims.name.as_deref()).await?,
    };
    let text = "INSERT INTO sso_identities (tenant_id, issuer, subject, account_id) VALUES ($tenant, $1, $2, $3)
                ON CONFLICT DO NOTHING";
    if tx.execute(sql!(text, provider.issuer, claims.sub, account.id)).await? == 0 {
        let detail = format!("{} is bound to another user of the provider. Remove the member first.", account.email);
        return Err(refusal("other_identity", detail));
    }
    Ok(account)
}

/// With an account of the tenant's own, even if somebody has one with that address: its password may be anybody's.
async fn join(tx: &mut TenantTx, provider: &Provider, email: String, name: Option<&str>) -> Result<Account> {
    let text = "DELETE FROM invitations WHERE tenant_id = $tenant AND email = $1 AND expires_at > $2 RETURNING role_id";
    let invited_as = tx.column::<String>(sql!(text, email, Time::now())).await?.pop();
    let role_id = invited_as
        .or_else(|| provider.role_id.clone())
        .ok_or_else(|| refusal("not_a_member", format!("{email} is neither a member nor invited.")))?;
    let name = name.and_then(|name| address::name("name", name).ok()).unwrap_or_else(|| email.clone());
    // What a removed member left behind is not for the next holder of the address.
    tx.execute(sql!("DELETE FROM accounts WHERE provider_tenant = $tenant AND email = $1", email)).await?;
    let account = Account { id: Id::generate(), email, name, is_operator: false };
    let text = "INSERT INTO accounts (id, email, name, provider_tenant, is_operator, created_at)
                VALUES ($1, $2, $3, $tenant, FALSE, $4)";
    tx.execute(sql!(text, account.id, account.email, account.name, Time::now())).await?;
    let text = "INSERT INTO memberships (tenant_id, account_id, role_id, created_at) VALUES ($tenant, $1, $2, $3)";
    tx.execute(sql!(text, account.id, role_id, Time::now())).await?;
    let details = json!({ "role": role_id, "issuer": provider.issuer });
    Actor::new(ActorKind::Visitor, &account.email).record(tx, "member.joined", &account.email, details).await?;
    Ok(account)
}

fn accepted_email(provider: &Provider, claims: &Claims) -> Result<String> {
    let refused = |detail: String| refusal("email_refused", detail);
    let email = claims.email.as_deref().and_then(|email| address::email(email).ok());
    let email = email.ok_or_else(|| refused("The provider gave no email address.".into()))?;
    match claims.is_email_verified() {
        Some(false) => Err(refused(format!("The provider has not verified {email}."))),
        None if !provider.trusts_unmarked_email => {
            Err(refused(format!("The provider does not say whether it has verified {email}.")))
        }
        _ if !provider.domains.iter().any(|domain| domain == domain_of(&email)) => {
            Err(refused(format!("{email} is not in an allowed domain.")))
        }
        _ => Ok(email),
    }
}

fn refusal(code: &'static str, detail: String) -> Error {
    Error::refused(StatusCode::FORBIDDEN, code, detail)
}
