//! The event of a file or a chat message, which follows both its verdict and its exposure.

use postern_store::{TenantTx, Time};

use super::{
    About, CONTENT, EventType, State, alerts, lock_of_entity,
    raise::{self, Judged, close_if_harmless, open, refresh, retype, set_state},
};
use crate::{
    audit::Actor,
    error::Result,
    items::{Exposure, Hold, Item},
    scan::Verdict,
};

/// Sensitive data is where it belongs in a drive, until it is shared outside or a rule objects.
fn type_of(item: &Item, objection: Option<&str>) -> Option<EventType> {
    match raise::type_of(item.verdict, false) {
        Some(EventType::Dlp) if !item.exposure.is_outside() && objection.is_none() => None,
        found => found.or(objection.map(|_| EventType::Exposure)),
    }
}

/// Why it needs no more work, if that is so.
fn remedy(item: &Item, objection: Option<&str>) -> Option<&'static str> {
    match item.hold {
        _ if item.is_deleted => Some("It has been deleted."),
        Some(Hold::Quarantine) if item.is_out_of_use() => Some("It is in quarantine."),
        Some(Hold::Tombstone) => Some("It has been replaced by a notice."),
        Some(Hold::Vault) if !item.exposure.is_outside() && objection.is_none() => Some("It is in its owner's vault."),
        _ => None,
    }
}

/// `objection` names a rule that has fired and is not yet satisfied. Safe to repeat.
pub async fn raise(tx: &mut TenantTx, item: &Item, objection: Option<&str>) -> Result<()> {
    let (system, existing) = (Actor::system(), lock_of_entity(tx, item.id).await?);
    let (event_type, remedy) = (type_of(item, objection), remedy(item, objection));
    let Some(event_type) = event_type.filter(|_| remedy.is_none()) else {
        let Some(event) = existing.filter(|event| event.state.is_open()) else { return Ok(()) };
        let was_exposure = item.verdict == Verdict::Dlp || event.event_type == EventType::Exposure;
        let why = remedy.or(was_exposure.then_some("It is no longer exposed."));
        return match why.or(item.is_changed.then_some("Its content has been replaced.")) {
            Some(why) => set_state(tx, &system, &event, State::Remediated, why).await.map(drop),
            None => {
                let judged = raise::read(tx, item.id).await?;
                close_if_harmless(tx, &event, &judged).await
            }
        };
    };
    let is_graver = existing.as_ref().is_none_or(|event| event_type > event.event_type);
    if !(is_graver || item.is_changed) && existing.as_ref().is_some_and(|event| event.event_type == event_type) {
        return Ok(());
    }
    let judged = raise::read(tx, item.id).await?;
    let summary = summary(tx, item, &judged, event_type, objection).await?;
    let party = if item.owner_email.is_empty() { &item.owner_name } else { &item.owner_email }.clone();
    let about = About { title: item.title.clone(), party, seen_at: Time::now(), ..judged.about };
    let id = match existing {
        None => open(tx, &system, CONTENT, &about, (event_type, State::New), &summary).await?,
        Some(event) => {
            refresh(tx, &event, &about, &summary).await?;
            if event_type != event.event_type {
                retype(tx, &event, event_type, &summary).await?;
            }
            if !event.state.is_open() && (is_graver || item.is_changed) {
                set_state(tx, &system, &event, State::New, "Its content or its sharing has changed.").await?;
            }
            event.id
        }
    };
    if item.is_backfill { Ok(()) } else { alerts::consider(tx, id, event_type.severity(), State::New).await }
}

async fn summary(
    tx: &mut TenantTx,
    item: &Item,
    judged: &Judged,
    event_type: EventType,
    rule: Option<&str>,
) -> Result<String> {
    let found = match event_type {
        EventType::Exposure => format!("The rule “{}” applies to it.", rule.unwrap_or_default()),
        _ => raise::summary(tx, judged).await?,
    };
    let reach = match item.exposure {
        Exposure::Public => " Anyone with its link can open it.",
        Exposure::External => " People outside the organisation can see it.",
        _ => "",
    };
    Ok(found + reach)
}
