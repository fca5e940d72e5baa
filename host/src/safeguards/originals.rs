//! Gets a recipient the attachments that their copy came without.
//!
//! They always go by mail to that recipient, so whoever else has the link gains nothing by it.

use std::sync::Arc;

use postern_store::{TenantDb, TenantTx, Time, sql, words};

use super::audit;
use crate::{
    access::secrets,
    audit::{Actor, ActorKind},
    entities::{self, Original},
    error::{Error, Result},
    gateway,
    node::Node,
    protection::{
        self, CopyId,
        copies::{self, EmailCopy},
        rules::Treatment,
    },
    scan::{Verdict, job::ScanJob, later, record},
    tenants::TenantContext,
};

pub const PATH: &str = "/attachments/";
pub const MAX_ATTEMPTS: i64 = 5;

words! {
    pub enum PasswordStatus {
        Waiting = "waiting",
        /// Too many wrong passwords were given.
        LockedOut = "locked_out",
        Released = "released",
        /// It was opened, and what it holds is not to be delivered.
        Quarantined = "quarantined",
    }
}

pub(super) fn new_uuid() -> String {
    let mut bytes = secrets::random_bytes();
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
    [0..4, 4..6, 6..8, 8..10, 10..16].map(|range| hex::encode(&bytes[range])).join("-")
}

pub async fn find(db: &TenantDb, id: CopyId) -> Result<EmailCopy> {
    copies::read(db, id.email)
        .await?
        .into_iter()
        .find(|copy| copy.id == id.copy)
        .ok_or_else(|| Error::not_found("copy"))
}

fn recipient(copy: &EmailCopy) -> Actor {
    Actor::new(ActorKind::EndUser, &copy.mailbox)
}

/// Whether its recipient can have the originals without an analyst.
pub fn is_free_to_ask(copy: &EmailCopy, verdict: Verdict) -> bool {
    (Verdict::Clean..Verdict::Suspicious).contains(&verdict)
        && !copy.is_quarantine
        && !copy.is_expired
        && copy.alterations.password_status.is_none()
}

/// For a recipient whose attachments were cleaned.
pub async fn ask(db: &TenantDb, id: CopyId) -> Result<()> {
    let verdict = entities::find(db, id.email).await?.verdict;
    let mut tx = db.begin().await?;
    let copy = copies::lock(&mut tx, id).await?;
    if is_free_to_ask(&copy, verdict) {
        send_in(&mut tx, &recipient(&copy), &copy).await?;
    }
    Ok(tx.commit().await?)
}

/// For an analyst, whatever the verdict.
pub async fn send(db: &TenantDb, actor: &Actor, id: CopyId) -> Result<()> {
    let mut tx = db.begin().await?;
    let copy = copies::lock(&mut tx, id).await?;
    if copy.alterations.cleaned_files.is_empty() && copy.alterations.locked_files.is_empty() {
        return Err(Error::conflict("not_altered", "This copy came with its original attachments."));
    }
    if copy.is_quarantine {
        return Err(Error::conflict("cannot_act", "This copy is in quarantine. Release it first."));
    }
    let text =
        "UPDATE email_copies SET is_person_decided = TRUE WHERE tenant_id = $tenant AND email_id = $1 AND id = $2";
    tx.execute(sql!(text, id.email, id.copy)).await?;
    send_in(&mut tx, actor, &copy).await?;
    Ok(tx.commit().await?)
}

/// Once only.
async fn send_in(tx: &mut TenantTx, actor: &Actor, copy: &EmailCopy) -> Result<()> {
    if copy.is_expired {
        return Err(crate::retention::expired());
    }
    let text = "UPDATE email_copies SET original_sent_at = $3, password_status = CASE WHEN password_status IS NOT NULL THEN 'released' END
                WHERE tenant_id = $tenant AND email_id = $1 AND id = $2 AND original_sent_at IS NULL";
    if tx.execute(sql!(text, copy.email_id, copy.id, Time::now())).await? == 0 {
        return Ok(());
    }
    gateway::deliver_again(tx, copy.email_id, copy.id).await?;
    audit(tx, actor, "copy.original_sent", copy).await
}

/// Scans the email again with these passwords, which go nowhere but to the unpacker. Gives why it is still locked, if it is.
pub async fn unlock(
    node: &Node,
    tenant: &Arc<TenantContext>,
    id: CopyId,
    passwords: &[String],
) -> Result<Option<&'static str>> {
    let db = node.store.tenant(tenant.id);
    // Counted first, so that guesses in parallel gain nothing.
    let text = "UPDATE email_copies SET password_attempts = password_attempts + 1
                WHERE tenant_id = $tenant AND email_id = $1 AND id = $2 AND password_status = 'waiting' AND password_attempts < $3";
    if db.execute(sql!(text, id.email, id.copy, MAX_ATTEMPTS)).await? == 0 {
        return Ok(None);
    }
    let original = Original::find(&db, id.email).await?;
    let (scan, attachments, _) = ScanJob { entity: id.email }.scan(node, &db, tenant, &original, passwords).await?;
    let (is_locked, verdict) = (scan.has_locked_file(), scan.verdict());
    let is_harmful = verdict >= Verdict::Phishing;
    let is_unread = scan.results().any(|result| result.verdict == Verdict::NotScanned);
    let has_failed = scan.results().any(|result| result.verdict == Verdict::NotScanned && result.may_pass());
    let is_pending = scan.results().any(|result| result.verdict == Verdict::Pending);
    let worst = scan.attachments.iter().flat_map(|file| &file.results).max_by_key(|result| result.verdict).cloned();

    let mut tx = db.begin().await?;
    let copy = copies::lock(&mut tx, id).await?;
    if (is_locked || has_failed) && !is_harmful {
        if !has_failed {
            audit(&mut tx, &recipient(&copy), "copy.wrong_password", &copy).await?;
        }
        if copy.alterations.password_attempts >= MAX_ATTEMPTS {
            set_status(&mut tx, id, PasswordStatus::LockedOut).await?;
        }
        tx.commit().await?;
        return Ok(Some(if has_failed {
            "It could not be checked just now. Try again later."
        } else {
            "That password is wrong."
        }));
    }
    record::store(&mut tx, id.email, &attachments, scan).await?;
    // No later scan has the password, and none must forget what this one has found.
    if let Some(found) = worst.filter(|result| result.verdict > Verdict::Spam) {
        later::keep(&mut tx, id.email, "password", &found).await?;
    }
    protection::on_verdict(&mut tx, tenant, id.email).await?;
    let copy = copies::lock(&mut tx, id).await?;
    // The policy has not spoken while an outside engine is pending, and the second delivery brings uncleaned files too.
    let needs_analyst = verdict >= Verdict::Suspicious && (is_pending || !copy.alterations.cleaned_files.is_empty());
    if is_harmful
        || is_unread
        || needs_analyst
        || copy.is_quarantine
        || copy.policy_action == Some(Treatment::Quarantine)
    {
        set_status(&mut tx, id, PasswordStatus::Quarantined).await?;
        audit(&mut tx, &Actor::system(), "copy.attachments_quarantined", &copy).await?;
    } else {
        send_in(&mut tx, &recipient(&copy), &copy).await?;
    }
    tx.commit().await?;
    Ok(None)
}

async fn set_status(tx: &mut TenantTx, id: CopyId, status: PasswordStatus) -> Result<()> {
    let text = "UPDATE email_copies SET password_status = $3
                WHERE tenant_id = $tenant AND email_id = $1 AND id = $2 AND password_status <> 'released'";
    tx.execute(sql!(text, id.email, id.copy, status)).await?;
    Ok(())
}
