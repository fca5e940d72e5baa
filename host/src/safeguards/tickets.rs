//! What the links in altered mail carry: which copy they are from, signed together with what they are for.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use postern_store::{Id, TenantDb, TenantTx, sql};
use sha2::Sha256;

use crate::{access::secrets, audit::Actor, error::Result, protection::CopyId, tenants};

const TAG_BYTES: usize = 18;
const IDS_BYTES: usize = 24;

/// The newest first.
#[derive(Default)]
pub struct LinkKeys(Vec<Vec<u8>>);

pub async fn add_key(tx: &mut TenantTx) -> Result<()> {
    let text = "INSERT INTO link_keys (tenant_id, id, secret) VALUES ($tenant, $1, $2)";
    tx.execute(sql!(text, Id::generate(), secrets::random_bytes().as_slice())).await?;
    tenants::mark_changed(tx).await
}

/// Links that have been delivered keep working, unless the old keys are dropped.
pub async fn rotate(db: &TenantDb, actor: &Actor, drops_old_keys: bool) -> Result<()> {
    let mut tx = db.begin().await?;
    if drops_old_keys {
        tx.execute(sql!("DELETE FROM link_keys WHERE tenant_id = $tenant")).await?;
    }
    add_key(&mut tx).await?;
    actor
        .record(&mut tx, "gateway.link_key_rotated", "", serde_json::json!({ "drops_old_keys": drops_old_keys }))
        .await?;
    Ok(tx.commit().await?)
}

/// Drops every key but the newest.
pub async fn retire(db: &TenantDb, actor: &Actor) -> Result<()> {
    let mut tx = db.begin().await?;
    let text = "DELETE FROM link_keys WHERE tenant_id = $tenant AND id < (SELECT MAX(id) FROM link_keys WHERE tenant_id = $tenant)";
    if tx.execute(sql!(text)).await? > 0 {
        tenants::mark_changed(&mut tx).await?;
        actor.record(&mut tx, "gateway.link_keys_retired", "", serde_json::json!({})).await?;
    }
    Ok(tx.commit().await?)
}

/// As its holder gave it, and so not yet to be believed.
pub struct Ticket {
    pub tenant: Id,
    pub copy: CopyId,
    tag: Vec<u8>,
}

impl Ticket {
    pub fn read(token: &str) -> Option<Self> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(token).ok().filter(|bytes| bytes.len() == IDS_BYTES + TAG_BYTES)?;
        let (ids, tag) = bytes.split_at(IDS_BYTES);
        let [tenant, email, copy] =
            <[[u8; 8]; 3]>::try_from(ids.as_chunks().0).ok()?.map(|id| Id(i64::from_be_bytes(id)));
        Some(Self { tenant, copy: CopyId { email, copy }, tag: tag.to_vec() })
    }
}

fn ids(tenant: Id, copy: CopyId) -> Vec<u8> {
    [tenant.0, copy.email.0, copy.copy.0].map(i64::to_be_bytes).concat()
}

fn mac(key: &[u8], tenant: Id, copy: CopyId, purpose: &str) -> Hmac<Sha256> {
    Hmac::<Sha256>::new_from_slice(key)
        .expect("HMAC takes any key")
        .chain_update(ids(tenant, copy))
        .chain_update(purpose)
}

impl LinkKeys {
    pub async fn read(db: &TenantDb) -> Result<Self> {
        Ok(Self(db.column(sql!("SELECT secret FROM link_keys WHERE tenant_id = $tenant ORDER BY id DESC")).await?))
    }

    /// `purpose` is the URL that it leads to, or the path of one of our pages.
    pub fn sign(&self, tenant: Id, copy: CopyId, purpose: &str) -> String {
        let tag = mac(self.0.first().map_or(&[], Vec::as_slice), tenant, copy, purpose).finalize().into_bytes();
        BASE64_URL_SAFE_NO_PAD.encode([&ids(tenant, copy)[..], &tag[..TAG_BYTES]].concat())
    }

    pub fn have_signed(&self, ticket: &Ticket, purpose: &str) -> bool {
        self.0
            .iter()
            .any(|key| mac(key, ticket.tenant, ticket.copy, purpose).verify_truncated_left(&ticket.tag).is_ok())
    }
}
