//! SPF, DKIM and DMARC.

use std::{net::SocketAddr, sync::OnceLock, time::Duration};

use mail_auth::{
    AuthenticatedMessage, DkimResult, DmarcResult, MessageAuthenticator, SpfOutput, SpfResult,
    dmarc::{Policy, verify::DmarcParameters},
    hickory_resolver::config::{NameServerConfig, ResolverConfig, ResolverOpts},
    spf::verify::SpfParameters,
};
use postern_mail::Message;
use postern_plugin_sdk::{Authentication, Check};

use super::hops::{Trusted, is_inside};
use crate::address;

const DEADLINE: Duration = Duration::from_secs(10);

/// Where look-ups go.
#[derive(Debug, Clone, Copy, Default)]
pub enum Dns {
    #[default]
    Off,
    System,
    Server(SocketAddr),
}

#[derive(Default)]
pub struct Authenticator {
    pub dns: Dns,
    resolver: OnceLock<Option<MessageAuthenticator>>,
}

impl Authenticator {
    pub fn new(dns: Dns) -> Self {
        Self { dns, resolver: OnceLock::new() }
    }

    /// A trusted hop's results go first: it saw the connection, and the keys as they were then.
    pub async fn check(&self, trusted: &Trusted<'_>) -> Authentication {
        let mut found = match trusted.results() {
            Some(results) => results,
            None => tokio::time::timeout(DEADLINE, self.compute(trusted)).await.ok().flatten().unwrap_or_default(),
        };
        found.client_ip = trusted.entry().and_then(|hop| hop.from_ip).map(|address| address.to_string());
        found.is_authenticated = is_aligned(&found, trusted.message);
        found
    }

    async fn compute(&self, trusted: &Trusted<'_>) -> Option<Authentication> {
        let (message, entry) = (trusted.message, trusted.entry());
        let header = |name: &str| {
            message.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name)).map(|header| &header.value)
        };
        if entry.is_none() && header("dkim-signature").is_none() {
            return None;
        }
        let resolver = self.resolver()?;
        let raw = with_crlf(&message.raw);
        let parsed = AuthenticatedMessage::parse(&raw)?;
        let signatures = resolver.verify_dkim(&parsed).await;
        let passed = signatures.iter().filter(|output| *output.result() == DkimResult::Pass);
        let mut found = Authentication {
            dkim_domains: passed.filter_map(|output| Some(output.signature()?.d.to_lowercase())).collect(),
            ..Default::default()
        };
        let is_broken = |result: &DkimResult| matches!(result, DkimResult::Fail(_) | DkimResult::Neutral(_));
        found.dkim = match &signatures[..] {
            [] => Check::None,
            _ if !found.dkim_domains.is_empty() => Check::Pass,
            all if all.iter().all(|output| is_broken(output.result())) => Check::Fail,
            // A key that is gone says nothing of old mail.
            _ => Check::Unknown,
        };

        let mut spf = SpfOutput::new(String::new());
        if let (Some(hop), Some(return_path)) = (entry, trusted.return_path()) {
            let sender = match return_path {
                "" => format!("postmaster@{}", hop.helo),
                sender => address::canonical(&sender.to_lowercase()),
            };
            spf = resolver.verify_spf(SpfParameters::verify_mail_from(hop.from_ip?, &hop.helo, &hop.by, &sender)).await;
            found.spf_domain = sender.rsplit('@').next().map(Into::into);
            found.spf = match spf.result() {
                SpfResult::Pass => Check::Pass,
                // A private address is a relay or a proxy that the tenant has not named, and not the sender.
                _ if hop.from_ip.is_some_and(is_inside) => Check::Unknown,
                SpfResult::Fail => Check::Fail,
                SpfResult::SoftFail => Check::SoftFail,
                SpfResult::None | SpfResult::Neutral | SpfResult::PermError => Check::None,
                SpfResult::TempError => Check::Unknown,
            };
        }

        let spf_domain = found.spf_domain.clone().unwrap_or_default();
        let dmarc = resolver.verify_dmarc(DmarcParameters::new(&parsed, &signatures, &spf_domain, &spf)).await;
        let outcomes = [dmarc.spf_result(), dmarc.dkim_result()];
        found.dmarc = match dmarc.dmarc_record() {
            Some(_) if outcomes.contains(&&DmarcResult::Pass) => Check::Pass,
            // It fails only when both ways to pass are known to be closed.
            Some(_) if ![found.spf, found.dkim].contains(&Check::Unknown) => Check::Fail,
            None if !outcomes.iter().any(|outcome| matches!(outcome, DmarcResult::TempError(_))) => Check::None,
            _ => Check::Unknown,
        };
        found.dmarc_policy = dmarc.dmarc_record().map(|_| match dmarc.policy() {
            Policy::Reject => "reject".into(),
            Policy::Quarantine => "quarantine".into(),
            _ => "none".into(),
        });
        Some(found)
    }

    /// `None` while look-ups are off.
    pub fn resolver(&self) -> Option<&MessageAuthenticator> {
        self.resolver.get_or_init(|| self.connect()).as_ref()
    }

    fn connect(&self) -> Option<MessageAuthenticator> {
        let resolver = match self.dns {
            Dns::Off => return None,
            Dns::System => MessageAuthenticator::new_system_conf(),
            Dns::Server(address) => {
                let mut server = NameServerConfig::udp_and_tcp(address.ip());
                server.connections.iter_mut().for_each(|connection| connection.port = address.port());
                MessageAuthenticator::new(
                    ResolverConfig::from_parts(None, Vec::new(), vec![server]),
                    ResolverOpts::default(),
                )
            }
        };
        resolver.inspect_err(|error| tracing::warn!("cannot use DNS, so senders are not authenticated: {error}")).ok()
    }
}

/// DMARC's relaxed alignment, whether or not the domain publishes a record.
fn is_aligned(found: &Authentication, message: &Message) -> bool {
    // With two senders, a check of one says nothing of the one that is shown.
    let is_single = message.headers.iter().filter(|header| header.name.eq_ignore_ascii_case("from")).count() == 1;
    let from = message.from.as_ref().map(|from| address::canonical(&from.address)).unwrap_or_default();
    let Some(owner) = from.rsplit_once('@').and_then(|(_, domain)| psl::domain_str(domain)) else { return false };
    let mut vouched = found.dkim_domains.iter().chain(found.spf_domain.iter().filter(|_| found.spf == Check::Pass));
    is_single
        && found.dmarc != Check::Fail
        && (found.dmarc == Check::Pass || vouched.any(|domain| psl::domain_str(domain) == Some(owner)))
}

/// Signatures cover the message as it travelled, and a saved file may have lost its CRs.
fn with_crlf(raw: &bytes::Bytes) -> bytes::Bytes {
    if raw.contains(&b'\r') {
        raw.clone()
    } else {
        raw.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]).into()
    }
}
