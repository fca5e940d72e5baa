//! What a policy's decision leaves to jobs: acting through a connector, and scanning again.

use std::{sync::Arc, time::Duration};

use postern_store::{Id, TenantDb, TenantTx, jobs::Priority};
use serde::{Deserialize, Serialize};

use super::{CopyId, copies, moves::Mover, outcomes};
use crate::{
    audit::Actor,
    entities,
    error::{Error, Result},
    jobs::{self, Job, JobKind},
    node::Node,
    scan::{Verdict, job::ScanJob},
    tasks::Outcome,
};

const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_mins(15);
/// With the waits between them, about six hours.
const MAX_TRIES: u32 = 30;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Move {
    Quarantine { cause: Option<Verdict> },
    Junk,
    Restore,
}

#[derive(Serialize, Deserialize)]
struct MoveJob {
    id: CopyId,
    wanted: Move,
    tries: u32,
}

inventory::submit!(JobKind::of::<MoveJob>());

pub(super) fn next_try(outcome: &Outcome, tries: u32) -> Option<Duration> {
    let is_worth_it = matches!(outcome, Outcome::Retry(_)) && tries < MAX_TRIES;
    is_worth_it.then(|| (FIRST_WAIT * 2u32.pow(tries.min(10))).min(LONGEST_WAIT))
}

pub(super) async fn queue(tx: &mut TenantTx, id: CopyId, wanted: Move) -> Result<()> {
    jobs::enqueue(tx, &MoveJob { id, wanted, tries: 0 }, Priority::Action).await
}

impl Job for MoveJob {
    const KIND: &'static str = "policy_move";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let actor = Actor::system();
        let mover = Mover { node: &node, db: &db, actor: &actor, id: self.id };
        let is_cleared = entities::find(&db, self.id.email).await?.corrected_verdict == Some(Verdict::Clean);
        let moved = match self.wanted {
            // A person has called it clean while this job waited.
            Move::Quarantine { cause: Some(cause) } if is_cleared && cause != Verdict::Clean => {
                return Ok(db.begin().await?);
            }
            Move::Quarantine { cause } => mover.quarantine(cause).await,
            Move::Junk => mover.junk().await,
            Move::Restore => mover.restore().await,
        };
        let (mut tx, outcome) = match moved {
            Err(Error::Refused { detail, .. }) => (db.begin().await?, Outcome::Failed(detail)),
            other => other?,
        };
        if let Some(wait) = next_try(&outcome, self.tries) {
            jobs::enqueue_after(&mut tx, &Self { tries: self.tries + 1, ..self }, Priority::Action, wait).await?;
        }
        if let Outcome::Failed(why) | Outcome::Retry(why) = &outcome {
            self.give_up(&mut tx, why).await?;
        }
        Ok(tx)
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        match copies::read_in(tx, self.id.email, Some(self.id.copy)).await?.pop() {
            Some(copy) => outcomes::policy_failed(tx, &copy, error).await,
            None => Ok(()),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct RetryJob {
    entity: Id,
    /// The scan that did not finish.
    scan: i64,
}

inventory::submit!(JobKind::of::<RetryJob>());

pub(super) async fn scan_again(tx: &mut TenantTx, entity: Id, scan: i64, wait: Duration) -> Result<()> {
    jobs::enqueue_after(tx, &RetryJob { entity, scan }, Priority::Live, wait).await
}

impl Job for RetryJob {
    const KIND: &'static str = "policy_retry";

    /// Does nothing if another scan, or an outside engine's late answer, has come first.
    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let results = crate::scan::record::current(&db, self.entity).await?;
        let is_needed = results.iter().any(|stored| stored.result.verdict == Verdict::NotScanned)
            && entities::find(&db, self.entity).await?.scans == self.scan;
        if is_needed { ScanJob { entity: self.entity }.run(node, db).await } else { Ok(db.begin().await?) }
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        ScanJob { entity: self.entity }.give_up(tx, error).await
    }
}

#[derive(Serialize, Deserialize)]
struct DecideJob {
    entity: Id,
}

inventory::submit!(JobKind::of::<DecideJob>());

/// For a verdict that is recorded where the tenant's policies are not at hand.
pub async fn decide_later(tx: &mut TenantTx, entity: Id) -> Result<()> {
    jobs::enqueue(tx, &DecideJob { entity }, Priority::Live).await
}

impl Job for DecideJob {
    const KIND: &'static str = "policy_decide";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let tenant = node.tenant(db.tenant_id()).await?;
        let mut tx = db.begin().await?;
        copies::lock_email(&mut tx, self.entity).await?;
        super::on_verdict(&mut tx, &tenant, self.entity).await?;
        Ok(tx)
    }

    /// Accepted mail must never be left undecided.
    async fn give_up(self, tx: &mut TenantTx, _error: &str) -> Result<()> {
        jobs::enqueue_after(tx, &self, Priority::Live, LONGEST_WAIT).await
    }
}
