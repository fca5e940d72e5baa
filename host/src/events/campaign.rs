//! The mail that belongs with an event's, whether or not an engine caught it.

use std::{collections::BTreeMap, time::Duration};

use postern_store::{Id, Statement, TenantDb, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::Event;
use crate::{access::secrets, entities::similar, error::Result, protection::CopyState, scan::Verdict};

const DAY: u64 = 24 * 3600;
/// How far a campaign reaches, each way from the event's email.
const REACH: Duration = Duration::from_secs(14 * DAY);
/// A sender whose clean mail goes back further than this is no stranger.
const ACQUAINTANCE: Duration = Duration::from_secs(3 * DAY);
pub const MAX_EMAILS: usize = 5000;
const RECIPIENT_PAGE_ROWS: usize = 25;

#[derive(postern_store::Row)]
pub(super) struct Member {
    pub id: Id,
    pub sender: String,
    subject: String,
    pub verdict: Verdict,
    received_at: Time,
    copies: i64,
    pub in_mailboxes: i64,
    is_known_sender: bool,
    /// A confirmation has quarantined it, or is doing so.
    pub is_confirmed: bool,
}

impl Member {
    pub fn variant(&self) -> String {
        secrets::hash(&format!("{}\n{}", self.sender, similar::subject_shape(&self.subject)))[..16].to_owned()
    }
}

/// Left out are forwards to the reporting address, and what a person has judged harmless, unless it is the event's own.
macro_rules! members {
    () => {
        "FROM emails m JOIN entities e ON e.tenant_id = m.tenant_id AND e.id = m.id
         WHERE m.tenant_id = $tenant
           AND m.id IN (SELECT $1 UNION SELECT id FROM emails WHERE tenant_id = $tenant AND content_key = $2 AND id + 0 BETWEEN $3 AND $4)
           AND (m.id = $1 OR COALESCE(e.corrected_verdict, '') NOT IN ('clean', 'graymail'))
           AND NOT EXISTS (SELECT 1 FROM phishing_reports r WHERE r.tenant_id = $tenant AND r.forward_id = m.id)"
    };
}

/// Whether the event `ev` was confirmed by a task that stands: not undone, cancelled or failed in part.
macro_rules! stands_confirmed {
    () => {
        "EXISTS (SELECT 1 FROM tasks t WHERE t.tenant_id = $tenant AND t.id = ev.task_id AND ev.state <> 'false_positive'
                 AND t.undone_by IS NULL AND NOT t.is_cancelled AND t.failed = 0)"
    };
}
pub(super) use stands_confirmed;

fn window(event: &Event) -> (Id, Id) {
    let received = event.entity_id.time();
    (Id::first_at(received - REACH), Id::first_at(received + REACH))
}

/// The event's own email first, and one more than the limit.
pub(super) fn members_of(event: &Event) -> Statement {
    let (from, to) = window(event);
    sql!(
        concat!(
            "SELECT m.id, m.from_address_fold AS sender, m.subject, e.verdict, e.received_at,
                    (SELECT COUNT(*) FROM email_copies c WHERE c.tenant_id = $tenant AND c.email_id = m.id) AS copies,
                    (SELECT COUNT(*) FROM email_copies c WHERE c.tenant_id = $tenant AND c.email_id = m.id
                     AND c.state IN ('delivered', 'restored') AND (c.is_internal OR c.is_inline)) AS in_mailboxes,
                    EXISTS (SELECT 1 FROM emails o JOIN entities oe ON oe.tenant_id = o.tenant_id AND oe.id = o.id
                            WHERE o.tenant_id = $tenant AND o.from_address_fold = m.from_address_fold AND o.id < $5
                            AND oe.verdict || '' IN ('clean', 'graymail')) AS is_known_sender,
                    EXISTS (SELECT 1 FROM events ev WHERE ev.tenant_id = $tenant AND ev.entity_id = m.id AND ",
            stands_confirmed!(),
            ") AS is_confirmed ",
            members!(),
            " ORDER BY m.id = $1 DESC, m.id LIMIT $6"
        ),
        event.entity_id,
        event.campaign,
        from,
        to,
        Id::first_at(event.entity_id.time() - ACQUAINTANCE),
        MAX_EMAILS + 1
    )
}

/// The emails of a campaign that share their sender and, but for numbers, their subject.
#[derive(Serialize, ToSchema)]
pub struct CampaignVariant {
    pub key: String,
    sender: String,
    subject: String,
    /// One of them, to look at.
    email_id: Id,
    /// The worst among them.
    verdict: Verdict,
    emails: usize,
    copies: i64,
    first_at: Time,
    /// Its sender's clean mail goes back more than three days.
    is_known_sender: bool,
    /// Whether confirming takes it unless told otherwise. Phishing copies real notices word for word, so a known
    /// sender's mail is not taken on its likeness alone.
    pub is_suggested: bool,
    /// Every one of them has been confirmed.
    is_confirmed: bool,
}

/// The event's own first, then the largest.
pub(super) fn variants(event: &Event, members: &[Member]) -> Vec<CampaignVariant> {
    let mut by_key = BTreeMap::new();
    for member in members {
        let variant = by_key.entry(member.variant()).or_insert_with_key(|key| CampaignVariant {
            key: key.clone(),
            sender: member.sender.clone(),
            subject: member.subject.clone(),
            email_id: member.id,
            verdict: member.verdict,
            emails: 0,
            copies: 0,
            first_at: member.received_at,
            is_known_sender: member.is_known_sender,
            is_suggested: member.id == event.entity_id || !member.is_known_sender,
            is_confirmed: true,
        });
        variant.emails += 1;
        variant.copies += member.copies;
        variant.verdict = variant.verdict.max(member.verdict);
        variant.first_at = variant.first_at.min(member.received_at);
        variant.is_confirmed &= member.is_confirmed;
    }
    let mut variants: Vec<_> = by_key.into_values().collect();
    variants.sort_by_key(|variant| (variant.email_id != event.entity_id, -variant.copies));
    variants
}

#[derive(Default, Serialize, ToSchema)]
pub struct Campaign {
    variants: Vec<CampaignVariant>,
    /// It has more than 5,000 emails, and the variants cover only those.
    is_too_large: bool,
}

pub async fn of(db: &TenantDb, event: &Event) -> Result<Campaign> {
    let members: Vec<Member> = db.all(members_of(event)).await?;
    Ok(Campaign { variants: variants(event, &members), is_too_large: members.len() > MAX_EMAILS })
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct CampaignRecipient {
    email_id: Id,
    copy_id: Id,
    mailbox: String,
    folder_name: Option<String>,
    state: CopyState,
    /// Why the last action on it failed.
    action_error: Option<String>,
    has_reported: bool,
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct CopyCount {
    state: CopyState,
    copies: i64,
}

#[derive(Serialize, ToSchema)]
pub struct CampaignRecipients {
    /// Those who can still read it come first.
    rows: Vec<CampaignRecipient>,
    page_size: usize,
    by_state: Vec<CopyCount>,
}

pub async fn recipients(db: &TenantDb, event: &Event, page: usize) -> Result<CampaignRecipients> {
    let (from, to) = window(event);
    let rows = sql!(
        concat!(
            "SELECT c.email_id, c.id AS copy_id, c.mailbox, c.folder_name, c.state, c.action_error,
                    EXISTS (SELECT 1 FROM phishing_reports p WHERE p.tenant_id = $tenant AND p.email_id = c.email_id
                            AND p.reporter = c.mailbox) AS has_reported
             FROM email_copies c WHERE c.tenant_id = $tenant AND c.email_id IN (SELECT m.id ",
            members!(),
            ") ORDER BY c.state IN ('quarantined', 'gone'), has_reported DESC, c.mailbox, c.id LIMIT $5 OFFSET $6"
        ),
        event.entity_id,
        event.campaign,
        from,
        to,
        RECIPIENT_PAGE_ROWS,
        page * RECIPIENT_PAGE_ROWS
    );
    let counts = concat!(
        "SELECT c.state, COUNT(*) AS copies FROM email_copies c WHERE c.tenant_id = $tenant AND c.email_id IN (SELECT m.id ",
        members!(),
        ") GROUP BY c.state ORDER BY c.state"
    );
    let by_state = db.all(sql!(counts, event.entity_id, event.campaign, from, to)).await?;
    Ok(CampaignRecipients { rows: db.all(rows).await?, page_size: RECIPIENT_PAGE_ROWS, by_state })
}
