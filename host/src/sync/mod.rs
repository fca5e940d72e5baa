//! Keeps connections in step with their services.
//!
//! Each connection has a chain of discovery jobs, and each stream a chain of sync jobs: every job queues the next.
//! A job counts only while its row still names its chain, so replacing that id ends a chain wherever it is.

pub mod actions;
mod changes;
mod discover;
pub mod fetch;
pub mod hints;
mod listings;
mod mail;
mod stream;
mod streams;

use std::{sync::Arc, time::Duration};

use postern_plugin_sdk::{ErrorKind, Kind, LogLevel, LogLine};
use postern_store::{Id, TenantDb, TenantTx, Time, sql};

use crate::{
    connections,
    error::Result,
    jobs::{self, Job},
    node::Node,
    plugins::{self, CallError, capabilities::Session},
};

/// Of a stream's id, and of a `provider_id`.
const MAX_ID_BYTES: usize = 500;
const FIRST_BACK_OFF: Duration = Duration::from_secs(5);
const LONGEST_BACK_OFF: Duration = Duration::from_mins(15);

/// Discovers and syncs now, from the stored cursors.
pub async fn restart(tx: &mut TenantTx, connection: Id) -> Result<()> {
    stop(tx, connection).await?;
    let job = discover::DiscoverJob { connection, chain: Id::generate(), failures: 0 };
    let text = "UPDATE connections SET chain = $2, is_discovered = FALSE WHERE tenant_id = $tenant AND id = $1 AND NOT needs_authorization";
    tx.execute(sql!(text, connection, job.chain)).await?;
    hints::hurry(tx, connection).await?;
    jobs::enqueue_network(tx, &job, Duration::ZERO).await
}

pub async fn stop(tx: &mut TenantTx, connection: Id) -> Result<()> {
    tx.execute(sql!("UPDATE connections SET chain = NULL WHERE tenant_id = $tenant AND id = $1", connection)).await?;
    tx.execute(sql!("UPDATE streams SET chain = NULL WHERE tenant_id = $tenant AND connection_id = $1", connection))
        .await?;
    Ok(())
}

/// Has the next sync read everything again. What is already stored is not added twice.
pub async fn forget_cursors(tx: &mut TenantTx, connection: Id) -> Result<()> {
    stop(tx, connection).await?;
    tx.execute(sql!(
        "UPDATE streams SET cursor = 'null', synced_items = 0 WHERE tenant_id = $tenant AND connection_id = $1",
        connection
    ))
    .await?;
    hints::add_known_files(tx, connection, None).await
}

/// How many jobs are running or about to, other than the chains, which never end.
pub async fn waiting_jobs(db: &TenantDb) -> Result<i64> {
    let text = "SELECT COUNT(*) FROM jobs WHERE tenant_id = $tenant AND run_at <= $1 AND kind NOT IN ($2, $3)";
    // A job that is claimed while this waits for the database gets a lease that ends later.
    let soon = Time::now() + postern_store::jobs::LEASE + postern_store::jobs::LEASE / 4;
    Ok(db.scalar(sql!(text, soon, stream::SyncJob::KIND, discover::DiscoverJob::KIND)).await?)
}

/// `None` when the app is not enabled.
pub async fn open_session(node: &Arc<Node>, db: &TenantDb, connection: Id) -> Result<Option<Session>> {
    let tenant = node.tenant(db.tenant_id()).await?;
    let Ok(plugin) = tenant.plugin(&connections::app_of(db, connection).await?).cloned() else { return Ok(None) };
    let connection = connections::load(db, &node.key, plugin.manifest(), connection).await?;
    Ok(Some(Session::new(plugin, tenant, connection, node.reach(db.tenant_id()))))
}

pub fn back_off(error: &CallError, failures: u32) -> Duration {
    error.retry_after().unwrap_or_else(|| (FIRST_BACK_OFF * 2u32.pow(failures.min(10))).min(LONGEST_BACK_OFF))
}

/// What dates from after the connection was made is live, even in a mailbox or drive that is read for the first time.
pub fn is_backfill(connection: Id, as_reported: bool, time: Option<i64>) -> bool {
    as_reported && time.is_none_or(|time| time <= connection.time().0 || time > Time::now().0)
}

/// Whether the same call is likely to work later.
pub fn is_passing(error: &CallError) -> bool {
    matches!(error.kind(), Some(ErrorKind::Unreachable | ErrorKind::RetryLater | ErrorKind::Resync))
}

/// As the tables have it.
fn word(kind: Kind) -> String {
    serde_json::json!(kind).as_str().unwrap_or_default().to_owned()
}

/// Stores what the plugin logged, and then why its call failed.
pub async fn write_log(tx: &mut TenantTx, session: &mut Session, failure: Option<String>) -> Result<()> {
    session.log.extend(failure.map(|message| LogLine { level: LogLevel::Error, message }));
    plugins::log::append(tx, session.plugin.id(), &std::mem::take(&mut session.log)).await
}
