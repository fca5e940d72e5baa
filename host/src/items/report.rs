//! A connector's file or chat message in one shape, with its content staged.

use bytes::Bytes;
use postern_mail::{File, Hashes};
use postern_plugin_sdk::{Change, ChatMessage, ChatPlace, CloudFile, FileContent, Permission};
use postern_store::{
    TenantDb,
    blobs::{self, Staged},
};
use serde_json::json;

use super::{Exposure, place_key};
use crate::{
    entities::EntityType,
    error::{Error, Result},
    flags::Flags,
    limits::Limits,
    scan::{ScanResult, Status},
    tenants::TenantContext,
};

const MAX_NOTES_BYTES: usize = 64_000;
const MAX_NAME_BYTES: usize = 1000;
const MAX_PERMISSIONS: usize = 5000;
const MAX_PLACES: usize = 200;
const MAX_LABELS: usize = 50;

pub enum Content {
    Unchanged,
    Bytes(Staged, Hashes),
    Unread(Box<ScanResult>),
}

pub struct Report<'a> {
    /// A message is described as the text file that engines are shown.
    pub file: CloudFile,
    pub message: Option<&'a ChatMessage>,
    pub content: Content,
    /// The widest first.
    pub permissions: Vec<(Exposure, Permission)>,
    pub exposure: Exposure,
    pub location: String,
}

pub fn unread(status: Status, reason: impl Into<String>) -> Content {
    Content::Unread(Box::new(ScanResult::from_host(status, reason.into())))
}

impl<'a> Report<'a> {
    pub async fn new(
        db: &TenantDb,
        tenant: &TenantContext,
        limits: &Limits,
        change: &'a Change,
        bytes: Option<Bytes>,
    ) -> Result<Self> {
        let (mut file, message) = match change {
            Change::File(file) => ((**file).clone(), None),
            Change::Message(message) => (as_file(message), Some(&**message)),
            _ => return Err(Error::invalid("not_an_item", "it is no file and no message")),
        };
        file.labels.retain(|_| tenant.config.flags.is_on(Flags::SENSITIVITY_LABELS));
        if json!([file.detail, file.particulars]).to_string().len() > MAX_NOTES_BYTES {
            return Err(Error::too_large(format!("its detail and particulars exceed {MAX_NOTES_BYTES} bytes")));
        }
        let short = [&mut file.name, &mut file.owner.email].into_iter().chain(&mut file.known_as);
        for text in short.chain(&mut file.attached_to).chain(&mut file.labels) {
            text.truncate(text.floor_char_boundary(MAX_NAME_BYTES));
        }
        file.places.truncate(MAX_PLACES);
        file.labels.truncate(MAX_LABELS);

        let too_large = format!("The file is larger than the limit of {} MB.", limits.max_file_mb);
        let content = match (bytes, &file.content) {
            (Some(bytes), _) if bytes.len() > limits.sizes().file_bytes => unread(Status::TooLarge, too_large),
            (Some(bytes), _) => {
                file.size = bytes.len() as u64;
                let staged = blobs::stage(db, bytes.clone()).await?;
                let hashing = move || File::new(String::new(), String::new(), bytes).hashes;
                Content::Bytes(staged, tokio::task::spawn_blocking(hashing).await?)
            }
            (_, FileContent::TooLarge) => unread(Status::TooLarge, too_large),
            (_, FileContent::Encrypted) => unread(Status::Encrypted, "The service keeps it encrypted."),
            (_, FileContent::Unavailable(why)) => unread(Status::Error, why.chars().take(500).collect::<String>()),
            _ => Content::Unchanged,
        };

        let judged = |permission: Permission| (Exposure::of_permission(&permission, tenant), permission);
        let mut permissions: Vec<_> = std::mem::take(&mut file.permissions).into_iter().map(judged).collect();
        permissions.sort_by_key(|(exposure, _)| std::cmp::Reverse(*exposure));
        permissions.truncate(MAX_PERMISSIONS);
        let widest = permissions.first().map(|(exposure, _)| *exposure);
        let exposure = widest.max(file.chat.as_ref().map(Exposure::of_chat)).unwrap_or_default();
        let location =
            place_key(&json!([file.places, file.folder_name.as_ref().filter(|_| message.is_none())]).to_string());
        Ok(Self { file, message, content, permissions, exposure, location })
    }

    pub fn kind(&self) -> EntityType {
        if self.message.is_some() { EntityType::Message } else { EntityType::File }
    }

    pub fn sha256(&self) -> Option<&String> {
        if let Content::Bytes(blob, _) = &self.content { Some(&blob.sha256) } else { None }
    }

    pub fn is_tombstoned(&self) -> bool {
        self.message.is_some_and(|message| message.is_tombstoned)
    }
}

fn as_file(message: &ChatMessage) -> CloudFile {
    let ChatPlace { channel_name, .. } = &message.chat;
    CloudFile {
        provider_id: message.provider_id.clone(),
        url: message.url.clone(),
        folder_name: Some(channel_name.clone()),
        owner: message.sender.clone(),
        created_at: Some(message.sent_at),
        updated_at: message.edited_at,
        chat: Some(message.chat.clone()),
        detail: message.detail.clone(),
        particulars: message.particulars.clone(),
        ..CloudFile::default()
    }
}
