//! While live mail is arriving, backfills keep to half of the cores, so that it never queues behind them.

use std::{
    sync::atomic::{AtomicI64, Ordering},
    time::Duration,
};

use postern_store::{Time, jobs::Priority};
use tokio::sync::{Semaphore, SemaphorePermit};

const QUIET_AFTER: Duration = Duration::from_secs(10);

pub struct LiveMail {
    expected_until: AtomicI64,
    backfill_limit: usize,
    storing: Semaphore,
}

impl Default for LiveMail {
    fn default() -> Self {
        let backfill_limit = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
        Self { expected_until: AtomicI64::new(0), backfill_limit, storing: Semaphore::new(backfill_limit) }
    }
}

impl LiveMail {
    /// Hold what it gives while the message is being stored.
    pub async fn admit(&self, priority: Priority) -> Option<SemaphorePermit<'_>> {
        if priority == Priority::Live {
            self.expected_until.store((Time::now() + QUIET_AFTER).0, Ordering::Relaxed);
        } else if self.is_arriving() {
            return self.storing.acquire().await.ok();
        }
        None
    }

    /// How many jobs of backfills may run at once.
    pub fn backfill_limit(&self) -> usize {
        if self.is_arriving() { self.backfill_limit } else { usize::MAX }
    }

    fn is_arriving(&self) -> bool {
        Time::now().0 < self.expected_until.load(Ordering::Relaxed)
    }
}
