//! The SMTP relay, which the operator sets for the whole deployment.

use std::net::IpAddr;

use axum::http::StatusCode;
use postern_store::{DeploymentDb, Id, Json, sql, words};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{Mail, compose, smtp};
use crate::{
    address,
    audit::Actor,
    brands,
    error::{Error, Result},
    node::Node,
    outbound::tls,
    settings,
};

pub const MISSING: &str = "No SMTP relay is set. An operator can set one under Mail relay.";
const SETTING: &str = "smtp_relay";
const SEALED_AS: &str = "relay passwords";

words! {
    pub enum Security {
        None = "none",
        /// Required: without it, nothing is sent.
        StartTls = "starttls",
        /// From the first byte, usually on port 465.
        Tls = "tls",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = SmtpRelay)]
pub struct Relay {
    pub host: String,
    pub port: u16,
    pub security: Security,
    /// The sender's address, for brands that have none. The name beside it is each tenant's brand.
    #[schema(example = "postern@example.com")]
    pub from: String,
    pub username: Option<String>,
    /// A certificate authority in PEM, trusted beside the system's.
    pub authority: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct RelayForm {
    #[serde(flatten)]
    pub relay: Relay,
    /// Never returned. Left out, the stored one is kept, as long as the server and the user stay the same.
    pub password: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub relay: Relay,
    /// Encrypted, in hex.
    password: Option<String>,
}

impl Stored {
    pub fn password(&self, node: &Node) -> Result<Option<String>> {
        let Some(sealed) = &self.password else { return Ok(None) };
        Ok(Some(node.key.unseal(SEALED_AS, Id(0), &hex::decode(sealed).map_err(anyhow::Error::from)?)?))
    }
}

pub async fn read(db: &DeploymentDb) -> Result<Option<Stored>> {
    Ok(settings::get(db, SETTING).await?.map(|json| serde_json::from_str(&json)).transpose()?)
}

pub async fn has_relay(db: &DeploymentDb) -> Result<bool> {
    Ok(settings::get(db, SETTING).await?.is_some())
}

pub async fn require_relay(db: &DeploymentDb) -> Result<()> {
    if has_relay(db).await? { Ok(()) } else { Err(Error::conflict("no_relay", MISSING)) }
}

pub async fn set(node: &Node, actor: &Actor, form: RelayForm) -> Result<()> {
    let stored = checked(node, form).await?;
    let Relay { host, port, security, from, username, .. } = &stored.relay;
    let mut tx = node.store.deployment().begin().await?;
    tx.execute(sql!(settings::UPSERT, SETTING, Json(&stored))).await?;
    let details = json!({ "port": port, "security": security, "from": from, "username": username });
    actor.record_for_operators(&mut tx, "relay.changed", host, details).await?;
    Ok(tx.commit().await?)
}

pub async fn remove(db: &DeploymentDb, actor: &Actor) -> Result<()> {
    let mut tx = db.begin().await?;
    tx.execute(sql!("DELETE FROM settings WHERE name = $1", SETTING)).await?;
    actor.record_for_operators(&mut tx, "relay.removed", "", json!({})).await?;
    Ok(tx.commit().await?)
}

/// Sends one mail with settings that need not be saved yet, and gives the relay's own words if it fails.
pub async fn test(node: &Node, actor: &Actor, form: RelayForm, to: &str) -> Result<()> {
    let stored = checked(node, form).await?;
    let mail = Mail::new(to, "A test of the mail relay")
        .paragraph("The relay works: reports, alerts and sign-in links can be sent.")
        .facts([("Relay", &stored.relay.host), ("Tested by", &actor.name)]);
    let brand = brands::load(&node.store.deployment(), brands::DEFAULT_ID).await?;
    let message = compose::message(Id::generate(), &mail, &stored.relay.from, &brand, Vec::new())?;
    let outcome = smtp::send(node, &stored.relay, stored.password(node)?, &message).await;
    let mut tx = node.store.deployment().begin().await?;
    let details = json!({ "to": to, "is_sent": outcome.is_ok() });
    actor.record_for_operators(&mut tx, "relay.tested", &stored.relay.host, details).await?;
    tx.commit().await?;
    outcome.map_err(|unsent| Error::refused(StatusCode::UNPROCESSABLE_ENTITY, "relay_failed", unsent.cause))
}

async fn checked(node: &Node, RelayForm { mut relay, password }: RelayForm) -> Result<Stored> {
    let invalid = |detail: &str| Error::invalid("invalid_relay", detail);
    let filled = |text: Option<String>| text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    let literal = relay.host.trim().trim_matches(['[', ']']).parse::<IpAddr>().ok();
    relay.host = literal.map_or_else(|| address::domain(&relay.host), |ip| Ok(ip.to_string()))?;
    relay.from = compose::parse_address(&relay.from)?.to_string();
    relay.username = filled(relay.username);
    relay.authority = filled(relay.authority);
    if relay.port == 0 {
        return Err(invalid("The port must be from 1 to 65535."));
    }
    if relay.authority.as_deref().is_some_and(|pem| tls::parse_certificates(pem).is_err()) {
        return Err(invalid("The authority is not a certificate in PEM."));
    }
    if relay.username.is_none() {
        return Ok(Stored { relay, password: None });
    }
    let is_this_machine = relay.host == "localhost" || literal.is_some_and(|ip| ip.is_loopback());
    if relay.security == Security::None && !is_this_machine {
        return Err(invalid("A password is not sent to another machine without TLS."));
    }
    let is_same = |old: &Stored| {
        (&old.relay.host, old.relay.port, &old.relay.username) == (&relay.host, relay.port, &relay.username)
    };
    let password = match password.filter(|typed| !typed.is_empty()) {
        Some(typed) => Some(hex::encode(node.key.seal(SEALED_AS, Id(0), &typed))),
        None => read(&node.store.deployment()).await?.filter(is_same).and_then(|old| old.password),
    };
    if password.is_none() {
        return Err(invalid("Enter the password. A stored one is kept only for the same host, port and user."));
    }
    Ok(Stored { relay, password })
}
