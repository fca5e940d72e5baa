//! The manual actions, as tasks.

use postern_store::{Id, TenantTx, sql};
use serde::{Deserialize, Serialize};

use super::{
    Change, CopyId, allow,
    items::{self, ItemAction},
    moves::Mover,
    outcomes,
    rules::Treatment,
};
use crate::{
    access::roles::Permission,
    audit::Actor,
    error::{Error, Result},
    events,
    tasks::{self, Action, ActionKind, ActionRequest, Item, NewTask, Outcome, Param, Step},
};

type Applied = Result<(TenantTx, Outcome)>;

/// Starts the quarantine of every copy of these emails.
pub async fn quarantine_task(tx: &mut TenantTx, actor: &Actor, emails: &[Id]) -> Result<Id> {
    let (action, items) = (ActionRequest::of(&Quarantine {}), emails.iter().copied().map(Item::entity).collect());
    tasks::create(tx, NewTask { action, actor, label: count_of(emails.len(), "email"), items, start_at: None }).await
}

pub fn count_of(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn copy_of(step: &Step) -> Result<CopyId> {
    Ok(CopyId { email: step.item.entity, copy: step.item.copy.ok_or_else(|| Error::not_found("email"))? })
}

fn mover(step: &Step) -> Result<Mover<'_>> {
    Ok(Mover { node: &step.node, db: &step.db, actor: &step.actor, id: copy_of(step)? })
}

fn unless_already(change: &Change, why: &str) -> Outcome {
    if *change == Change::Done { Outcome::Done } else { Outcome::Skipped(why.into()) }
}

#[derive(Serialize, Deserialize)]
pub struct Quarantine {}

inventory::submit!(ActionKind::of::<Quarantine>());

impl Action for Quarantine {
    const ID: &'static str = "quarantine";
    const LABEL: &'static str = "Quarantine";
    const PERMISSION: Permission = Permission::Quarantine;
    const ENTITY_TYPES: &'static [&'static str] = &["email", "file"];
    const ON_COPIES: bool = true;
    const USES_NETWORK: bool = true;

    fn undo(&self) -> Option<ActionRequest> {
        Some(ActionRequest::of(&Restore { reopens_event: true }))
    }

    async fn apply(&self, step: &Step) -> Applied {
        match step.item.copy {
            Some(_) => mover(step)?.quarantine(None).await,
            None => items::tasks::treat(step, Treatment::Quarantine).await,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Restore {
    /// Set when it undoes a quarantine.
    #[serde(default)]
    pub(super) reopens_event: bool,
}

inventory::submit!(ActionKind::of::<Restore>());

impl Action for Restore {
    const ID: &'static str = "restore";
    const LABEL: &'static str = "Release";
    const PERMISSION: Permission = Permission::Quarantine;
    const ENTITY_TYPES: &'static [&'static str] = &["email", "file", "message"];
    const ON_COPIES: bool = true;
    const USES_NETWORK: bool = true;

    fn undo(&self) -> Option<ActionRequest> {
        Some(ActionRequest::of(&Quarantine {}))
    }

    async fn apply(&self, step: &Step) -> Applied {
        let (mut tx, outcome) = match step.item.copy {
            Some(_) => mover(step)?.restore().await?,
            None => items::tasks::apply(step, ItemAction::Restore).await?,
        };
        let email = step.item.entity;
        if self.reopens_event
            && outcome == Outcome::Done
            && event_state(&mut tx, email).await? == Some(events::State::Remediated)
        {
            events::settle(&mut tx, &step.actor, email, events::State::InProgress, "The quarantine was undone.")
                .await?;
        }
        Ok((tx, outcome))
    }
}

#[derive(Serialize, Deserialize)]
pub struct ReleaseAndAllow {}

inventory::submit!(ActionKind::of::<ReleaseAndAllow>());

impl Action for ReleaseAndAllow {
    const ID: &'static str = "release_and_allow";
    const LABEL: &'static str = "Release and allow";
    const PERMISSION: Permission = Permission::ManageExceptions;
    const ALSO_NEEDS: &'static [Permission] = &[Permission::Quarantine, Permission::Classify, Permission::ReadContent];
    const ON_COPIES: bool = true;
    const USES_NETWORK: bool = true;

    async fn apply(&self, step: &Step) -> Applied {
        let mover = mover(step)?;
        allow::once(step).await?;
        mover.restore().await
    }
}

#[derive(Serialize, Deserialize)]
pub struct Junk {}

inventory::submit!(ActionKind::of::<Junk>());

impl Action for Junk {
    const ID: &'static str = "junk";
    const LABEL: &'static str = "Move to junk";
    const PERMISSION: Permission = Permission::Quarantine;
    const ON_COPIES: bool = true;
    const USES_NETWORK: bool = true;

    async fn apply(&self, step: &Step) -> Applied {
        mover(step)?.junk().await
    }
}

#[derive(Serialize, Deserialize)]
pub struct Decline {
    reason: String,
}

inventory::submit!(ActionKind::of::<Decline>());

impl Action for Decline {
    const ID: &'static str = "decline";
    const LABEL: &'static str = "Decline the restore request";
    const PERMISSION: Permission = Permission::Quarantine;
    const PARAMS: &'static [Param] = &[Param::text("reason", "Reason, which the requester is told")];
    const ON_COPIES: bool = true;

    fn check(&self) -> Result<()> {
        outcomes::checked_reason(&self.reason).map(drop)
    }

    fn undo(&self) -> Option<ActionRequest> {
        Some(ActionRequest::of(&ReopenRequest {}))
    }

    async fn apply(&self, step: &Step) -> Applied {
        let mut tx = step.db.begin().await?;
        let change = outcomes::decline(&mut tx, &step.actor, copy_of(step)?, &self.reason).await?;
        Ok((tx, unless_already(&change, "No request to restore it is open.")))
    }
}

#[derive(Serialize, Deserialize)]
pub struct ReopenRequest {}

inventory::submit!(ActionKind::of::<ReopenRequest>());

impl Action for ReopenRequest {
    const ID: &'static str = "reopen_request";
    const LABEL: &'static str = "Reopen the restore request";
    const PERMISSION: Permission = Permission::Quarantine;
    const ENTITY_TYPES: &'static [&'static str] = &[];
    const ON_COPIES: bool = true;

    async fn apply(&self, step: &Step) -> Applied {
        let mut tx = step.db.begin().await?;
        let change = outcomes::reopen_request(&mut tx, &step.actor, copy_of(step)?).await?;
        Ok((tx, unless_already(&change, "Its request is no longer declined.")))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Dismiss {}

inventory::submit!(ActionKind::of::<Dismiss>());

impl Action for Dismiss {
    const ID: &'static str = "dismiss";
    const LABEL: &'static str = "Dismiss the event";
    const PERMISSION: Permission = Permission::ManageEvents;
    const ENTITY_TYPES: &'static [&'static str] = &["email", "file", "message"];

    fn undo(&self) -> Option<ActionRequest> {
        Some(ActionRequest::of(&ReopenEvent {}))
    }

    async fn apply(&self, step: &Step) -> Applied {
        let open = [events::State::New, events::State::InProgress];
        move_event(step, &open, events::State::Dismissed, "It has no open event.").await
    }
}

#[derive(Serialize, Deserialize)]
pub struct ReopenEvent {}

inventory::submit!(ActionKind::of::<ReopenEvent>());

impl Action for ReopenEvent {
    const ID: &'static str = "reopen_event";
    const LABEL: &'static str = "Reopen the event";
    const PERMISSION: Permission = Permission::ManageEvents;
    const ENTITY_TYPES: &'static [&'static str] = &[];

    async fn apply(&self, step: &Step) -> Applied {
        move_event(step, &[events::State::Dismissed], events::State::New, "Its event is no longer dismissed.").await
    }
}

async fn move_event(step: &Step, from: &[events::State], to: events::State, otherwise: &str) -> Applied {
    let mut tx = step.db.begin().await?;
    if !event_state(&mut tx, step.item.entity).await?.is_some_and(|state| from.contains(&state)) {
        return Ok((tx, Outcome::Skipped(otherwise.into())));
    }
    events::settle(&mut tx, &step.actor, step.item.entity, to, "").await?;
    Ok((tx, Outcome::Done))
}

async fn event_state(tx: &mut TenantTx, entity: Id) -> Result<Option<events::State>> {
    Ok(tx
        .column(sql!(
            "SELECT state FROM events WHERE tenant_id = $tenant AND entity_id = $1 AND topic = 'content'",
            entity
        ))
        .await?
        .pop())
}
