//! The calls that an action on an item makes to its connector, under a lease.

use std::sync::Arc;

use postern_plugin_sdk::{ActInput, ActOutput, Action, Blob, Change, Hint, Target};
use postern_registry::Export;
use postern_store::{Id, Json, TenantDb, Time, blobs, sql};

use crate::{
    error::{Error, Result},
    items::{self, Item, Reading},
    lease::{Lease, Leased},
    node::Node,
    plugins::capabilities::Session,
    sync::{self, actions::Acted, fetch},
};

static ITEMS: Leased = Leased {
    noun: "file or message in a connected app",
    select: "SELECT id FROM items WHERE tenant_id = $tenant AND id = $1 AND id = $2",
    update: "UPDATE items SET busy_until = $3
             WHERE tenant_id = $tenant AND id = $1 AND id = $2 AND COALESCE(busy_until, 0) BETWEEN $4 AND $5",
};

/// The outer result is ours, and the inner one the service's.
pub type Answer<T> = Result<std::result::Result<T, Acted>>;

pub struct Hand<'a> {
    node: &'a Node,
    pub db: &'a TenantDb,
    pub session: Session,
    /// As it was last read.
    pub item: Item,
    /// Whether the service had it then.
    pub is_there: bool,
    _lease: Lease,
}

impl<'a> Hand<'a> {
    pub async fn take(node: &'a Arc<Node>, db: &'a TenantDb, id: Id) -> Result<Self> {
        let _lease = ITEMS.take(db, (id, id), node.limits.connector_deadline() * 2).await?;
        let item = items::find(db, id).await?;
        let session =
            if item.abilities.is_empty() { None } else { sync::open_session(node, db, item.connection_id).await? };
        let impossible = || Error::conflict("cannot_act", "Its connection is disabled or removed, or can only read.");
        Ok(Self { node, db, session: session.ok_or_else(impossible)?, item, is_there: true, _lease })
    }

    /// Reads the item from its service, and stores it as any sync would.
    pub async fn look(&mut self) -> Answer<()> {
        let (kind, provider_id, read_at) = (self.item.wire_kind(), self.item.provider_id.clone(), Time::now());
        let hint = Hint::new(kind, &provider_id, false, self.item.detail.0.clone());
        let wanted = fetch::Wanted { stream: Default::default(), hint, backfill_since: None };
        let changes = match fetch::run(self.node, self.db, &mut self.session, wanted).await? {
            Ok(changes) => changes,
            Err(error) => return Ok(Err(Acted::failed(&self.session, &error))),
        };
        let is_about_it = |change: &&Change| match change {
            Change::File(file) => file.provider_id == provider_id,
            Change::Message(message) => message.provider_id == provider_id,
            Change::Removed { provider_id: removed, .. } => *removed == provider_id,
            _ => false,
        };
        let Some(change) = changes.iter().find(is_about_it) else {
            return Ok(Err(Acted::NotNow(format!(
                "{} did not say how it stands.",
                self.session.plugin.manifest().label
            ))));
        };
        let bytes = items::bytes_of(change, &mut self.session.blobs).map_err(|error| anyhow::anyhow!("{error}"))?;
        let reading = Reading { acting_on: Some(self.item.id), ..Reading::of(&self.session, read_at) };
        self.is_there = !matches!(change, Change::Removed { .. });
        if self.is_there {
            items::store(self.node, reading, change, bytes).await?;
        } else {
            let mut tx = self.db.begin().await?;
            items::remove(&mut tx, reading, kind, &provider_id).await?;
            tx.commit().await?;
        }
        self.reload().await.map(Ok)
    }

    pub async fn reload(&mut self) -> Result<()> {
        self.item = items::find(self.db, self.item.id).await?;
        Ok(())
    }

    pub async fn act(&mut self, action: Action) -> std::result::Result<ActOutput, Acted> {
        let item = &self.item;
        let saved_version = item.blob_sha256.as_ref().map(|_| item.version.clone());
        let input = ActInput {
            connection: self.session.connection.for_plugin(),
            stream: Default::default(),
            target: Target { kind: item.wire_kind(), detail: item.detail.0.clone(), saved_version },
            action,
        };
        let answer = self.node.sandbox.call(&mut self.session, Export::Act, &input).await;
        answer.map_err(|error| Acted::failed(&self.session, &error))
    }

    pub async fn share_content(&mut self) -> Result<Blob> {
        let bytes = match &self.item.blob_sha256 {
            Some(sha256) => blobs::read(self.db, sha256).await?,
            None => Default::default(),
        };
        Ok(self.session.blobs.share(bytes))
    }

    /// Notes where an action has put it. If a sync has met it there first, that twin gives way.
    pub async fn follow(&mut self, moved: &ActOutput) -> Result<()> {
        let Item { id, kind, connection_id, .. } = self.item;
        let provider_id = moved.provider_id.as_ref().unwrap_or(&self.item.provider_id);
        let detail = if moved.detail.is_null() { &self.item.detail.0 } else { &moved.detail };
        let mut tx = self.db.begin().await?;
        let text = "UPDATE items SET provider_id = provider_id || ' ' || id, is_deleted = TRUE
                    WHERE tenant_id = $tenant AND provider_id = $2 AND kind = $3 AND connection_id = $4 AND id <> $1";
        tx.execute(sql!(text, id, provider_id, kind, connection_id)).await?;
        let text = "UPDATE items SET provider_id = $2, detail = $3 WHERE tenant_id = $tenant AND id = $1";
        tx.execute(sql!(text, id, provider_id, Json(detail))).await?;
        tx.commit().await?;
        self.reload().await
    }
}
