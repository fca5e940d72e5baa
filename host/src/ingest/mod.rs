//! The start of the one path: bytes, entity and scan job are stored in one transaction.

mod copies;
pub mod import;
pub mod reading;
mod rows;
mod sightings;
pub mod smtp;
pub mod twins;

use postern_plugin_sdk::{NewEmail, Stream};
use postern_store::{Id, TenantDb, Time, blobs, jobs::Priority, sql};

use self::{
    smtp::Inline,
    twins::{Fingerprint, SeenBy},
};
use crate::{
    entities::similar,
    error::Result,
    gateway, jobs,
    node::Node,
    retention,
    scan::{Subject, job::ScanJob},
    tenants::TenantContext,
};

/// Another node may store the same entity first, or an id may collide, but hardly twice.
const ATTEMPTS: usize = 3;

pub struct Arrival<'a> {
    pub app_id: &'a str,
    /// Set when it was found in one mailbox. Otherwise its headers say who has a copy.
    pub delivery: Option<Delivery<'a>>,
    pub folder_name: Option<&'a str>,
    /// When its mail system received it, if that was earlier than now.
    pub received_at: Option<Time>,
    pub priority: Priority,
    pub subject: &'a Subject,
}

pub struct Delivery<'a> {
    pub connection: Id,
    pub stream: &'a Stream,
    pub email: &'a NewEmail,
}

#[derive(Debug, Clone, Copy)]
pub struct Stored {
    pub id: Id,
    /// False when it was known already, to this app or by way of the gateway.
    pub is_new: bool,
}

/// Returns once the entity is on disk.
pub async fn store(node: &Node, tenant: &TenantContext, arrival: Arrival<'_>) -> Result<Stored> {
    store_from(node, tenant, arrival, None).await
}

async fn store_from(
    node: &Node,
    tenant: &TenantContext,
    arrival: Arrival<'_>,
    inline: Option<Inline<'_>>,
) -> Result<Stored> {
    let db = node.store.tenant(tenant.id);
    let (bytes, copies) = match arrival.subject {
        Subject::Email(message) => (
            &message.raw,
            match (&arrival.delivery, inline) {
                (Some(delivery), _) => vec![copies::delivered(message, tenant, delivery.stream)],
                (_, Some(inline)) => copies::enveloped(message, inline.recipients),
                _ => copies::of(message, tenant, &node.limits)?,
            },
        ),
        Subject::File(file) => (&file.bytes, Vec::new()),
    };
    let blob = blobs::stage(&db, bytes.clone()).await?;
    let provider_id = match arrival.subject {
        // The same bytes in a second SMTP transaction have to be delivered too.
        Subject::Email(_) if inline.is_some() => Id::generate().to_string(),
        Subject::Email(_) => blob.sha256.clone(),
        // A file's name can change its verdict, so it is part of what the file is.
        Subject::File(file) => format!("{}/{}", blob.sha256, file.name),
    };
    let seen_by = match inline {
        Some(_) => Some(SeenBy::Inline),
        None if arrival.delivery.is_some() => Some(SeenBy::Connector),
        None => (arrival.app_id == gateway::APP_ID).then_some(SeenBy::Journal),
    };
    let new = rows::NewEntity {
        tenant,
        inline,
        fingerprint: arrival.subject.message().zip(seen_by).map(|(message, seen_by)| Fingerprint::of(message, seen_by)),
        arrival: &arrival,
        provider_id: &provider_id,
        blob: &blob,
        copies: &copies,
        content_key: arrival.subject.message().and_then(similar::content_key),
        searchable: arrival.subject.message().map(crate::query::index::Searchable::of),
    };

    let (_admitted, mut attempt) = (node.live_mail.admit(arrival.priority).await, 1);
    loop {
        match add_unless_known(&db, &new).await {
            Err(error) if error.is_duplicate() && attempt < ATTEMPTS => attempt += 1,
            outcome => return outcome,
        }
    }
}

/// Looks inside the transaction, since on SQLite only the writer sees what its commit group has just added.
async fn add_unless_known(db: &TenantDb, new: &rows::NewEntity<'_>) -> Result<Stored> {
    let mut tx = db.begin().await?;
    if let Some(fingerprint) = new.fingerprint.as_ref().filter(|_| new.arrival.delivery.is_some()) {
        let if_undated = if new.arrival.priority == Priority::Backfill { Time(0) } else { Time::now() };
        let received_at = new.arrival.received_at.unwrap_or(if_undated);
        if retention::marks::has_email(&mut tx, &new.blob.sha256, fingerprint.hashes(), received_at).await? {
            return Err(retention::expired());
        }
    }
    let mut known = None;
    if new.inline.is_none() {
        let text = "SELECT id FROM entities WHERE tenant_id = $tenant AND provider_id = $1 AND app_id = $2";
        known = tx.column(sql!(text, new.provider_id, new.arrival.app_id)).await?.pop();
    }
    if known.is_none() {
        blobs::insert(&mut tx, new.blob).await?;
        if let Some((fingerprint, copy)) = new.fingerprint.as_ref().zip(new.copies.first()) {
            known = fingerprint.find(&mut tx, &copy.mailbox).await?;
        }
        // A new sending cannot join an email whose content is gone.
        if let Some(twin) = known
            && !retention::keep(&mut tx, twin).await?
        {
            known = None;
        }
    }
    let stored = match known {
        Some(id) => Stored { id, is_new: false },
        None => Stored { id: new.insert(&mut tx).await?, is_new: true },
    };
    match (&new.arrival.delivery, new.inline) {
        // The same message in another mailbox is another copy; in the same one, it has a new provider's id.
        (Some(delivery), _) => {
            for copy in new.copies {
                sightings::place(&mut tx, new, stored.id, copy, delivery).await?;
            }
        }
        (_, Some(inline)) => inline.record(&mut tx, new, stored).await?,
        _ if stored.is_new => {
            for copy in new.copies {
                new.insert_copy(&mut tx, stored.id, copy).await?;
            }
        }
        _ => {}
    }
    // Nothing leaves the gateway on the strength of an earlier scan.
    if stored.is_new || new.inline.is_some() {
        jobs::enqueue(&mut tx, &ScanJob { entity: stored.id }, new.arrival.priority).await?;
    }
    tx.commit().await?;
    Ok(stored)
}
