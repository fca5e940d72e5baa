//! How much of one tenant's work waits or has failed, as every node sees it.

use postern_store::{TenantDb, Time, sql};

use crate::{
    connections::status::{self, Health},
    error::Result,
    gateway::DeliveryState,
};

#[derive(postern_store::Row)]
pub struct Backlog {
    pub due_jobs: i64,
    /// How long the oldest of them has been due.
    pub wait_seconds: i64,
    pub dead_jobs: i64,
    /// Accepted by the gateway, and not yet taken by the next hop.
    pub queued_deliveries: i64,
    /// Those of them that have been tried.
    pub deferred_deliveries: i64,
    #[row(skip)]
    pub failing_connections: i64,
}

impl Backlog {
    pub async fn of(db: &TenantDb) -> Result<Self> {
        let text = "SELECT * FROM
            (SELECT COUNT(*) AS due_jobs, ($1 - COALESCE(MIN(run_at), $1)) / 1000 AS wait_seconds
             FROM jobs WHERE tenant_id = $tenant AND run_at <= $1) AS due,
            (SELECT COUNT(*) AS dead_jobs FROM jobs WHERE tenant_id = $tenant AND run_at IS NULL) AS dead,
            (SELECT COUNT(*) AS queued_deliveries, COUNT(CASE WHEN attempts > 0 THEN 1 END) AS deferred_deliveries
             FROM gateway_deliveries WHERE tenant_id = $tenant AND state = $2) AS deliveries";
        let counted: Self = db.one(sql!(text, Time::now(), DeliveryState::Queued)).await?;
        let failing = status::list(db).await?.iter().filter(|connection| connection.health != Health::Ok).count();
        Ok(Self { failing_connections: failing as i64, ..counted })
    }
}
