//! The mail that leads to an account.

use std::{borrow::Cow, sync::LazyLock};

use postern_mail::{File, Message};
use postern_store::{DeploymentDb, sql};
use regex::Regex;
use serde::{Serialize, de::DeserializeOwned};

use super::{resets::LIFETIME_MINUTES, secrets};
use crate::{
    error::Result,
    limits::Limits,
    mailer::{Mail, inert},
};

const RESET_SUBJECT: &str = "Reset your password";
const IF_NOT_ASKED: &str = "If you did not ask for this, ignore this mail. Your password stays as it is.";
/// Our own mail has one link. This bounds the work that a stranger's can cause.
const MAX_LINKS: usize = 20;
/// Our own mail is small, and each level of a nested message would read all those below it again.
const MAX_ATTACHED_BYTES: usize = 5_000_000;

/// The start of such a link, also as another link's parameter, and its token.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"((?:/|%2[Ff])(?:reset|setup)(?:#|%23))([A-Za-z0-9_-]{43})").expect("the pattern is valid")
});

pub fn invitation(to: &str, tenant: &str, inviter: &str, url: &str) -> Mail {
    Mail::new(to, format!("You are invited to {tenant}"))
        .paragraph(format!("{} has invited you to the security portal of {tenant}.", inert(inviter)))
        .button("Accept the invitation", url)
        .paragraph("The link works once, within seven days. If you did not expect it, ignore this mail.")
}

pub(super) fn reset(to: &str, url: &str) -> Mail {
    Mail::new(to, RESET_SUBJECT)
        .paragraph(format!("Someone has asked for a new password for {to}."))
        .button("Choose a new password", url)
        .paragraph(format!("The link works once, within {LIFETIME_MINUTES} minutes. {IF_NOT_ASKED}"))
}

pub(super) fn no_reset_for_operator(to: &str) -> Mail {
    Mail::new(to, RESET_SUBJECT)
        .paragraph("An operator without two-step sign-in gets no link by mail. This prints one on the server:")
        .quote(format!("postern account reset {to}"))
        .paragraph(IF_NOT_ASKED)
}

/// Call before showing a stored message to anybody. Postern keeps the mail that it protects, these letters included,
/// and an analyst who reads one must not get into its recipient's account.
pub async fn void_links(db: &DeploymentDb, message: &Message) -> Result<()> {
    let bodies = message.text.iter().chain(&message.html);
    let hashes: Vec<_> =
        bodies.flat_map(|body| LINK.captures_iter(body)).take(MAX_LINKS).map(|link| secrets::hash(&link[2])).collect();
    for hash in hashes {
        db.execute(sql!("DELETE FROM password_resets WHERE token_hash = $1", hash)).await?;
        db.execute(sql!("DELETE FROM invitations WHERE token_hash = $1", hash)).await?;
    }
    Ok(())
}

/// The same for those of `files` that are messages, before they are downloaded.
pub async fn void_attached_links(db: &DeploymentDb, files: &[File], limits: Limits) -> Result<()> {
    let is_message = |file: &&File| file.is_message || file.name.to_lowercase().ends_with(".eml");
    let mut messages = Vec::from_iter(files.iter().filter(is_message).map(|file| file.bytes.clone()));
    messages.sort_by_key(|bytes| bytes.len());
    let mut read = 0;
    for bytes in messages {
        read += bytes.len();
        if read > MAX_ATTACHED_BYTES {
            break;
        }
        let message = tokio::task::spawn_blocking(move || Message::parse(bytes, limits.mime())).await?;
        void_links(db, &message).await?;
    }
    Ok(())
}

/// For what is kept about a message and shown without opening it: its links, evidence and searchable text.
pub fn without_tokens(text: &str) -> Cow<'_, str> {
    LINK.replace_all(text, "${1}hidden")
}

/// The same for every text within `value`. Gives whether there was a token.
pub fn hide_tokens<T: Serialize + DeserializeOwned>(value: &mut T) -> Result<bool> {
    let json = serde_json::to_string(&*value)?;
    let has_token = LINK.is_match(&json);
    if has_token {
        *value = serde_json::from_str(&without_tokens(&json))?;
    }
    Ok(has_token)
}
