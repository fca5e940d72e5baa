//! The sole right to act on one row, across nodes, until it is dropped.

use std::time::Duration;

use postern_store::{Id, TenantDb, Time, sql};
use tokio::sync::oneshot;

use crate::error::{Error, Result};

/// Shorter than a job's lease, so that the job that takes over after a crash finds the row free.
const LEASE: Duration = Duration::from_secs(12);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A table with a column `busy_until`. In each statement, `$1` and `$2` name the row.
pub struct Leased {
    pub noun: &'static str,
    pub select: &'static str,
    /// Sets it to `$3` where it lies between `$4` and `$5`, counting null as 0.
    pub update: &'static str,
}

pub struct Lease(#[expect(dead_code, reason = "dropping it ends the renewals")] oneshot::Sender<()>);

impl Leased {
    /// Waits while another has it. Never call it inside a transaction.
    pub async fn take(&'static self, db: &TenantDb, row: (Id, Id), patience: Duration) -> Result<Lease> {
        let (give_up_at, mut until) = (Time::now() + patience, Time::now() + LEASE);
        while db.execute(sql!(self.update, row.0, row.1, until, Time(0), Time::now())).await? == 0 {
            db.optional::<(Id,)>(sql!(self.select, row.0, row.1)).await?.ok_or_else(|| Error::not_found(self.noun))?;
            if Time::now() > give_up_at {
                return Err(Error::conflict("busy", format!("Another action on this {} is still running.", self.noun)));
            }
            tokio::time::sleep(POLL_INTERVAL).await;
            until = Time::now() + LEASE;
        }
        let (keeps, dropped) = oneshot::channel();
        tokio::spawn(self.keep(db.clone(), row, until, dropped));
        Ok(Lease(keeps))
    }

    /// Renews the lease until it is dropped, and then ends it. Its end time shows whose it is.
    async fn keep(&self, db: TenantDb, row: (Id, Id), mut until: Time, mut dropped: oneshot::Receiver<()>) {
        loop {
            let next = tokio::time::timeout(LEASE / 4, &mut dropped).await.is_err().then(|| Time::now() + LEASE);
            match (db.execute(sql!(self.update, row.0, row.1, next, until, until)).await, next) {
                (Ok(1), Some(next)) => until = next,
                (Err(_), Some(_)) => {}
                _ => return,
            }
        }
    }
}
