//! Queued mail, and the job that keeps trying to send it.

use std::{sync::Arc, time::Duration};

use postern_store::{Id, Json, TenantDb, TenantTx, Time, jobs::Priority, sql, words};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Mail, compose, relay,
    smtp::{self, Unsent},
};
use crate::{
    error::{Error, Result},
    exports::files,
    jobs::{self, Job, JobKind},
    node::Node,
};

const KEEP_TRYING: Duration = Duration::from_secs(24 * 3600);
const LONGEST_WAIT: Duration = Duration::from_secs(900);

words! {
    pub enum MailState {
        Queued = "queued",
        Sent = "sent",
        Failed = "failed",
    }
}

#[derive(Debug, Serialize, ToSchema, postern_store::Row)]
pub struct SentMail {
    pub id: Id,
    pub recipient: String,
    pub subject: String,
    pub state: MailState,
    /// For queued mail, why the last attempt failed.
    pub error: Option<String>,
    pub created_at: Time,
}

/// A bad address or a missing relay does not fail the caller's change: the outbox records it.
pub async fn queue(tx: &mut TenantTx, mail: Mail) -> Result<Id> {
    let id = Id::generate();
    tx.execute(sql!(
        "INSERT INTO outbox (tenant_id, id, recipient, subject, content, source_id, state, created_at)
         VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7)",
        id,
        mail.to,
        mail.subject,
        Json(&mail),
        mail.source,
        MailState::Queued,
        Time::now()
    ))
    .await?;
    jobs::enqueue(tx, &SendJob { mail: id, failures: 0 }, Priority::Notice).await?;
    Ok(id)
}

/// The mail that was written [`about`](Mail::about) `source`.
pub async fn of(db: &TenantDb, source: Id) -> Result<Vec<SentMail>> {
    Ok(db.all(sql!("SELECT * FROM outbox WHERE tenant_id = $tenant AND source_id = $1 ORDER BY id", source)).await?)
}

/// The newest hundred.
pub async fn recent(db: &TenantDb) -> Result<Vec<SentMail>> {
    Ok(db.all(sql!("SELECT * FROM outbox WHERE tenant_id = $tenant ORDER BY id DESC LIMIT 100")).await?)
}

#[derive(Serialize, Deserialize)]
struct SendJob {
    mail: Id,
    failures: u32,
}

inventory::submit!(JobKind::of::<SendJob>());

impl Job for SendJob {
    const KIND: &'static str = "send_mail";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let text = "SELECT content FROM outbox WHERE tenant_id = $tenant AND id = $1 AND content IS NOT NULL";
        let Some(Json(mail)) = db.column::<Json<Mail>>(sql!(text, self.mail)).await?.pop() else {
            return Ok(db.begin().await?);
        };
        let outcome = match send(&node, &db, self.mail, &mail).await {
            Err(Error::Refused { detail, .. }) => Err(Unsent { cause: detail, is_final: true }),
            other => other?,
        };
        let mut tx = db.begin().await?;
        match outcome {
            Ok(()) => settle(&mut tx, self.mail, MailState::Sent, None).await?,
            Err(Unsent { cause, is_final }) if is_final || self.mail.time() + KEEP_TRYING < Time::now() => {
                settle(&mut tx, self.mail, MailState::Failed, Some(&cause)).await?;
            }
            Err(Unsent { cause, .. }) => {
                let text = "UPDATE outbox SET error = $2 WHERE tenant_id = $tenant AND id = $1";
                tx.execute(sql!(text, self.mail, cause)).await?;
                let wait = Duration::from_secs(3u64.saturating_pow(self.failures)).min(LONGEST_WAIT);
                let next = Self { failures: self.failures + 1, ..self };
                jobs::enqueue_after(&mut tx, &next, Priority::Notice, wait).await?;
            }
        }
        Ok(tx)
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        settle(tx, self.mail, MailState::Failed, Some(error)).await
    }
}

async fn send(node: &Node, db: &TenantDb, id: Id, mail: &Mail) -> Result<std::result::Result<(), Unsent>> {
    let stored = relay::read(&db.deployment()).await?.ok_or_else(|| Error::conflict("no_relay", relay::MISSING))?;
    let mut attachments = Vec::new();
    for &file in &mail.files {
        attachments.push(files::read_whole(db, file).await?);
    }
    let tenant = node.tenant(db.tenant_id()).await?;
    let base_url = crate::settings::base_url(&db.deployment()).await?;
    let mail = &mail.clone().rebased(&base_url, &tenant.config.brand.url(&base_url));
    let mut message = compose::message(id, mail, &stored.relay.from, &tenant.config.brand, attachments)?;
    super::seal::add(node, tenant.id, &mut message);
    Ok(smtp::send(node, &stored.relay, stored.password(node)?, &message).await)
}

async fn settle(tx: &mut TenantTx, id: Id, state: MailState, error: Option<&str>) -> Result<()> {
    let text = "UPDATE outbox SET state = $2, error = $3, content = NULL WHERE tenant_id = $tenant AND id = $1";
    tx.execute(sql!(text, id, state, error)).await?;
    Ok(())
}
