//! Quarantines, restores and junks one copy, wherever it is: at the gateway, or in a mailbox that a connector reaches.
//!
//! Each step can be repeated, and returns its writes uncommitted, for a task or a job to commit with its own.

use std::{sync::Arc, time::Duration};

use postern_store::{TenantDb, TenantTx, Time, sql};

use super::{
    copies::{self, CopyId, EmailCopy},
    outcomes,
};
use crate::{
    audit::Actor,
    error::{Error, Result},
    gateway::{self, DeliveryState, Marks},
    node::Node,
    scan::Verdict,
    sync::actions::{Acted, Hand},
    tasks::Outcome,
};

/// A connector finds delivered mail at its next poll. Past this age, waiting for it is pointless.
const SIGHTING_TIME: Duration = Duration::from_mins(10);

#[derive(Debug, PartialEq)]
pub enum Change {
    Done,
    /// It was so already.
    Already,
    /// The copy is no longer where it was, as the text says.
    Gone(String),
}

pub async fn quarantine(node: &Arc<Node>, db: &TenantDb, actor: &Actor, id: CopyId) -> Result<Change> {
    at_once(node, db, actor, id, true).await
}

pub async fn restore(node: &Arc<Node>, db: &TenantDb, actor: &Actor, id: CopyId) -> Result<Change> {
    at_once(node, db, actor, id, false).await
}

async fn at_once(node: &Arc<Node>, db: &TenantDb, actor: &Actor, id: CopyId, is_quarantine: bool) -> Result<Change> {
    // In a task of its own, so that a browser that goes away cannot stop it between the action and its record.
    let (node, db, actor) = (node.clone(), db.clone(), actor.clone());
    tokio::spawn(async move {
        let mover = Mover { node: &node, db: &db, actor: &actor, id };
        let (tx, outcome) = if is_quarantine { mover.quarantine(None).await? } else { mover.restore().await? };
        tx.commit().await?;
        match outcome {
            Outcome::Done => Ok(Change::Done),
            Outcome::Skipped(_) => Ok(Change::Already),
            Outcome::Gone(why) => Ok(Change::Gone(why)),
            Outcome::Failed(why) | Outcome::Retry(why) => Err(Error::conflict("action_failed", why)),
        }
    })
    .await?
}

pub(super) struct Mover<'a> {
    pub node: &'a Arc<Node>,
    pub db: &'a TenantDb,
    pub actor: &'a Actor,
    pub id: CopyId,
}

type Moved = Result<(TenantTx, Outcome)>;

impl Mover<'_> {
    pub async fn quarantine(&self, cause: Option<Verdict>) -> Moved {
        let (hand, mut tx, copy) = self.begin().await?;
        if copy.is_quarantine || self.yields_to_person(&copy) {
            return self.skip(tx, "It is in quarantine already.").await;
        }
        if copy.is_at_gateway() {
            if gateway::hold(&mut tx, copy.email_id, &[copy.id]).await?.is_empty() {
                let why = match gateway::states(&mut tx, copy.email_id).await?.get(&copy.id) {
                    Some(DeliveryState::Delivered) => "It has been delivered, but its original attachments stay back.",
                    _ => "The gateway is delivering it at this moment.",
                };
                return Ok((tx, Outcome::Retry(why.into())));
            }
        } else {
            tx.commit().await?;
            if let Some(why) = &copy.obstacle {
                return self.out_of_reach(&copy, why).await;
            }
            let acted;
            (tx, acted) = hand.quarantine().await?;
            if acted != Acted::Done {
                return self.not_done(tx, &copy, acted).await;
            }
        }
        outcomes::quarantined(&mut tx, self.actor, &copy, cause).await?;
        outcomes::after_recall(&mut tx, self.actor, copy.email_id).await?;
        Ok((tx, Outcome::Done))
    }

    pub async fn restore(&self) -> Moved {
        let tenant = self.node.tenant(self.db.tenant_id()).await?;
        let (hand, mut tx, copy) = self.begin().await?;
        if copy.is_expired {
            return Err(crate::retention::expired());
        }
        let is_undelivered = copy.delivery == Some(gateway::DeliveryState::Waiting);
        // A receipt without a quarantine is from one that a crash cut short, perhaps after the removal.
        if !(copy.is_quarantine || copy.has_receipt || is_undelivered) || self.yields_to_person(&copy) {
            return self.skip(tx, "It is not in quarantine.").await;
        }
        if copy.has_receipt {
            tx.commit().await?;
            if let Some(why) = &copy.obstacle {
                return Err(Error::conflict("cannot_act", why));
            }
            let acted;
            (tx, acted) = hand.restore().await?;
            if acted != Acted::Done {
                return self.not_done(tx, &copy, acted).await;
            }
        } else if gateway::relay::hop_for(&tenant, &copy.mailbox).is_none() {
            return Err(Error::conflict(
                "cannot_act",
                "It cannot be restored: the gateway has no next hop to deliver it to.",
            ));
        } else if gateway::deliver(&mut tx, copy.email_id, &[copy.id], &Marks::default()).await?.is_empty() {
            return Err(Error::conflict("cannot_act", "It cannot be restored: the gateway no longer holds it."));
        }
        outcomes::restored(&mut tx, self.actor, &copy).await?;
        outcomes::after_release(&mut tx, copy.email_id).await?;
        Ok((tx, Outcome::Done))
    }

    pub async fn junk(&self) -> Moved {
        let (hand, tx, copy) = self.begin().await?;
        if copy.is_quarantine || self.yields_to_person(&copy) {
            return Ok((tx, Outcome::Skipped("It is in quarantine.".into())));
        }
        tx.commit().await?;
        if !copy.connector_can_act {
            return Err(Error::conflict("cannot_act", "It cannot be moved to junk: no connection can act on it."));
        }
        let (mut tx, acted) = hand.junk().await?;
        if acted != Acted::Done {
            return self.not_done(tx, &copy, acted).await;
        }
        outcomes::junked(&mut tx, self.actor, &copy).await?;
        Ok((tx, Outcome::Done))
    }

    /// Waits for any other action on the copy to end, and reads it as that has left it.
    async fn begin(&self) -> Result<(Hand, TenantTx, EmailCopy)> {
        let hand = Hand::take(self.node, self.db, self.id).await?;
        let mut tx = self.db.begin().await?;
        let copy = copies::lock(&mut tx, self.id).await?;
        Ok((hand, tx, copy))
    }

    fn yields_to_person(&self, copy: &EmailCopy) -> bool {
        copy.is_person_decided && !outcomes::is_person(self.actor)
    }

    async fn skip(&self, mut tx: TenantTx, why: &str) -> Moved {
        outcomes::confirmed(&mut tx, self.actor, self.id).await?;
        Ok((tx, Outcome::Skipped(why.into())))
    }

    async fn not_done(&self, mut tx: TenantTx, copy: &EmailCopy, acted: Acted) -> Moved {
        let outcome = match acted {
            Acted::Gone(why) if !copy.is_quarantine => {
                outcomes::gone(&mut tx, self.actor, copy, &why).await?;
                outcomes::after_recall(&mut tx, self.actor, copy.email_id).await?;
                Outcome::Gone(why)
            }
            Acted::NotNow(why) => Outcome::Retry(why),
            Acted::Gone(why) | Acted::Refused(why) => Outcome::Failed(why),
            Acted::Done => Outcome::Done,
        };
        Ok((tx, outcome))
    }

    /// Mail that was delivered a moment ago to a followed mailbox is about to come within reach.
    async fn out_of_reach(&self, copy: &EmailCopy, why: &str) -> Moved {
        let passed_on_at = copy.restored_at.unwrap_or(copy.id.time());
        let text = "SELECT EXISTS (
                        SELECT 1 FROM streams s JOIN connections n ON n.tenant_id = s.tenant_id AND n.id = s.connection_id
                        WHERE s.tenant_id = $tenant AND s.is_present AND n.can_quarantine
                          AND replace(lower(s.definition), $1, '') <> lower(s.definition))";
        let is_awaited = copy.delivery.is_some() && !copy.is_found && passed_on_at + SIGHTING_TIME > Time::now();
        if is_awaited && self.db.scalar(sql!(text, serde_json::to_string(&copy.mailbox)?)).await? {
            return Ok((self.db.begin().await?, Outcome::Retry(why.into())));
        }
        Err(Error::conflict("cannot_act", why))
    }
}
