//! Where a recipient gives a password, or asks for the originals of cleaned attachments.

use axum::{extract::Path, http::StatusCode};
use bytes::Bytes;

use super::layout::{Page, Tone};
use crate::{
    api::{State, brands::HostName},
    entities,
    error::{Error, Result},
    node::Node,
    protection::CopyId,
    safeguards::{
        PasswordStatus,
        originals::{self, MAX_ATTEMPTS, PATH},
    },
    tenants::TenantContext,
};

const MAX_PASSWORDS: usize = 5;
const MAX_PASSWORD_BYTES: usize = 512;

pub async fn show(node: State, host: HostName, Path(token): Path<String>) -> Result<Page> {
    match super::admit(&node, &token, PATH).await? {
        Some((tenant, id)) => page(&node, &tenant, id, None).await,
        None => Ok(Page::invalid_link(&host.brand(&node).await?)),
    }
}

/// Only this changes anything, as link scanners open the page too.
pub async fn submit(node: State, host: HostName, Path(token): Path<String>, form: Bytes) -> Result<Page> {
    let Some((tenant, id)) = super::admit(&node, &token, PATH).await? else {
        return Ok(Page::invalid_link(&host.brand(&node).await?));
    };
    let db = node.store.tenant(tenant.id);
    let Ok(copy) = originals::find(&db, id).await else { return page(&node, &tenant, id, None).await };
    let mut passwords: Vec<_> = url::form_urlencoded::parse(&form).map(|(_, typed)| typed.into_owned()).collect();
    passwords.retain(|typed| (1..=MAX_PASSWORD_BYTES).contains(&typed.len()));
    passwords.truncate(MAX_PASSWORDS);
    let failure = match copy.alterations.password_status {
        Some(_) if passwords.is_empty() => Some("Enter the password first."),
        Some(_) => originals::unlock(&node, &tenant, id, &passwords).await?,
        None => originals::ask(&db, id).await.map(|()| None)?,
    };
    page(&node, &tenant, id, failure).await
}

/// `failure` is shown if the copy still stands as it did.
async fn page(node: &Node, tenant: &TenantContext, id: CopyId, failure: Option<&str>) -> Result<Page> {
    let start = |tone, title| Page::new(&tenant.config.brand, tone, title);
    let db = node.store.tenant(tenant.id);
    let copy = match originals::find(&db, id).await {
        Err(Error::Refused { .. }) | Ok(crate::protection::copies::EmailCopy { is_expired: true, .. }) => {
            let gone = start(Tone::Plain, "This message is no longer kept").status(StatusCode::GONE);
            return Ok(gone.paragraph("Ask its sender to send it again."));
        }
        found => found?,
    };
    let done = &copy.alterations;
    let with_failure = |page: Page| failure.into_iter().fold(page, Page::alert);
    Ok(match done.password_status {
        _ if done.original_sent_at.is_some() => start(Tone::Plain, "The attachments are on their way")
            .paragraph("The message has been sent to its recipient again, with its attachments as they came."),
        Some(PasswordStatus::Quarantined) => start(Tone::Danger, "The attachments are in quarantine")
            .paragraph("The password was right, but the message may be harmful or could not be checked. Ask your security team if you need them."),
        Some(_) if done.password_attempts >= MAX_ATTEMPTS => start(Tone::Danger, "Too many wrong passwords")
            .paragraph("Ask your security team to release the attachments, or the sender to send them again."),
        Some(_) => {
            let page = start(Tone::Plain, "Give the password").paragraph(
                "Enter the password that the sender gave you for the attachment, and never your own. It is used once to check the content, and is not stored.",
            );
            let left = format!("Attempts left: {}.", MAX_ATTEMPTS - done.password_attempts);
            let files = &done.locked_files[..done.locked_files.len().min(MAX_PASSWORDS)];
            with_failure(page).form(files, "Check and deliver").paragraph(&left)
        }
        None => {
            let page = done.cleaned_files.iter().fold(start(Tone::Plain, "Ask for the original"), |page, file| {
                let what = if file.is_withheld { "It could not be made safe, and was held back.".into() } else { file.removed.join(" ") };
                page.quote(&file.name).paragraph(&what)
            });
            match originals::is_free_to_ask(&copy, entities::find(&db, id.email).await?.verdict) {
                true => page.paragraph("Ask only if you trust the sender and need what was removed.").button("Send me the originals"),
                false => page.alert("This message may be harmful. Only your security team can send you its originals."),
            }
        }
    })
}
