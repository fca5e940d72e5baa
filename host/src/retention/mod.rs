//! How long a tenant's content, records and audit log are kept, and their deletion afterwards.
//!
//! Every step works in short transactions that lock a row before they judge it, so nodes can run it at once, and
//! beside arriving mail.

mod blobs;
mod entities;
pub mod leftovers;
mod logs;
pub mod marks;
mod periods;

use axum::http::StatusCode;
pub use periods::{Periods, read, write};
use postern_store::{Id, Store, TenantDb, TenantTx, Time, sql};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use self::entities::Part;
use crate::{
    audit::Actor,
    error::{Error, Result},
};

/// The code of every refusal for content that is gone.
pub const EXPIRED: &str = "content_expired";
/// A preview counts no further.
const MAX_COUNTED: i64 = 100_000;

pub fn expired() -> Error {
    Error::refused(StatusCode::GONE, EXPIRED, "Its content was deleted at the end of its retention period.")
}

/// Locks the entity against retention, and says whether it still has its content.
pub async fn keep(tx: &mut TenantTx, entity: Id) -> Result<bool> {
    let text = "UPDATE entities SET scans = scans WHERE tenant_id = $tenant AND id = $1 AND content_expired_at IS NULL";
    Ok(tx.execute(sql!(text, entity)).await? > 0)
}

/// What happened before this is past the metadata period.
pub async fn metadata_cutoff(tx: &mut TenantTx) -> Result<Option<Time>> {
    Ok(tx.optional::<Periods>(sql!(periods::SELECT)).await?.unwrap_or_default().metadata_cutoff(Time::now()))
}

#[derive(Debug, Default, PartialEq, Serialize, ToSchema)]
#[schema(as = RetentionDeletions)]
pub struct Deletions {
    /// Emails, files and chat messages whose content goes.
    pub contents: u64,
    /// The size of that content. A preview also counts bytes that something newer shares, and that therefore stay.
    pub bytes: u64,
    /// Emails, files and chat messages that go altogether.
    pub entities: u64,
    /// Logins, clicks, file activity, forwarding rules and closed events about them.
    pub activity: u64,
    pub audit_entries: u64,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = RetentionPreview)]
pub struct Preview {
    pub due: Deletions,
    /// Old enough, but held or still being worked on.
    pub spared: u64,
    /// Whether some count stopped at 100,000.
    pub is_capped: bool,
}

/// What these periods would delete at `now`.
pub async fn preview(db: &TenantDb, periods: Periods, now: Time) -> Result<Preview> {
    let (periods, mut due, mut spared) = (periods.checked()?, Deletions::default(), 0);
    if let Some(cutoff) = periods.content_cutoff(now) {
        (due.contents, due.bytes) = entities::count(db, Part::Content, cutoff).await?;
        spared = entities::count_spared(db, cutoff).await?;
    }
    if let Some(cutoff) = periods.metadata_cutoff(now) {
        due.entities = entities::count(db, Part::Everything, cutoff).await?.0;
        due.activity = logs::count_activity(db, cutoff).await?;
    }
    if let Some(cutoff) = periods.audit_cutoff(now) {
        due.audit_entries = logs::count_audit(db, cutoff).await?;
    }
    let counts = [due.contents, due.entities, due.activity, due.audit_entries, spared];
    Ok(Preview { due, spared, is_capped: counts.iter().any(|count| *count >= MAX_COUNTED as u64) })
}

/// Deletes what is past the tenant's periods at `now`.
pub async fn run(store: &Store, tenant: Id, now: Time) -> Result<Deletions> {
    let (db, mut done) = (store.tenant(tenant), Deletions::default());
    let periods = read(&db).await?;
    if let Some(cutoff) = periods.content_cutoff(now) {
        done.contents = entities::expire(&db, Part::Content, periods, cutoff).await?;
        done.bytes = blobs::free(store, &db, cutoff).await?;
    }
    if let Some(cutoff) = periods.metadata_cutoff(now) {
        done.entities = entities::expire(&db, Part::Everything, periods, cutoff).await?;
        done.activity = logs::expire_activity(&db, periods, cutoff).await?;
    }
    // Not for audit entries alone, or each such entry would in time cause another.
    let is_noteworthy = done != Deletions::default();
    if let Some(cutoff) = periods.audit_cutoff(now) {
        done.audit_entries = logs::expire_audit(&db, periods, cutoff).await?;
    }
    if is_noteworthy {
        Actor::system().record_alone(&db, "retention.applied", "", json!(done)).await?;
    }
    Ok(done)
}
