//! `postern serve`.

use std::{
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use clap::Args;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::{
    Options,
    gateway::GatewayFlags,
    options::Network,
    terminal::print,
    web::{Web, WebFlags},
};
use crate::{
    access::{accounts, invitations},
    audit::Actor,
    gateway::{self, smtp},
    jobs::Runner,
    maintenance,
    node::Node,
    sample, settings,
};

/// How long running requests and jobs get to finish. A job that does not is run again later.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    web: WebFlags,
    /// Where people reach the portal, if not at that address. It is remembered
    #[arg(long, env = "POSTERN_PUBLIC_URL", value_name = "URL", value_parser = settings::parse_public_url)]
    public_url: Option<String>,
    /// Add a sample tenant with made-up mail, unless it has been added before
    #[arg(long)]
    sample: bool,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    gateway: GatewayFlags,
}

impl Serve {
    pub async fn run(self, options: &Options) -> anyhow::Result<()> {
        let web = self.web.bind().await?;
        let gateway = self.gateway.bind().await?;
        let node = options.node_with(&self.network).await?;
        let runner = Runner::start(node.clone(), None);
        let stop = stop_on_signal()?;
        let smtp_address = gateway.as_ref().map(|(listener, _)| listener.local_addr()).transpose()?;
        self.prepare(&node, &web, smtp_address).await?;
        let gateway = gateway.map(|(listener, options)| {
            tokio::spawn(smtp::Server::new(node.clone(), options, stop.clone()).listen(listener))
        });
        // They end before the database closes, or they would log that as a failure.
        tokio::spawn(stop.clone().run_until_cancelled_owned(crate::plugins::feeds::refresh_forever(node.clone())));
        tokio::spawn(stop.clone().run_until_cancelled_owned(maintenance::run_forever(node.clone())));

        let jobs_ended = async {
            stop.cancelled().await;
            runner.stop().await;
        };
        let served = async {
            tokio::join!(web.serve(node.clone(), stop.clone()), jobs_ended).0?;
            if let Some(gateway) = gateway {
                gateway.await?;
            }
            node.store.close().await;
            anyhow::Ok(())
        };
        tokio::select! {
            outcome = served => outcome,
            () = async { stop.cancelled().await; tokio::time::sleep(SHUTDOWN_GRACE).await } => {
                tracing::warn!("stopped with work under way, which another node or the next start takes up");
                Ok(())
            }
        }
    }

    async fn prepare(&self, node: &Arc<Node>, web: &Web, smtp: Option<SocketAddr>) -> anyhow::Result<()> {
        let db = node.store.deployment();
        if node.store.bypasses_row_security().await? {
            tracing::warn!("the database user is exempt from row-level security; use one that is no superuser");
        }
        if let Some(url) = &self.public_url {
            settings::set(&db, settings::PUBLIC_URL, url).await?;
        }
        let (scheme, mut address) = (web.scheme(), web.address()?);
        let mut listening = format!("{scheme}://{address}");
        if let Some(smtp) = smtp {
            settings::set(&db, gateway::LISTENING_ON, &smtp.to_string()).await?;
            listening += &format!("\nAccepting mail on {smtp}");
        }
        if let Some(metrics) = web.metrics_address()? {
            listening += &format!("\nMetrics at http://{metrics}/metrics");
        }
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        settings::set(&db, settings::LISTENING_URL, &format!("{scheme}://{address}")).await?;
        if self.sample && settings::get(&db, settings::SAMPLE_ADDED).await?.is_none() {
            print("Scanning the sample tenant's mail…")?;
            print(format_args!("Added the sample tenant with {} messages.", sample::add_once(node).await?))?;
        }

        let base_url = settings::base_url(&db).await?;
        let next_step = if accounts::has_operator(&db).await? {
            format!("Sign in at {base_url}")
        } else {
            let token = invitations::invite_operator(&db, &Actor::system(), None).await?;
            format!(
                "Create the first account, the operator, with this one-time link:\n  {}",
                invitations::url(&base_url, &token)
            )
        };
        Ok(print(format_args!("Listening on {listening}\n{next_step}"))?)
    }
}

fn stop_on_signal() -> std::io::Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signals, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move {
            signals.recv().await;
            stop.cancel();
        });
    }
    Ok(stop)
}
