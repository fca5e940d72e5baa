//! The worker process: compiles modules, keeps instances warm, and relays host calls to the server.

mod blocks;
mod channel;
mod compiler;
mod guest;
mod imports;
mod warm;

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{anyhow, bail};
use serde::{Deserialize, Serialize};
use wasmtime::InstancePre;

use self::{
    channel::Channel,
    compiler::Compiler,
    guest::{Guest, GuestState, classify, describe},
    warm::WarmInstances,
};
use crate::{
    Failure, PoolOptions,
    protocol::{ToServer, ToWorker},
};

/// The first argument that makes the binary a worker. The second is its options.
pub const COMMAND: &str = "sandbox-worker";

const MAX_COMPILED_MODULES: usize = 64;

#[derive(Serialize, Deserialize)]
pub(crate) struct Options {
    memory_limit: u64,
    cache: Option<PathBuf>,
}

impl From<&PoolOptions> for Options {
    fn from(pool: &PoolOptions) -> Self {
        Self { memory_limit: pool.memory_limit, cache: pool.cache.clone() }
    }
}

struct Worker {
    memory_limit: u64,
    channel: Arc<Channel>,
    compiler: Compiler,
    modules: HashMap<String, InstancePre<GuestState>>,
    warm: WarmInstances,
}

/// Serves calls from the socket on standard input until the server closes it.
pub fn run(options: &str) -> anyhow::Result<()> {
    exit_with_parent();
    // A core dump would write tenants' content to disk.
    let none = rustix::process::Rlimit { current: Some(0), maximum: Some(0) };
    rustix::process::setrlimit(rustix::process::Resource::Core, none)?;

    let Options { memory_limit, cache } = serde_json::from_str(options)?;
    let mut worker = Worker {
        memory_limit,
        channel: Arc::new(Channel::from_stdin()?),
        compiler: Compiler::new(cache).map_err(|error| anyhow!("{error:#}"))?,
        modules: HashMap::new(),
        warm: WarmInstances::default(),
    };
    while let Ok((ToWorker::Call { digest, tenant, export }, input)) = worker.channel.receive() {
        if worker.serve(digest, tenant, &export, input).is_err() {
            break;
        }
    }
    Ok(())
}

/// A looping plugin never reads the socket, so it would outlive a server that was killed.
fn exit_with_parent() {
    let parent = std::os::unix::process::parent_id();
    std::thread::spawn(move || {
        while std::os::unix::process::parent_id() == parent {
            std::thread::sleep(Duration::from_secs(1));
        }
        std::process::exit(1);
    });
}

impl Worker {
    /// Fails only when the server is gone.
    fn serve(&mut self, digest: String, tenant: i64, export: &str, input: Vec<u8>) -> anyhow::Result<()> {
        if !self.modules.contains_key(&digest) {
            self.channel.send(&ToServer::NeedModule, &[])?;
            let (ToWorker::Module, wasm) = self.channel.receive()? else { bail!("expected a module") };
            let linked = match self.compiler.module(&wasm).and_then(|module| imports::link(&module, &self.channel)) {
                Ok(linked) => linked,
                Err(error) => return self.fail(Failure::Load(describe(&error))),
            };
            if self.modules.len() >= MAX_COMPILED_MODULES {
                self.modules.clear();
            }
            self.modules.insert(digest.clone(), linked);
            self.channel.send(&ToServer::Compiled, &[])?;
        }

        let key = (tenant, digest);
        let guest = self.warm.take(&key).map_or_else(|| Guest::start(&self.modules[&key.1], self.memory_limit), Ok);
        match guest.and_then(|mut guest| Ok((guest.call(export, input)?, guest))) {
            Ok((output, guest)) => {
                self.channel.send(&ToServer::Done, &output)?;
                self.warm.keep(key, guest);
                Ok(())
            }
            Err(error) => self.fail(classify(&error)),
        }
    }

    fn fail(&self, failure: Failure) -> anyhow::Result<()> {
        Ok(self.channel.send(&ToServer::Failed(failure), &[])?)
    }
}
