//! What has happened to an email, in order: its arrival, its scans, and its entries in the audit log.

use postern_store::{Id, Json, TenantDb, Time, sql};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::{
    audit::{Actor, ActorKind},
    entities::email,
    error::Result,
    gateway::DeliveryState,
    scan::{Verdict, record},
};

const MAX_ENTRIES: usize = 2000;

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct TimelineEntry {
    pub at: Time,
    /// An action of the audit log, or `email.received`, `email.scanned`, `copy.relayed` or `copy.bounced`.
    pub action: String,
    pub actor_kind: ActorKind,
    pub actor: String,
    /// `mailbox` names the copy, and `note` says more.
    #[schema(value_type = HashMap<String, Value>)]
    pub details: Json<Value>,
}

fn by_system(at: Time, action: &str, details: Value) -> TimelineEntry {
    let Actor { kind, name, .. } = Actor::system();
    TimelineEntry { at, action: action.into(), actor_kind: kind, actor: name, details: Json(details) }
}

/// Oldest first. Who has read or downloaded it is left to the audit log, which takes a permission of its own.
pub async fn read(db: &TenantDb, email: Id) -> Result<Vec<TimelineEntry>> {
    let profile = email::profile(db, email).await?;
    let mut entries = vec![by_system(profile.created_at, "email.received", json!({ "source": profile.source }))];

    let mut results = record::history(db, email).await?;
    results.sort_by_key(|stored| stored.scan);
    for scan in results.chunk_by(|one, next| one.scan == next.scan) {
        let counted = scan.iter().filter(|stored| stored.is_current || stored.scan < results[results.len() - 1].scan);
        let verdict = Verdict::of(counted.map(|stored| stored.result.verdict));
        let at = scan.iter().map(|stored| stored.created_at).max().unwrap_or(profile.created_at);
        entries.push(by_system(at, "email.scanned", json!({ "verdict": verdict })));
    }

    entries.extend(audited(db, email).await?);

    let text = "SELECT finished_at, state, recipient, last_reply FROM gateway_deliveries
                WHERE tenant_id = $tenant AND email_id = $1 AND finished_at IS NOT NULL ORDER BY id";
    let relayed: Vec<(Time, DeliveryState, String, Option<String>)> = db.all(sql!(text, email)).await?;
    entries.extend(relayed.into_iter().map(|(at, state, mailbox, reply)| match state {
        DeliveryState::Delivered => by_system(at, "copy.relayed", json!({ "mailbox": mailbox })),
        _ => by_system(at, "copy.bounced", json!({ "mailbox": mailbox, "note": reply })),
    }));
    entries.sort_by_key(|entry| entry.at);
    Ok(entries)
}

/// An entity's entries in the audit log, oldest first.
pub async fn audited(db: &TenantDb, entity: Id) -> Result<Vec<TimelineEntry>> {
    let text = "SELECT at, action, actor_kind, actor, details FROM audit_log
                WHERE tenant_id = $tenant AND target = $1 AND action NOT LIKE 'content.%' ORDER BY id DESC LIMIT $2";
    let newest_first: Vec<TimelineEntry> = db.all(sql!(text, entity.to_string(), MAX_ENTRIES)).await?;
    Ok(newest_first.into_iter().rev().collect())
}
