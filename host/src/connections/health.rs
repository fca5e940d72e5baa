//! Raises an event while a connection has stopped bringing things in, as nothing else would show it.

use std::{sync::Arc, time::Duration};

use postern_store::{Id, Json, TenantDb, TenantTx, Time, jobs::Priority, sql};
use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    events::{self, About, EventType},
    jobs::{self, Job, JobKind},
    node::Node,
};

const TOPIC: &str = "health";
/// Longer than a service's usual outage.
const OUTAGE: Duration = Duration::from_hours(1);
const GATHERING: Duration = Duration::from_millis(250);
/// Fewer are bad items, and no fault of the connection.
const MANY_UNREAD: i64 = 10;

#[derive(postern_store::Row)]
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
    /// The changes whose fetching has been failing for some twenty minutes.
    unread: i64,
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
        } else if self.unread >= MANY_UNREAD {
            Some(format!("{} changes cannot be read. The app's log says why.", self.unread))
        } else {
            let day = quiet_since.to_string()[..10].to_owned();
            (quiet_since + silence <= Time::now() && !self.is_sample)
                .then(|| format!("It has reported nothing new since {day}."))
        }
    }
}

#[derive(Serialize, Deserialize)]
struct ReviewJob {
    connection: Id,
}

inventory::submit!(JobKind::of::<ReviewJob>());

impl Job for ReviewJob {
    const KIND: &'static str = "connection_health";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let mut tx = db.begin().await?;
        review(&mut tx, self.connection, node.limits.silent_feed()).await.map(|()| tx)
    }

    /// The next discovery asks again.
    async fn give_up(self, _: &mut TenantTx, _: &str) -> Result<()> {
        Ok(())
    }
}

/// Streams that fail together share one review. Locking it keeps it from starting before `tx` ends.
pub async fn review_soon(tx: &mut TenantTx, connection: Id) -> Result<()> {
    let (job, priority) = (ReviewJob { connection }, Priority::Notice);
    let text = "UPDATE jobs SET attempts = 0 WHERE tenant_id = $tenant AND priority = $1 AND kind = $2 AND payload = $3 AND attempts = 0";
    if tx.execute(sql!(text, priority as i64, ReviewJob::KIND, Json(&job))).await? > 0 {
        return Ok(());
    }
    jobs::enqueue_after(tx, &job, priority, GATHERING).await
}

/// `silence` is how long a connection may report nothing.
async fn review(tx: &mut TenantTx, id: Id, silence: Duration) -> Result<()> {
    tx.execute(sql!("UPDATE connections SET label = label WHERE tenant_id = $tenant AND id = $1", id)).await?;
    let statement = sql!(
        "SELECT c.app_id, c.label, c.error, c.needs_person, (SELECT is_sample FROM tenants WHERE id = $tenant) AS is_sample, s.*,
                (SELECT COUNT(*) FROM stream_hints WHERE tenant_id = $tenant AND connection_id = $1 AND failures >= 8) AS unread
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
