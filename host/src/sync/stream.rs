//! One turn of one stream: its live hints, else its next page if that is due, else its old hints.
//!
//! The cursor moves only after everything on the page is stored, and a hint goes only with what was fetched for it.

use std::{sync::Arc, time::Duration};

use postern_plugin_sdk::{ErrorKind, Page, Stream, SyncInput};
use postern_registry::Export;
use postern_store::{Id, Json, TenantDb, TenantTx, Time, jobs::Priority, sql};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    changes::Changes,
    fetch::{self, Wanted},
    hints::{self, Waiting},
};
use crate::{
    connections::health,
    error::Result,
    items::{self, Reading},
    jobs::{self, Job, JobKind},
    node::Node,
    plugins::{CallError, capabilities::Session},
};

const DEFAULT_POLL_SECONDS: u32 = 30;
const MAX_CURSOR_BYTES: usize = 64_000;
/// A turn ends at either, so that other streams get theirs.
const HINTS_PER_TURN: usize = 25;
const LONGEST_TURN: Duration = Duration::from_secs(5);
/// For a hint that fails although the service answers. With the back-off between them, about three hours.
const MAX_HINT_FAILURES: i64 = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct SyncJob {
    pub connection: Id,
    pub stream: String,
    pub chain: Id,
    /// Of its last pages.
    pub failures: u32,
    /// What goes first in this turn, so that neither can starve.
    pub owed: Option<Turn>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Turn {
    Page,
    OldHints,
}

inventory::submit!(JobKind::of::<SyncJob>());

#[derive(postern_store::Row)]
struct Position {
    definition: Json<Stream>,
    cursor: Json<Value>,
    poll_at: Time,
    failing_since: Option<Time>,
    backfill_since: Option<i64>,
}

impl Job for SyncJob {
    const KIND: &'static str = "sync";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let text = "SELECT s.definition, s.cursor, s.poll_at, s.failing_since, c.backfill_since
                    FROM streams s JOIN connections c ON c.tenant_id = s.tenant_id AND c.id = s.connection_id
                    WHERE s.tenant_id = $tenant AND s.connection_id = $1 AND s.id = $2 AND s.chain = $3";
        let Some(at) = db.optional::<Position>(sql!(text, self.connection, self.stream, self.chain)).await? else {
            return Ok(db.begin().await?);
        };
        let Some(session) = super::open_session(&node, &db, self.connection).await? else {
            return Ok(db.begin().await?);
        };
        let is_page_due = at.poll_at <= Time::now();
        let mut due = hints::due(&db, self.connection, &self.stream, false, HINTS_PER_TURN).await?;
        if due.is_empty() && (!is_page_due || self.owed == Some(Turn::OldHints)) {
            due = hints::due(&db, self.connection, &self.stream, true, HINTS_PER_TURN).await?;
        }
        if is_page_due && (due.is_empty() || self.owed == Some(Turn::Page)) {
            return self.read_page(&node, &db, session, &at).await;
        }
        self.fetch_hints(&node, &db, session, &at, due).await
    }

    /// A fault of ours must not end the chain.
    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        self.fail(tx, &CallError::Reported(postern_plugin_sdk::Error::failed(error))).await
    }
}

fn check(page: Page, input: &SyncInput) -> std::result::Result<Page, CallError> {
    if page.cursor.to_string().len() > MAX_CURSOR_BYTES {
        return Err(CallError::nonsense(format!("the cursor is larger than {MAX_CURSOR_BYTES} bytes")));
    }
    if page.has_more && page.cursor == input.cursor {
        return Err(CallError::nonsense("it has more, but its cursor did not move"));
    }
    Ok(page)
}

impl SyncJob {
    async fn read_page(self, node: &Node, db: &TenantDb, mut session: Session, at: &Position) -> Result<TenantTx> {
        let (connection, stream, read_at) = (self.connection, &at.definition.0, Time::now());
        let input = SyncInput {
            connection: session.connection.for_plugin(),
            stream: stream.clone(),
            cursor: at.cursor.0.clone(),
            backfill_since: at.backfill_since,
        };
        let outcome = node.sandbox.call(&mut session, Export::Sync, &input).await.and_then(|page| check(page, &input));
        let mut page = match outcome {
            Ok(page) => page,
            Err(error) => return self.end_in_failure(db, &mut session, stream, &error).await,
        };
        let changes = Changes { stream, list: std::mem::take(&mut page.changes), read_at, is_backfill: false };
        let remainder = changes.store_contents(node, &mut session).await?;

        let mut tx = db.begin().await?;
        let pause =
            if page.has_more { 0 } else { stream.poll_seconds.unwrap_or(DEFAULT_POLL_SECONDS).clamp(5, 86_400) };
        let moving = sql!(
            "UPDATE streams SET cursor = $4, error = NULL, failing_since = NULL, needs_person = FALSE, last_sync_at = $5,
                    synced_items = synced_items + $6, remaining_items = $7, poll_at = $8, is_at_end = $9,
                    last_change_at = COALESCE($10, last_change_at)
             WHERE tenant_id = $tenant AND connection_id = $1 AND id = $2 AND chain = $3",
            connection,
            self.stream,
            self.chain,
            Json(&page.cursor),
            Time::now(),
            remainder.item_count(),
            page.remaining.unwrap_or_default().min(u32::MAX.into()) as i64,
            Time::now() + Duration::from_secs(pause.into()),
            !page.has_more,
            remainder.shows_life().then(Time::now)
        );
        if tx.execute(moving).await? > 0 {
            remainder.write(&mut tx, &mut session).await?;
            Self { failures: 0, owed: (!page.has_more).then_some(Turn::OldHints), ..self }
                .queue_next(&mut tx, Duration::ZERO)
                .await?;
            if at.failing_since.is_some() {
                health::review_soon(&mut tx, connection).await?;
            }
        }
        super::write_log(&mut tx, &mut session, None).await?;
        Ok(tx)
    }

    async fn fetch_hints(
        self,
        node: &Node,
        db: &TenantDb,
        mut session: Session,
        at: &Position,
        due: Vec<Waiting>,
    ) -> Result<TenantTx> {
        let (stream, ends_at, mut pause) = (&at.definition.0, Time::now() + LONGEST_TURN, Duration::ZERO);
        let mut is_in_doubt = false;
        for waiting in &due {
            if Time::now() > ends_at {
                break;
            }
            session.blobs = Default::default();
            let read_at = Time::now();
            let wanted = Wanted { stream: stream.clone(), hint: waiting.hint(), backfill_since: at.backfill_since };
            let error = match fetch::run(node, db, &mut session, wanted).await? {
                Ok(list) => {
                    let changes = Changes { stream, list, read_at, is_backfill: waiting.is_backfill };
                    let fault = match self.store_fetched(node, db, &mut session, waiting, changes).await {
                        Ok(true) => continue,
                        Ok(false) => break,
                        Err(fault) => fault,
                    };
                    tracing::warn!("cannot store what was fetched for {}: {fault}", self.connection);
                    CallError::Reported(postern_plugin_sdk::Error::failed("it could not be stored"))
                }
                Err(error) => error,
            };
            put_off(db, &mut session, stream, waiting, &error).await?;
            match error.kind() {
                Some(ErrorKind::RetryLater) => pause = super::back_off(&error, 0),
                Some(ErrorKind::NeedsPerson) => is_in_doubt = true,
                _ => continue,
            }
            break;
        }
        let mut tx = db.begin().await?;
        // The next page shows whether it is that item or the whole stream that needs a person.
        let text = "UPDATE streams SET poll_at = 0, is_at_end = FALSE
                    WHERE tenant_id = $tenant AND connection_id = $1 AND id = $2 AND chain = $3";
        if is_in_doubt {
            tx.execute(sql!(text, self.connection, self.stream, self.chain)).await?;
        }
        Self { owed: (is_in_doubt || !pause.is_zero()).then_some(Turn::Page), ..self }
            .queue_next(&mut tx, pause)
            .await?;
        super::write_log(&mut tx, &mut session, None).await?;
        Ok(tx)
    }

    /// Gives false if the chain has ended: its successor is fetching the same hints.
    async fn store_fetched(
        &self,
        node: &Node,
        db: &TenantDb,
        session: &mut Session,
        waiting: &Waiting,
        changes: Changes<'_>,
    ) -> Result<bool> {
        let remainder = changes.store_contents(node, session).await?;
        let mut tx = db.begin().await?;
        let text = "UPDATE streams SET synced_items = synced_items + $4, last_change_at = COALESCE($5, last_change_at)
                    WHERE tenant_id = $tenant AND connection_id = $1 AND id = $2 AND chain = $3";
        let life = remainder.shows_life().then(Time::now);
        let counting = sql!(text, self.connection, self.stream, self.chain, remainder.item_count(), life);
        let is_current = tx.execute(counting).await? > 0;
        if is_current {
            waiting.remove(&mut tx).await?;
            remainder.write(&mut tx, session).await?;
        }
        tx.commit().await?;
        Ok(is_current)
    }

    /// For its next page or its next hint, whichever is due first, unless the chain has ended.
    async fn queue_next(&self, tx: &mut TenantTx, least_wait: Duration) -> Result<()> {
        let text =
            "SELECT poll_at FROM streams WHERE tenant_id = $tenant AND connection_id = $1 AND id = $2 AND chain = $3";
        let Some(poll_at) = tx.column::<Time>(sql!(text, self.connection, self.stream, self.chain)).await?.pop() else {
            return Ok(());
        };
        let due = hints::next_due(tx, self.connection, &self.stream).await?.map_or(poll_at, |hint| hint.min(poll_at));
        jobs::enqueue_at(tx, self, Priority::Network, due.max(Time::now() + least_wait)).await
    }

    async fn end_in_failure(
        self,
        db: &TenantDb,
        session: &mut Session,
        stream: &Stream,
        error: &CallError,
    ) -> Result<TenantTx> {
        let (mut tx, connection) = (db.begin().await?, self.connection);
        self.fail(&mut tx, error).await?;
        if error.kind() == Some(ErrorKind::NeedsPerson) {
            health::review_soon(&mut tx, connection).await?;
        }
        super::write_log(&mut tx, session, Some(format!("Syncing {} failed: {}", stream.label, error.cause()))).await?;
        Ok(tx)
    }

    /// A stream that needs a person loses its chain. The next discovery tries it again, or stops the whole connection.
    async fn fail(self, tx: &mut TenantTx, error: &CallError) -> Result<()> {
        let (needs_resync, needs_person) =
            (error.kind() == Some(ErrorKind::Resync), error.kind() == Some(ErrorKind::NeedsPerson));
        let wait =
            if needs_resync && self.failures == 0 { Duration::ZERO } else { super::back_off(error, self.failures) };
        let failing = sql!(
            "UPDATE streams SET error = $4, cursor = CASE WHEN $5 THEN 'null' ELSE cursor END, chain = $6, needs_person = $7,
                    failing_since = COALESCE(failing_since, $8), poll_at = $9, is_at_end = $10
             WHERE tenant_id = $tenant AND connection_id = $1 AND id = $2 AND chain = $3",
            self.connection,
            self.stream,
            self.chain,
            error.cause(),
            needs_resync,
            (!needs_person).then_some(self.chain),
            needs_person,
            Time::now(),
            Time::now() + wait,
            !super::is_passing(error)
        );
        if tx.execute(failing).await? > 0 && needs_resync {
            hints::add_known_files(tx, self.connection, Some(&self.stream)).await?;
        }
        Self { failures: self.failures + 1, ..self }.queue_next(tx, wait).await
    }
}

/// While the service cannot be reached or needs a person, nothing is given up.
async fn put_off(
    db: &TenantDb,
    session: &mut Session,
    stream: &Stream,
    hint: &Waiting,
    error: &CallError,
) -> Result<()> {
    let (mut tx, cause) = (db.begin().await?, error.cause());
    let what = format!("{} in {}", hint.provider_id, stream.label);
    let is_hopeless = !super::is_passing(error) && error.kind() != Some(ErrorKind::NeedsPerson);
    let failure = if error.kind() == Some(ErrorKind::RetryLater) {
        hint.put_off(&mut tx, Duration::ZERO, None).await.map(|()| None)?
    } else if hint.failures >= MAX_HINT_FAILURES && is_hopeless {
        hint.remove(&mut tx).await?;
        items::give_up_on(&mut tx, Reading::of(session, Time::now()), &hint.hint(), &cause).await?;
        Some(format!("Gave up on {what}: {cause}"))
    } else {
        hint.put_off(&mut tx, super::back_off(error, hint.failures as u32), Some(&cause)).await?;
        (hint.failures == 0).then(|| format!("Fetching {what} failed, and will be tried again: {cause}"))
    };
    super::write_log(&mut tx, session, failure).await?;
    Ok(tx.commit().await?)
}
