//! Processes number themselves from a counter, so that no two of them generate the same id.
//!
//! The numbers come round again after 1,024 starts. A process that runs for long enough to see that keeps marking its
//! number as taken, in the counter `node N`.

use std::{sync::atomic::Ordering, time::Duration};

use crate::{
    Error, Result, Store, Time,
    id::{NODE, NODE_BITS},
    sql,
};

const NUMBERS: i64 = 1 << NODE_BITS;
const MARK_INTERVAL: Duration = Duration::from_secs(10);
/// Long enough to outlast a restart of the database.
const TAKEN_FOR: Duration = Duration::from_mins(10);

pub(crate) async fn claim(store: &Store) -> Result<()> {
    let mut tx = store.deployment().begin().await?;
    for _ in 0..NUMBERS {
        let next = "INSERT INTO counters (name, value) VALUES ('node', 1)
                    ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value";
        let number = tx.scalar::<i64>(sql!(next)).await? % NUMBERS;
        let text = "SELECT EXISTS (SELECT 1 FROM counters WHERE name = $1 AND value > $2)";
        if !tx.scalar::<bool>(sql!(text, mark_of(number), Time::now())).await? {
            NODE.store(number, Ordering::Relaxed);
            tokio::spawn(keep(store.clone()));
            return tx.commit().await;
        }
    }
    Err(Error::TooManyNodes)
}

/// Until the store is closed.
async fn keep(store: Store) {
    loop {
        tokio::time::sleep(MARK_INTERVAL).await;
        let text = "INSERT INTO counters (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
        let mark = sql!(text, mark_of(NODE.load(Ordering::Relaxed)), Time::now() + TAKEN_FOR);
        if let Err(Error::Closed) = store.deployment().execute(mark).await {
            return;
        }
    }
}

fn mark_of(number: i64) -> String {
    format!("node {number}")
}
