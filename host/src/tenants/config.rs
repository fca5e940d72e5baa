//! What a tenant's admins configure.

use std::collections::{BTreeMap, BTreeSet};

use postern_store::{Json, TenantDb, TenantTx, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    address,
    audit::Actor,
    error::{Error, Result},
    safeguards::BannerKind,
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

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Flags {
    /// Store and show the MD5 of files.
    pub md5_storage: bool,
    /// Show the SHA-256 of files.
    pub sha256_display: bool,
    /// The flags that manifests name, and those for hash exceptions. Each is on unless it is set to false here.
    pub features: BTreeMap<String, bool>,
}

impl Flags {
    pub const SHA256_EXCEPTIONS: &str = "sha256_exceptions";
    pub const QUERY_LIST_OPERATORS: &str = "query_list_operators";
    pub const FILES_BEHIND_LINKS: &str = "files_behind_links";
    pub const SENSITIVITY_LABELS: &str = "sensitivity_labels";
    pub const TROUBLESHOOTING: &str = "troubleshooting_debug";
    pub const OF_HOST: [&str; 5] = [
        Self::SHA256_EXCEPTIONS,
        Self::QUERY_LIST_OPERATORS,
        Self::FILES_BEHIND_LINKS,
        Self::SENSITIVITY_LABELS,
        Self::TROUBLESHOOTING,
    ];

    pub fn md5_exceptions_of(tool: &str) -> String {
        format!("md5_exceptions:{tool}")
    }

    pub fn is_on(&self, feature: &str) -> bool {
        self.features.get(feature) != Some(&false)
    }
}

impl Default for Flags {
    fn default() -> Self {
        Self { md5_storage: true, sha256_display: true, features: BTreeMap::new() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Brand {
    pub name: String,
    /// As `#rrggbb`; null for the shell's own.
    pub accent_color: Option<String>,
    /// Its own wording of banners in mail.
    #[serde(default)]
    #[schema(value_type = HashMap<String, String>)]
    pub banners: BTreeMap<BannerKind, String>,
}

impl Default for Brand {
    fn default() -> Self {
        Self { name: "Postern".into(), accent_color: None, banners: BTreeMap::new() }
    }
}

pub async fn update(db: &TenantDb, actor: &Actor, mut config: TenantConfig) -> Result<()> {
    config.brand.name = address::name("brand's name", &config.brand.name)?;
    config.brand.banners.retain(|_, text| !text.trim().is_empty());
    for text in config.brand.banners.values_mut() {
        *text = address::name("banner's text", text)?;
    }
    config.trusted_hops = config.trusted_hops.iter().map(|hop| address::domain(hop)).collect::<Result<_>>()?;
    let is_color = |color: &&String| {
        color.strip_prefix('#').is_some_and(|digits| hex::decode(digits).is_ok_and(|rgb| rgb.len() == 3))
    };
    if let Some(color) = config.brand.accent_color.as_ref().filter(|color| !is_color(color)) {
        return Err(Error::invalid("invalid_color", format!("{color:?} is not a colour such as #0f766e.")));
    }
    super::domains::check_added(db, actor, &config.domains).await?;
    let mut tx = db.begin().await?;
    tx.execute(sql!(
        "UPDATE tenants SET flags = $1, brand = $2, trusted_hops = $3 WHERE id = $tenant",
        Json(&config.flags),
        Json(&config.brand),
        Json(&config.trusted_hops)
    ))
    .await?;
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
