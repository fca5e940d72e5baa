//! How a tenant's phishing simulations are recognised. That marks an email's profile, and exempts it from nothing.

use postern_plugin_sdk::Authentication;
use postern_store::{Id, Json, TenantDb, sql, words};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{Flags, TenantContext};
use crate::{
    address,
    audit::Actor,
    entities,
    error::{Error, Result},
    gateway::settings::{checked_networks, is_among},
    node::Node,
    protection::rules::checked_header,
    scan::Facts,
    sender::is_within,
};

const MAX_DOMAINS: usize = 200;
const SECURITY_TRAINING: &str = "security_training";
const PHISHING_TRAINING: &str = "phishing_training";
const MSP_TRAINING: &str = "msp_training";

/// A simulation comes from one of the networks or is signed by one of the domains, and has the header if one is named.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrainingConfig {
    pub is_active: bool,
    /// The addresses and networks of the servers that send simulations.
    pub networks: Vec<String>,
    /// The domains whose DKIM signature simulations carry, subdomains included.
    pub signing_domains: Vec<String>,
    pub header: Option<TrainingHeader>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TrainingHeader {
    pub name: String,
    pub value: String,
}

words! {
    pub enum Training {
        Simulation = "simulation",
        /// It has the header, which anyone can write, and comes from none of the simulations' sources.
        Unverified = "unverified",
        NotSimulation = "not_simulation",
    }
}

pub async fn update(db: &TenantDb, actor: &Actor, mut config: TrainingConfig) -> Result<()> {
    let invalid = |detail: String| Error::invalid("invalid_training", detail);
    if config.signing_domains.len() > MAX_DOMAINS {
        return Err(invalid(format!("There can be at most {MAX_DOMAINS} signing domains.")));
    }
    config.networks = checked_networks(&config.networks)?;
    for domain in &mut config.signing_domains {
        *domain = address::domain(domain)?;
        if psl::domain_str(domain).is_none() {
            return Err(invalid(format!("Anyone can sign for a domain under {domain}. Name the sender's own.")));
        }
    }
    if let Some(TrainingHeader { name, value }) = &mut config.header {
        (*name, *value) = checked_header(name, value)?;
    }
    if config.is_active && config.networks.is_empty() && config.signing_domains.is_empty() {
        return Err(invalid("Name a network or a signing domain: anyone can write a header.".into()));
    }
    let mut tx = db.begin().await?;
    tx.execute(sql!("UPDATE tenants SET training = $1 WHERE id = $tenant", Json(&config))).await?;
    super::mark_changed(&mut tx).await?;
    actor.record(&mut tx, "training.updated", "", json!(config)).await?;
    Ok(tx.commit().await?)
}

fn is_shown(tenant: &TenantContext) -> bool {
    let (flags, terms) = (&tenant.config.flags, &tenant.terms);
    let is_wanted = flags.is_on(Flags::TROUBLESHOOTING)
        || tenant.training.is_active
        || flags.is_on(PHISHING_TRAINING)
        || terms.trial_ends_at.is_some();
    let is_under_msp = terms.is_msp || terms.managed_by.is_some();
    flags.is_on(SECURITY_TRAINING) && is_wanted && (!is_under_msp || flags.is_on(MSP_TRAINING))
}

/// The training field of an email's profile, by the config as it is now. `None` where the tenant is not shown one.
pub async fn field(node: &Node, tenant: &TenantContext, email: Id) -> Result<Option<Training>> {
    let (db, config) = (node.store.tenant(tenant.id), &tenant.training);
    if !is_shown(tenant) {
        return Ok(None);
    }
    if !config.is_active {
        return Ok(Some(Training::NotSimulation));
    }
    let is_from_source = Facts::read(&db, email).await?.authentication.is_some_and(|found| config.is_source(&found));
    let Some(wanted) = &config.header else {
        return Ok(Some(if is_from_source { Training::Simulation } else { Training::NotSimulation }));
    };
    let subject = match entities::read_subject(&db, email, node.limits).await {
        // Without its content, nothing can be said.
        Err(Error::Refused { .. }) => return Ok(None),
        subject => subject?,
    };
    let mut headers = subject.message().into_iter().flat_map(|message| &message.headers);
    let has_header = headers.any(|one| one.name.eq_ignore_ascii_case(&wanted.name) && one.value.trim() == wanted.value);
    Ok(Some(match (has_header, is_from_source) {
        (true, true) => Training::Simulation,
        (true, false) => Training::Unverified,
        (false, _) => Training::NotSimulation,
    }))
}

impl TrainingConfig {
    pub(super) async fn read(db: &TenantDb) -> Result<Self> {
        let stored = db.column::<Json<Self>>(sql!("SELECT training FROM tenants WHERE id = $tenant")).await?.pop();
        Ok(stored.unwrap_or_default().0)
    }

    fn is_source(&self, found: &Authentication) -> bool {
        let client = found.client_ip.as_deref().and_then(|address| address.parse().ok());
        client.is_some_and(|client| is_among(client, &self.networks))
            || found.dkim_domains.iter().any(|signer| self.signing_domains.iter().any(|own| is_within(signer, own)))
    }
}
