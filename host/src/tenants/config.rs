//! What a tenant's admins configure.

use std::collections::BTreeSet;

use postern_store::{Json, TenantDb, TenantTx, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    address,
    audit::Actor,
    brands::{self, Brand},
    error::{Error, Result},
    flags::{self, Flags},
};

const MAX_DOMAINS: usize = 1000;

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct TenantConfig {
    /// Mail between these domains and their subdomains is internal, and engines guard them against imitation.
    pub domains: Vec<String>,
    /// The host names or domains of the tenant's own mail servers, as they sign `Received` and
    /// `Authentication-Results`. Only what they wrote is believed.
    #[serde(default)]
    pub trusted_hops: Vec<String>,
    pub flags: Flags,
    pub brand: Brand,
}

pub async fn update(db: &TenantDb, actor: &Actor, mut config: TenantConfig) -> Result<()> {
    let own_style = brands::assigned_to(db).await?.departures(config.brand.clone())?;
    config.trusted_hops = config.trusted_hops.iter().map(|hop| address::domain(hop)).collect::<Result<_>>()?;
    super::domains::check_added(db, actor, &config.domains).await?;
    let mut tx = db.begin().await?;
    tx.execute(sql!(
        "UPDATE tenants SET brand = $1, trusted_hops = $2 WHERE id = $tenant",
        Json(&own_style),
        Json(&config.trusted_hops)
    ))
    .await?;
    flags::changes::replace(&mut tx, actor, &config.flags).await?;
    replace_domains(&mut tx, &config.domains).await?;
    super::mark_changed(&mut tx).await?;
    actor.record(&mut tx, "tenant.updated", "", json!(config)).await?;
    Ok(tx.commit().await?)
}

pub(super) async fn replace_domains(tx: &mut TenantTx, typed: &[String]) -> Result<()> {
    if !(1..=MAX_DOMAINS).contains(&typed.len()) {
        return Err(Error::invalid("invalid_domain", format!("A tenant needs 1 to {MAX_DOMAINS} domains.")));
    }
    let domains = typed.iter().map(|domain| address::domain(domain)).collect::<Result<BTreeSet<_>>>()?;
    tx.execute(sql!("DELETE FROM tenant_domains WHERE tenant_id = $tenant")).await?;
    for domain in domains {
        tx.execute(sql!("INSERT INTO tenant_domains (tenant_id, domain) VALUES ($tenant, $1)", domain)).await?;
    }
    crate::gateway::settings::claim_domains(tx).await
}
