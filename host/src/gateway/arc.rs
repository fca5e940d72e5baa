//! ARC seals (RFC 8617). Altering a message breaks its sender's signature; the seal tells the next server what the
//! gateway found before that.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use mail_auth::{
    ArcOutput, AuthenticatedMessage, AuthenticationResults, DkimResult,
    arc::ArcSealer,
    common::{
        crypto::{RsaKey, Sha256},
        headers::HeaderWriter,
    },
};
use postern_plugin_sdk::{Authentication, Check};
use postern_store::{Id, sql};
use rustls::pki_types::PrivateKeyDer;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::envelope::Envelope;
use crate::{
    address,
    audit::Actor,
    error::{Error, Result},
    node::Node,
    outbound::assertion::pem_block,
    scan::Facts,
    tenants::{self, TenantContext},
};

const SEAL_PURPOSE: &str = "ARC settings";
const CHAIN_DEADLINE: Duration = Duration::from_secs(10);
const SIGNED_FIELDS: [&str; 9] =
    ["From", "To", "Cc", "Reply-To", "Subject", "Date", "Message-ID", "Content-Type", "DKIM-Signature"];

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ArcSettings {
    #[schema(example = "example.com")]
    domain: String,
    selector: String,
    /// RSA of 2048 bits or more, in PEM. It is never shown again.
    private_key: String,
}

/// What to publish in DNS.
#[derive(Serialize, ToSchema)]
pub struct ArcRecord {
    name: String,
    /// The text of a TXT record.
    value: String,
}

impl ArcSettings {
    fn stored(node: &Node, tenant: &TenantContext) -> Option<Self> {
        let opened = node.key.unseal(SEAL_PURPOSE, tenant.id, tenant.gateway.arc.as_ref()?);
        opened.inspect_err(|error| tracing::warn!("the gateway of {}: {error}", tenant.name)).ok()
    }

    fn key(&self) -> Option<RsaKey<Sha256>> {
        let der =
            ["PRIVATE KEY", "RSA PRIVATE KEY"].into_iter().find_map(|label| pem_block(&self.private_key, label))?;
        RsaKey::from_key_der(PrivateKeyDer::try_from(der).ok()?).ok()
    }
}

pub fn record(node: &Node, tenant: &TenantContext) -> Option<ArcRecord> {
    let settings = ArcSettings::stored(node, tenant)?;
    let key = BASE64_STANDARD.encode(public_key_info(&settings.key()?.public_key()));
    Some(ArcRecord {
        name: format!("{}._domainkey.{}", settings.selector, settings.domain),
        value: format!("v=DKIM1; k=rsa; p={key}"),
    })
}

/// Verifiers expect the key inside an X.509 SubjectPublicKeyInfo. Every length here takes two bytes.
fn public_key_info(rsa_key: &[u8]) -> Vec<u8> {
    const RSA: &[u8] = b"\x30\x0d\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01\x05\x00";
    let tagged =
        |tag: u8, content: Vec<u8>| [&[tag, 0x82][..], &(content.len() as u16).to_be_bytes(), &content].concat();
    tagged(0x30, [RSA, &tagged(0x03, [&[0], rsa_key].concat())].concat())
}

/// `None` turns sealing off.
pub async fn update(
    node: &Node,
    tenant: &TenantContext,
    actor: &Actor,
    mut settings: Option<ArcSettings>,
) -> Result<()> {
    if let Some(settings) = &mut settings {
        settings.domain = address::domain(&settings.domain)?;
        settings.selector = address::domain(&settings.selector)
            .map_err(|_| Error::invalid("invalid_selector", "A selector is a name such as arc2026."))?;
        let unusable =
            || Error::invalid("invalid_key", "The key is no unencrypted RSA key of 2048 bits or more in PEM.");
        settings.key().ok_or_else(unusable)?;
    }
    let sealed = settings.as_ref().map(|settings| node.key.seal(SEAL_PURPOSE, tenant.id, settings));
    let mut tx = node.store.tenant(tenant.id).begin().await?;
    let text = "INSERT INTO gateways (tenant_id, settings, arc) VALUES ($tenant, '{}', $1) ON CONFLICT (tenant_id) DO UPDATE SET arc = $1";
    tx.execute(sql!(text, sealed.as_deref())).await?;
    tenants::mark_changed(&mut tx).await?;
    actor.record(&mut tx, "gateway.arc_changed", "", json!({ "domain": settings.map(|one| one.domain) })).await?;
    Ok(tx.commit().await?)
}

/// Puts a seal in front of the outgoing `parts`, if the tenant has a key and any earlier chain can be verified.
pub async fn seal(
    node: &Node,
    tenant: &TenantContext,
    email: Id,
    envelope: &Envelope,
    original: &Bytes,
    mut parts: Vec<Bytes>,
) -> Result<Vec<Bytes>> {
    let Some((key, settings)) = ArcSettings::stored(node, tenant).and_then(|one| Some((one.key()?, one))) else {
        return Ok(parts);
    };
    let found = Facts::read(&node.store.tenant(tenant.id), email).await?.authentication.unwrap_or_default();
    let outgoing = parts.concat();
    let Some((before, after)) = AuthenticatedMessage::parse(original).zip(AuthenticatedMessage::parse(&outgoing))
    else {
        return Ok(parts);
    };
    let chain = match node.sandbox.authenticator.resolver() {
        _ if before.as_headers.is_empty() && !before.has_arc_errors => Some(ArcOutput::default()),
        Some(resolver) => {
            let verified = tokio::time::timeout(CHAIN_DEADLINE, resolver.verify_arc(&before)).await.ok();
            verified.filter(|chain| *chain.result() == DkimResult::Pass)
        }
        None => None,
    };
    let Some(chain) = chain else { return Ok(parts) };
    // The library builds results only from its own checks, so ours follow the server's name.
    let named = format!("{}{}", envelope.hostname, results(&found));
    let results = AuthenticationResults::new(&named).with_arc_result(&chain, envelope.client_ip);
    let sealer = ArcSealer::from_key(key).domain(settings.domain).selector(settings.selector).headers(SIGNED_FIELDS);
    if let Ok(set) = sealer.seal(&after, &results, &chain) {
        parts.insert(0, set.to_header().into());
    }
    Ok(parts)
}

fn results(found: &Authentication) -> String {
    let clause = |method: &str, check: Check, property: &str, domain: Option<&String>| {
        let result = match check {
            Check::Pass => "pass",
            Check::Fail => "fail",
            Check::SoftFail => "softfail",
            Check::None => "none",
            Check::Unknown => return String::new(),
        };
        let about =
            domain.and_then(|domain| address::domain(domain).ok()).map(|domain| format!(" {property}={domain}"));
        format!(";\r\n\t{method}={result}{}", about.unwrap_or_default())
    };
    clause("spf", found.spf, "smtp.mailfrom", found.spf_domain.as_ref())
        + &clause("dkim", found.dkim, "header.d", found.dkim_domains.first())
        + &clause("dmarc", found.dmarc, "", None)
}
