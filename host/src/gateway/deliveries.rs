//! What happens to each copy that the gateway has accepted. Every change here is safe to ask for twice.

use std::{collections::HashMap, time::Duration};

use postern_store::{Id, Json, Statement, TenantDb, TenantTx, Time, sql, words};
use serde::{Deserialize, Serialize};

use super::relay::RelayJob;
use crate::{error::Result, safeguards::Safeguards};

/// Between the two parts, the condition for the rows of email `$1` and copy `$2`. Outside such a subquery, SQLite would
/// pass the index over and read all of the email's rows.
macro_rules! of_copy {
    ($before:literal $(, $after:literal)?) => {
        concat!(
            $before,
            " WHERE tenant_id = $tenant AND email_id = $1 AND id IN (
                SELECT id FROM gateway_deliveries WHERE tenant_id = $tenant AND email_id = $1 AND copy_id = $2) ",
            $($after)?
        )
    };
}

words! {
    pub enum DeliveryState {
        /// Accepted, and not yet decided.
        Waiting = "waiting",
        Held = "held",
        Queued = "queued",
        /// The next hop has taken it.
        Delivered = "delivered",
        /// Given up, and the sender told.
        Failed = "failed",
    }
}

/// What policy adds to a message on its way out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    pub headers: Vec<(String, String)>,
    pub subject_tag: Option<String>,
    pub safeguards: Safeguards,
    /// Whether it brings the attachments that an earlier delivery came without.
    pub is_second_delivery: bool,
}

/// By copy. Empty for mail that did not pass through the gateway.
pub async fn states(tx: &mut TenantTx, email: Id) -> Result<HashMap<Id, DeliveryState>> {
    Ok(by_copy(tx.all(select_states(email)).await?))
}

pub async fn read_states(db: &TenantDb, email: Id) -> Result<HashMap<Id, DeliveryState>> {
    Ok(by_copy(db.all(select_states(email)).await?))
}

fn select_states(email: Id) -> Statement {
    let text = "SELECT copy_id, state FROM gateway_deliveries
                WHERE tenant_id = $tenant AND email_id = $1 AND copy_id IS NOT NULL";
    sql!(text, email)
}

/// A mailbox that was addressed twice, by its aliases, is only as far as its slower delivery.
fn by_copy(mut rows: Vec<(Id, DeliveryState)>) -> HashMap<Id, DeliveryState> {
    rows.sort_by_key(|&(_, state)| std::cmp::Reverse(state));
    rows.into_iter().collect()
}

/// Queues those of the copies that are waiting or held, and gives them.
pub async fn deliver(tx: &mut TenantTx, email: Id, copies: &[Id], marks: &Marks) -> Result<Vec<Id>> {
    let mut queued = Vec::new();
    // An altered copy has links of its own, and so travels alone.
    for batch in copies.chunks(if marks.safeguards.is_any_on() { 1 } else { usize::MAX }) {
        queued.extend(deliver_together(tx, email, batch, marks).await?);
    }
    Ok(queued)
}

/// Delivers a copy once more, with its original attachments.
pub async fn deliver_again(tx: &mut TenantTx, email: Id, copy: Id) -> Result<()> {
    let text = of_copy!("SELECT recipient, marks FROM gateway_deliveries", "ORDER BY id");
    let (recipient, Json(mut marks)): (String, Json<Marks>) = tx.one(sql!(text, email, copy)).await?;
    (marks.safeguards.cleans_attachments, marks.safeguards.asks_for_passwords) = (false, false);
    marks.is_second_delivery = true;
    let text = "INSERT INTO gateway_deliveries (tenant_id, email_id, id, copy_id, recipient, state) VALUES ($tenant, $1, $2, $3, $4, 'waiting')";
    tx.execute(sql!(text, email, Id::generate(), copy, recipient)).await?;
    deliver_together(tx, email, &[copy], &marks).await.map(drop)
}

async fn deliver_together(tx: &mut TenantTx, email: Id, copies: &[Id], marks: &Marks) -> Result<Vec<Id>> {
    let (job, mut queued) = (RelayJob { email, batch: Id::generate() }, Vec::new());
    for &copy in copies {
        let text = of_copy!(
            "UPDATE gateway_deliveries
             SET state = 'queued', batch = $3, marks = $4, attempts = 0, queued_at = $5, next_attempt_at = $5, finished_at = NULL",
            "AND state IN ('waiting', 'held')"
        );
        if tx.execute(sql!(text, email, copy, job.batch, Json(marks), Time::now())).await? > 0 {
            queued.push(copy);
        }
    }
    if !queued.is_empty() {
        job.enqueue(tx, Duration::ZERO).await?;
    }
    Ok(queued)
}

/// Keeps back those of the copies that have not left and are not leaving at this moment, and gives them.
pub async fn hold(tx: &mut TenantTx, email: Id, copies: &[Id]) -> Result<Vec<Id>> {
    let mut held = Vec::new();
    for &copy in copies {
        cancel_second_delivery(tx, email, copy).await?;
        let text = of_copy!("SELECT state, batch FROM gateway_deliveries");
        let rows: Vec<(DeliveryState, Option<Id>)> = tx.all(sql!(text, email, copy)).await?;
        let mut is_too_late = rows.is_empty();
        for row in &rows {
            is_too_late |= match *row {
                (DeliveryState::Queued, Some(batch)) => !RelayJob { email, batch }.lock_if_idle(tx).await?,
                (state, _) => state == DeliveryState::Delivered,
            };
        }
        let text = of_copy!(
            "UPDATE gateway_deliveries SET state = 'held', batch = NULL, next_attempt_at = NULL",
            "AND state <> 'delivered'"
        );
        if !is_too_late && tx.execute(sql!(text, email, copy)).await? > 0 {
            held.push(copy);
        }
    }
    Ok(held)
}

/// The first delivery cannot be held any more, but the attachments that it came without can.
async fn cancel_second_delivery(tx: &mut TenantTx, email: Id, copy: Id) -> Result<()> {
    let text =
        of_copy!("SELECT id, batch, marks FROM gateway_deliveries", "AND state = 'queued' AND batch IS NOT NULL");
    let queued: Vec<(Id, Id, Json<Marks>)> = tx.all(sql!(text, email, copy)).await?;
    for (id, batch, Json(marks)) in queued {
        if marks.is_second_delivery && (RelayJob { email, batch }).lock_if_idle(tx).await? {
            tx.execute(sql!(
                "DELETE FROM gateway_deliveries WHERE tenant_id = $tenant AND email_id = $1 AND id = $2",
                email,
                id
            ))
            .await?;
            let text = "UPDATE email_copies SET original_sent_at = NULL, password_status = CASE WHEN password_status IS NOT NULL THEN 'quarantined' END
                        WHERE tenant_id = $tenant AND email_id = $1 AND id = $2";
            tx.execute(sql!(text, email, copy)).await?;
        }
    }
    Ok(())
}
