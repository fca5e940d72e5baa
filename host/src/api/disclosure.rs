//! Answers that carry more than their route's permission covers. Each function takes out what the caller may not see,
//! and audits the content that is left in.

use std::time::Duration;

use postern_store::{Id, Json, TenantDb, Time, sql};
use serde_json::json;

use super::caller::Caller;
use crate::{
    access::roles::Permission::{ReadContent, ReadEntities, ReadEvents, ReadExceptions},
    error::Result,
    exceptions::suggest::Values,
    protection::timeline::TimelineEntry,
    scan::record::StoredResult,
};

/// A page asks again and again for what it shows. Within this time that is one reading.
const ONE_READING: Duration = Duration::from_secs(15 * 60);

/// Audits that the caller is given this part of an entity's content.
pub async fn record_reading(caller: &Caller, db: &TenantDb, entity: Id, part: &str) -> Result<()> {
    let (actor, target, details) = (&caller.actor, entity.to_string(), json!({ "part": part }));
    let text = "SELECT EXISTS (SELECT 1 FROM audit_log WHERE tenant_id = $tenant AND target = $1 AND id >= $2
                AND action = 'content.read' AND actor_kind = $3 AND actor = $4 AND details = $5)";
    let since = Id::first_at(Time::now() - ONE_READING);
    if db.scalar(sql!(text, target, since, actor.kind, actor.name, Json(&details))).await? {
        return Ok(());
    }
    actor.record_alone(db, "content.read", &target, details).await
}

/// Evidence quotes the content, and an exception's note its value.
pub async fn results(caller: &Caller, entity: Id, mut results: Vec<StoredResult>) -> Result<Vec<StoredResult>> {
    if !caller.holds(ReadExceptions) {
        for applied in results.iter_mut().flat_map(|stored| &mut stored.result.exceptions.0) {
            let fate = if applied.is_applied { "applies" } else { "fits, but was held back" };
            applied.note = format!("An exception {fate}.");
        }
    }
    let mut has_evidence = false;
    for finding in results.iter_mut().flat_map(|stored| &mut stored.result.findings.0) {
        if !caller.holds(ReadContent) {
            finding.evidence.clear();
        }
        has_evidence |= !finding.evidence.is_empty();
    }
    if has_evidence {
        record_reading(caller, caller.permit(ReadContent)?, entity, "evidence").await?;
    }
    Ok(results)
}

/// Whether the caller may see an entity's links in full. Call it only when there are some to show.
pub async fn shows_links(caller: &Caller, entity: Id) -> Result<bool> {
    let Ok(db) = caller.permit(ReadContent) else { return Ok(false) };
    record_reading(caller, db, entity, "links").await.map(|()| true)
}

/// What an entity offers as the values of exceptions.
pub async fn values(caller: &Caller, entity: Id) -> Result<Values> {
    let mut values = Values::read(caller.permit(ReadEntities)?, entity).await?;
    if !values.urls.is_empty() && !shows_links(caller, entity).await? {
        values.urls.clear();
    }
    Ok(values)
}

pub fn timeline(caller: &Caller, mut entries: Vec<TimelineEntry>) -> Vec<TimelineEntry> {
    if !caller.holds(ReadEvents) {
        entries.retain(|entry| !entry.action.starts_with("event.") && !entry.action.starts_with("report."));
    }
    // Its note lists the exceptions that were made of the email's links.
    if !(caller.holds(ReadExceptions) && caller.holds(ReadContent)) {
        for entry in entries.iter_mut().filter(|entry| entry.action == "email.allowed") {
            entry.details = Json(json!({}));
        }
    }
    entries
}
