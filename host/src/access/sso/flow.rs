//! The authorisation code flow. What lies between its halves is a sealed cookie, so any node can finish it, and only
//! in the browser that began it.

use std::{net::IpAddr, time::Duration};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use postern_store::{Id, TenantDb, Time, fold, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use subtle::ConstantTimeEq;

use super::{
    identities,
    oidc::{self, Challenge, Client},
    provider::{self, Provider},
};
use crate::{
    access::{invitations, sessions, throttle},
    address,
    audit::{Actor, ActorKind},
    brands,
    error::{Error, Result},
    node::Node,
    sender::history::domain_of,
    settings,
};

pub const LIFETIME: Duration = Duration::from_secs(10 * 60);
const SEALED_AS: &str = "sign-in cookies";
/// A cookie holds 4 kB.
const MAX_NEXT_BYTES: usize = 2000;

#[derive(Serialize, Deserialize)]
pub struct Pending {
    challenge: Challenge,
    issuer: String,
    expires_at: Time,
    /// A path of this site.
    pub next: Option<String>,
}

/// The query with which the provider sends the browser back.
#[derive(Deserialize, utoipa::IntoParams)]
pub struct ProviderAnswer {
    state: Option<String>,
    code: Option<String>,
    error: Option<String>,
}

/// Each tenant has its own. With a shared one, a tenant's provider could pass the browser on to another tenant's, and
/// then be sent the code that came back.
pub async fn redirect_uri(db: &TenantDb) -> Result<String> {
    Ok(format!("{}/api/v1/auth/sso/callback/{}", portal_url(db).await?, db.tenant_id()))
}

/// Where the tenant's sign-ins begin and end: at its brand's host name, if that has one.
async fn portal_url(db: &TenantDb) -> Result<String> {
    let base_url = settings::base_url(&db.deployment()).await?;
    Ok(brands::assigned_to(db).await?.url(&base_url))
}

/// Gives the provider's URL, the cookie's value and the portal's URL. `organisation` is a tenant's name, or an address
/// in its domains.
pub async fn begin(
    node: &Node,
    organisation: &str,
    next: Option<String>,
    peer: IpAddr,
) -> Result<(String, String, String)> {
    throttle::count_sso_step(&node.store.deployment(), peer).await?;
    let (db, provider) = find(node, organisation).await?;
    let challenge = Challenge::new(redirect_uri(&db).await?);
    let url = match Client::discover(node, &provider).await.and_then(|client| client.authorization_url(&challenge)) {
        Ok(url) => url,
        Err(error) => {
            // The cause can describe the operator's network, so it is not for a stranger.
            record_failure(&db, peer, &error).await?;
            return Err(oidc::failed("The identity provider cannot be used. The tenant's audit log has the cause."));
        }
    };
    let next = next.filter(|next| is_own_path(next));
    let pending = Pending { challenge, issuer: provider.issuer, expires_at: Time::now() + LIFETIME, next };
    let cookie = BASE64_URL_SAFE_NO_PAD.encode(node.key.seal(SEALED_AS, db.tenant_id(), &pending));
    Ok((url, cookie, portal_url(&db).await?))
}

/// The sign-in that this browser began with this tenant, if that is the one being answered.
pub fn resume(node: &Node, tenant: Id, cookie: &str, answer: &ProviderAnswer) -> Option<Pending> {
    let pending: Pending = node.key.unseal(SEALED_AS, tenant, &BASE64_URL_SAFE_NO_PAD.decode(cookie).ok()?).ok()?;
    let is_same = pending.challenge.state.as_bytes().ct_eq(answer.state.as_ref()?.as_bytes());
    (bool::from(is_same) && pending.expires_at > Time::now()).then_some(pending)
}

/// Gives the new session's token. The cause of a refusal goes to the tenant's audit log.
pub async fn finish(
    node: &Node,
    tenant: Id,
    pending: &Pending,
    answer: ProviderAnswer,
    peer: IpAddr,
) -> Result<String> {
    throttle::count_sso_step(&node.store.deployment(), peer).await?;
    let db = node.store.tenant(tenant);
    let provider = provider::load(&db).await?.filter(|provider| provider.issuer == pending.issuer);
    let provider = provider.ok_or_else(replaced)?;
    let outcome = sign_in(node, &db, &provider, &pending.challenge, answer, peer).await;
    if let Err(error @ Error::Refused { .. }) = &outcome {
        record_failure(&db, peer, error).await?;
    }
    outcome
}

async fn sign_in(
    node: &Node,
    db: &TenantDb,
    provider: &Provider,
    challenge: &Challenge,
    answer: ProviderAnswer,
    peer: IpAddr,
) -> Result<String> {
    let Some(code) = answer.code else {
        let reason: String = answer.error.unwrap_or_default().chars().take(100).collect();
        return Err(Error::invalid("denied", format!("The provider did not sign the user in ({reason}).")));
    };
    let secret = provider::secret(node, db, provider).await?.ok_or_else(replaced)?;
    let claims = Client::discover(node, provider).await?.redeem(&secret, challenge, &code).await?;
    invitations::drop_unbacked(db).await?;
    let mut tx = db.begin().await?;
    // The provider chooses how long it takes to answer, and may have been removed meanwhile. This also locks its row.
    let text = "UPDATE sso_providers SET issuer = issuer WHERE tenant_id = $tenant AND issuer = $1 AND client_id = $2";
    if tx.execute(sql!(text, provider.issuer, provider.client_id)).await? == 0 {
        return Err(replaced());
    }
    let account = identities::member(&mut tx, provider, &claims).await?;
    let token = sessions::start_confined(&mut tx, &account, peer).await?;
    tx.commit().await?;
    Ok(token)
}

async fn find(node: &Node, organisation: &str) -> Result<(TenantDb, Provider)> {
    let email = address::email(organisation).unwrap_or_default();
    let text =
        "SELECT id FROM tenants WHERE name_fold = $1 UNION SELECT tenant_id FROM tenant_domains WHERE domain = $2";
    let tenants: Vec<Id> =
        node.store.deployment().column(sql!(text, fold(organisation.trim()), domain_of(&email))).await?;
    // Tenants can list any domain, so a guess among several could send the person to a stranger's provider.
    let [tenant] = tenants[..] else {
        let detail = "No single organisation goes by that. Enter its name, as your administrator gave it.";
        return Err(Error::invalid("no_provider", detail));
    };
    let db = node.store.tenant(tenant);
    let provider = provider::load(&db).await?;
    Ok((db, provider.ok_or_else(|| Error::invalid("no_provider", "That organisation has no single sign-on."))?))
}

async fn record_failure(db: &TenantDb, peer: IpAddr, error: &Error) -> Result<()> {
    let visitor = Actor::new(ActorKind::Visitor, peer.to_string());
    visitor.record_alone(db, "sso.failed", "", json!({ "cause": error.to_string() })).await
}

fn replaced() -> Error {
    Error::conflict("expired", "The provider was replaced during the sign-in.")
}

fn is_own_path(next: &str) -> bool {
    next.starts_with('/')
        && !next.starts_with("//")
        && next.len() <= MAX_NEXT_BYTES
        && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}
