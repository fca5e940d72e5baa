//! A tenant's provider, as its admin set it.

use postern_store::{Json, TenantDb, TenantTx, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;
use utoipa::ToSchema;

use crate::{
    access::{requirements, roles, tenant_roles},
    address,
    audit::{Actor, ActorKind},
    error::{Error, Result},
    node::Node,
};

const SEALED_AS: &str = "single sign-on secrets";
const MAX_DOMAINS: usize = 100;

#[derive(Serialize, Deserialize, ToSchema, postern_store::Row)]
#[schema(as = SsoProvider)]
pub struct Provider {
    #[schema(example = "https://login.example.com")]
    pub issuer: String,
    pub client_id: String,
    /// Only addresses in these can sign in.
    #[schema(value_type = Vec<String>)]
    pub domains: Json<Vec<String>>,
    /// For someone who is neither a member nor invited. Without one, they are refused.
    pub role_id: Option<String>,
    /// Accepts an address of which the provider does not say whether it is verified.
    pub trusts_unmarked_email: bool,
}

#[derive(Deserialize, ToSchema)]
#[schema(as = SsoProviderForm)]
pub struct ProviderForm {
    #[serde(flatten)]
    pub provider: Provider,
    /// Never returned. If it is empty, the stored one is kept, as long as the issuer and the client stay the same.
    pub client_secret: String,
}

pub async fn load(db: &TenantDb) -> Result<Option<Provider>> {
    Ok(db.optional(sql!("SELECT * FROM sso_providers WHERE tenant_id = $tenant")).await?)
}

/// The stored secret, if it was given for this issuer and client.
pub(super) async fn secret(node: &Node, db: &TenantDb, provider: &Provider) -> Result<Option<String>> {
    let text = "SELECT client_secret FROM sso_providers WHERE tenant_id = $tenant AND issuer = $1 AND client_id = $2";
    let sealed = db.column::<Vec<u8>>(sql!(text, provider.issuer, provider.client_id)).await?.pop();
    Ok(sealed.map(|sealed| node.key.unseal(SEALED_AS, db.tenant_id(), &sealed)).transpose()?)
}

/// Normalises the form, and fills in the secret.
pub async fn checked(node: &Node, db: &TenantDb, form: ProviderForm) -> Result<ProviderForm> {
    let (mut provider, invalid) = (form.provider, |detail: &str| Error::invalid("invalid_provider", detail));
    provider.issuer = provider.issuer.trim().to_owned();
    let is_plain = |url: Url| {
        matches!(url.scheme(), "https" | "http")
            && url.username().is_empty()
            && url.password().or(url.query()).or(url.fragment()).is_none()
    };
    if !Url::parse(&provider.issuer).is_ok_and(is_plain) {
        return Err(invalid("The issuer must be a URL such as https://login.example.com, without a query."));
    }
    provider.client_id = address::name("client id", &provider.client_id)?;
    let mut domains = provider.domains.iter().map(|typed| address::domain(typed)).collect::<Result<Vec<_>>>()?;
    domains.sort();
    domains.dedup();
    if !(1..=MAX_DOMAINS).contains(&domains.len()) {
        return Err(invalid(&format!("Name 1 to {MAX_DOMAINS} domains whose addresses may sign in.")));
    }
    provider.domains = Json(domains);
    if let Some(role_id) = &provider.role_id {
        tenant_roles::find(&db.deployment(), db.tenant_id(), role_id).await?;
    }
    let client_secret = match form.client_secret.trim() {
        "" => secret(node, db, &provider).await?.ok_or_else(|| {
            invalid("Enter the client secret. A stored one is kept only for the same issuer and client id.")
        })?,
        typed => typed.to_owned(),
    };
    Ok(ProviderForm { provider, client_secret })
}

pub async fn save(node: &Node, db: &TenantDb, actor: &Actor, form: ProviderForm) -> Result<()> {
    let ProviderForm { provider, client_secret } = checked(node, db, form).await?;
    // Some providers give each client its own subjects.
    let is_another =
        load(db).await?.is_some_and(|old| old.issuer != provider.issuer || old.client_id != provider.client_id);
    let mut tx = if is_another { begin_leaving(db, actor).await? } else { db.begin().await? };
    if let Some(role_id) = &provider.role_id {
        tenant_roles::lock(&mut tx, role_id).await?;
    }
    let sealed = node.key.seal(SEALED_AS, db.tenant_id(), &client_secret);
    tx.execute(sql!(
        "INSERT INTO sso_providers (tenant_id, issuer, client_id, client_secret, domains, role_id, trusts_unmarked_email)
         VALUES ($tenant, $1, $2, $3, $4, $5, $6) ON CONFLICT (tenant_id) DO UPDATE
         SET issuer = $1, client_id = $2, client_secret = $3, domains = $4, role_id = $5, trusts_unmarked_email = $6",
        provider.issuer,
        provider.client_id,
        sealed.as_slice(),
        provider.domains,
        provider.role_id,
        provider.trusts_unmarked_email
    ))
    .await?;
    actor.record(&mut tx, "sso.changed", &provider.issuer, json!(provider)).await?;
    Ok(tx.commit().await?)
}

pub async fn remove(db: &TenantDb, actor: &Actor) -> Result<()> {
    let mut tx = begin_leaving(db, actor).await?;
    let removed = sql!("DELETE FROM sso_providers WHERE tenant_id = $tenant RETURNING issuer");
    if let Some(issuer) = tx.column::<String>(removed).await?.pop() {
        actor.record(&mut tx, "sso.removed", &issuer, json!({})).await?;
    }
    Ok(tx.commit().await?)
}

/// Ends all that rests on the present provider's word. Members stay, and the next provider finds them by address.
async fn begin_leaving(db: &TenantDb, actor: &Actor) -> Result<TenantTx> {
    if requirements::load(db).await?.requires_sso {
        let detail = "Stop requiring single sign-on before you replace or remove its provider.";
        return Err(Error::conflict("sso_in_use", detail));
    }
    let text = "SELECT COUNT(*), COUNT(password_hash) FROM memberships JOIN accounts ON id = account_id
                WHERE tenant_id = $tenant AND role_id = $1";
    let (admins, with_password): (i64, i64) = db.one(sql!(text, roles::ADMIN.role_id)).await?;
    if admins > 0 && with_password == 0 && actor.kind != ActorKind::Operator {
        let detail =
            "No admin has a password, so this could lock them all out. Invite one who does, or ask an operator.";
        return Err(Error::conflict("no_admin_password", detail));
    }
    let mut tx = db.begin().await?;
    tx.execute(sql!("DELETE FROM sso_identities WHERE tenant_id = $tenant")).await?;
    tx.execute(sql!("DELETE FROM sessions WHERE provider_tenant = $tenant")).await?;
    Ok(tx)
}
