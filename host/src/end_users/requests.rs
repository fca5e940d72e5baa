//! A restore request's life: asked for, answered, and the requester told.

use std::time::Duration;

use postern_store::{Id, TenantDb, TenantTx, Time, fold, sql};
use serde_json::json;

use super::{
    Mailbox, held,
    letters::{self, Quoted},
    settings::PortalSettings,
};
use crate::{
    access::roles::Permission,
    audit::{Actor, ActorKind},
    error::{Error, Result},
    mailer,
    notifications::{self, Notice},
    protection::{CopyId, RestoreState},
};

const MAX_COMMENTARY_CHARS: usize = 1000;

#[derive(Clone, Copy)]
pub enum Outcome<'a> {
    Released,
    /// With the reason.
    Declined(&'a str),
}

/// Asking again while a request waits changes nothing.
pub async fn ask(
    db: &TenantDb,
    settings: &PortalSettings,
    mailbox: &Mailbox,
    id: CopyId,
    commentary: &str,
) -> Result<()> {
    let (commentary, now) = (commentary.trim(), Time::now());
    if commentary.chars().count() > MAX_COMMENTARY_CHARS {
        return Err(Error::invalid(
            "too_long",
            format!("The comment can be at most {MAX_COMMENTARY_CHARS} characters."),
        ));
    }
    let message = held::find(db, settings, mailbox, id).await?;
    if !message.is_held {
        return Err(Error::conflict("not_held", "This message has been released already."));
    }
    let mut tx = db.begin().await?;
    let text = "UPDATE email_copies SET restore_state = 'requested', restoration_request_dt = $3, restore_requested_by = $4,
                    restore_commentary = $5, restore_commentary_fold = $6,
                    declined_at = NULL, declined_by = NULL, restore_decline_reason = NULL, restore_decline_reason_fold = NULL
                WHERE tenant_id = $tenant AND email_id = $1 AND id = $2 AND is_quarantine
                  AND COALESCE(restore_state, '') <> 'requested'";
    if tx.execute(sql!(text, id.email, id.copy, now, mailbox.primary, commentary, fold(commentary))).await? == 0 {
        return Ok(tx.commit().await?);
    }
    let due_at = now + Duration::from_secs(settings.sla_seconds);
    let text = "INSERT INTO restore_requests (tenant_id, id, email_id, copy_id, requester, commentary, state, requested_at, due_at)
                VALUES ($tenant, $1, $2, $3, $4, $5, 'requested', $6, $7)";
    tx.execute(sql!(text, Id::generate(), id.email, id.copy, mailbox.primary, commentary, now, due_at)).await?;
    let details = json!({ "mailbox": mailbox.primary, "note": commentary });
    mailbox.actor().record(&mut tx, "copy.restore_requested", &id.email.to_string(), details).await?;
    let (key, title) = (id.copy.to_string(), format!("Restore request from {}", mailbox.primary));
    let (kind, permission, detail) = ("restore_request", Permission::ManageEvents, &message.subject);
    let notice = Notice { kind, key: &key, permission, is_urgent: false, title: &title, detail, path: "requests" };
    notifications::post(&mut tx, notice).await?;
    for analyst in &settings.notify {
        let mail = letters::new_request(&mut tx, analyst, &mailbox.primary, &message, &settings.local(due_at)).await?;
        mailer::queue(&mut tx, mail).await?;
    }
    Ok(tx.commit().await?)
}

/// Closes the copy's waiting request, if it has one. Call it wherever a copy is restored or declined.
pub async fn settle(tx: &mut TenantTx, actor: &Actor, email: Id, copy: Id, outcome: Outcome<'_>) -> Result<()> {
    let (state, reason) = match outcome {
        Outcome::Released => (RestoreState::Restored, None),
        Outcome::Declined(reason) => (RestoreState::Declined, Some(reason)),
    };
    let text = "UPDATE restore_requests SET state = $3, decline_reason = $4, answered_at = $5, answered_by = $6
                WHERE tenant_id = $tenant AND email_id = $1 AND copy_id = $2 AND state = 'requested' RETURNING requester";
    let mut requester: Option<String> =
        tx.column(sql!(text, email, copy, state, reason, Time::now(), actor.name)).await?.pop();
    if requester.is_none() && state == RestoreState::Restored {
        // Whoever was declined should hear of a change of mind.
        let text = "SELECT requester, state FROM restore_requests
                    WHERE tenant_id = $tenant AND email_id = $1 AND copy_id = $2 ORDER BY id DESC LIMIT 1";
        let last: Option<(String, RestoreState)> = tx.optional(sql!(text, email, copy)).await?;
        requester = last.filter(|(_, state)| *state == RestoreState::Declined).map(|(requester, _)| requester);
    }
    let Some(requester) = requester.filter(|_| actor.kind != ActorKind::EndUser) else { return Ok(()) };
    let text = "SELECT subject, from_address FROM emails WHERE tenant_id = $tenant AND id = $1";
    let quoted: Quoted = tx.one(sql!(text, email)).await?;
    let mail = letters::outcome(tx, &requester, &quoted, outcome).await?;
    mailer::queue(tx, mail).await?;
    Ok(())
}

/// Undoes a decline: the copy's last request waits again.
pub async fn reopen(tx: &mut TenantTx, email: Id, copy: Id) -> Result<()> {
    let text =
        "UPDATE restore_requests SET state = 'requested', decline_reason = NULL, answered_at = NULL, answered_by = NULL
                WHERE tenant_id = $tenant AND state = 'declined' AND id = (
                    SELECT MAX(id) FROM restore_requests WHERE tenant_id = $tenant AND email_id = $1 AND copy_id = $2)";
    tx.execute(sql!(text, email, copy)).await?;
    Ok(())
}
