//! Items: the files and chat messages that live in a service. An item stays one entity while its content, its place
//! and its sharing change.

pub mod exposure;
mod fields;
pub mod links;
pub mod permissions;
pub mod profile;
mod report;
mod rows;
mod store;

use bytes::Bytes;
pub use exposure::Exposure;
use postern_plugin_sdk::{self as wire, Ability, Change, ChatPlace, FileContent, Hint, Kind, Known};
use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql, words};
use serde_json::{Map, Value};
pub use store::{Reading, give_up_on, remove, store};

use crate::{
    access::secrets,
    entities::EntityType,
    error::{Error, Result},
    plugins::capabilities::Blobs,
    protection::{Mode, rules::Treatment},
    scan::Verdict,
};

words! {
    /// How an item was taken out of use.
    pub enum Hold {
        Quarantine = "quarantine",
        Vault = "vault",
        Tombstone = "tombstone",
    }
}

impl From<Hold> for wire::Hold {
    fn from(hold: Hold) -> Self {
        match hold {
            Hold::Quarantine => Self::Quarantine,
            Hold::Vault => Self::Vault,
            Hold::Tombstone => Self::Tombstone,
        }
    }
}

/// A row of `items`, which explains the columns.
#[derive(Debug, postern_store::Row)]
pub struct Item {
    pub id: Id,
    pub kind: EntityType,
    pub app_id: String,
    pub connection_id: Id,
    pub provider_id: String,
    pub known_as: String,
    pub version: String,
    pub blob_sha256: Option<String>,
    pub url: Option<String>,
    pub folder_name: Option<String>,
    pub location: String,
    pub owner_id: String,
    pub owner_name: String,
    pub owner_email: String,
    pub made_at: Option<Time>,
    pub updated_at: Option<Time>,
    pub exposure: Exposure,
    pub labels: Json<Vec<String>>,
    pub chat: Option<Json<ChatPlace>>,
    pub attached_to: Option<String>,
    pub detail: Json<Value>,
    pub particulars: Json<Map<String, Value>>,
    pub is_deleted: bool,
    pub is_backfill: bool,
    pub is_changed: bool,
    pub read_at: Time,
    pub busy_until: Option<Time>,
    pub hold: Option<Hold>,
    pub receipt: Option<Json<Value>>,
    pub receipt_for: Option<Hold>,
    pub held_from: Option<String>,
    pub held_exposure: Option<Exposure>,
    pub is_restoring: bool,
    pub held_at: Option<Time>,
    pub held_by: Option<String>,
    pub restored_at: Option<Time>,
    pub restored_by: Option<String>,
    pub is_person_decided: bool,
    pub policy_mode: Option<Mode>,
    pub policy_action: Option<Treatment>,
    pub matched_rules: Json<Vec<String>>,
    pub action_error: Option<String>,
    pub verdict: Verdict,
    /// A file's name, or where a message is. Never a message's text, which not everybody may read.
    pub title: String,
    pub is_tombstoned: bool,
    /// Whether retention has deleted the content that `blob_sha256` names.
    pub is_expired: bool,
    /// What its connection can do; nothing if that is disabled or removed.
    pub abilities: Json<Vec<Ability>>,
}

const BY_ID: &str = "SELECT i.*, e.verdict, e.content_expired_at IS NOT NULL AND i.blob_sha256 IS NOT NULL AS is_expired, COALESCE(f.name, 'Message in ' || m.channel_name) AS title,
           COALESCE(m.tombstoned, FALSE) AS is_tombstoned,
           COALESCE(CASE WHEN a.is_enabled THEN c.actions END, '[]') AS abilities
    FROM items i JOIN entities e ON e.tenant_id = i.tenant_id AND e.id = i.id
    LEFT JOIN files f ON f.tenant_id = i.tenant_id AND f.id = i.id
    LEFT JOIN chat_messages m ON m.tenant_id = i.tenant_id AND m.id = i.id
    LEFT JOIN connections c ON c.tenant_id = i.tenant_id AND c.id = i.connection_id
    LEFT JOIN apps a ON a.tenant_id = i.tenant_id AND a.id = i.app_id
    WHERE i.tenant_id = $tenant AND i.id = $1";

/// `None` for an entity that is no item.
pub async fn optional(db: &TenantDb, id: Id) -> Result<Option<Item>> {
    Ok(db.optional(sql!(BY_ID, id)).await?)
}

pub async fn find(db: &TenantDb, id: Id) -> Result<Item> {
    optional(db, id).await?.ok_or_else(missing)
}

/// Makes other transactions wait that would change or judge it.
pub async fn lock(tx: &mut TenantTx, id: Id) -> Result<Option<Item>> {
    tx.execute(sql!("UPDATE entities SET scans = scans WHERE tenant_id = $tenant AND id = $1", id)).await?;
    Ok(tx.optional(sql!(BY_ID, id)).await?)
}

pub fn missing() -> Error {
    Error::not_found("file or message in a connected app")
}

impl Item {
    pub fn wire_kind(&self) -> Kind {
        if self.kind == EntityType::Message { Kind::Message } else { Kind::File }
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }

    /// Whether nobody can use it. A file in the vault is still its owner's.
    pub fn is_out_of_use(&self) -> bool {
        self.is_deleted
            || self.hold == Some(Hold::Tombstone)
            || self.hold == Some(Hold::Quarantine) && !self.exposure.is_outside()
    }

    /// Whether an action on it is under way.
    pub fn is_busy(&self) -> bool {
        self.busy_until.is_some_and(|until| until > Time::now())
    }

    /// Whether it is no longer as it was when its receipt was written.
    pub fn has_left(&self) -> bool {
        self.is_tombstoned || self.held_from.as_ref() != Some(&self.location)
    }
}

fn entity_type(kind: Kind) -> EntityType {
    if kind == Kind::Message { EntityType::Message } else { EntityType::File }
}

pub async fn known(db: &TenantDb, connection: Id, hint: &Hint) -> Result<Option<Known>> {
    let text = "SELECT CASE WHEN blob_sha256 IS NOT NULL AND (SELECT content_expired_at FROM entities e WHERE e.tenant_id = $tenant
                                 AND e.id = items.id) IS NULL THEN version END, detail FROM items
                WHERE tenant_id = $tenant AND provider_id = $1 AND kind = $2 AND connection_id = $3";
    let row: Option<(Option<String>, Json<Value>)> =
        db.optional(sql!(text, hint.provider_id, entity_type(hint.kind), connection)).await?;
    Ok(row.map(|(version, Json(detail))| Known { version, detail }))
}

pub fn place_key(place: &str) -> String {
    secrets::hash(place)[..24].to_owned()
}

/// The content that a change comes with, if any.
pub fn bytes_of(change: &Change, blobs: &mut Blobs) -> wire::Result<Option<Bytes>> {
    match change {
        Change::Email(email) => blobs.get(email.content).map(Some),
        Change::File(file) => match file.content {
            FileContent::Bytes(blob) => blobs.get(blob).map(Some),
            _ => Ok(None),
        },
        Change::Message(message) => Ok((!message.is_tombstoned).then(|| message.text.clone().into())),
        _ => Ok(None),
    }
}
