//! A tenant's webhooks, and their secrets.

use axum::http::HeaderValue;
use base64::{Engine, prelude::BASE64_STANDARD};
use postern_plugin_sdk::ErrorKind;
use postern_store::{Id, TenantDb, Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;
use utoipa::ToSchema;

use crate::{
    access::secrets,
    address,
    audit::Actor,
    error::{Error, Result},
    node::Node,
    outbound::allowed::shown,
};

pub(super) const SECRETS: &str = "webhook secrets";
pub(super) const CREDENTIALS: &str = "webhook credentials";
const MAX_WEBHOOKS: usize = 10;
const MAX_BYTES: usize = 2000;

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct Webhook {
    pub id: Id,
    pub name: String,
    pub url: String,
    /// From 1 to 5. Milder events are not sent.
    pub min_severity: i64,
    pub is_enabled: bool,
    pub has_authorization: bool,
    /// Since when, and why, every attempt has failed.
    pub failing_since: Option<Time>,
    pub error: Option<String>,
    pub delivered_at: Option<Time>,
    #[serde(skip)]
    pub(super) secret: Vec<u8>,
    #[serde(skip)]
    pub(super) credential: Option<Vec<u8>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WebhookForm {
    name: String,
    #[schema(example = "https://siem.example/postern")]
    url: String,
    /// 1 when left out.
    min_severity: Option<i64>,
    /// True when left out.
    is_enabled: Option<bool>,
    /// The Authorization header's value; never returned. Empty removes it. Left out, it stays while the URL's origin does.
    authorization: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct WebhookSecret {
    pub id: Id,
    /// Shown only this once.
    pub secret: String,
}

pub async fn list(db: &TenantDb) -> Result<Vec<Webhook>> {
    let text =
        "SELECT *, credential IS NOT NULL AS has_authorization FROM webhooks WHERE tenant_id = $tenant ORDER BY id";
    Ok(db.all(sql!(text)).await?)
}

pub async fn find(db: &TenantDb, id: Id) -> Result<Webhook> {
    list(db).await?.into_iter().find(|webhook| webhook.id == id).ok_or_else(|| Error::not_found("webhook"))
}

struct Checked {
    name: String,
    url: Url,
    min_severity: i64,
    is_enabled: bool,
    credential: Option<Vec<u8>>,
}

impl Checked {
    async fn new(node: &Node, id: Id, form: WebhookForm, old: Option<Webhook>) -> Result<Self> {
        let (name, min_severity) = (address::name("webhook's name", &form.name)?, form.min_severity.unwrap_or(1));
        if !(1..=5).contains(&min_severity) {
            return Err(Error::invalid("invalid_severity", "min_severity is from 1 to 5."));
        }
        let url = checked_url(node, form.url.trim()).await?;
        let is_same_origin = |old: &Webhook| Url::parse(&old.url).is_ok_and(|old| old.origin() == url.origin());
        let credential = match form.authorization.as_deref().map(str::trim) {
            None => old.filter(is_same_origin).and_then(|old| old.credential),
            Some("") => None,
            Some(value) if value.len() <= MAX_BYTES && value.is_ascii() && HeaderValue::from_str(value).is_ok() => {
                Some(node.key.seal(CREDENTIALS, id, &value))
            }
            Some(_) => {
                let detail =
                    format!("The Authorization header must be one line of up to {MAX_BYTES} ASCII characters.");
                return Err(Error::invalid("invalid_authorization", detail));
            }
        };
        Ok(Self { name, url, min_severity, is_enabled: form.is_enabled.unwrap_or(true), credential })
    }

    fn details(&self) -> serde_json::Value {
        json!({ "to": shown(&self.url), "min_severity": self.min_severity, "is_enabled": self.is_enabled })
    }
}

/// Says at once what every delivery would be refused for. A name that does not resolve yet may do so later.
async fn checked_url(node: &Node, typed: &str) -> Result<Url> {
    let invalid = |detail: &str| Error::invalid("invalid_url", detail);
    let url = Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https") && typed.len() <= MAX_BYTES);
    let url = url.ok_or_else(|| invalid("The URL must begin with https:// and have at most 2,000 characters."))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(invalid("Put a name and password in the Authorization header, not in the URL."));
    }
    let is_private = match node
        .outbound
        .resolve(url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
        .await
    {
        Ok(resolved) => resolved.is_private,
        Err(error) if error.kind == ErrorKind::Denied => {
            return Err(Error::invalid("address_denied", format!("{}.", error.message)));
        }
        Err(_) => false,
    };
    if url.scheme() == "http" && !is_private {
        return Err(invalid("Use https://. Plain HTTP is only for private addresses that an operator has permitted."));
    }
    Ok(url)
}

/// The secret as it is shown, and as it is stored.
fn new_secret(node: &Node, id: Id) -> (WebhookSecret, Vec<u8>) {
    let key = secrets::random_bytes();
    (WebhookSecret { id, secret: format!("whsec_{}", BASE64_STANDARD.encode(key)) }, node.key.seal(SECRETS, id, &key))
}

pub async fn create(node: &Node, db: &TenantDb, actor: &Actor, form: WebhookForm) -> Result<WebhookSecret> {
    if list(db).await?.len() >= MAX_WEBHOOKS {
        return Err(Error::invalid("too_many_webhooks", format!("A tenant can have at most {MAX_WEBHOOKS} webhooks.")));
    }
    let id = Id::generate();
    let (new, (secret, sealed)) = (Checked::new(node, id, form, None).await?, new_secret(node, id));
    let mut tx = db.begin().await?;
    let text = "INSERT INTO webhooks (tenant_id, id, name, url, min_severity, is_enabled, credential, secret)
                VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7)";
    let (url, credential) = (new.url.as_str(), new.credential.as_deref());
    tx.execute(sql!(text, id, new.name, url, new.min_severity, new.is_enabled, credential, sealed.as_slice())).await?;
    actor.record(&mut tx, "webhook.created", &new.name, new.details()).await?;
    tx.commit().await?;
    Ok(secret)
}

pub async fn update(node: &Node, db: &TenantDb, actor: &Actor, id: Id, form: WebhookForm) -> Result<()> {
    let new = Checked::new(node, id, form, Some(find(db, id).await?)).await?;
    let mut tx = db.begin().await?;
    let text = "UPDATE webhooks SET name = $2, url = $3, min_severity = $4, is_enabled = $5, credential = $6
                WHERE tenant_id = $tenant AND id = $1";
    let (url, credential) = (new.url.as_str(), new.credential.as_deref());
    tx.execute(sql!(text, id, new.name, url, new.min_severity, new.is_enabled, credential)).await?;
    actor.record(&mut tx, "webhook.changed", &new.name, new.details()).await?;
    Ok(tx.commit().await?)
}

/// The old one signs nothing more, retries included.
pub async fn replace_secret(node: &Node, db: &TenantDb, actor: &Actor, id: Id) -> Result<WebhookSecret> {
    let (webhook, (secret, sealed)) = (find(db, id).await?, new_secret(node, id));
    let mut tx = db.begin().await?;
    let text = "UPDATE webhooks SET secret = $2 WHERE tenant_id = $tenant AND id = $1";
    tx.execute(sql!(text, id, sealed.as_slice())).await?;
    actor.record(&mut tx, "webhook.secret_replaced", &webhook.name, json!({})).await?;
    tx.commit().await?;
    Ok(secret)
}

pub async fn remove(db: &TenantDb, actor: &Actor, id: Id) -> Result<()> {
    let webhook = find(db, id).await?;
    let mut tx = db.begin().await?;
    tx.execute(sql!("DELETE FROM webhooks WHERE tenant_id = $tenant AND id = $1", id)).await?;
    actor.record(&mut tx, "webhook.deleted", &webhook.name, json!({})).await?;
    Ok(tx.commit().await?)
}
