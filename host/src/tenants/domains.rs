//! Keeps one tenant's admins from claiming another's domains. Only an operator can give two tenants the same one.

use postern_store::{DeploymentDb, Id, TenantDb, sql};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::config::replace_domains;
use crate::{
    address,
    audit::{Actor, ActorKind},
    error::{Error, Result},
};

pub async fn list(db: &TenantDb) -> Result<Vec<String>> {
    Ok(db.column(sql!("SELECT domain FROM tenant_domains WHERE tenant_id = $tenant ORDER BY domain")).await?)
}

/// For an operator.
pub async fn replace(db: &TenantDb, actor: &Actor, domains: &[String]) -> Result<()> {
    let mut tx = db.begin().await?;
    super::mark_changed(&mut tx).await?;
    replace_domains(&mut tx, domains).await?;
    actor.record(&mut tx, "tenant.domains_changed", "", json!({ "domains": domains })).await?;
    Ok(tx.commit().await?)
}

/// Checks those of `typed` that the tenant does not have yet.
pub(super) async fn check_added(db: &TenantDb, actor: &Actor, typed: &[String]) -> Result<()> {
    let own = list(db).await?;
    let mut added = typed.iter().map(|domain| address::domain(domain)).collect::<Result<Vec<_>>>()?;
    added.retain(|domain| !own.contains(domain));
    check_unshared(db, actor, &added).await
}

/// Refuses a domain that another tenant lists, or that lies under one of those and not under a nearer one of its own.
pub async fn check_unshared(db: &TenantDb, actor: &Actor, domains: &[String]) -> Result<()> {
    if matches!(actor.kind, ActorKind::Operator | ActorKind::CommandLine) {
        return Ok(());
    }
    let deployment = db.deployment();
    let text =
        "SELECT tenant_id FROM tenant_domains JOIN tenants ON id = tenant_id WHERE domain = $1 AND NOT is_sample";
    for domain in domains {
        for enclosing in with_parents(domain) {
            let owners: Vec<Id> = deployment.column(sql!(text, enclosing)).await?;
            if owners.iter().any(|owner| *owner != db.tenant_id()) {
                let detail =
                    format!("Another tenant has the domain {enclosing}. Only an operator can settle whose it is.");
                return Err(Error::conflict("domain_taken", detail));
            }
            if !owners.is_empty() {
                break;
            }
        }
    }
    Ok(())
}

/// Nearest first, and without public suffixes: listing `com` must not reserve all that is under it.
fn with_parents(domain: &str) -> Vec<&str> {
    let parents = domain.match_indices('.').map(|(at, _)| &domain[at + 1..]);
    std::iter::once(domain).chain(parents.filter(|parent| psl::domain_str(parent).is_some())).collect()
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct SharedDomain {
    pub domain: String,
    /// The other tenant that lists it.
    pub tenant: String,
}

pub async fn shared(db: &DeploymentDb, tenant: Id) -> Result<Vec<SharedDomain>> {
    let text = "SELECT own.domain, t.name AS tenant FROM tenant_domains own
                JOIN tenant_domains other ON other.domain = own.domain AND other.tenant_id <> own.tenant_id
                JOIN tenants t ON t.id = other.tenant_id WHERE own.tenant_id = $1 ORDER BY own.domain, t.name_fold";
    Ok(db.all(sql!(text, tenant)).await?)
}
