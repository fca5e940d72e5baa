//! Suspension shuts people and tokens out of a tenant. Its mail is accepted, scanned and delivered as before.

use axum::http::StatusCode;
use postern_store::{Time, sql};
use serde_json::json;

use super::{TenantContext, TenantSummary};
use crate::{
    address,
    audit::{Actor, ActorKind},
    error::{Error, Result, found},
    node::Node,
};

/// Suspending again only replaces the reason, which may be empty.
pub async fn suspend(node: &Node, actor: &Actor, tenant: &TenantSummary, reason: &str) -> Result<()> {
    let reason = if reason.trim().is_empty() { String::new() } else { address::name("reason", reason)? };
    let mut tx = node.store.deployment().begin().await?;
    let text =
        "UPDATE tenants SET suspended_at = COALESCE(suspended_at, $2), suspension_reason = $3, revision = revision + 1
                WHERE id = $1";
    found(tx.execute(sql!(text, tenant.id, Time::now(), reason)).await?, "tenant")?;
    let details = json!({ "reason": reason });
    actor.record_for_operators(&mut tx, "tenant.suspended", &tenant.name, details.clone()).await?;
    Ok(actor.record_in(tx, tenant.id, "tenant.suspended", &tenant.name, details).await?.commit().await?)
}

pub async fn resume(node: &Node, actor: &Actor, tenant: &TenantSummary) -> Result<()> {
    let mut tx = node.store.deployment().begin().await?;
    let text = "UPDATE tenants SET suspended_at = NULL, suspension_reason = '', revision = revision + 1
                WHERE id = $1 AND suspended_at IS NOT NULL";
    if tx.execute(sql!(text, tenant.id)).await? > 0 {
        actor.record_for_operators(&mut tx, "tenant.resumed", &tenant.name, json!({})).await?;
        tx = actor.record_in(tx, tenant.id, "tenant.resumed", &tenant.name, json!({})).await?;
    }
    Ok(tx.commit().await?)
}

impl TenantContext {
    /// Refuses everyone but an operator while the tenant is suspended.
    pub fn admit(&self, kind: ActorKind) -> Result<()> {
        if self.terms.suspended_at.is_none() || kind == ActorKind::Operator {
            return Ok(());
        }
        let detail = notice(&self.name, &self.terms.suspension_reason, kind);
        Err(Error::refused(StatusCode::FORBIDDEN, "tenant_suspended", detail))
    }
}

/// The operator's reason is for the tenant's staff alone.
pub fn notice(tenant: &str, reason: &str, reader: ActorKind) -> String {
    let is_told = !reason.is_empty() && !matches!(reader, ActorKind::EndUser | ActorKind::Visitor);
    let reason = if is_told { format!(": {}", reason.trim_end_matches('.')) } else { String::new() };
    format!(
        "{tenant} is suspended{reason}. Its mail is still scanned and delivered. \
         The portal's operator can resume it, or release held mail."
    )
}
