//! Stores what a page or a fetch reports. What is refused goes to the log; only a fault of storage fails the whole.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use postern_plugin_sdk::{Change, Hint, Kind, LogLevel, LogLine, Stream};
use postern_store::{TenantTx, Time};
use serde_json::Value;

use super::{MAX_ID_BYTES, hints, listings, mail, streams};
use crate::{
    activity,
    directory::accounts,
    error::{Error, Result},
    items::{self, Reading},
    node::Node,
    plugins::capabilities::Session,
    scan::later,
};

const CONCURRENT_STORES: usize = 16;
/// For what was read while an action on it was under way.
const READ_AGAIN_IN: Duration = Duration::from_millis(500);

pub struct Changes<'a> {
    pub stream: &'a Stream,
    pub list: Vec<Change>,
    /// When the call that gave them began.
    pub read_at: Time,
    /// Whether they answer a hint about something old.
    pub is_backfill: bool,
}

/// What is left to write in the transaction that moves the cursor or removes the hint.
pub struct Remainder<'a> {
    changes: Changes<'a>,
    read_again: Vec<Hint>,
}

fn identity(change: &Change) -> Option<(Kind, &str)> {
    Some(match change {
        Change::Stale(hint) => (hint.kind, &hint.provider_id),
        Change::Email(email) => (Kind::Email, &email.provider_id),
        Change::File(file) => (Kind::File, &file.provider_id),
        Change::Message(message) => (Kind::Message, &message.provider_id),
        Change::User(user) => (Kind::User, &user.provider_id),
        Change::Group(group) => (Kind::Group, &group.provider_id),
        Change::Grant(grant) => (Kind::Grant, &grant.provider_id),
        Change::Stream(stream) => (Kind::Stream, &stream.id),
        _ => return None,
    })
}

fn skip(change: &mut Change, reason: impl Into<String>) {
    let provider_id = identity(change).map(|(_, id)| id.chars().take(MAX_ID_BYTES).collect()).unwrap_or_default();
    *change = Change::Skipped { provider_id, reason: reason.into() };
}

impl<'a> Changes<'a> {
    /// Stores mail, files and messages, each in a transaction of its own.
    pub async fn store_contents(mut self, node: &Node, session: &mut Session) -> Result<Remainder<'a>> {
        node.geoip.locate_logins(&node.store, &mut self.list).await;
        let mut contents = Vec::new();
        for (at, change) in self.list.iter_mut().enumerate() {
            if identity(change).is_some_and(|(_, id)| id.is_empty() || id.len() > MAX_ID_BYTES) {
                skip(change, format!("an id has 1 to {MAX_ID_BYTES} bytes"));
            }
            match items::bytes_of(change, &mut session.blobs) {
                Ok(bytes) if matches!(change, Change::Email(_) | Change::File(_) | Change::Message(_)) => {
                    contents.push((at, bytes));
                }
                Ok(_) => {}
                Err(error) => skip(change, error.message),
            }
        }
        let (shared, this) = (&*session, &self);
        let stores = contents.into_iter().map(|(at, bytes)| async move {
            let stored = match &this.list[at] {
                Change::Email(email) => {
                    mail::store(node, shared, this.stream, email, bytes.unwrap_or_default()).await.map(|()| true)
                }
                item => items::store(node, this.reading(shared), item, bytes).await.map(|id| id.is_some()),
            };
            match stored {
                Err(Error::Refused { code: crate::retention::EXPIRED, .. }) => Ok((at, Ok(true))),
                Err(Error::Refused { detail, .. }) => Ok((at, Err(detail))),
                outcome => outcome.map(|is_stored| (at, Ok(is_stored))),
            }
        });
        let outcomes: Vec<_> =
            stream::iter(stores.collect::<Vec<_>>()).buffered(CONCURRENT_STORES).try_collect().await?;
        let mut read_again = Vec::new();
        for (at, outcome) in outcomes {
            match outcome {
                Ok(true) => {}
                Ok(false) => read_again.push(self.hint_for(&self.list[at])),
                Err(reason) => skip(&mut self.list[at], reason),
            }
        }
        Ok(Remainder { changes: self, read_again })
    }

    fn reading<'s>(&'s self, session: &'s Session) -> Reading<'s> {
        Reading { stream: Some(&self.stream.id), is_backfill: self.is_backfill, ..Reading::of(session, self.read_at) }
    }

    fn hint_for(&self, item: &Change) -> Hint {
        let (kind, provider_id) = identity(item).unwrap_or_default();
        match item {
            Change::File(file) => Hint::new(kind, provider_id, self.is_backfill, file.detail.clone()),
            Change::Message(message) => Hint::new(kind, provider_id, message.is_backfill, message.detail.clone()),
            _ => Hint::new(kind, provider_id, self.is_backfill, Value::Null),
        }
    }
}

impl Remainder<'_> {
    /// How many emails, files and messages were read.
    pub fn item_count(&self) -> usize {
        let is_item = |change: &&Change| {
            matches!(change, Change::Email(_) | Change::File(_) | Change::Message(_) | Change::Skipped { .. })
        };
        self.changes.list.iter().filter(is_item).count()
    }

    /// Whether the service has given any content. Lists of users come however dead its feed is.
    pub fn shows_life(&self) -> bool {
        let is_content = |change: &Change| matches!(change, Change::Email(_) | Change::File(_) | Change::Message(_));
        self.changes.list.iter().any(is_content)
    }

    pub async fn write(&self, tx: &mut TenantTx, session: &mut Session) -> Result<()> {
        let (connection, stream) = (session.connection.id, self.changes.stream);
        for hint in &self.read_again {
            hints::add(tx, connection, &stream.id, hint, READ_AGAIN_IN).await?;
        }
        // In order, since a removal can follow a report of the same thing.
        for run in
            self.changes.list.split_inclusive(|change| matches!(change, Change::Removed { .. } | Change::EndListing(_)))
        {
            activity::store(tx, &session.tenant, session.plugin.id(), run).await?;
            crate::shadow_apps::examine_grants(tx, &session.tenant, session.plugin.id(), run).await?;
            for change in run {
                if let Some((kind, provider_id)) = identity(change) {
                    listings::note(tx, connection, &stream.id, kind, provider_id).await?;
                }
                self.write_one(tx, session, change).await?;
            }
        }
        Ok(())
    }

    async fn write_one(&self, tx: &mut TenantTx, session: &mut Session, change: &Change) -> Result<()> {
        let (connection, stream) = (session.connection.id, self.changes.stream);
        match change {
            Change::Stale(hint) => hints::add(tx, connection, &stream.id, hint, Duration::ZERO).await,
            Change::StaleIn { place } => hints::add_place(tx, connection, &stream.id, place).await,
            Change::EmailUpdate(update) => mail::update(tx, connection, stream, update).await,
            Change::LaterResult(result) => later::report(tx, session, result).await,
            Change::User(user) => accounts::store_user(tx, connection, user).await,
            Change::Group(group) => accounts::store_group(tx, connection, group).await,
            Change::Stream(child) if child.id != stream.id => streams::follow(tx, connection, &stream.id, child).await,
            Change::Removed { kind, provider_id } => self.remove(tx, session, *kind, provider_id).await,
            Change::BeginListing(kind) => listings::begin(tx, connection, &stream.id, *kind).await,
            Change::EndListing(kind) => {
                for provider_id in listings::end(tx, connection, &stream.id, *kind).await? {
                    self.remove(tx, session, *kind, &provider_id).await?;
                }
                Ok(())
            }
            Change::Skipped { provider_id, reason } => {
                let message = format!("Skipped {provider_id} in {}: {reason}", stream.label);
                session.log.push(LogLine { level: LogLevel::Warn, message: message.chars().take(1000).collect() });
                Ok(())
            }
            _ => Ok(()),
        }
    }

    async fn remove(&self, tx: &mut TenantTx, session: &Session, kind: Kind, provider_id: &str) -> Result<()> {
        let (connection, stream) = (session.connection.id, &self.changes.stream.id);
        match kind {
            Kind::Email => mail::remove(tx, connection, stream, provider_id).await,
            Kind::File | Kind::Message => {
                if items::remove(tx, self.changes.reading(session), kind, provider_id).await? {
                    return Ok(());
                }
                hints::add(tx, connection, stream, &Hint::new(kind, provider_id, false, Value::Null), READ_AGAIN_IN)
                    .await
            }
            Kind::User | Kind::Group => accounts::remove(tx, connection, kind, provider_id).await,
            Kind::Grant => activity::revoke_grant(tx, session.plugin.id(), provider_id).await,
            Kind::Stream => streams::end(tx, connection, provider_id).await,
            Kind::Link | Kind::Other => Ok(()),
        }
    }
}
