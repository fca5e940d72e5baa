//! Runs WASM plugins in worker processes.
//!
//! A worker is this same binary with an empty environment. It takes one call at a time and asks the server for
//! everything else over a socket pair. The server kills it at the call's deadline, so a plugin that loops, or that
//! crashes the runtime, costs one call and nothing more.

mod inspect;
mod pool;
mod process;
mod protocol;
pub mod worker;

use std::{future::Future, sync::Arc, time::Duration};

pub use inspect::{Inspection, inspect};
pub use pool::{Pool, PoolOptions};

#[derive(Debug, Clone)]
pub struct Module {
    /// Names these bytes; workers cache by it.
    pub digest: String,
    pub wasm: Arc<[u8]>,
}

pub struct Call<'a> {
    pub module: &'a Module,
    /// Calls share a warm instance only when this and the module are the same.
    pub tenant: i64,
    pub export: &'a str,
    pub input: &'a [u8],
    pub deadline: Duration,
}

/// Answers a plugin's host calls, for the length of one call.
pub trait Host: Send {
    fn answer(&mut self, function: &str, request: &[u8]) -> impl Future<Output = Vec<u8>> + Send;
}

#[derive(Debug, Clone, PartialEq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum Failure {
    #[error("it did not answer within {0:?}")]
    Timeout(Duration),
    #[error("it ran out of memory")]
    OutOfMemory,
    #[error("it crashed: {0}")]
    Trap(String),
    #[error("its answer is larger than {0} bytes")]
    AnswerTooLarge(usize),
    #[error("its module does not load: {0}")]
    Load(String),
    #[error("its worker process was lost: {0}")]
    WorkerLost(String),
}
