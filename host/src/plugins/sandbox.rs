//! Typed calls into plugins, through the worker pool.

use std::{
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::Duration,
};

use postern_plugin_sdk::{ErrorKind, Reply};
use postern_registry::Export;
use postern_sandbox::{Call, Failure, Pool, PoolOptions};
use serde::{Serialize, de::DeserializeOwned};

use super::capabilities::Session;
use crate::{
    limits::Limits,
    sender::authentication::{Authenticator, Dns},
};

const MAX_MESSAGE_CHARS: usize = 500;
pub const NETWORK_CALLS_PER_TENANT: usize = 4;
pub const NETWORK_WORKERS: usize = 12;

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error(transparent)]
    Sandbox(#[from] Failure),
    #[error("its answer makes no sense: {0}")]
    Nonsense(String),
    #[error("it reported an error: {0}")]
    Reported(postern_plugin_sdk::Error),
}

impl CallError {
    pub fn nonsense(cause: impl ToString) -> Self {
        Self::Nonsense(shorten(&cause.to_string()))
    }

    /// The plugin's own words, where it had any.
    pub fn cause(&self) -> String {
        match self {
            Self::Reported(error) => error.message.clone(),
            other => other.to_string(),
        }
    }

    pub fn kind(&self) -> Option<ErrorKind> {
        if let Self::Reported(error) = self { Some(error.kind) } else { None }
    }

    pub fn retry_after(&self) -> Option<Duration> {
        let Self::Reported(error) = self else { return None };
        error.retry_after_seconds.map(|seconds| Duration::from_secs(seconds.clamp(1, 86_400)))
    }
}

pub struct Sandbox {
    pub pool: Pool,
    /// For plugins that can reach the network, so that a slow service never delays local scanning.
    network_pool: Pool,
    pub limits: Limits,
    pub is_offline: bool,
    pub authenticator: Authenticator,
}

impl Sandbox {
    /// `program` is the `postern` binary. Without a usable `cache` folder, modules are compiled at every start.
    pub fn new(program: PathBuf, cache: Option<&Path>, limits: Limits) -> Self {
        let cache = cache.and_then(|folder| {
            create_cache(folder)
                .inspect_err(|error| tracing::warn!("cannot cache compiled plugins in {}: {error}", folder.display()))
                .ok()
        });
        let calls_per_tenant = std::thread::available_parallelism().map_or(2, usize::from).min(8);
        let local = PoolOptions {
            program,
            workers: calls_per_tenant + 1,
            calls_per_tenant,
            memory_limit: limits.plugin_memory(),
            cache,
        };
        // One call more than the job runner makes, so that a connection test need not wait behind a backfill.
        let network = PoolOptions {
            workers: NETWORK_WORKERS + 1,
            calls_per_tenant: NETWORK_CALLS_PER_TENANT + 1,
            ..local.clone()
        };
        Self {
            pool: Pool::new(local),
            network_pool: Pool::new(network),
            limits,
            is_offline: false,
            authenticator: Authenticator::default(),
        }
    }

    /// Where SPF, DKIM and DMARC are looked up. Nowhere, until this is called.
    pub fn with_dns(self, dns: Dns) -> Self {
        Self { authenticator: Authenticator::new(dns), ..self }
    }

    /// Turns off DNS look-ups and feed downloads.
    pub fn offline(self, is_offline: bool) -> Self {
        Self { is_offline, ..self }
    }

    pub async fn call<O: DeserializeOwned>(
        &self,
        session: &mut Session,
        export: Export,
        input: &impl Serialize,
    ) -> Result<O, CallError> {
        let plugin = session.plugin.clone();
        let input = serde_json::to_vec(input).expect("wire types have only text keys");
        let call = Call {
            module: &plugin.module,
            tenant: session.tenant.id.0,
            export: export.symbol(),
            input: &input,
            deadline: if plugin.manifest().is_connector() {
                self.limits.connector_deadline()
            } else {
                self.limits.engine_deadline()
            },
        };
        let pool = if plugin.manifest().capabilities.uses_network() { &self.network_pool } else { &self.pool };
        let answer = pool.call(&call, session).await;
        session.close_sockets();
        match serde_json::from_slice(&answer?).map_err(CallError::nonsense)? {
            Reply::Ok(output) => Ok(output),
            Reply::Error(error) => {
                Err(CallError::Reported(postern_plugin_sdk::Error { message: shorten(&error.message), ..error }))
            }
        }
    }
}

fn shorten(message: &str) -> String {
    message.chars().take(MAX_MESSAGE_CHARS).collect()
}

fn create_cache(folder: &Path) -> std::io::Result<PathBuf> {
    let folder = folder.join("compiled");
    // Workers run what they find here as native code, so only its owner may write to it.
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    tempfile::tempfile_in(&folder)?;
    folder.canonicalize()
}
