//! Addresses and networks, as flags give them.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

use anyhow::Context;
use ipnet::IpNet;
use tokio::net::TcpListener;

use crate::gateway::settings::parse_network;

pub fn listen_address(typed: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = typed.trim_start_matches(':').parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let mut addresses = typed.to_socket_addrs().map_err(|error| format!("{error}; write it like 127.0.0.1:8080"))?;
    addresses.next().ok_or_else(|| "the name has no address".to_owned())
}

pub async fn listen(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

#[derive(Clone)]
pub struct Networks(pub Vec<IpNet>);

pub fn networks(typed: &str) -> Result<Networks, String> {
    let parse = |one: &str| parse_network(one).ok_or_else(|| format!("{one:?} is not a network such as 10.1.0.0/16"));
    typed.split(',').filter(|&one| !matches!(one, "" | "none")).map(parse).collect::<Result<_, _>>().map(Networks)
}
