//! Claims due jobs, tenant by tenant in turn, and keeps their leases alive while they run.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::anyhow;
use postern_store::{
    Id, TenantDb, Time,
    jobs::{self, LEASE, Lease, MAX_ATTEMPTS, Priority},
};
use tokio::{
    task::{self, JoinHandle, JoinSet},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use super::JobKind;
use crate::{
    error::{Error, Result},
    monitoring::metrics,
    node::Node,
    plugins::{NETWORK_CALLS_PER_TENANT, NETWORK_WORKERS},
};

const MAX_RUNNING: usize = 64;
/// Enough to fill a commit group, and few enough to leave room for other tenants.
const MAX_RUNNING_PER_TENANT: usize = 16;
/// How soon this node sees a job that another queued, or one whose back-off has ended.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const OUTAGE_WAIT: Duration = Duration::from_secs(30);

/// Slots that no other lane's jobs can take.
struct Lane {
    /// The first of the priorities that share it.
    name: Priority,
    slots: usize,
    tenants_slots: usize,
}

impl Lane {
    fn of(priority: Priority) -> Self {
        let (name, slots, tenants_slots) = match priority {
            Priority::Live | Priority::Backfill => (Priority::Live, MAX_RUNNING, MAX_RUNNING_PER_TENANT),
            Priority::Network => (priority, NETWORK_WORKERS, NETWORK_CALLS_PER_TENANT),
            // Each makes two calls at once, which leaves most of the network workers to syncs and engines.
            Priority::Action => (priority, 3, 1),
            Priority::Report => (priority, 2, 1),
            Priority::Notice => (priority, 8, 4),
            Priority::Webhook => (priority, 16, 2),
            Priority::Delivery => (priority, MAX_RUNNING, MAX_RUNNING_PER_TENANT),
        };
        Self { name, slots, tenants_slots }
    }
}

pub struct Runner {
    stop: CancellationToken,
    task: JoinHandle<()>,
}

impl Runner {
    /// Serves every tenant, or `only` one.
    pub fn start(node: Arc<Node>, only: Option<Id>) -> Self {
        let stop = CancellationToken::new();
        let state = State { node, only, tasks: JoinSet::new(), running: HashMap::new(), served_last: [Id(0); _] };
        Self { task: tokio::spawn(state.serve(stop.clone())), stop }
    }

    /// Claims nothing more, and waits for the running jobs.
    pub async fn stop(self) {
        self.stop.cancel();
        let _ = self.task.await;
    }
}

struct State {
    node: Arc<Node>,
    only: Option<Id>,
    tasks: JoinSet<()>,
    /// Each running job's tenant, and its lane.
    running: HashMap<task::Id, (Id, Priority)>,
    /// For each priority.
    served_last: [Id; Priority::ALL.len()],
}

impl State {
    async fn serve(mut self, stop: CancellationToken) {
        while !(stop.is_cancelled() && self.tasks.is_empty()) {
            if !stop.is_cancelled()
                && let Err(error) = self.claim().await
            {
                tracing::warn!("cannot claim jobs: {error}");
                tokio::time::sleep(POLL_INTERVAL * 8).await;
            }
            let mut finished = tokio::select! {
                Some(finished) = self.tasks.join_next_with_id() => Some(finished),
                () = self.node.job_queued.notified() => None,
                () = stop.cancelled(), if !stop.is_cancelled() => None,
                () = tokio::time::sleep(POLL_INTERVAL) => None,
            };
            while let Some(outcome) = finished.take().or_else(|| self.tasks.try_join_next_with_id()) {
                self.running.remove(&outcome.map_or_else(|error| error.id(), |(id, ())| id));
            }
        }
    }

    async fn claim(&mut self) -> Result<()> {
        for priority in jobs::priorities_with_work(&self.node.store, Time::now()).await? {
            let Lane { name: lane, slots, tenants_slots } = Lane::of(priority);
            for tenant in
                jobs::tenants_with_work(&self.node.store, priority, self.served_last[priority as usize], Time::now())
                    .await?
            {
                let in_lane = || self.running.values().filter(|(_, its_lane)| *its_lane == lane);
                let room = (tenants_slots - in_lane().filter(|(served, _)| *served == tenant).count())
                    .min(slots - in_lane().count());
                if room == 0 || self.only.is_some_and(|only| only != tenant) {
                    continue;
                }
                self.served_last[priority as usize] = tenant;
                let db = self.node.store.tenant(tenant);
                for lease in jobs::claim(&db, priority, room, Time::now()).await? {
                    let task = self.tasks.spawn(attempt(self.node.clone(), db.clone(), lease));
                    self.running.insert(task.id(), (tenant, lane));
                }
            }
        }
        Ok(())
    }
}

async fn attempt(node: Arc<Node>, db: TenantDb, lease: Lease) {
    // Its own task, so that a panic is an ordinary failure, and a renewal never holds the job up.
    let mut work = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(run(node, db.clone(), lease.clone())));
    let started = Instant::now();
    let mut renewals = tokio::time::interval_at(started + LEASE / 4, LEASE / 4);
    let outcome = loop {
        tokio::select! {
            outcome = &mut work => break outcome.unwrap_or_else(|panic| Err(panic.into())),
            _ = renewals.tick() => {
                if let Err(error) = lease.renew(&db, Time::now()).await {
                    tracing::warn!("cannot renew the lease of job {}: {error}", lease.id);
                }
            }
        }
    };
    let (tenant, job, kind, took) = (db.tenant_id(), lease.id, lease.kind.as_str(), started.elapsed());
    metrics::count_job(kind, if outcome.is_ok() { "done" } else { "failed" }, took);
    if let Err(error) = outcome {
        tracing::warn!(%tenant, %job, kind, attempt = lease.attempts, %error, "job failed");
        if let Err(error) = record_failure(&db, &lease, &error).await {
            tracing::warn!("cannot record that; the job runs again when its lease ends: {error}");
        }
    } else {
        tracing::info!(%tenant, %job, kind, ms = took.as_millis() as u64, "job done");
    }
}

async fn run(node: Arc<Node>, db: TenantDb, lease: Lease) -> Result<()> {
    if lease.attempts > MAX_ATTEMPTS {
        return Err(anyhow!("the process stopped during each of its attempts").into());
    }
    let kind = JobKind::named(&lease.kind).ok_or_else(|| anyhow!("this version knows no job named {}", lease.kind))?;
    let mut tx = (kind.run)(lease.payload.clone(), node, db).await?;
    if lease.complete(&mut tx).await? {
        tx.commit().await?;
    }
    Ok(())
}

async fn record_failure(db: &TenantDb, lease: &Lease, cause: &Error) -> Result<()> {
    let error = &cause.to_string();
    // Giving up would pass mail on as not scanned, only because its bytes were out of reach for a while.
    if matches!(cause, Error::Store(cause) if cause.is_bucket_outage()) {
        return Ok(lease.postpone(db, error, Time::now() + OUTAGE_WAIT).await?);
    }
    let mut tx = db.begin().await?;
    if lease.fail(&mut tx, error, Time::now()).await?
        && lease.is_last_attempt()
        && let Some(kind) = JobKind::named(&lease.kind)
    {
        (kind.give_up)(&lease.payload, &mut tx, error).await?;
    }
    Ok(tx.commit().await?)
}
