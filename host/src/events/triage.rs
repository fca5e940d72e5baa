//! What an analyst does to events themselves: their state, assignee and notes. None of it moves mail.

use postern_store::{Id, TenantDb, Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{EventState, find_in, raise::set_state, take_turn};
use crate::{
    access::{members, roles::Permission, tenant_roles},
    audit::{Actor, ActorKind},
    error::{Error, Result},
    webhooks::{self, WebhookTopic},
};

pub const MAX_EVENTS: usize = 1000;
const MAX_NOTE_CHARS: usize = 4000;

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Triage {
    event_ids: Vec<Id>,
    state: Option<EventState>,
    /// A member's address, or "" for nobody.
    assignee: Option<String>,
    note: Option<String>,
}

/// An event as it was, which is what undoing needs.
#[derive(Serialize, ToSchema)]
pub struct EarlierEvent {
    id: Id,
    state: EventState,
    assignee: Option<String>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Triaged {
    changed: Vec<EarlierEvent>,
    /// Those that stay open because a reporter waits for an answer.
    unanswered: Vec<Id>,
}

/// Those who can work events. An operator is no member, but can take events too.
pub async fn assignees(db: &TenantDb, caller: &Actor) -> Result<Vec<String>> {
    let mut roles = tenant_roles::list(db).await?;
    roles.retain(|role| role.permissions.contains(&Permission::ManageEvents));
    let can_triage = |role_id: &str| roles.iter().any(|role| role.role_id == role_id);
    let members = members::list(db).await?.into_iter().filter(|member| can_triage(&member.role_id));
    let mut addresses: Vec<_> = members.map(|member| member.email).collect();
    addresses.extend(crate::msp::technicians::with_access_to(db).await?.into_iter().map(|technician| technician.email));
    if caller.kind == ActorKind::Operator && !addresses.contains(&caller.name) {
        addresses.push(caller.name.clone());
    }
    Ok(addresses)
}

pub(super) fn checked_note(typed: Option<&str>) -> Result<&str> {
    let note = typed.unwrap_or_default().trim();
    if note.chars().count() > MAX_NOTE_CHARS {
        return Err(Error::invalid("note_too_long", format!("A note has at most {MAX_NOTE_CHARS} characters.")));
    }
    Ok(note)
}

/// All of them, or none.
pub async fn apply(db: &TenantDb, actor: &Actor, mut triage: Triage) -> Result<Triaged> {
    if triage.event_ids.len() > MAX_EVENTS {
        return Err(Error::too_large(format!("At most {MAX_EVENTS} events can be changed at once.")));
    }
    let note = checked_note(triage.note.as_deref())?;
    let assignee = triage.assignee.map(|typed| Some(typed.trim().to_lowercase()).filter(|name| !name.is_empty()));
    if let Some(Some(name)) = &assignee
        && !assignees(db, actor).await?.contains(name)
    {
        return Err(Error::invalid("unknown_assignee", format!("{name} is no member who can work events.")));
    }
    triage.event_ids.sort();
    triage.event_ids.dedup();

    let (mut tx, mut outcome) = (db.begin().await?, Triaged::default());
    take_turn(&mut tx).await?;
    for &id in &triage.event_ids {
        let event = find_in(&mut tx, id).await?;
        let (target, mut is_changed) = (event.entity_id.to_string(), false);
        if let Some(state) = triage.state.filter(|state| *state != event.state) {
            is_changed = set_state(&mut tx, actor, &event, state, "").await?;
            if !is_changed {
                outcome.unanswered.push(id);
            }
        }
        if let Some(assignee) = assignee.as_ref().filter(|assignee| **assignee != event.assignee) {
            let text = "UPDATE events SET assignee = $2, updated_at = $3 WHERE tenant_id = $tenant AND id = $1";
            tx.execute(sql!(text, id, assignee, Time::now())).await?;
            actor.record(&mut tx, "event.assigned", &target, json!({ "from": event.assignee, "to": assignee })).await?;
            webhooks::announce(&mut tx, WebhookTopic::Changed, id).await?;
            is_changed = true;
        }
        if !note.is_empty() {
            actor.record(&mut tx, "event.noted", &target, json!({ "note": note })).await?;
        }
        if is_changed {
            outcome.changed.push(EarlierEvent { id, state: event.state, assignee: event.assignee });
        }
    }
    tx.commit().await?;
    Ok(outcome)
}
