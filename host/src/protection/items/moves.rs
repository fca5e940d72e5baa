//! Takes one action on one item: reads it afresh, acts, and reads it back. Only what the reading shows counts as done.
//!
//! Each can be repeated, and returns its last writes uncommitted, for a task or a job to commit with its own.

use std::sync::Arc;

use postern_plugin_sdk::Action;
use postern_store::{Id, Json, TenantDb, TenantTx, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    ItemAction,
    hand::{Answer, Hand},
    outcomes,
};
use crate::{
    audit::Actor,
    error::{Error, Result},
    items::{
        self, Hold, Item,
        permissions::{self, Access},
    },
    node::Node,
    protection::{self, Mode, outcomes::is_person},
    scan::Verdict,
    sync::{self, actions::Acted},
    tasks::Outcome,
};

const DELETED: &str = "It has been deleted.";

pub(super) struct Taken {
    pub tx: TenantTx,
    pub outcome: Outcome,
    note: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ItemActionResult {
    /// False if it was so already.
    is_changed: bool,
    /// Why nothing changed, or what could not be kept.
    note: Option<String>,
}

/// Answers once the service has confirmed it.
pub async fn at_once(
    node: &Arc<Node>,
    db: &TenantDb,
    actor: &Actor,
    id: Id,
    action: ItemAction,
    permission_id: Option<String>,
) -> Result<ItemActionResult> {
    // In a task of its own, so that a browser that goes away cannot stop it between the action and its record.
    let (node, db, actor) = (node.clone(), db.clone(), actor.clone());
    tokio::spawn(async move {
        let Taken { tx, outcome, note } = take(&node, &db, &actor, id, action, permission_id.as_deref()).await?;
        tx.commit().await?;
        match outcome {
            Outcome::Done => Ok(ItemActionResult { is_changed: true, note }),
            Outcome::Skipped(why) | Outcome::Gone(why) => Ok(ItemActionResult { is_changed: false, note: Some(why) }),
            Outcome::Failed(why) | Outcome::Retry(why) => Err(Error::conflict("action_failed", why)),
        }
    })
    .await?
}

pub(super) async fn take(
    node: &Arc<Node>,
    db: &TenantDb,
    actor: &Actor,
    id: Id,
    action: ItemAction,
    permission_id: Option<&str>,
) -> Result<Taken> {
    let hand = Hand::take(node, db, id).await?;
    if !action.is_possible(&hand.item) {
        return Err(Error::conflict(
            "cannot_act",
            format!("Its connection does not offer {action} for a {}.", hand.item.kind),
        ));
    }
    let mut mover = Mover { hand, actor, note: None };
    let answer = match action {
        ItemAction::Restore => mover.restore().await?,
        _ => mover.change(action, permission_id).await?,
    };
    let outcome = answer.unwrap_or_else(|acted| match acted {
        Acted::Done => Outcome::Done,
        Acted::Gone(why) => Outcome::Gone(why),
        Acted::NotNow(why) => Outcome::Retry(why),
        Acted::Refused(why) => Outcome::Failed(why),
    });

    let Mover { hand: Hand { mut session, .. }, note, .. } = mover;
    let mut tx = db.begin().await?;
    items::lock(&mut tx, id).await?;
    match (&outcome, action.hold()) {
        (Outcome::Done, Some(hold)) => outcomes::held(&mut tx, actor, id, hold, note.as_deref()).await?,
        (Outcome::Done, None) if action == ItemAction::Restore => outcomes::end_hold(&mut tx, actor, id, false).await?,
        (Outcome::Failed(why) | Outcome::Retry(why), _) => outcomes::failed(&mut tx, actor, id, why).await?,
        _ => {}
    }
    if outcome == Outcome::Done {
        tx.execute(sql!("UPDATE items SET action_error = NULL WHERE tenant_id = $tenant AND id = $1", id)).await?;
        protection::on_verdict(&mut tx, &session.tenant, id).await?;
    }
    sync::write_log(&mut tx, &mut session, None).await?;
    Ok(Taken { tx, outcome, note })
}

struct Mover<'a> {
    hand: Hand<'a>,
    actor: &'a Actor,
    note: Option<String>,
}

/// Passes a refusal of the service's on.
macro_rules! served {
    ($answer:expr) => {
        match $answer {
            Ok(value) => value,
            Err(acted) => return Ok(Err(acted)),
        }
    };
}

fn skipped(why: &str) -> Answer<Outcome> {
    Ok(Ok(Outcome::Skipped(why.into())))
}

/// Whether a policy still wants what it once asked for. New content gets a judgement of its own.
fn is_still_wanted(item: &Item, action: ItemAction) -> bool {
    let is_cut_short =
        item.receipt.is_some() && item.receipt_for == action.hold() && item.hold.is_none() && item.has_left();
    let wanted = item.policy_action.and_then(|treatment| ItemAction::called_for(treatment, item));
    let is_enforced =
        item.policy_mode == Some(Mode::Protect) && !item.is_person_decided && item.verdict != Verdict::Pending;
    is_cut_short && !item.is_restoring || is_enforced && wanted == Some(action)
}

impl Mover<'_> {
    async fn change(&mut self, action: ItemAction, permission_id: Option<&str>) -> Answer<Outcome> {
        served!(self.hand.look().await?);
        let item = &self.hand.item;
        if item.is_deleted {
            return Ok(Ok(Outcome::Gone(DELETED.into())));
        }
        if !is_person(self.actor) && !is_still_wanted(item, action) {
            return skipped("The policy no longer calls for it.");
        }
        match (action.hold(), item.hold) {
            (Some(wanted), Some(held)) if wanted == held => skipped("It is held already."),
            // A restore then brings it back to the vault.
            (Some(Hold::Quarantine), Some(Hold::Vault)) => {
                self.drop_receipt().await?;
                self.hold(Hold::Quarantine).await
            }
            (Some(wanted), _) if item.receipt.is_some() && item.receipt_for != Some(wanted) => {
                Ok(Err(Acted::Refused("It is held in another way, or was about to be. Restore it first.".into())))
            }
            (Some(wanted), _) => self.hold(wanted).await,
            (None, _) => self.unshare(action, permission_id).await,
        }
    }

    /// Stores the receipt before anything is removed. One from an attempt that was cut short is the truer one.
    async fn hold(&mut self, hold: Hold) -> Answer<Outcome> {
        if self.hand.item.is_expired {
            return Err(crate::retention::expired());
        }
        let (db, id, provider_id) = (self.hand.db, self.hand.item.id, self.hand.item.provider_id.clone());
        let (is_first_try, access_before) = (self.hand.item.receipt.is_none(), permissions::all(db, id).await?.len());
        if is_first_try {
            let prepared = served!(
                self.hand.act(Action::PrepareHold { provider_id: provider_id.clone(), hold: hold.into() }).await
            );
            let text = "UPDATE items SET receipt = $2, receipt_for = $3, held_from = location, held_exposure = exposure WHERE tenant_id = $tenant AND id = $1";
            db.execute(sql!(text, id, Json(&prepared.receipt), hold)).await?;
        }
        db.execute(sql!("UPDATE items SET is_restoring = FALSE WHERE tenant_id = $tenant AND id = $1", id)).await?;
        self.hand.reload().await?;
        let receipt = self.hand.item.receipt.clone().unwrap_or_default().0;
        let answer = self.hand.act(Action::Hold { provider_id, hold: hold.into(), receipt }).await;
        if let Ok(moved) = &answer {
            self.hand.follow(moved).await?;
            self.note.clone_from(&moved.note);
        }
        let looked = self.hand.look().await?;
        let item = &self.hand.item;
        let has_left = !self.hand.is_there || item.has_left();
        if let Err(refusal) = answer {
            let is_untouched = looked.is_ok() && !has_left && permissions::all(db, id).await?.len() == access_before;
            if is_first_try && is_untouched && !matches!(refusal, Acted::NotNow(_)) {
                self.drop_receipt().await?;
            }
            return Ok(Err(refusal));
        }
        served!(looked);
        Ok(match has_left {
            false => Err(self.unconfirmed("is still in its place")),
            true if hold != Hold::Tombstone && item.exposure.is_outside() => {
                Err(self.unconfirmed("is still shared outside"))
            }
            true => Ok(Outcome::Done),
        })
    }

    async fn restore(&mut self) -> Answer<Outcome> {
        let (db, item) = (self.hand.db, &self.hand.item);
        let Some(Json(receipt)) = item.receipt.clone() else { return skipped("It is not held.") };
        if item.is_deleted {
            return Ok(Ok(Outcome::Gone(DELETED.into())));
        }
        let text =
            "UPDATE items SET is_restoring = TRUE, is_person_decided = TRUE WHERE tenant_id = $tenant AND id = $1";
        db.execute(sql!(text, item.id)).await?;
        let content = self.hand.share_content().await?;
        let moved = match self.hand.act(Action::Restore { receipt, content }).await {
            Ok(moved) => moved,
            Err(Acted::Gone(why) | Acted::Refused(why)) => {
                let text = "UPDATE items SET is_restoring = FALSE WHERE tenant_id = $tenant AND id = $1";
                return db
                    .execute(sql!(text, self.hand.item.id))
                    .await
                    .map(|_| Err(Acted::Refused(why)))
                    .map_err(Into::into);
            }
            Err(passing) => return Ok(Err(passing)),
        };
        self.hand.follow(&moved).await?;
        self.note = moved.note;
        served!(self.hand.look().await?);
        Ok(if self.hand.is_there && !self.hand.item.is_tombstoned {
            Ok(Outcome::Done)
        } else {
            Err(self.unconfirmed("is not back"))
        })
    }

    /// Removes all that it can, and then names what is left.
    async fn unshare(&mut self, action: ItemAction, permission_id: Option<&str>) -> Answer<Outcome> {
        let (db, id) = (self.hand.db, self.hand.item.id);
        let (before, mut refusal) = (self.unwanted(action, permission_id).await?, None);
        if before.is_empty() {
            return skipped("Nobody has such access.");
        }
        for access in &before {
            if access.obstacle(&self.hand.item).is_none() && !matches!(refusal, Some(Acted::NotNow(_))) {
                let (provider_id, permission_id) = (self.hand.item.provider_id.clone(), access.permission.id.clone());
                match self.hand.act(Action::Revoke { provider_id, permission_id }).await {
                    Ok(output) => self.note = self.note.take().or(output.note),
                    Err(acted) => refusal = Some(acted),
                }
            }
        }
        served!(self.hand.look().await?);
        let left = self.unwanted(action, permission_id).await?;
        let removed = before
            .iter()
            .filter(|one| left.iter().all(|other| other.permission.id != one.permission.id))
            .map(Access::holder)
            .collect();
        outcomes::unshared(db, self.actor, id, removed).await?;
        let obstacle = left.iter().find_map(|access| access.obstacle(&self.hand.item)).map(Acted::Refused);
        Ok(match left.first() {
            None => Ok(Outcome::Done),
            Some(access) => Err(refusal
                .or(obstacle)
                .unwrap_or_else(|| self.unconfirmed(&format!("is still open to {}", access.holder())))),
        })
    }

    async fn drop_receipt(&mut self) -> Result<()> {
        let mut tx = self.hand.db.begin().await?;
        outcomes::drop_receipt(&mut tx, self.hand.item.id).await?;
        tx.commit().await?;
        self.hand.reload().await
    }

    async fn unwanted(&mut self, action: ItemAction, permission_id: Option<&str>) -> Result<Vec<Access>> {
        let mut access = permissions::all(self.hand.db, self.hand.item.id).await?;
        access.retain(|one| action.removes(one, permission_id));
        Ok(access)
    }

    fn unconfirmed(&self, how: &str) -> Acted {
        Acted::NotNow(format!("{} accepted the request, but it {how}.", self.hand.session.plugin.manifest().label))
    }
}
