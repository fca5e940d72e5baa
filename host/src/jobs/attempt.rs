//! One attempt at a claimed job, with its lease kept alive.

use std::{sync::Arc, time::Duration};

use anyhow::anyhow;
use postern_store::{
    TenantDb, Time,
    jobs::{LEASE, Lease, MAX_ATTEMPTS},
};
use tokio::time::Instant;

use super::JobKind;
use crate::{
    error::{Error, Result},
    monitoring::metrics,
    node::Node,
};

const OUTAGE_WAIT: Duration = Duration::from_secs(30);

pub async fn attempt(node: Arc<Node>, db: TenantDb, lease: Lease) {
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
