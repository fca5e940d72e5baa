//! Signing in by emailed link. A token is its tenant's id, a dot and a secret, of which only the hash is stored.

use std::{net::IpAddr, sync::Arc, time::Duration};

use axum::http::StatusCode;
use postern_store::{Id, TenantDb, TenantTx, Time, fold, jobs::Priority, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Mailbox, letters, settings};
use crate::{
    access::{secrets, throttle},
    address,
    error::{Error, Result},
    jobs::{self, Job, JobKind},
    mailer,
    node::Node,
    sender::history::domain_of,
    tenants::TenantContext,
};

pub(super) const LINK_LIFETIME: Duration = Duration::from_secs(30 * 60);
pub const SESSION_LIFETIME: Duration = Duration::from_secs(12 * 3600);

/// Someone who has used a link, or could.
pub struct Visit {
    pub tenant: Arc<TenantContext>,
    pub mailbox: Mailbox,
    pub csrf_token: String,
}

/// Does the same work for every address of a domain, and leaves the question of who exists to a job. So neither the
/// answer nor its timing tells.
pub async fn request_link(node: &Node, typed: &str, tenant: Option<&str>, peer: IpAddr) -> Result<()> {
    let (db, address) = (node.store.deployment(), address::email(typed)?);
    mailer::require_relay(&db).await?;
    throttle::count_link_request(&db, &address, peer).await?;
    let tenants: Vec<Id> = db
        .column(match tenant {
            Some(name) => sql!("SELECT id FROM tenants WHERE name_fold = $1", fold(name.trim())),
            None => sql!("SELECT tenant_id FROM tenant_domains WHERE domain = $1", domain_of(&address)),
        })
        .await?;
    let job = SendLink { address };
    for tenant in tenants {
        let mut tx = node.store.tenant(tenant).begin().await?;
        jobs::enqueue(&mut tx, &job, Priority::Notice).await?;
        tx.commit().await?;
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
struct SendLink {
    address: String,
}

inventory::submit!(JobKind::of::<SendLink>());

impl Job for SendLink {
    const KIND: &'static str = "portal_link";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let (tenant, is_enabled) = (node.tenant(db.tenant_id()).await?, settings::load(&db).await?.is_enabled);
        let mut tx = db.begin().await?;
        // To the primary address, because an alias may be someone's private one.
        if let Some(mailbox) = Mailbox::internal(&tenant, &self.address).filter(|_| is_enabled) {
            forget_expired(&mut tx).await?;
            let link = issue_link(&mut tx, &mailbox, LINK_LIFETIME).await?;
            mailer::queue(&mut tx, letters::sign_in(&mailbox.primary, &link)).await?;
        }
        Ok(tx)
    }

    /// Nobody can be told, and the person will ask again.
    async fn give_up(self, _: &mut TenantTx, _: &str) -> Result<()> {
        Ok(())
    }
}

/// The token is in the fragment, which reaches no server's log.
pub(super) async fn issue_link(tx: &mut TenantTx, mailbox: &Mailbox, lifetime: Duration) -> Result<String> {
    let token = new_token(tx);
    let text = "INSERT INTO portal_links (tenant_id, token_hash, mailbox, expires_at) VALUES ($tenant, $1, $2, $3)";
    tx.execute(sql!(text, secrets::hash(&token), mailbox.primary, Time::now() + lifetime)).await?;
    Ok(format!("{}#{token}", letters::portal_url(tx).await?))
}

pub(super) async fn forget_expired(tx: &mut TenantTx) -> Result<()> {
    tx.execute(sql!("DELETE FROM portal_links WHERE tenant_id = $tenant AND expires_at < $1", Time::now())).await?;
    tx.execute(sql!("DELETE FROM portal_sessions WHERE tenant_id = $tenant AND expires_at < $1", Time::now())).await?;
    Ok(())
}

/// Changes nothing, so a mail scanner that opens the link does not use it up.
pub async fn inspect_link(node: &Node, token: &str) -> Result<Visit> {
    let text = "SELECT mailbox, '' FROM portal_links WHERE tenant_id = $tenant AND token_hash = $1 AND expires_at > $2";
    find(node, text, token).await?.ok_or_else(spent_link)
}

/// Uses the link up, and gives the session's token.
pub async fn confirm_link(node: &Node, token: &str, peer: IpAddr) -> Result<(String, Visit)> {
    let visit = Visit { csrf_token: secrets::generate(), ..inspect_link(node, token).await? };
    let mut tx = node.store.tenant(visit.tenant.id).begin().await?;
    let used = sql!("DELETE FROM portal_links WHERE tenant_id = $tenant AND token_hash = $1", secrets::hash(token));
    if tx.execute(used).await? == 0 {
        return Err(spent_link());
    }
    let session = new_token(&tx);
    tx.execute(sql!(
        "INSERT INTO portal_sessions (tenant_id, token_hash, mailbox, csrf_token, expires_at) VALUES ($tenant, $1, $2, $3, $4)",
        secrets::hash(&session),
        visit.mailbox.primary,
        visit.csrf_token,
        Time::now() + SESSION_LIFETIME
    ))
    .await?;
    visit.mailbox.actor().record(&mut tx, "portal.sign_in", &visit.mailbox.primary, json!({ "from": peer })).await?;
    tx.commit().await?;
    Ok((session, visit))
}

pub async fn resume(node: &Node, session: &str) -> Result<Option<Visit>> {
    let text = "SELECT mailbox, csrf_token FROM portal_sessions
                WHERE tenant_id = $tenant AND token_hash = $1 AND expires_at > $2";
    find(node, text, session).await
}

pub async fn end(db: &TenantDb, session: &str) -> Result<()> {
    let text = "DELETE FROM portal_sessions WHERE tenant_id = $tenant AND token_hash = $1";
    db.execute(sql!(text, secrets::hash(session))).await?;
    Ok(())
}

async fn find(node: &Node, text: &'static str, token: &str) -> Result<Option<Visit>> {
    let Some(db) = token.split_once('.').and_then(|(id, _)| id.parse().ok()).map(|id| node.store.tenant(id)) else {
        return Ok(None);
    };
    let row: Option<(String, String)> = db.optional(sql!(text, secrets::hash(token), Time::now())).await?;
    let Some((address, csrf_token)) = row else { return Ok(None) };
    let (tenant, is_enabled) = (node.tenant(db.tenant_id()).await?, settings::load(&db).await?.is_enabled);
    tenant.admit(crate::audit::ActorKind::EndUser)?;
    // A leaver's address that has become a colleague's alias must not open the colleague's mail.
    let mailbox = Mailbox::internal(&tenant, &address).filter(|mailbox| is_enabled && mailbox.primary == address);
    Ok(mailbox.map(|mailbox| Visit { tenant, mailbox, csrf_token }))
}

fn new_token(tx: &TenantTx) -> String {
    format!("{}.{}", tx.tenant_id(), secrets::generate())
}

fn spent_link() -> Error {
    Error::refused(StatusCode::GONE, "link_spent", "This link has expired, or has been used already.")
}
