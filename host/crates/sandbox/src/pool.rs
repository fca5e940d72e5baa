//! A bounded set of workers, started on first use and shared fairly between tenants.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::{Duration, Instant},
};

use tokio::sync::Semaphore;

use crate::{
    Call, Failure, Host,
    process::{Process, lost},
};

/// A worker that has had no call for this long ends, and its instances' memory goes back to the system.
const LONGEST_IDLE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub struct PoolOptions {
    /// A binary that calls [`worker::run`](crate::worker::run) when its first argument is [`worker::COMMAND`](crate::worker::COMMAND).
    pub program: PathBuf,
    pub workers: usize,
    /// How many calls one tenant may run at once: fewer than `workers`, so that no tenant can hold them all.
    pub calls_per_tenant: usize,
    pub memory_limit: u64,
    /// The folder for compiled modules. Workers run what they find there, so nobody else may be able to write to it.
    pub cache: Option<PathBuf>,
}

pub struct Pool {
    options: PoolOptions,
    workers: Semaphore,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// With when each became so.
    idle: Vec<(Process, Instant)>,
    is_watched: bool,
    shares: HashMap<i64, Weak<Semaphore>>,
    /// Process ids of the workers in mid-call, with the tenant that each serves.
    busy: HashMap<u32, i64>,
}

impl Pool {
    pub fn new(options: PoolOptions) -> Self {
        Self { workers: Semaphore::new(options.workers), options, state: Arc::default() }
    }

    /// Runs one call. If its worker is lost, it is tried once more on a new one.
    pub async fn call(&self, call: &Call<'_>, host: &mut impl Host) -> Result<Vec<u8>, Failure> {
        let share = self.share(call.tenant);
        let _tenants_turn = share.acquire().await;
        let _worker = self.workers.acquire().await;
        match self.call_on(self.take_idle(call.tenant), call, host).await {
            Err(Failure::WorkerLost(cause)) => {
                tracing::warn!("a plugin worker was lost ({cause}); trying the call again");
                self.call_on(None, call, host).await
            }
            outcome => outcome,
        }
    }

    /// The process ids of the workers that are in mid-call for `tenant`.
    pub fn busy_workers(&self, tenant: i64) -> Vec<u32> {
        self.state().busy.iter().filter(|(_, served)| **served == tenant).map(|(id, _)| *id).collect()
    }

    async fn call_on(&self, idle: Option<Process>, call: &Call<'_>, host: &mut impl Host) -> Result<Vec<u8>, Failure> {
        let mut process = idle.map_or_else(|| Process::spawn(&self.options), Ok).map_err(lost)?;
        let _busy = Busy::mark(self, process.id().unwrap_or_default(), call.tenant);
        let outcome = process.call(call, host).await?;
        self.rest(process);
        outcome
    }

    fn rest(&self, process: Process) {
        let mut state = self.state();
        state.idle.push((process, Instant::now()));
        // Without a cache, its successor would have to compile everything again.
        if self.options.cache.is_some() && !std::mem::replace(&mut state.is_watched, true) {
            tokio::spawn(retire_idle_workers(Arc::downgrade(&self.state)));
        }
    }

    /// Prefers the worker that served this tenant last, as its instances are warm.
    fn take_idle(&self, tenant: i64) -> Option<Process> {
        let idle = &mut self.state().idle;
        let warm = idle.iter().rposition(|(process, _)| process.last_tenant == tenant);
        warm.or(idle.len().checked_sub(1)).map(|index| idle.remove(index).0)
    }

    fn share(&self, tenant: i64) -> Arc<Semaphore> {
        let shares = &mut self.state().shares;
        shares.get(&tenant).and_then(Weak::upgrade).unwrap_or_else(|| {
            shares.retain(|_, share| share.strong_count() > 0);
            let share = Arc::new(Semaphore::new(self.options.calls_per_tenant));
            shares.insert(tenant, Arc::downgrade(&share));
            share
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn retire_idle_workers(state: Weak<Mutex<State>>) {
    loop {
        tokio::time::sleep(LONGEST_IDLE / 6).await;
        let Some(state) = state.upgrade() else { return };
        state.lock().unwrap_or_else(PoisonError::into_inner).idle.retain(|(_, since)| since.elapsed() < LONGEST_IDLE);
    }
}

struct Busy<'a>(&'a Pool, u32);

impl<'a> Busy<'a> {
    fn mark(pool: &'a Pool, process: u32, tenant: i64) -> Self {
        pool.state().busy.insert(process, tenant);
        Self(pool, process)
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.state().busy.remove(&self.1);
    }
}
