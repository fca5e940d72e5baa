//! Names to addresses, of which the private ones need the operator's leave.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::LazyLock,
};

use ipnet::IpNet;
use postern_plugin_sdk::{Error, ErrorKind, Result};

use super::Outbound;
use crate::plugins::trust;

/// What is not the public internet. In IPv6 so is everything outside 2000::/3.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let ranges = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 \
        192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
        ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16";
    ranges.split(' ').map(|range| range.parse().expect("the ranges are fixed")).collect()
});

pub struct Resolved {
    pub addresses: Vec<SocketAddr>,
    /// Whether they are all private, and so permitted by the operator.
    pub is_private: bool,
}

impl Resolved {
    /// Whether a credential may go there.
    pub fn check_protected(&self, has_tls: bool, host: &str) -> Result<()> {
        if has_tls || self.is_private {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Denied, format!("a credential is not sent to {host} without TLS")))
    }
}

pub fn is_private(address: IpAddr) -> bool {
    NOT_PUBLIC.iter().any(|range| range.contains(&address.to_canonical()))
}

impl Outbound {
    /// Connect only to what this returns: a second look-up could give another answer.
    pub async fn resolve(&self, host: &str, port: u16) -> Result<Resolved> {
        let addresses = self.look_up(host, port).await?;
        let private: Vec<_> = addresses
            .iter()
            .map(|address| address.ip().to_canonical())
            .filter(|&address| is_private(address))
            .collect();
        if !private.is_empty() {
            let permitted = trust::read(&self.store.deployment()).await?.permitted_networks();
            if let Some(address) =
                private.iter().find(|&address| !permitted.iter().any(|network| network.contains(address)))
            {
                let cause = format!(
                    "{host} is at the private address {address}, which an operator must permit under Deployment"
                );
                return Err(Error::new(ErrorKind::Denied, cause));
            }
        }
        Ok(Resolved { is_private: private.len() == addresses.len(), addresses })
    }

    pub async fn look_up(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>> {
        let unreachable = |cause: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Unreachable, format!("cannot look up {host}: {cause}"))
        };
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => Ok(vec![(address, port).into()]),
            Err(_) if host.eq_ignore_ascii_case("localhost") => Ok(vec![(Ipv4Addr::LOCALHOST, port).into()]),
            Err(_) if self.is_offline => Err(unreachable(&"the server runs with --offline")),
            Err(_) => {
                let mut addresses: Vec<_> =
                    tokio::net::lookup_host((host, port)).await.map_err(|error| unreachable(&error))?.collect();
                addresses.sort();
                if addresses.is_empty() { Err(unreachable(&"it has no address")) } else { Ok(addresses) }
            }
        }
    }
}
