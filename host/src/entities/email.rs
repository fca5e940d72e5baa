//! An email's profile and conversation.

use postern_mail::{Encryption, Message};
use postern_plugin_sdk as wire;
use postern_store::{Id, Json, TenantDb, Time, sql, words};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    error::{Error, Result},
    events::reporting::{self, ReportFields},
    flags::Flags,
    protection::{copies, profile::ProtectionFields},
    scan::Verdict,
};

const MAX_CONVERSATION: usize = 200;

words! {
    pub enum Direction {
        Incoming = "incoming",
        Outgoing = "outgoing",
        Internal = "internal",
    }
}

impl From<wire::Direction> for Direction {
    fn from(direction: wire::Direction) -> Self {
        match direction {
            wire::Direction::Incoming => Self::Incoming,
            wire::Direction::Outgoing => Self::Outgoing,
            wire::Direction::Internal => Self::Internal,
        }
    }
}

words! {
    pub enum EncryptionStatus {
        None = "none",
        Smime = "smime",
        Pgp = "pgp",
        Provider = "provider",
    }
}

impl EncryptionStatus {
    pub const fn label(self) -> &'static str {
        match self {
            Self::None => "None",
            Self::Smime => "S/MIME",
            Self::Pgp => "PGP",
            Self::Provider => "By the mail provider",
        }
    }
}

impl From<Option<Encryption>> for EncryptionStatus {
    fn from(encryption: Option<Encryption>) -> Self {
        match encryption {
            None => Self::None,
            Some(Encryption::Smime) => Self::Smime,
            Some(Encryption::Pgp) => Self::Pgp,
            Some(Encryption::Provider) => Self::Provider,
        }
    }
}

words! {
    /// Where the message names a recipient.
    pub enum RecipientField {
        To = "to",
        Cc = "cc",
        Bcc = "bcc",
        Undisclosed = "undisclosed",
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Mailbox {
    pub name: String,
    pub address: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Addressing {
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub bcc: Vec<Mailbox>,
    #[serde(rename = "ReplyTo")]
    pub reply_to: Vec<Mailbox>,
}

impl From<&Message> for Addressing {
    fn from(message: &Message) -> Self {
        let list = |addresses: &[wire::Address]| {
            addresses.iter().map(|entry| Mailbox { name: entry.name.clone(), address: entry.address.clone() }).collect()
        };
        Self {
            to: list(&message.to),
            cc: list(&message.cc),
            bcc: list(&message.bcc),
            reply_to: list(&message.reply_to),
        }
    }
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct EmailProfile {
    #[serde(rename = "entityId")]
    pub id: Id,
    /// The app that it came through.
    pub source: String,
    pub subject: String,
    #[serde(rename = "from")]
    pub from_address: String,
    pub from_name: String,
    #[serde(flatten)]
    #[schema(value_type = Addressing)]
    pub addressing: Json<Addressing>,
    #[serde(rename = "messageId")]
    pub message_id: Option<String>,
    pub folder_name: Option<String>,
    /// Whether any copy is in quarantine.
    #[serde(rename = "isQuarantine")]
    pub is_quarantine: bool,
    pub encryption_status: EncryptionStatus,
    pub direction: Direction,
    pub incoming: bool,
    pub outgoing: bool,
    #[serde(rename = "entity_security_result")]
    pub verdict: Verdict,
    pub size: i64,
    /// Of the original bytes. Null when the tenant's flags hide it.
    pub sha256: Option<String>,
    pub attachment_count: i64,
    pub sent_at: Option<Time>,
    pub received_at: Time,
    /// When Postern stored it.
    pub created_at: Time,
    /// When retention deleted its content.
    pub content_expired_at: Option<Time>,
    #[serde(flatten)]
    #[row(skip)]
    pub protection: ProtectionFields,
    #[serde(flatten)]
    #[row(skip)]
    pub report: ReportFields,
    /// Whether it is a phishing simulation. Left out unless the tenant is shown this field.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[row(skip)]
    pub training: Option<crate::tenants::training::Training>,
}

impl EmailProfile {
    pub fn shown_under(self, flags: &Flags) -> Self {
        Self { sha256: self.sha256.filter(|_| flags.sha256_display), ..self }
    }
}

pub async fn profile(db: &TenantDb, id: Id) -> Result<EmailProfile> {
    let statement = sql!(
        "SELECT m.*, e.app_id AS source, e.verdict, e.size, e.blob_sha256 AS sha256, e.received_at, e.created_at, e.content_expired_at,
                m.direction = 'incoming' AS incoming, m.direction = 'outgoing' AS outgoing,
                (SELECT MIN(folder_name) FROM email_copies WHERE tenant_id = $tenant AND email_id = $1) AS folder_name,
                EXISTS (SELECT 1 FROM email_copies WHERE tenant_id = $tenant AND email_id = $1 AND is_quarantine) AS is_quarantine
         FROM emails m JOIN entities e ON e.tenant_id = m.tenant_id AND e.id = m.id
         WHERE m.tenant_id = $tenant AND m.id = $1",
        id
    );
    let mut profile: EmailProfile = db.optional(statement).await?.ok_or_else(|| Error::not_found("email"))?;
    profile.protection = ProtectionFields::of(&copies::read(db, id).await?, profile.attachment_count > 0);
    profile.report = reporting::profile_fields(db, id).await?;
    Ok(profile)
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct ConversationEntry {
    pub entity_id: Id,
    pub subject: String,
    #[serde(rename = "from")]
    pub from_address: String,
    pub from_name: String,
    pub direction: Direction,
    pub verdict: Verdict,
    pub received_at: Time,
}

/// The emails of the same thread, oldest first, this one among them.
pub async fn conversation(db: &TenantDb, email: Id) -> Result<Vec<ConversationEntry>> {
    // Some mailers name only the message that they answer, which splits a thread into parts that each start at
    // a message of the part before. The recursion follows those joints both ways.
    let statement = sql!(
        "WITH RECURSIVE parts (thread_key) AS (
             SELECT thread_key FROM emails WHERE tenant_id = $tenant AND id = $1
             UNION
             SELECT CASE WHEN m.thread_key = parts.thread_key THEN m.own_key ELSE m.thread_key END
             FROM parts JOIN emails m ON m.tenant_id = $tenant AND m.thread_key = parts.thread_key
                                      OR m.tenant_id = $tenant AND m.own_key = parts.thread_key)
         SELECT m.id AS entity_id, m.subject, m.from_address, m.from_name, m.direction, e.verdict, e.received_at
         FROM emails m JOIN entities e ON e.tenant_id = m.tenant_id AND e.id = m.id
         WHERE m.tenant_id = $tenant AND m.thread_key IN (SELECT thread_key FROM (SELECT thread_key FROM parts LIMIT 2000) found)
         ORDER BY ABS(m.id - $1) LIMIT $2",
        email,
        MAX_CONVERSATION
    );
    let mut entries: Vec<ConversationEntry> = db.all(statement).await?;
    entries.sort_by_key(|entry| entry.entity_id);
    Ok(entries)
}
