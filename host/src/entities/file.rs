//! A file's profile, whether it is an attachment, lives in a drive or a chat, or was uploaded.

use postern_store::{Id, TenantDb, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    error::{Error, Result},
    items::{self, Hold, profile::ItemFields},
    scan::Verdict,
    tenants::Flags,
};

#[derive(Serialize, ToSchema, postern_store::Row)]
#[serde(rename_all = "camelCase")]
pub struct FileProfile {
    pub entity_id: Id,
    pub source: String,
    /// Its name; empty when it was sent without one.
    pub title: String,
    pub file_size: i64,
    #[row(skip)]
    pub extension: Option<String>,
    pub mime_type: String,
    /// Null when the tenant's flags hide it, like `sha256`.
    pub md5: Option<String>,
    /// Null when its bytes could not be had.
    pub sha1: Option<String>,
    pub sha256: Option<String>,
    /// The email or chat message that carried it.
    pub attached_to: Option<Id>,
    /// That email's subject, or the folder that it is in.
    pub parent_title: Option<String>,
    /// The Message-ID of that email, or the provider's id of that chat message.
    pub message_id: Option<String>,
    #[serde(rename = "sent_at")]
    pub sent_at: Option<Time>,
    /// For an attachment: whether any copy of its email is.
    pub is_quarantine: bool,
    #[serde(rename = "entity_security_result")]
    pub verdict: Verdict,
    #[serde(rename = "received_at")]
    pub received_at: Time,
    #[serde(flatten)]
    #[row(skip)]
    pub item: ItemFields,
}

macro_rules! select_files {
    ($condition:literal) => {
        concat!(
            "SELECT e.id AS entity_id, e.app_id AS source, f.name AS title, e.size AS file_size, f.mime_type, f.md5, f.sha1,
                    f.sha256, e.parent_id AS attached_to, m.subject AS parent_title, e.verdict, e.received_at, m.message_id, m.sent_at,
                    EXISTS (SELECT 1 FROM email_copies c WHERE c.tenant_id = e.tenant_id AND c.email_id = e.parent_id
                            AND c.is_quarantine) AS is_quarantine
             FROM entities e JOIN files f ON f.tenant_id = e.tenant_id AND f.id = e.id
             LEFT JOIN emails m ON m.tenant_id = e.tenant_id AND m.id = e.parent_id
             WHERE e.tenant_id = $tenant AND ",
            $condition
        )
    };
}

pub async fn profile(db: &TenantDb, flags: &Flags, id: Id) -> Result<FileProfile> {
    let file: Option<FileProfile> = db.optional(sql!(select_files!("e.id = $1"), id)).await?;
    let file = file.ok_or_else(|| Error::not_found("file"))?.shown_under(flags);
    let Some(mut item) = items::optional(db, id).await? else { return Ok(file) };
    item.labels.0.retain(|_| flags.is_on(Flags::SENSITIVITY_LABELS));
    Ok(FileProfile {
        attached_to: items::profile::carrier(db, &item).await?,
        parent_title: item.folder_name.clone(),
        message_id: item.attached_to.clone(),
        sent_at: item.made_at.filter(|_| item.chat.is_some()),
        is_quarantine: item.hold == Some(Hold::Quarantine),
        item: ItemFields::of(db, item).await?,
        ..file
    })
}

pub async fn attachments(db: &TenantDb, flags: &Flags, email: Id) -> Result<Vec<FileProfile>> {
    let files: Vec<FileProfile> = db.all(sql!(select_files!("e.parent_id = $1 ORDER BY f.position"), email)).await?;
    Ok(files.into_iter().map(|file| file.shown_under(flags)).collect())
}

impl FileProfile {
    fn shown_under(self, flags: &Flags) -> Self {
        Self {
            extension: self.title.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()),
            md5: self.md5.filter(|_| flags.md5_storage),
            sha256: self.sha256.filter(|_| flags.sha256_display),
            ..self
        }
    }
}
