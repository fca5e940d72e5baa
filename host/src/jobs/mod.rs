//! Slow work as typed jobs. Implement [`Job`], then register it with `inventory::submit!(JobKind::of::<T>())`.

mod attempt;
mod live_mail;
mod runner;
mod turns;

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use postern_store::{TenantDb, TenantTx, Time, jobs::Priority};
use serde::{Serialize, de::DeserializeOwned};

pub use self::{live_mail::LiveMail, runner::Runner, turns::Turns};
use crate::{error::Result, node::Node};

pub trait Job: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Stored with every queued job, so it never changes.
    const KIND: &'static str;

    /// Does the work and returns its writes uncommitted. The runner commits them together with the job's removal,
    /// so they land once however often the job runs.
    fn run(self, node: Arc<Node>, db: TenantDb) -> impl Future<Output = Result<TenantTx>> + Send;

    /// Makes the failure visible, once no attempt is left.
    fn give_up(self, tx: &mut TenantTx, error: &str) -> impl Future<Output = Result<()>> + Send;
}

pub async fn enqueue<J: Job>(tx: &mut TenantTx, job: &J, priority: Priority) -> Result<()> {
    Ok(postern_store::jobs::enqueue(tx, J::KIND, job, priority, Duration::ZERO).await?)
}

pub async fn enqueue_after<J: Job>(tx: &mut TenantTx, job: &J, priority: Priority, delay: Duration) -> Result<()> {
    Ok(postern_store::jobs::enqueue(tx, J::KIND, job, priority, delay).await?)
}

/// At once, if that time has passed.
pub async fn enqueue_at<J: Job>(tx: &mut TenantTx, job: &J, priority: Priority, at: Time) -> Result<()> {
    enqueue_after(tx, job, priority, Duration::from_millis((at.0 - Time::now().0).max(0) as u64)).await
}

/// For a job that waits for an outside service.
pub async fn enqueue_network<J: Job>(tx: &mut TenantTx, job: &J, delay: Duration) -> Result<()> {
    Ok(postern_store::jobs::enqueue(tx, J::KIND, job, Priority::Network, delay).await?)
}

pub struct JobKind {
    name: &'static str,
    run: fn(String, Arc<Node>, TenantDb) -> BoxFuture<'static, Result<TenantTx>>,
    give_up: for<'a> fn(&'a str, &'a mut TenantTx, &'a str) -> BoxFuture<'a, Result<()>>,
}

inventory::collect!(JobKind);

impl JobKind {
    pub const fn of<J: Job>() -> Self {
        Self {
            name: J::KIND,
            run: |payload, node, db| Box::pin(async move { serde_json::from_str::<J>(&payload)?.run(node, db).await }),
            give_up: |payload, tx, error| {
                Box::pin(async move { serde_json::from_str::<J>(payload)?.give_up(tx, error).await })
            },
        }
    }

    fn named(name: &str) -> Option<&'static Self> {
        inventory::iter::<Self>().find(|kind| kind.name == name)
    }
}
