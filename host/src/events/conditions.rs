//! Events that stand for a condition, and close by themselves when it ends.

use postern_store::{Id, TenantTx};

use super::{
    About, EventType, State, alerts, lock_on_topic,
    raise::{open, refresh, set_state},
};
use crate::{audit::Actor, error::Result};

/// Safe to repeat. One that a person has dismissed stays so until the condition has ended once.
pub async fn begin(tx: &mut TenantTx, topic: &str, about: &About, event_type: EventType, summary: &str) -> Result<()> {
    let system = Actor::system();
    let id = match lock_on_topic(tx, about.entity_id, topic).await? {
        None => open(tx, &system, topic, about, (event_type, State::New), summary).await?,
        Some(event) => {
            refresh(tx, &event, about, summary).await?;
            if event.state != State::Remediated {
                return Ok(());
            }
            set_state(tx, &system, &event, State::New, summary).await.map(|_| event.id)?
        }
    };
    alerts::consider(tx, id, event_type.severity(), State::New).await
}

pub async fn end(tx: &mut TenantTx, entity: Id, topic: &str, why: &str) -> Result<()> {
    match lock_on_topic(tx, entity, topic).await? {
        Some(event) => set_state(tx, &Actor::system(), &event, State::Remediated, why).await.map(drop),
        None => Ok(()),
    }
}
