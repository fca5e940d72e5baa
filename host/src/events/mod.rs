//! Events: the detections and reports that analysts work.

mod alerts;
pub mod anomalies;
pub mod blocks;
pub mod campaign;
pub mod conditions;
pub mod decide;
mod fields;
pub mod items;
pub mod merged;
mod notices;
pub mod queue;
mod raise;
pub mod reporting;
pub mod settings;
pub mod triage;

pub use EventState as State;
use postern_store::{Id, TenantDb, TenantTx, Time, sql, words};
pub use raise::{About, Handling, follow_corrections, raise, settle};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    audit::AuditEntry,
    error::{Error, Result},
};

/// From severity 1 to 5.
pub const SEVERITY_LABELS: [&str; 5] = ["Very low", "Low", "Medium", "High", "Critical"];
/// The topic of what engines and reporters say about an email or a file.
const CONTENT: &str = "content";

words! {
    /// From the least grave to the gravest.
    pub enum EventType {
        Spam = "spam",
        NotScanned = "not_scanned",
        ReportedPhishing = "reported_phishing",
        /// A rule has fired on a file or a message in which nothing harmful was found.
        Exposure = "exposure",
        Suspicious = "suspicious",
        /// An engine has found something odd in logins or forwardings.
        Anomaly = "anomaly",
        /// A connection has stopped or fallen silent.
        Connection = "connection",
        Dlp = "dlp",
        Phishing = "phishing",
        Malware = "malware",
    }
}

impl EventType {
    pub const fn severity(self) -> i64 {
        match self {
            Self::Spam => 1,
            Self::NotScanned => 2,
            Self::ReportedPhishing | Self::Exposure | Self::Suspicious | Self::Anomaly => 3,
            Self::Connection | Self::Dlp | Self::Phishing => 4,
            Self::Malware => 5,
        }
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Spam => "Spam",
            Self::NotScanned => "Not scanned",
            Self::ReportedPhishing => "Reported phishing",
            Self::Suspicious => "Suspicious",
            Self::Exposure => "Exposure",
            Self::Anomaly => "Anomaly",
            Self::Connection => "Connection trouble",
            Self::Dlp => "Data leak",
            Self::Phishing => "Phishing",
            Self::Malware => "Malware",
        }
    }
}

words! {
    pub enum EventState {
        New = "new",
        InProgress = "in_progress",
        Remediated = "remediated",
        Dismissed = "dismissed",
        FalsePositive = "false_positive",
    }
}

impl EventState {
    pub const fn is_open(self) -> bool {
        matches!(self, Self::New | Self::InProgress)
    }
}

#[derive(Debug, Clone, Serialize, ToSchema, postern_store::Row)]
#[schema(as = SecurityEvent)]
pub struct Event {
    pub id: Id,
    pub entity_type: String,
    pub entity_id: Id,
    pub app_id: String,
    pub event_type: EventType,
    /// From 1, very low, to 5, critical.
    pub severity: i64,
    pub state: EventState,
    /// A member's address.
    pub assignee: Option<String>,
    /// An email's subject or a file's name.
    pub title: String,
    /// An email's sender.
    pub party: String,
    /// The gravest finding.
    pub summary: String,
    /// The same for events that belong together.
    pub campaign: String,
    pub waiting_reports: i64,
    /// The quarantine that confirming it started.
    pub task_id: Option<Id>,
    pub created_at: Time,
    /// When its entity arrived, or it was last reported.
    pub seen_at: Time,
    pub updated_at: Time,
}

const BY_ID: &str = "SELECT * FROM events WHERE tenant_id = $tenant AND id = $1";

pub async fn find(db: &TenantDb, id: Id) -> Result<Event> {
    db.optional(sql!(BY_ID, id)).await?.ok_or_else(|| Error::not_found("event"))
}

async fn find_in(tx: &mut TenantTx, id: Id) -> Result<Event> {
    tx.optional(sql!(BY_ID, id)).await?.ok_or_else(|| Error::not_found("event"))
}

/// The event about an entity's content, locked until the transaction ends.
async fn lock_of_entity(tx: &mut TenantTx, entity: Id) -> Result<Option<Event>> {
    lock_on_topic(tx, entity, CONTENT).await
}

async fn lock_on_topic(tx: &mut TenantTx, entity: Id, topic: &str) -> Result<Option<Event>> {
    let text =
        "UPDATE events SET state = state WHERE tenant_id = $tenant AND entity_id = $1 AND topic = $2 RETURNING *";
    Ok(tx.optional(sql!(text, entity, topic)).await?)
}

/// Makes reports and decisions take turns, as each touches many events.
async fn take_turn(tx: &mut TenantTx) -> Result<()> {
    tx.execute(sql!("UPDATE tenants SET revision = revision WHERE id = $tenant")).await?;
    Ok(())
}

/// Newest first. Actions on copies have a limit of their own, or a mail to hundreds would push the notes out.
pub async fn history(db: &TenantDb, event: &Event) -> Result<Vec<AuditEntry>> {
    let statement = sql!(
        "SELECT * FROM (SELECT * FROM audit_log WHERE tenant_id = $tenant AND target = $1
                        AND (action LIKE 'event.%' OR action LIKE 'report.%' OR action = 'email.classified')
                        ORDER BY id DESC LIMIT 500) decisions
         UNION ALL
         SELECT * FROM (SELECT * FROM audit_log WHERE tenant_id = $tenant AND target = $1 AND (action LIKE 'copy.%' OR action LIKE 'item.%')
                        ORDER BY id DESC LIMIT 20) moves
         ORDER BY id DESC",
        event.entity_id.to_string()
    );
    Ok(db.all(statement).await?)
}
