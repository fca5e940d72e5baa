//! The gateway's part of `postern serve`.

use std::{net::SocketAddr, path::PathBuf};

use clap::Args;
use tokio::net::TcpListener;

use super::addresses::{Networks, listen, listen_address, networks};
use crate::{
    address,
    gateway::{
        self,
        smtp::{Options, tls},
    },
};

#[derive(Args)]
#[command(next_help_heading = "SMTP gateway", about = None, long_about = None)]
pub struct GatewayFlags {
    /// Where to listen for mail; a port alone means loopback
    #[arg(long, env = "POSTERN_SMTP", value_name = "ADDR", value_parser = listen_address)]
    smtp: Option<SocketAddr>,
    /// The gateway's name in greetings and Received lines [default: the system's]
    #[arg(long, env = "POSTERN_SMTP_HOSTNAME", value_name = "NAME", value_parser = address::domain)]
    smtp_hostname: Option<String>,
    /// The certificate chain for STARTTLS, in PEM [default: a self-signed one]
    #[arg(long, env = "POSTERN_SMTP_CERT", value_name = "FILE", requires = "smtp_key")]
    smtp_cert: Option<PathBuf>,
    /// Its private key, in PEM
    #[arg(long, env = "POSTERN_SMTP_KEY", value_name = "FILE", requires = "smtp_cert")]
    smtp_key: Option<PathBuf>,
    /// The networks that the limits for one client do not bind, or "none"
    #[arg(long, env = "POSTERN_SMTP_UNLIMITED", value_name = "LIST", default_value = "127.0.0.0/8,::1", value_parser = networks)]
    smtp_unlimited: Networks,
}

impl GatewayFlags {
    /// None without `--smtp`.
    pub async fn bind(&self) -> anyhow::Result<Option<(TcpListener, Options)>> {
        let Some(address) = self.smtp else { return Ok(None) };
        let hostname = self.smtp_hostname.clone().unwrap_or_else(gateway::system_hostname);
        let tls = match self.smtp_cert.as_ref().zip(self.smtp_key.as_ref()) {
            Some((chain, key)) => tls::from_files(chain, key)?,
            None => tls::self_signed(&hostname)?,
        };
        let listener = listen(address).await?;
        Ok(Some((listener, Options { hostname, tls, unlimited: self.smtp_unlimited.0.clone() })))
    }
}
