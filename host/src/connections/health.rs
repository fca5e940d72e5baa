//! Raises an event while a connection has stopped bringing things in, as nothing else would show it.

use std::time::Duration;

use postern_store::{Id, TenantTx, Time, sql};

use crate::{
    error::Result,
    events::{self, About, EventType},
};

const TOPIC: &str = "health";
/// Longer than a service's usual outage.
const OUTAGE: Duration = Duration::from_hours(1);

#[derive(sqlx_macros::FromRow)]
struct Vitals {
    app_id: String,
    label: String,
    error: Option<String>,
    needs_person: bool,
    /// The sample tenant's data never changes.
    is_sample: bool,
    streams: i64,
    failing: i64,
    stopped: i64,
    failing_since: Option<Time>,
    last_change_at: Option<Time>,
    stream_error: Option<String>,
}

impl Vitals {
    fn trouble(&self, connected_at: Time, silence: Duration) -> Option<String> {
        let has_failed_for = |long| self.failing_since.is_some_and(|since| since + long <= Time::now());
        let cause = self.error.as_ref().or(self.stream_error.as_ref()).map_or("", |error| error.trim_end_matches('.'));
        let quiet_since = self.last_change_at.unwrap_or(connected_at);
        if self.needs_person || self.failing == self.streams && self.stopped > 0 {
            Some(format!("It has stopped until an admin mends it: {cause}."))
        } else if self.failing == self.streams && has_failed_for(OUTAGE) {
            Some(format!("Every sync has failed for over an hour: {cause}."))
        } else if has_failed_for(silence) {
            Some(format!("{} of its {} streams keep failing: {cause}.", self.failing, self.streams))
        } else {
            let day = quiet_since.to_string()[..10].to_owned();
            (quiet_since + silence <= Time::now() && !self.is_sample).then(|| format!("It has reported nothing new since {day}."))
        }
    }
}

/// `silence` is how long a connection may report nothing.
pub async fn review(tx: &mut TenantTx, id: Id, silence: Duration) -> Result<()> {
    // Streams that fail together take turns here, so that the last one sees all the others.
    tx.execute(sql!("UPDATE connections SET label = label WHERE tenant_id = $tenant AND id = $1", id)).await?;
    let statement = sql!(
        "SELECT c.app_id, c.label, c.error, c.needs_person, (SELECT is_sample FROM tenants WHERE id = $tenant) AS is_sample, s.*
         FROM connections c CROSS JOIN (
             SELECT COUNT(*) AS streams, COUNT(failing_since) AS failing, COUNT(CASE WHEN needs_person THEN 1 END) AS stopped,
                    MIN(failing_since) AS failing_since, MAX(last_change_at) AS last_change_at, MIN(error) AS stream_error
             FROM streams WHERE tenant_id = $tenant AND connection_id = $1 AND is_present) s
         WHERE c.tenant_id = $tenant AND c.id = $1",
        id
    );
    let Some(vitals) = tx.optional::<Vitals>(statement).await? else { return Ok(()) };
    let Some(trouble) = vitals.trouble(id.time(), silence) else {
        return events::conditions::end(tx, id, TOPIC, "It is syncing again.").await;
    };
    let about = About {
        entity_type: "connection".into(),
        entity_id: id,
        app_id: vitals.app_id,
        title: vitals.label,
        party: String::new(),
        campaign: id.to_string(),
        seen_at: Time::now(),
    };
    events::conditions::begin(tx, TOPIC, &about, EventType::Connection, &trouble).await
}

pub(super) async fn forget(tx: &mut TenantTx, id: Id) -> Result<()> {
    events::conditions::end(tx, id, TOPIC, "The connection was removed.").await
}
