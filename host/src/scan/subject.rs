//! What gets scanned: a message with its attachments, or a file on its own.

use std::panic::{AssertUnwindSafe, catch_unwind};

use postern_mail::{Content, Encryption, File, Message};

use super::{ScanResult, Status};
use crate::{error::Result, limits::Limits};

/// Parsing so little is quicker than handing it to another thread.
const QUICK_BYTES: usize = 32_000;

pub enum Subject {
    Email(Box<Message>),
    File(File),
}

impl Subject {
    pub fn parse(name: &str, content: Content, limits: &Limits) -> Self {
        match content {
            Content::Email(bytes) => Self::Email(Box::new(Message::parse(bytes, limits.mime()))),
            Content::File(bytes) => {
                let mime_type = mime_guess::from_path(name).first_raw().unwrap_or(File::UNKNOWN_TYPE);
                Self::File(File::new(name.to_owned(), mime_type.to_owned(), bytes))
            }
        }
    }

    /// Decoding and hashing much can take seconds, which no async thread may spend.
    pub async fn parse_unblocking(name: String, content: Content, limits: Limits) -> Result<Self> {
        let (Content::Email(bytes) | Content::File(bytes)) = &content;
        let (is_small, parse) = (bytes.len() <= QUICK_BYTES, move || Self::parse(&name, content, &limits));
        if is_small {
            return Ok(catch_unwind(AssertUnwindSafe(parse)).map_err(|_| anyhow::anyhow!("parsing panicked"))?);
        }
        Ok(tokio::task::spawn_blocking(parse).await?)
    }

    pub fn message(&self) -> Option<&Message> {
        match self {
            Self::Email(message) => Some(message),
            Self::File(_) => None,
        }
    }

    pub fn attachments(&self) -> &[File] {
        self.message().map_or(&[], |message| &message.attachments)
    }
}

/// Why no engine is shown this file.
pub(super) fn unreadable_file(file: &File, limits: &Limits) -> Option<ScanResult> {
    (file.bytes.len() > limits.sizes().file_bytes).then(|| {
        ScanResult::from_host(
            Status::TooLarge,
            format!("The file is larger than the limit of {} MB.", limits.max_file_mb),
        )
    })
}

/// Engines still judge what can be read, but their "clean" must not speak for the rest.
pub(super) fn unread_part(message: &Message) -> Option<ScanResult> {
    match &message.limit_reached {
        Some(limit) => {
            Some(ScanResult::from_host(Status::TooLarge, format!("Part of the message was not read: {limit}.")))
        }
        None => message.encryption.map(encrypted),
    }
}

pub(super) fn encrypted(encryption: Encryption) -> ScanResult {
    let scheme = match encryption {
        Encryption::Smime => "with S/MIME",
        Encryption::Pgp => "with PGP",
        Encryption::Provider => "by its provider",
    };
    ScanResult::from_host(Status::Encrypted, format!("The content is encrypted {scheme}, so it could not be read."))
}
