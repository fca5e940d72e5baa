//! Host functions. Each file holds one capability and registers its functions with `inventory`.

mod blobs;
mod clock;
mod credential;
mod directory;
mod feeds;
mod http;
mod log;
mod random;
mod state;
mod storage;
mod tcp;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use postern_plugin_sdk::{Error, ErrorKind, LogLine, REPLY_ERROR, REPLY_OK, Result};
use postern_registry::Capabilities;
use serde::de::DeserializeOwned;

pub use self::{
    blobs::Blobs,
    storage::{Given, Storage},
    tcp::write_while_reading,
};
use super::Plugin;
use crate::{
    connections::Configured,
    outbound::{
        Outbound,
        http::{Incoming, Outgoing},
    },
    tenants::TenantContext,
};

/// Answers HTTP requests in a plugin's test cases, after the manifest's hosts have been checked.
pub type Script = Arc<dyn Fn(&Outgoing) -> Result<Incoming> + Send + Sync>;

#[derive(Clone)]
pub enum Network {
    Live(Arc<Outbound>),
    Scripted(Script),
    Off,
}

impl Network {
    fn off() -> Error {
        Error::new(ErrorKind::Unreachable, "this call has no network")
    }
}

/// What lies beyond the call itself.
#[derive(Clone)]
pub struct Reach {
    pub storage: Storage,
    pub network: Network,
}

impl Reach {
    pub fn nowhere() -> Self {
        Self { storage: Storage::DryRun(None), network: Network::Off }
    }
}

/// Everything that one call can reach.
pub struct Session {
    pub plugin: Arc<Plugin>,
    pub tenant: Arc<TenantContext>,
    pub connection: Arc<Configured>,
    pub blobs: Blobs,
    pub log: Vec<LogLine>,
    reach: Reach,
    unsaved_state: state::Values,
    sockets: Vec<Option<tcp::Socket>>,
    sent: credential::Sent,
}

impl Session {
    pub fn new(plugin: Arc<Plugin>, tenant: Arc<TenantContext>, connection: Arc<Configured>, reach: Reach) -> Self {
        let (blobs, log, unsaved_state, sockets, sent) = Default::default();
        Self { plugin, tenant, connection, reach, blobs, log, unsaved_state, sockets, sent }
    }

    pub(super) fn close_sockets(&mut self) {
        self.sockets.clear();
    }
}

type Handler = for<'a> fn(&'a mut Session, &'a [u8]) -> BoxFuture<'a, Result<Vec<u8>>>;

pub struct HostFunction {
    name: &'static str,
    is_granted: fn(&Capabilities) -> bool,
    /// The line under `[capabilities]` that grants it.
    manifest_line: &'static str,
    handler: Handler,
}

inventory::collect!(HostFunction);

/// The one check, made when a module is loaded and again at every call.
pub fn granted(name: &str, capabilities: &Capabilities) -> Result<&'static HostFunction> {
    let denied = |cause| Error::new(ErrorKind::Denied, format!("the module imports {name}, which {cause}"));
    match inventory::iter::<HostFunction>().find(|function| function.name == name) {
        Some(function) if (function.is_granted)(capabilities) => Ok(function),
        Some(function) => {
            Err(denied(format!("needs `{}` under [capabilities] in plugin.toml", function.manifest_line)))
        }
        None => Err(denied("this host does not have".to_owned())),
    }
}

impl postern_sandbox::Host for Session {
    async fn answer(&mut self, name: &str, request: &[u8]) -> Vec<u8> {
        let outcome = match granted(name, &self.plugin.manifest().capabilities) {
            Ok(function) => (function.handler)(self, request).await,
            Err(refusal) => Err(refusal),
        };
        let (mut reply, status) = match outcome {
            Ok(answer) => (answer, REPLY_OK),
            Err(error) => (serde_json::to_vec(&error).unwrap_or_default(), REPLY_ERROR),
        };
        reply.push(status);
        reply
    }
}

fn parse<T: DeserializeOwned>(request: &[u8]) -> Result<T> {
    serde_json::from_slice(request).map_err(Error::invalid)
}
