//! A tenant's gateway settings, and which tenant each domain's mail belongs to.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;
use postern_store::{DeploymentDb, Id, Json, TenantDb, TenantTx, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    access::secrets,
    address,
    audit::Actor,
    error::{Error, Result},
    node::Node,
    outbound::tls,
    sender::hops::is_inside,
    tenants::{self, TenantContext},
};

const MAX_NETWORKS: usize = 200;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = GatewaySettings)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whether the gateway accepts mail for the tenant's domains.
    pub is_enabled: bool,
    /// Where mail goes after scanning, as `HOST:PORT`. Without it, only journal copies and reports are accepted.
    pub next_hop: Option<String>,
    /// Where mail for other domains goes, if not to the next hop.
    pub outbound_hop: Option<String>,
    /// Relay only over TLS, and only to a server whose certificate is valid for its name.
    pub requires_tls: bool,
    /// A private authority that signed those certificates, in PEM.
    pub authority: Option<String>,
    /// The addresses and networks from which the tenant's own senders may write to other domains.
    pub networks: Vec<String>,
    /// The addresses and networks of mail servers in front of the gateway, whose `Received` line is believed.
    pub front_relays: Vec<String>,
    /// Refuse an address that the directory lacks, at a domain where it has any.
    pub refuses_unknown_recipients: bool,
    /// What graymail gets under a policy in protect mode, for the mail server to file it by.
    pub graymail: Option<GraymailHeader>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GraymailHeader {
    pub name: String,
    pub value: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            is_enabled: false,
            next_hop: None,
            outbound_hop: None,
            requires_tls: false,
            authority: None,
            networks: Vec::new(),
            front_relays: Vec::new(),
            refuses_unknown_recipients: true,
            graymail: None,
        }
    }
}

#[derive(Default, postern_store::Row)]
pub struct Gateway {
    pub settings: Json<Settings>,
    operators_hop: Option<String>,
    journal_token: Option<String>,
    pub(super) arc: Option<Vec<u8>>,
}

impl Gateway {
    pub async fn read(db: &TenantDb) -> Result<Self> {
        Ok(db.optional(sql!("SELECT * FROM gateways WHERE tenant_id = $tenant")).await?.unwrap_or_default())
    }

    pub fn is_own_network(&self, client: IpAddr) -> bool {
        is_among(client, &self.settings.networks)
    }

    pub fn is_front_relay(&self, client: IpAddr) -> bool {
        is_among(client, &self.settings.front_relays)
    }

    /// What stands before the `@` of the journal address, at any of the tenant's domains.
    pub fn journal_name(&self) -> Option<String> {
        self.journal_token.as_ref().map(|token| format!("journal-{token}"))
    }

    /// A hop that an admin typed falls under the operator's rule for private addresses, at every connection.
    pub async fn resolve(&self, node: &Node, hop: &str) -> std::result::Result<Vec<SocketAddr>, String> {
        let (host, port) = split_hop(hop).ok_or("it has no port")?;
        let addresses = if self.operators_hop.as_deref() == Some(hop) {
            node.outbound.look_up(host, port).await
        } else {
            node.outbound.resolve(host, port).await.map(|resolved| resolved.addresses)
        };
        addresses.map_err(|error| error.message)
    }
}

pub fn is_among(client: IpAddr, networks: &[String]) -> bool {
    networks.iter().filter_map(|network| parse_network(network)).any(|network| network.contains(&client))
}

/// A network such as `10.1.0.0/16`, or one address.
pub fn parse_network(typed: &str) -> Option<IpNet> {
    typed.trim().parse().ok().or_else(|| typed.trim().parse::<IpAddr>().ok().map(IpNet::from))
}

pub(super) fn split_hop(hop: &str) -> Option<(&str, u16)> {
    let (host, port) = hop.rsplit_once(':')?;
    Some((host.trim_matches(['[', ']']), port.parse().ok().filter(|&port| port > 0)?))
}

/// Gives it as `HOST:PORT`. The port is 25 unless it is named.
pub fn parse_hop(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let bare = typed.trim_matches(['[', ']']);
    let parts = if bare.parse::<IpAddr>().is_ok() || !bare.contains(':') { Some((bare, 25)) } else { split_hop(typed) };
    let hop = parts.and_then(|(host, port)| match host.parse::<IpAddr>() {
        Ok(address) => Some(SocketAddr::new(address, port).to_string()),
        Err(_) => Some(format!("{}:{port}", address::domain(host).ok()?)),
    });
    hop.ok_or_else(|| {
        Error::invalid("invalid_hop", format!("{typed:?} is not a mail server such as mail.example.com:25."))
    })
}

pub fn checked_networks(typed: &[String]) -> Result<Vec<String>> {
    let invalid = |detail: String| Error::invalid("invalid_network", detail);
    if typed.len() > MAX_NETWORKS {
        return Err(invalid(format!("A list can hold at most {MAX_NETWORKS} networks.")));
    }
    let check = |typed: &String| {
        let network = parse_network(typed)
            .ok_or_else(|| invalid(format!("{typed:?} is not an address or a network such as 10.1.0.0/16.")))?
            .trunc();
        let is_private = is_inside(network.network()) && is_inside(network.broadcast());
        let widest = if network.addr().is_ipv4() { 16 } else { 32 };
        if !is_private && network.prefix_len() < widest {
            return Err(invalid(format!("{network} would trust too much of the internet. The widest is /{widest}.")));
        }
        let is_single = network.prefix_len() == network.max_prefix_len();
        Ok(if is_single { network.addr().to_string() } else { network.to_string() })
    };
    typed.iter().map(check).collect()
}

pub async fn update(node: &Node, tenant: &TenantContext, actor: &Actor, mut settings: Settings) -> Result<()> {
    let saved = &tenant.gateway.settings;
    for (hop, before) in [(&mut settings.next_hop, &saved.next_hop), (&mut settings.outbound_hop, &saved.outbound_hop)]
    {
        *hop = hop.as_deref().filter(|typed| !typed.trim().is_empty()).map(parse_hop).transpose()?;
        if let Some(hop) = hop.as_ref().filter(|hop| before.as_ref() != Some(*hop)) {
            let unusable = |cause| Error::invalid("invalid_hop", format!("Mail cannot be relayed to {hop}: {cause}."));
            tenant.gateway.resolve(node, hop).await.map_err(unusable)?;
        }
    }
    if let Some(GraymailHeader { name, value }) = &mut settings.graymail {
        (*name, *value) = crate::protection::rules::checked_header(name, value)?;
    }
    settings.networks = checked_networks(&settings.networks)?;
    settings.front_relays = checked_networks(&settings.front_relays)?;
    settings.authority = settings.authority.filter(|pem| !pem.trim().is_empty());
    if let Some(Err(error)) = settings.authority.as_deref().map(tls::parse_certificates) {
        return Err(Error::invalid("invalid_certificate", format!("The authority is unusable: {}.", error.message)));
    }
    if settings.is_enabled && !saved.is_enabled {
        tenants::domains::check_unshared(&node.store.tenant(tenant.id), actor, &tenant.config.domains).await?;
    }
    let mut tx = node.store.tenant(tenant.id).begin().await?;
    write(&mut tx, actor, &settings).await?;
    // Whoever mends a next hop should not have to wait for the back-off.
    super::queue::hurry(&mut tx).await?;
    Ok(tx.commit().await?)
}

/// Turns a new tenant's gateway on. Only an operator can do this, so the hop needs no further leave.
pub async fn start_with(tx: &mut TenantTx, operator: &Actor, next_hop: &str) -> Result<()> {
    let hop = parse_hop(next_hop)?;
    write(tx, operator, &Settings { is_enabled: true, next_hop: Some(hop.clone()), ..Settings::default() }).await?;
    tx.execute(sql!("UPDATE gateways SET operators_hop = $1 WHERE tenant_id = $tenant", hop)).await?;
    Ok(())
}

async fn write(tx: &mut TenantTx, actor: &Actor, settings: &Settings) -> Result<()> {
    let text = "INSERT INTO gateways (tenant_id, settings) VALUES ($tenant, $1)
                ON CONFLICT (tenant_id) DO UPDATE SET settings = $1";
    tx.execute(sql!(text, Json(settings))).await?;
    claim_domains(tx, Vec::new()).await?;
    tenants::mark_changed(tx).await?;
    actor.record(tx, "gateway.updated", "", json!(settings)).await
}

/// Gives the tenant a new journal address, or none. The old one stops working.
pub async fn set_journal(db: &TenantDb, actor: &Actor, is_wanted: bool) -> Result<()> {
    let token = is_wanted.then(|| secrets::hash(&secrets::generate())[..20].to_owned());
    let mut tx = db.begin().await?;
    let text = "INSERT INTO gateways (tenant_id, settings, journal_token) VALUES ($tenant, '{}', $1)
                ON CONFLICT (tenant_id) DO UPDATE SET journal_token = $1";
    tx.execute(sql!(text, token)).await?;
    tenants::mark_changed(&mut tx).await?;
    let action = if is_wanted { "gateway.journal_created" } else { "gateway.journal_removed" };
    actor.record(&mut tx, action, "", json!({})).await?;
    Ok(tx.commit().await?)
}

/// Call after a change to the tenant's domains. No tenant can add a domain whose mail another receives, or turn its
/// gateway on while it lists one.
pub async fn claim_domains(tx: &mut TenantTx, added: Vec<String>) -> Result<()> {
    tx.execute(sql!("DELETE FROM gateway_domains WHERE tenant_id = $tenant")).await?;
    let saved = tx.column::<Json<Settings>>(sql!("SELECT settings FROM gateways WHERE tenant_id = $tenant")).await?;
    let is_enabled = saved.iter().any(|settings| settings.is_enabled);
    let listed = sql!("SELECT domain FROM tenant_domains WHERE tenant_id = $tenant");
    let domains = if is_enabled { tx.column::<String>(listed).await? } else { added };
    // Row-level security hides the other tenants' rows, so only a failed insert can reveal one.
    let text = "INSERT INTO gateway_domains (domain, tenant_id) VALUES ($1, $tenant) ON CONFLICT DO NOTHING";
    for domain in domains {
        if tx.execute(sql!(text, domain)).await? == 0 {
            let detail = format!("The gateway already receives the mail of {domain} for another tenant.");
            return Err(Error::conflict("domain_taken", detail));
        }
    }
    if !is_enabled {
        tx.execute(sql!("DELETE FROM gateway_domains WHERE tenant_id = $tenant")).await?;
    }
    Ok(())
}

pub(super) async fn owner_of(db: &DeploymentDb, domain: &str) -> Result<Option<Id>> {
    Ok(db.column(sql!("SELECT tenant_id FROM gateway_domains WHERE domain = $1", domain)).await?.pop())
}

/// The tenants whose gateway is on and that count `client` among their networks.
pub(super) async fn owners_of_network(db: &DeploymentDb, client: IpAddr) -> Result<Vec<Id>> {
    let all: Vec<(Id, Json<Settings>)> = db.all(sql!("SELECT tenant_id, settings FROM gateways")).await?;
    let owners = all.into_iter().filter(|(_, settings)| settings.is_enabled && is_among(client, &settings.networks));
    Ok(owners.map(|(tenant, _)| tenant).collect())
}
