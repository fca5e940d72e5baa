//! The job table: enqueued with the change that calls for it, leased while it runs, retried with back-off.

use std::time::Duration;

use serde::Serialize;

use crate::{Id, Json, Result, Store, TenantDb, TenantTx, Time, sql};

/// A job whose node has not renewed it for this long is claimed again.
pub const LEASE: Duration = Duration::from_secs(20);
pub const MAX_ATTEMPTS: i64 = 6;

/// Within a tenant, every due live job goes before any backfill.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Live = 0,
    Backfill = 1,
    /// Jobs that wait for outside services. They have slots of their own, and so delay neither of the others.
    Network = 2,
    /// Bulk actions through connectors. This and each one below have slots of their own too.
    Action = 3,
    /// Mail that Postern writes itself.
    Notice = 4,
    /// Mail that the gateway passes on.
    Delivery = 5,
    /// Exports, which can take minutes.
    Report = 6,
    Webhook = 7,
}

impl Priority {
    pub const ALL: [Self; 8] = [
        Self::Live,
        Self::Backfill,
        Self::Network,
        Self::Action,
        Self::Notice,
        Self::Delivery,
        Self::Report,
        Self::Webhook,
    ];
}

/// One tenant's jobs of one priority.
pub type Queue = (Priority, Id);

/// A claimed job. `attempts` fences it: once another node has claimed the job, this lease can change nothing.
#[derive(Debug, Clone, postern_store::Row)]
pub struct Lease {
    pub id: Id,
    pub kind: String,
    pub payload: String,
    pub attempts: i64,
}

pub async fn enqueue(
    tx: &mut TenantTx,
    kind: &str,
    payload: &impl Serialize,
    priority: Priority,
    delay: Duration,
) -> Result<()> {
    tx.execute(sql!(
        "INSERT INTO jobs (tenant_id, id, kind, payload, priority, run_at, attempts) VALUES ($tenant, $1, $2, $3, $4, $5, 0)",
        Id::generate(),
        kind,
        Json(payload),
        priority as i64,
        Time::now() + delay
    ))
    .await?;
    if delay.is_zero() {
        tx.news.queues.insert((priority, tx.tenant_id()));
    }
    Ok(())
}

/// Those with a job due at `now`.
pub async fn due_queues(store: &Store, now: Time) -> Result<Vec<Queue>> {
    let statement = sql!(
        "SELECT CAST(column1 AS BIGINT), id FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7)) AS priorities, tenants
         WHERE (SELECT MIN(run_at) FROM jobs WHERE tenant_id = tenants.id AND priority = column1) <= $1",
        now
    );
    let due: Vec<(i64, Id)> = store.deployment().all(statement).await?;
    Ok(due.into_iter().map(|(priority, tenant)| (Priority::ALL[priority as usize], tenant)).collect())
}

pub async fn claim(db: &TenantDb, priority: Priority, limit: usize, now: Time) -> Result<Vec<Lease>> {
    let mut tx = db.begin().await?;
    let mut leases: Vec<Lease> = tx
        .all(sql!(
            "WITH due AS MATERIALIZED (
                 SELECT id FROM jobs WHERE tenant_id = $tenant AND priority = $1 AND run_at <= $2
                 ORDER BY run_at LIMIT $3 $skip_locked)
             UPDATE jobs SET run_at = $4, attempts = attempts + 1
             WHERE tenant_id = $tenant AND id IN (SELECT id FROM due)
             RETURNING id, kind, payload, attempts",
            priority as i64,
            now,
            limit,
            now + LEASE
        ))
        .await?;
    // A claim that a power cut undoes only lets its job run again sooner.
    tx.commit_unsynced().await?;
    leases.sort_by_key(|lease| lease.id);
    Ok(leases)
}

impl Lease {
    pub fn is_last_attempt(&self) -> bool {
        self.attempts >= MAX_ATTEMPTS
    }

    pub async fn renew(&self, db: &TenantDb, now: Time) -> Result<()> {
        db.execute(sql!(
            "UPDATE jobs SET run_at = $1 WHERE tenant_id = $tenant AND id = $2 AND attempts = $3",
            now + LEASE,
            self.id,
            self.attempts
        ))
        .await?;
        Ok(())
    }

    /// Removes the job. `false` means that the lease was lost, and that `tx` must not be committed.
    pub async fn complete(&self, tx: &mut TenantTx) -> Result<bool> {
        let statement =
            sql!("DELETE FROM jobs WHERE tenant_id = $tenant AND id = $1 AND attempts = $2", self.id, self.attempts);
        Ok(tx.execute(statement).await? == 1)
    }

    /// Starts the job afresh at `run_at`, with all its attempts. Its new id fences out every earlier lease.
    pub async fn postpone(&self, db: &TenantDb, error: &str, run_at: Time) -> Result<()> {
        let text = "UPDATE jobs SET id = $1, attempts = 0, run_at = $2, last_error = $3
                    WHERE tenant_id = $tenant AND id = $4 AND attempts = $5";
        db.execute(sql!(text, Id::generate(), run_at, error, self.id, self.attempts)).await?;
        Ok(())
    }

    /// Schedules a retry after 1, 4, 16… seconds, or leaves the job dead after its last attempt.
    /// `false` means that the lease was lost.
    pub async fn fail(&self, tx: &mut TenantTx, error: &str, now: Time) -> Result<bool> {
        let retry_at = (!self.is_last_attempt()).then(|| now + Duration::from_secs(4u64.pow(self.attempts as u32 - 1)));
        let statement = sql!(
            "UPDATE jobs SET run_at = $1, last_error = $2 WHERE tenant_id = $tenant AND id = $3 AND attempts = $4",
            retry_at,
            error,
            self.id,
            self.attempts
        );
        Ok(tx.execute(statement).await? == 1)
    }
}
