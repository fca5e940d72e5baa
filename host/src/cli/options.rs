//! The options that every command takes.

use std::{env, net::SocketAddr, path::PathBuf, sync::Arc};

use anyhow::{Context, ensure};
use clap::Args;
use postern_store::{Places, SQLITE_FILE};

use super::bucket::BucketFlags;
use crate::{
    limits::Limits,
    node::Node,
    plugins::{Catalogue, Sandbox},
    sender::authentication::Dns,
    signing,
};

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct Options {
    /// The folder for the database, large blobs and the secret key [default: ~/.local/share/postern]
    #[arg(long, global = true, env = "POSTERN_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// A postgres:// URL, in place of SQLite in the data folder
    #[arg(long, global = true, env = "POSTERN_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    #[command(flatten)]
    bucket: BucketFlags,
    /// The folder for compiled plugins [default: ~/.cache/postern/plugins]
    #[arg(long, global = true, env = "POSTERN_CACHE", value_name = "DIR", hide_short_help = true)]
    cache: Option<PathBuf>,
    #[command(flatten)]
    pub limits: Limits,
}

/// The flag of the commands that scan.
#[derive(Args)]
pub struct Network {
    /// Make no DNS look-ups and download no feeds
    #[arg(long, env = "POSTERN_OFFLINE", value_parser = clap::builder::BoolishValueParser::new())]
    pub offline: bool,
    /// The DNS server for SPF, DKIM and DMARC, in place of the system's
    #[arg(long, env = "POSTERN_DNS", value_name = "IP:PORT")]
    dns: Option<SocketAddr>,
}

impl Options {
    pub fn data_folder(&self) -> anyhow::Result<PathBuf> {
        let data = self.data.clone().or_else(|| user_folder("XDG_DATA_HOME", ".local/share"));
        data.context("there is no home folder, so name a data folder with --data")
    }

    pub fn places(&self) -> anyhow::Result<Places<'_>> {
        Ok(Places { database_url: self.database_url.as_deref(), bucket: self.bucket.bucket()? })
    }

    pub fn sandbox(&self) -> anyhow::Result<Sandbox> {
        let cache = self.cache.clone().or_else(|| Some(user_folder("XDG_CACHE_HOME", ".cache")?.join("plugins")));
        // On Linux this path stays the running binary, even after an upgrade has replaced its file.
        let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe()? };
        Ok(Sandbox::new(program, cache.as_deref(), self.limits))
    }

    pub fn sandbox_with(&self, network: &Network) -> anyhow::Result<Sandbox> {
        let dns = if network.offline { Dns::Off } else { network.dns.map_or(Dns::System, Dns::Server) };
        Ok(self.sandbox()?.offline(network.offline).with_dns(dns))
    }

    pub async fn node(&self) -> anyhow::Result<Arc<Node>> {
        self.node_with(&Network { offline: false, dns: None }).await
    }

    /// The storage without a node, and so without a key, for what fills it.
    pub async fn store(&self) -> anyhow::Result<postern_store::Store> {
        let data = self.data_folder()?;
        crate::node::create_data_folder(&data)?;
        Ok(postern_store::Store::open(&data, self.places()?).await?)
    }

    /// For what must never find an empty deployment of its own making, such as a backup.
    pub async fn existing_node(&self) -> anyhow::Result<Arc<Node>> {
        let data = self.data_folder()?;
        self.refuse_second_database()?;
        ensure!(
            self.database_url.is_some() && data.exists() || data.join(SQLITE_FILE).exists(),
            "{} holds no data. Name the server's folder with --data or --config.",
            data.display()
        );
        let store = self.store().await?;
        let keys = signing::register::read(&store.deployment()).await;
        store.close().await;
        ensure!(
            !keys?.is_empty(),
            "this database has never been used. Name the server's with --database-url or --config."
        );
        self.node().await
    }

    /// It would take the other database's key for its own, and could then retire it.
    fn refuse_second_database(&self) -> anyhow::Result<()> {
        let data = self.data_folder()?;
        ensure!(
            self.database_url.is_some() || !signing::file::path(&data).exists() || data.join(SQLITE_FILE).exists(),
            "{} has a secret.key but no {SQLITE_FILE}. Name its database with --database-url or --config.",
            data.display()
        );
        Ok(())
    }

    pub async fn node_with(&self, network: &Network) -> anyhow::Result<Arc<Node>> {
        let data = self.data_folder()?;
        self.refuse_second_database()?;
        Ok(Node::open(&data, self.places()?, Catalogue::built_in(&self.limits)?, self.sandbox_with(network)?).await?)
    }
}

pub fn user_folder(variable: &str, under_home: &str) -> Option<PathBuf> {
    let base = env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(base.or_else(|| Some(env::home_dir()?.join(under_home)))?.join("postern"))
}
