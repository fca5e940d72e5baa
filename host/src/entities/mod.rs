//! Stored entities, as their profiles show them.

pub mod email;
pub mod file;
pub mod links;
pub mod people;
pub mod similar;
pub mod statistics;
pub mod timeline;
pub mod troubleshooting;

use postern_mail::Content;
use postern_store::{Id, Json, TenantDb, Time, blobs, fold, sql, words};

use crate::{
    error::{Error, Result},
    items::Item,
    limits::Limits,
    retention,
    scan::{ScanResult, Subject, Verdict, correction::Correction},
};

words! {
    pub enum EntityType {
        Email = "email",
        File = "file",
        /// In a chat.
        Message = "message",
    }
}

#[derive(Debug, postern_store::Row)]
pub struct Entity {
    pub id: Id,
    pub entity_type: EntityType,
    pub app_id: String,
    pub parent_id: Option<Id>,
    pub verdict: Verdict,
    pub corrected_verdict: Option<Verdict>,
    pub correction: Option<Json<Correction>>,
    pub scans: i64,
    pub first_scan: i64,
    pub content_expired_at: Option<Time>,
}

impl Entity {
    pub fn require_content(&self) -> Result<()> {
        if self.content_expired_at.is_some() { Err(retention::expired()) } else { Ok(()) }
    }
}

pub async fn find(db: &TenantDb, id: Id) -> Result<Entity> {
    let entity = db.optional(sql!("SELECT * FROM entities WHERE tenant_id = $tenant AND id = $1", id)).await?;
    entity.ok_or_else(|| Error::not_found("entity"))
}

/// The entities that go by this Message-ID, provider's id or id of ours, newest first.
pub async fn identify(db: &TenantDb, identifier: &str) -> Result<Vec<Entity>> {
    let identifier = identifier.trim();
    let statement = sql!(
        "SELECT * FROM entities WHERE tenant_id = $tenant AND id IN (
             SELECT id FROM emails WHERE tenant_id = $tenant AND message_id_fold = $1
             UNION SELECT id FROM entities WHERE tenant_id = $tenant AND provider_id = $2
             UNION SELECT id FROM items WHERE tenant_id = $tenant AND provider_id = $2
             UNION SELECT email_id FROM email_copies WHERE tenant_id = $tenant AND provider_id = $2
             UNION SELECT $3)
         ORDER BY id DESC LIMIT 100",
        fold(identifier.trim_start_matches('<').trim_end_matches('>')),
        identifier,
        identifier.parse::<Id>().ok()
    );
    Ok(db.all(statement).await?)
}

/// Where the bytes are of an entity that is no attachment.
#[derive(postern_store::Row)]
pub struct Original {
    pub entity_type: EntityType,
    pub is_item: bool,
    pub is_expired: bool,
    sha256: Option<String>,
    file_name: Option<String>,
    /// Why an item has none.
    pub unread: Option<Json<ScanResult>>,
}

impl Original {
    pub async fn find(db: &TenantDb, id: Id) -> Result<Self> {
        let text =
            "SELECT e.entity_type, i.id IS NOT NULL AS is_item, COALESCE(e.blob_sha256, i.blob_sha256) AS sha256,
                           f.name AS file_name, i.unread, e.content_expired_at IS NOT NULL AS is_expired
                    FROM entities e LEFT JOIN files f ON f.tenant_id = e.tenant_id AND f.id = e.id
                    LEFT JOIN items i ON i.tenant_id = e.tenant_id AND i.id = e.id
                    WHERE e.tenant_id = $tenant AND e.id = $1 AND e.parent_id IS NULL";
        db.optional(sql!(text, id)).await?.ok_or_else(|| Error::not_found("entity"))
    }

    pub fn is_still(&self, item: &Item) -> bool {
        self.sha256 == item.blob_sha256 && self.file_name.as_ref().is_none_or(|name| *name == item.title)
    }

    pub async fn read(&self, db: &TenantDb, limits: Limits) -> Result<Subject> {
        let Some(sha256) = &self.sha256 else {
            let why = self.unread.as_ref().and_then(|result| result.reason.as_deref()).unwrap_or_default();
            return Err(Error::conflict("no_content", format!("The portal does not have its content. {why}")));
        };
        // Something newer may share the bytes.
        if self.is_expired {
            return Err(retention::expired());
        }
        let bytes = blobs::read(db, sha256).await?;
        let (name, content) = match self.entity_type {
            EntityType::Email => (String::new(), Content::Email(bytes)),
            EntityType::File => (self.file_name.clone().unwrap_or_default(), Content::File(bytes)),
            EntityType::Message => ("message.txt".into(), Content::File(bytes)),
        };
        Subject::parse_unblocking(name, content, limits).await
    }
}

pub async fn read_subject(db: &TenantDb, id: Id, limits: Limits) -> Result<Subject> {
    Original::find(db, id).await?.read(db, limits).await
}
