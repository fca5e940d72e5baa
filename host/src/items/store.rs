//! Brings an item into line with what its connector has just read, and starts whatever follows from the difference.

use bytes::Bytes;
use postern_plugin_sdk::{Change, Hint, Kind};
use postern_store::{Id, TenantDb, TenantTx, Time, jobs::Priority, sql};
use serde_json::json;

use super::{
    Hold, Item, entity_type, permissions,
    report::{self, Content, Report},
    rows,
};
use crate::{
    audit::Actor,
    entities::EntityType,
    error::Result,
    jobs,
    node::Node,
    plugins::capabilities::Session,
    protection, retention,
    scan::{Status, job::ScanJob, record},
    sync,
    tenants::TenantContext,
};

/// Two streams may add the same item at once, or an id may collide, but hardly twice.
const ATTEMPTS: usize = 3;

/// The call that a report comes from.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub tenant: &'a TenantContext,
    pub app_id: &'a str,
    pub connection: Id,
    pub stream: Option<&'a str>,
    /// When it began.
    pub read_at: Time,
    pub is_backfill: bool,
    /// The item on which the caller holds the lease.
    pub acting_on: Option<Id>,
}

impl<'a> Reading<'a> {
    pub fn of(session: &'a Session, read_at: Time) -> Self {
        let (tenant, app_id, connection) = (&session.tenant, session.plugin.id(), session.connection.id);
        Self { tenant, app_id, connection, stream: None, read_at, is_backfill: false, acting_on: None }
    }

    /// Whether an action on the item, or a later reading, may have made it untrue.
    fn is_overtaken(&self, item: &Item) -> bool {
        self.acting_on != Some(item.id) && (item.is_busy() || item.read_at > self.read_at)
    }

    /// An item whose connection was removed passes to the next that finds it.
    async fn find(&self, tx: &mut TenantTx, kind: EntityType, provider_id: &str) -> Result<Option<Item>> {
        let text = "SELECT id FROM items i WHERE tenant_id = $tenant AND provider_id = $1 AND kind = $2 AND app_id = $3
                    AND (connection_id = $4 OR NOT EXISTS (SELECT 1 FROM connections c WHERE c.tenant_id = $tenant AND c.id = i.connection_id))
                    ORDER BY connection_id = $4";
        match tx.column(sql!(text, provider_id, kind, self.app_id, self.connection)).await?.pop() {
            Some(id) => super::lock(tx, id).await,
            None => Ok(None),
        }
    }

    /// The item that an action, running or cut short, may have just given this new id.
    async fn find_moved(&self, tx: &mut TenantTx, report: &Report<'_>) -> Result<Option<Item>> {
        let text = "SELECT id FROM items WHERE tenant_id = $tenant AND receipt IS NOT NULL AND connection_id = $1 AND kind = $2
                    AND (blob_sha256 = $3 AND (is_restoring AND held_from = $5 OR busy_until > $4) OR kind = 'message' AND is_restoring AND busy_until > $4)";
        match tx
            .column(sql!(text, self.connection, report.kind(), report.sha256(), Time::now(), report.location))
            .await?
            .pop()
        {
            Some(id) => super::lock(tx, id).await,
            None => Ok(None),
        }
    }
}

/// Gives its id, or `None` if it has to be read again.
pub async fn store(node: &Node, reading: Reading<'_>, change: &Change, bytes: Option<Bytes>) -> Result<Option<Id>> {
    let db = node.store.tenant(reading.tenant.id);
    let mut report = Report::new(&db, reading.tenant, &node.limits, change, bytes).await?;
    let mut attempt = 1;
    loop {
        match store_once(&db, &reading, &mut report).await {
            Err(error) if error.is_duplicate() && attempt < ATTEMPTS => attempt += 1,
            outcome => return outcome,
        }
    }
}

async fn store_once(db: &TenantDb, reading: &Reading<'_>, report: &mut Report<'_>) -> Result<Option<Id>> {
    let mut tx = db.begin().await?;
    let known = match reading.find(&mut tx, report.kind(), &report.file.provider_id).await? {
        None => reading.find_moved(&mut tx, report).await?,
        known => known,
    };
    let id = match known {
        Some(old) if reading.is_overtaken(&old) => return Ok(None),
        Some(old) => update(&mut tx, reading, report, &old).await.map(|()| old.id)?,
        None => add(&mut tx, reading, report).await?,
    };
    tx.commit().await?;
    Ok(Some(id))
}

async fn add(tx: &mut TenantTx, reading: &Reading<'_>, report: &mut Report<'_>) -> Result<Id> {
    if report.message.is_some() && retention::marks::has_message(tx, &report.file.provider_id, report.sha256()).await? {
        return Err(retention::expired());
    }
    if matches!(report.content, Content::Unchanged) {
        report.content = report::unread(Status::Error, "Its content was no longer to be had.");
    }
    let is_old = report.message.map_or(reading.is_backfill, |message| message.is_backfill);
    let is_backfill = sync::is_backfill(reading.connection, is_old, report.file.updated_at.or(report.file.created_at));
    let id = rows::insert(tx, reading, report, is_backfill).await?;
    rows::write_place(tx, id, reading, report).await?;
    rows::write_description(tx, id, reading, report).await?;
    rows::write_content(tx, id, reading, report).await?;
    note_version(tx, id, report).await?;
    scan(tx, id, if is_backfill { Priority::Backfill } else { Priority::Live }).await.map(|()| id)
}

/// What a report means for an item's hold.
#[derive(Clone, Copy, PartialEq)]
enum Whereabouts {
    InUse,
    /// What stands for it there must not replace what a restore needs.
    Held,
    /// By the action that is reading it back, or by one that was cut short.
    BeingRestored,
    /// Somebody has put it back in the service itself.
    Returned,
}

impl Whereabouts {
    fn of(old: &Item, reading: &Reading<'_>, report: &Report<'_>) -> Self {
        let (is_acting, is_shown) = (reading.acting_on.is_some(), !report.is_tombstoned());
        let is_in_place = is_shown && old.held_from.as_ref() == Some(&report.location);
        match old.hold {
            _ if old.is_restoring && (is_acting || is_in_place) => Self::BeingRestored,
            None if is_acting && old.receipt.is_some() && !is_in_place => Self::Held,
            None => Self::InUse,
            Some(Hold::Vault) if old.location == report.location => Self::InUse,
            Some(Hold::Vault) => Self::Returned,
            // No location means that the service no longer had it.
            Some(_) if is_in_place || is_shown && old.location.is_empty() => Self::Returned,
            Some(_) => Self::Held,
        }
    }
}

async fn update(tx: &mut TenantTx, reading: &Reading<'_>, report: &Report<'_>, old: &Item) -> Result<()> {
    use Whereabouts::{BeingRestored, Held, InUse, Returned};
    let (id, now, is_file) = (old.id, Whereabouts::of(old, reading, report), report.message.is_none());
    let has_new_content = now != Held
        && match &report.content {
            Content::Bytes(..) => report.sha256() != old.blob_sha256.as_ref(),
            Content::Unread(_) => report.file.version != old.version,
            Content::Unchanged => false,
        };
    let given_back = old.held_exposure.filter(|_| old.is_person_decided && old.hold.is_none());
    let is_wider = report.exposure > old.exposure.max(given_back.unwrap_or_default());
    let has_outsider = permissions::has_new_outsider(tx, id, &report.permissions).await?;

    rows::write_place(tx, id, reading, report).await?;
    if now != Held {
        rows::write_description(tx, id, reading, report).await?;
        note_version(tx, id, report).await?;
    }
    if now == Returned || now == BeingRestored && reading.acting_on.is_none() {
        protection::items::outcomes::end_hold(tx, &Actor::system(), id, now == Returned).await?;
    }
    if now == InUse && has_new_content && old.hold.is_none() {
        protection::items::outcomes::drop_receipt(tx, id).await?;
    }
    let is_undecided = now == Returned || has_new_content || is_wider;
    if now != BeingRestored && (is_undecided || has_outsider || now != Held && report.file.labels != *old.labels) {
        let text =
            "UPDATE items SET is_changed = TRUE, is_backfill = FALSE, is_person_decided = is_person_decided AND NOT $2
                    WHERE tenant_id = $tenant AND id = $1";
        tx.execute(sql!(text, id, is_undecided)).await?;
    }
    if report.exposure != old.exposure && reading.acting_on.is_none() {
        let details = json!({ "from": old.exposure, "to": report.exposure });
        Actor::system().record(tx, "item.exposure_changed", &id.to_string(), details).await?;
    }
    // A name can change a verdict, and no version means that the last change could not be read.
    let needs_scan = now != Held && is_file && (report.file.name != old.title || old.version.is_empty());
    let mut has_content = !old.is_expired;
    if has_new_content {
        rows::write_content(tx, id, reading, report).await?;
    } else if old.is_expired && now != Held && (needs_scan || reading.acting_on.is_some()) {
        // A scan needs the content, and so does a restore.
        has_content = rows::renew_content(tx, id, report).await?;
    }
    if has_new_content || needs_scan && has_content {
        return scan(tx, id, Priority::Live).await;
    }
    protection::on_verdict(tx, reading.tenant, id).await
}

async fn note_version(tx: &mut TenantTx, id: Id, report: &Report<'_>) -> Result<()> {
    if !matches!(report.content, Content::Unchanged) {
        let text = "UPDATE items SET version = $2 WHERE tenant_id = $tenant AND id = $1";
        tx.execute(sql!(text, id, report.file.version)).await?;
    }
    Ok(())
}

async fn scan(tx: &mut TenantTx, entity: Id, priority: Priority) -> Result<()> {
    tx.execute(sql!("UPDATE entities SET first_scan = scans + 1 WHERE tenant_id = $tenant AND id = $1", entity))
        .await?;
    jobs::enqueue(tx, &ScanJob { entity }, priority).await
}

/// Gives false if it has to be read again. What is held is expected to be gone, and stays restorable.
pub async fn remove(tx: &mut TenantTx, reading: Reading<'_>, kind: Kind, provider_id: &str) -> Result<bool> {
    let Some(item) = reading.find(tx, entity_type(kind), provider_id).await?.filter(|item| !item.is_deleted) else {
        return Ok(true);
    };
    if reading.is_overtaken(&item) {
        return Ok(false);
    }
    let is_deleted = item.receipt.is_none() || item.hold == Some(Hold::Vault);
    tx.execute(sql!(
        "UPDATE items SET is_deleted = $2, read_at = $3, exposure = 'private', location = '' WHERE tenant_id = $tenant AND id = $1",
        item.id,
        is_deleted,
        reading.read_at
    ))
    .await?;
    rows::write_permissions(tx, item.id, &[]).await?;
    if is_deleted {
        tx.execute(sql!("UPDATE chat_messages SET is_deleted = TRUE WHERE tenant_id = $tenant AND id = $1", item.id))
            .await?;
        Actor::system().record(tx, "item.deleted", &item.id.to_string(), json!({})).await?;
    }
    protection::on_verdict(tx, reading.tenant, item.id).await.map(|()| true)
}

/// It may have changed, so what was clean is no longer known to be.
pub async fn give_up_on(tx: &mut TenantTx, reading: Reading<'_>, hint: &Hint, cause: &str) -> Result<()> {
    let is_item = matches!(hint.kind, Kind::File | Kind::Message);
    let found = reading.find(tx, entity_type(hint.kind), &hint.provider_id).await?;
    if let Some(item) = found.filter(|item| is_item && item.receipt.is_none() && !item.is_deleted) {
        tx.execute(sql!("UPDATE items SET version = '' WHERE tenant_id = $tenant AND id = $1", item.id)).await?;
        record::store_failure(tx, item.id, cause).await?;
    }
    Ok(())
}
