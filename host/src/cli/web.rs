//! The HTTP part of `postern serve`.

use std::{net::SocketAddr, path::PathBuf, sync::Arc};

use axum::{middleware, serve::ListenerExt};
use clap::Args;
use ipnet::IpNet;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::addresses::{Networks, listen, listen_address, networks};
use crate::{
    api::{self, clients, https::HttpsListener},
    gateway::smtp::tls,
    monitoring::metrics,
    node::Node,
    settings,
};

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct WebFlags {
    /// Where to listen; a port alone means loopback
    #[arg(long, env = "POSTERN_HTTP", value_name = "ADDR", default_value = settings::DEFAULT_ADDRESS, value_parser = listen_address)]
    http: SocketAddr,
    /// Speak HTTPS there, with this certificate chain in PEM
    #[arg(long, env = "POSTERN_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key, in PEM
    #[arg(long, env = "POSTERN_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// The networks of the proxies whose X-Forwarded-For is believed
    #[arg(long, env = "POSTERN_TRUSTED_PROXIES", value_name = "LIST", default_value = "none", value_parser = networks)]
    trusted_proxies: Networks,
    /// Where to serve /metrics, to anyone who can reach it; a port alone means loopback
    #[arg(long, env = "POSTERN_METRICS", value_name = "ADDR", value_parser = listen_address)]
    metrics: Option<SocketAddr>,
}

pub struct Web {
    portal: TcpListener,
    tls: Option<TlsAcceptor>,
    proxies: Arc<[IpNet]>,
    metrics: Option<TcpListener>,
}

impl WebFlags {
    pub async fn bind(&self) -> anyhow::Result<Web> {
        let files = self.tls_cert.as_ref().zip(self.tls_key.as_ref());
        Ok(Web {
            tls: files.map(|(chain, key)| tls::from_files(chain, key)).transpose()?,
            portal: listen(self.http).await?,
            proxies: self.trusted_proxies.0.as_slice().into(),
            metrics: match self.metrics {
                Some(address) => Some(listen(address).await?),
                None => None,
            },
        })
    }
}

impl Web {
    pub fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }

    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.portal.local_addr()
    }

    pub fn metrics_address(&self) -> std::io::Result<Option<SocketAddr>> {
        self.metrics.as_ref().map(TcpListener::local_addr).transpose()
    }

    /// Returns after the stop, once every request that had begun has its answer.
    pub async fn serve(self, node: Arc<Node>, stop: CancellationToken) -> std::io::Result<()> {
        if let Some(listener) = self.metrics {
            let serving = axum::serve(listener, metrics::router(node.clone()));
            tokio::spawn(serving.with_graceful_shutdown(stop.clone().cancelled_owned()).into_future());
        }
        let router =
            api::router(node).layer(middleware::map_request_with_state(self.proxies, clients::see_past_proxies));
        let (service, stopped) = (router.into_make_service_with_connect_info::<SocketAddr>(), stop.cancelled_owned());
        match self.tls {
            // axum knows the peer of a listener that is not its own only through a tap.
            Some(tls) => {
                let listener = HttpsListener::new(self.portal, tls).tap_io(|_| {});
                axum::serve(listener, service).with_graceful_shutdown(stopped).await
            }
            None => axum::serve(self.portal, service).with_graceful_shutdown(stopped).await,
        }
    }
}
