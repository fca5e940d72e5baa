//! A mailbox's held mail, and what its owner may do about each message.

use std::{collections::BTreeMap, sync::Arc};

use axum::http::StatusCode;
use postern_store::{Id, Json, TenantDb, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Mailbox,
    settings::{Allowance, PortalSettings},
};
use crate::{
    audit::Actor,
    error::{Error, Result},
    node::Node,
    protection::{self, Change, CopyId, RestoreState},
    scan::{Verdict, record},
};

const PAGE_ROWS: usize = 50;

/// Never the body, which may be the harmful part.
#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct HeldMessage {
    pub email_id: Id,
    pub copy_id: Id,
    pub subject: String,
    pub from_name: String,
    pub from_address: String,
    /// As addressed, which may be an alias.
    pub recipient: String,
    pub received_at: Time,
    pub attachment_count: i64,
    /// The one that restricts its recipient most.
    pub verdict: Verdict,
    #[row(skip)]
    pub can_release: bool,
    /// False once it has been released.
    pub is_held: bool,
    pub released_at: Option<Time>,
    /// Of the last request.
    pub request_state: Option<RestoreState>,
    pub requested_at: Option<Time>,
    pub decline_reason: Option<String>,
    #[serde(skip)]
    held_for: Option<Verdict>,
    #[serde(skip)]
    is_corrected: bool,
    #[serde(skip)]
    is_person_decided: bool,
}

/// The copies of the mailboxes in `$1` that are or were held. The subquery is what makes SQLite use the mailboxes' index.
macro_rules! messages_where {
    ($rest:literal) => {
        concat!(
            "SELECT c.email_id, c.id AS copy_id, m.subject, m.from_name, m.from_address, c.recipient, e.received_at,
                    m.attachment_count, e.verdict, c.is_quarantine AS is_held, c.restored_at AS released_at,
                    c.restore_state AS request_state, c.restoration_request_dt AS requested_at,
                    c.restore_decline_reason AS decline_reason, c.held_for, c.is_person_decided,
                    e.corrected_verdict IS NOT NULL AS is_corrected
             FROM email_copies c
             JOIN emails m ON m.tenant_id = c.tenant_id AND m.id = c.email_id
             JOIN entities e ON e.tenant_id = c.tenant_id AND e.id = c.email_id
             WHERE c.tenant_id = $tenant AND c.is_internal AND (c.email_id, c.id) IN (
                 SELECT email_id, id FROM email_copies WHERE tenant_id = $tenant
                 AND mailbox IN (SELECT key FROM $pairs) AND state IN ('quarantined', 'restored')) AND ",
            $rest
        )
    };
}

impl Mailbox {
    /// Aliases too, for mail that came before the directory knew them.
    fn pairs(&self) -> Json<BTreeMap<&str, &str>> {
        Json(self.addresses.iter().map(|address| (address.as_str(), "")).collect())
    }
}

impl HeldMessage {
    /// None if it is hidden. Every result counts: spam with a zip that could not be opened is not merely spam.
    async fn judged(mut self, db: &TenantDb, settings: &PortalSettings) -> Result<Option<Self>> {
        let mut verdicts = vec![self.verdict];
        if !self.is_corrected {
            verdicts.extend(self.held_for);
            let results = record::current(db, self.email_id).await?;
            verdicts.extend(
                results.iter().map(|stored| stored.result.verdict).filter(|verdict| *verdict != Verdict::Clean),
            );
        }
        let strictest = verdicts.into_iter().map(|verdict| (settings.allowances.of(verdict), verdict)).max();
        let Some((allowance, verdict)) = strictest.filter(|(allowance, _)| *allowance != Allowance::Hidden) else {
            return Ok(None);
        };
        // What an analyst has held or declined, only an analyst releases.
        let is_decided = self.is_person_decided || self.request_state == Some(RestoreState::Declined);
        (self.verdict, self.can_release) = (verdict, self.is_held && allowance == Allowance::Release && !is_decided);
        Ok(Some(self))
    }
}

#[derive(Default, Serialize, ToSchema)]
pub struct HeldPage {
    /// Newest first.
    pub messages: Vec<HeldMessage>,
    /// The next page's `before`.
    pub next: Option<Id>,
}

pub async fn page(
    db: &TenantDb,
    settings: &PortalSettings,
    mailbox: &Mailbox,
    is_held: bool,
    before: Option<Id>,
) -> Result<HeldPage> {
    // The plus keeps SQLite from walking all of the tenant's copies in key order.
    let text = messages_where!("c.is_quarantine = $2 AND +c.email_id < $3 ORDER BY c.email_id DESC, c.id LIMIT $4");
    let mut page = HeldPage { next: before.or(Some(Id(i64::MAX))), ..HeldPage::default() };
    // Hidden messages leave gaps, which the next rows fill.
    while let Some(before) = page.next.filter(|_| page.messages.len() < PAGE_ROWS) {
        let mut rows: Vec<HeldMessage> = db.all(sql!(text, mailbox.pairs(), is_held, before, PAGE_ROWS + 1)).await?;
        page.next = None;
        if let Some(first_of_next) = rows.get(PAGE_ROWS).map(|row| row.email_id) {
            // An email's copies stay on one page, unless they alone fill it.
            if rows[0].email_id != first_of_next {
                rows.retain(|row| row.email_id != first_of_next);
            }
            page.next = rows.last().map(|row| row.email_id);
        }
        for row in rows {
            page.messages.extend(row.judged(db, settings).await?);
        }
    }
    Ok(page)
}

/// What has been held since then, and is in no digest yet. Newest first.
pub(super) async fn undigested(
    db: &TenantDb,
    settings: &PortalSettings,
    mailbox: &Mailbox,
    since: Time,
) -> Result<Vec<HeldMessage>> {
    let text = messages_where!(
        "c.is_quarantine AND c.quarantined_at > $2 AND NOT EXISTS (
             SELECT 1 FROM digested_copies d WHERE d.tenant_id = c.tenant_id AND d.email_id = c.email_id AND d.copy_id = c.id)
         ORDER BY c.email_id DESC"
    );
    let mut messages = Vec::new();
    for row in db.all::<HeldMessage>(sql!(text, mailbox.pairs(), since)).await? {
        messages.extend(row.judged(db, settings).await?);
    }
    Ok(messages)
}

/// Another's mail and hidden mail are not found.
pub(super) async fn find(
    db: &TenantDb,
    settings: &PortalSettings,
    mailbox: &Mailbox,
    id: CopyId,
) -> Result<HeldMessage> {
    let text = messages_where!("c.email_id = $2 AND c.id = $3");
    let missing = || Error::not_found("held message");
    let row: HeldMessage = db.optional(sql!(text, mailbox.pairs(), id.email, id.copy)).await?.ok_or_else(missing)?;
    row.judged(db, settings).await?.ok_or_else(missing)
}

pub async fn release(
    node: &Arc<Node>,
    db: &TenantDb,
    settings: &PortalSettings,
    mailbox: &Mailbox,
    id: CopyId,
) -> Result<()> {
    let message = find(db, settings, mailbox, id).await?;
    if !message.is_held {
        return Ok(());
    }
    if !message.can_release {
        let detail = "Only your security team can release this message. Ask them to.";
        return Err(Error::refused(StatusCode::FORBIDDEN, "needs_request", detail));
    }
    restore(node, db, &mailbox.actor(), id).await
}

pub(super) async fn restore(node: &Arc<Node>, db: &TenantDb, actor: &Actor, id: CopyId) -> Result<()> {
    match protection::restore(node, db, actor, id).await? {
        Change::Gone(why) => Err(Error::conflict("copy_gone", why)),
        _ => Ok(()),
    }
}
