//! Passes queued mail to the next hop, and records what became of it for each recipient.

mod client;
mod notice;
mod pool;
pub(super) mod stamp;
mod tls;

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
pub use pool::{Pool, probe};
use postern_store::{Id, Json, TenantDb, TenantTx, Time, blobs, jobs::Priority, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::client::{Outcome, Outgoing};
use super::{
    DeliveryState, Marks, arc,
    envelope::{Envelope, canonical},
};
use crate::{
    audit::Actor,
    error::Result,
    jobs::{self, Job, JobKind},
    node::Node,
    protection::CopyId,
    safeguards,
    sender::history::domain_of,
    tenants::TenantContext,
};

const LONGEST_WAIT: Duration = Duration::from_secs(10 * 60);

/// Every batch with a queued delivery has exactly one of these.
#[derive(Serialize, Deserialize)]
pub(super) struct RelayJob {
    pub email: Id,
    pub batch: Id,
}

inventory::submit!(JobKind::of::<RelayJob>());

#[derive(postern_store::Row)]
struct Delivery {
    id: Id,
    copy_id: Option<Id>,
    recipient: String,
    notice: Option<String>,
    marks: Json<Marks>,
    attempts: i64,
    queued_at: Time,
}

impl Job for RelayJob {
    const KIND: &'static str = "relay";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let text = "SELECT id, copy_id, recipient, notice, marks, attempts, queued_at FROM gateway_deliveries
                    WHERE tenant_id = $tenant AND email_id = $1 AND batch = $2 AND finished_at IS NULL";
        let deliveries: Vec<Delivery> = db.all(sql!(text, self.email, self.batch)).await?;
        let Some(first) = deliveries.first() else { return Ok(db.begin().await?) };
        let tenant = node.tenant(db.tenant_id()).await?;
        let text = "SELECT blob_sha256, envelope FROM gateway_receipts WHERE tenant_id = $tenant AND email_id = $1";
        let (blob, Json(envelope)): (String, Json<Envelope>) = db.one(sql!(text, self.email)).await?;
        let bytes = match &first.notice {
            Some(notice) => Bytes::from(notice.clone()),
            None => blobs::read(&db, &blob).await?,
        };

        // Outside recipients may have a hop of their own. They then get a batch of their own, so that each outcome is
        // recorded as soon as it is known.
        let hop = hop_for(&tenant, &first.recipient);
        let (together, others): (Vec<&Delivery>, Vec<&Delivery>) =
            deliveries.iter().partition(|delivery| hop_for(&tenant, &delivery.recipient) == hop);
        let recipients: Vec<&str> = together.iter().map(|delivery| delivery.recipient.as_str()).collect();
        let is_notice = first.notice.is_some();
        let parts = match first.copy_id {
            Some(copy) => {
                let (id, marks) = (CopyId { email: self.email, copy }, &first.marks.0);
                let new_id = marks.is_second_delivery.then(|| format!("{}@{}", first.id, envelope.hostname));
                let altered = safeguards::alter(&node, &tenant, id, &bytes, &marks.safeguards, new_id).await?;
                let stamped = stamp::apply(
                    altered.as_ref().unwrap_or(&bytes),
                    (tenant.id, self.email),
                    &envelope,
                    &recipients,
                    marks,
                );
                match altered.is_some() || marks.subject_tag.is_some() {
                    true => arc::seal(&node, &tenant, self.email, &envelope, &bytes, stamped).await?,
                    false => stamped,
                }
            }
            None => vec![bytes.clone()],
        };
        let outgoing = Outgoing {
            sender: if is_notice { "" } else { &envelope.sender },
            parts,
            is_utf8: envelope.is_utf8,
            recipients,
        };
        let outcomes = match hop {
            Some(hop) => node.relays.send(&node, &tenant, hop, &envelope.hostname, &outgoing).await,
            None => outgoing.for_all(Outcome::Deferred("No next hop is set.".to_owned())),
        };

        let mut tx = db.begin().await?;
        let failures = self.record(&mut tx, &node, &together, outcomes).await?;
        if !failures.is_empty() && !outgoing.sender.is_empty() {
            let notice = notice::compose(&tenant, &envelope, &bytes, &failures);
            self.queue_notice(&mut tx, &envelope.sender, &notice).await?;
        }
        self.split_off(&mut tx, &others).await?;
        Ok(tx)
    }

    /// A fault of ours must not strand mail: it stays in the queue, with the reason.
    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        let text = "UPDATE gateway_deliveries SET last_reply = $3, next_attempt_at = $4
                    WHERE tenant_id = $tenant AND email_id = $1 AND batch = $2 AND finished_at IS NULL";
        let reason = format!("The gateway could not relay it: {error}");
        tx.execute(sql!(text, self.email, self.batch, reason, Time::now() + LONGEST_WAIT)).await?;
        self.enqueue(tx, LONGEST_WAIT).await
    }
}

pub fn hop_for<'a>(tenant: &'a TenantContext, recipient: &str) -> Option<&'a str> {
    let (settings, recipient) = (&tenant.gateway.settings, canonical(recipient));
    let is_own = tenant.config.domains.iter().any(|own| own == domain_of(&recipient));
    settings.outbound_hop.as_deref().filter(|_| !is_own).or(settings.next_hop.as_deref())
}

impl RelayJob {
    pub async fn enqueue(&self, tx: &mut TenantTx, delay: Duration) -> Result<()> {
        jobs::enqueue_after(tx, self, Priority::Delivery, delay).await
    }

    /// Whether no node is sending this batch. If so, none can start before `tx` ends.
    pub async fn lock_if_idle(&self, tx: &mut TenantTx) -> Result<bool> {
        let text =
            "UPDATE jobs SET attempts = 0 WHERE tenant_id = $tenant AND kind = $1 AND payload = $2 AND attempts = 0";
        Ok(tx.execute(sql!(text, Self::KIND, Json(self))).await? > 0)
    }

    pub async fn hurry(&self, tx: &mut TenantTx) -> Result<()> {
        let text =
            "UPDATE jobs SET run_at = $3 WHERE tenant_id = $tenant AND kind = $1 AND payload = $2 AND attempts = 0";
        tx.execute(sql!(text, Self::KIND, Json(self), Time::now())).await?;
        Ok(())
    }

    /// Gives those that have failed for good.
    async fn record(
        &self,
        tx: &mut TenantTx,
        node: &Node,
        deliveries: &[&Delivery],
        outcomes: Vec<Outcome>,
    ) -> Result<Vec<notice::Failure>> {
        let (now, lifetime) = (Time::now(), Duration::from_secs(node.limits.max_queue_hours * 3600));
        let attempts = deliveries.iter().map(|delivery| delivery.attempts).max().unwrap_or(0);
        let wait = Duration::from_secs(1 << attempts.min(16)).min(LONGEST_WAIT);
        let (mut failures, mut has_deferred) = (Vec::new(), false);
        for (delivery, outcome) in deliveries.iter().zip(outcomes) {
            let has_expired = matches!(outcome, Outcome::Deferred(_)) && delivery.queued_at + lifetime < now;
            let (state, reply) = match outcome {
                Outcome::Delivered(reply) => (DeliveryState::Delivered, reply),
                Outcome::Deferred(reply) if !has_expired => (DeliveryState::Queued, reply),
                Outcome::Deferred(reply) | Outcome::Refused(reply) => (DeliveryState::Failed, reply),
            };
            let is_deferred = state == DeliveryState::Queued;
            has_deferred |= is_deferred;
            tx.execute(sql!(
                "UPDATE gateway_deliveries
                 SET state = $3, last_reply = $4, attempts = attempts + 1, next_attempt_at = $5, finished_at = $6
                 WHERE tenant_id = $tenant AND email_id = $1 AND id = $2",
                self.email,
                delivery.id,
                state,
                reply,
                is_deferred.then_some(now + wait),
                (!is_deferred).then_some(now)
            ))
            .await?;
            if state == DeliveryState::Failed {
                let details = json!({ "mailbox": delivery.recipient, "reason": reply });
                Actor::system().record(tx, "copy.delivery_failed", &self.email.to_string(), details).await?;
                failures.push(notice::Failure { recipient: delivery.recipient.clone(), reply, has_expired });
            }
        }
        if has_deferred {
            self.enqueue(tx, wait).await?;
        }
        Ok(failures)
    }

    async fn queue_notice(&self, tx: &mut TenantTx, sender: &str, notice: &str) -> Result<()> {
        let job = Self { email: self.email, batch: Id::generate() };
        let text =
            "INSERT INTO gateway_deliveries (tenant_id, email_id, id, notice, recipient, state, batch, queued_at,
                                                    next_attempt_at)
                    VALUES ($tenant, $1, $2, $3, $4, 'queued', $2, $5, $5)";
        tx.execute(sql!(text, self.email, job.batch, notice, sender, Time::now())).await?;
        job.enqueue(tx, Duration::ZERO).await
    }

    async fn split_off(&self, tx: &mut TenantTx, deliveries: &[&Delivery]) -> Result<()> {
        let job = Self { email: self.email, batch: Id::generate() };
        for delivery in deliveries {
            let text =
                "UPDATE gateway_deliveries SET batch = $3 WHERE tenant_id = $tenant AND email_id = $1 AND id = $2";
            tx.execute(sql!(text, self.email, delivery.id, job.batch)).await?;
        }
        if deliveries.is_empty() { Ok(()) } else { job.enqueue(tx, Duration::ZERO).await }
    }
}
