//! What a profile shows of an item.

use postern_store::{Id, TenantDb, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Exposure, Hold, Item, permissions};
use crate::{
    entities::EntityType,
    error::{Error, Result},
    protection::{Mode, items::ItemAction, rules::Treatment},
    scan::Verdict,
};

/// How many permissions there are of each kind.
#[derive(Default, Serialize, ToSchema)]
pub struct ExposureCounts {
    public: usize,
    external: usize,
    internal: usize,
}

/// All empty for a file that is in no drive or chat.
#[derive(Default, Serialize, ToSchema)]
pub struct ItemFields {
    pub exposure: Option<Exposure>,
    pub exposure_counts: ExposureCounts,
    /// Where a person opens it in its service.
    #[serde(rename = "fileURL")]
    pub url: Option<String>,
    pub provider_id: Option<String>,
    pub folder_name: Option<String>,
    /// Its owner, or a message's sender.
    pub owner_name: Option<String>,
    pub owner_email: Option<String>,
    /// Their entry in the directory.
    pub owner_entity_id: Option<Id>,
    pub actor_id: Option<String>,
    pub made_at: Option<Time>,
    pub updated_at: Option<Time>,
    pub labels: Vec<String>,
    /// Whether someone outside the organisation can reach it.
    #[serde(rename = "isExternal")]
    pub is_external: bool,
    /// For a file: anyone can open it. For a message: anyone in the organisation can.
    pub is_public: bool,
    #[serde(rename = "isVault")]
    pub is_vault: bool,
    #[serde(rename = "isDeleted")]
    pub is_deleted: bool,
    pub tombstoned: bool,
    pub hold: Option<Hold>,
    /// The provider's id of what stands for it while it is held, if the service still has it.
    pub quarantined_into_id: Option<String>,
    pub quarantined_at: Option<Time>,
    pub quarantined_by: Option<String>,
    pub is_restored: bool,
    pub restored_at: Option<Time>,
    pub restored_by: Option<String>,
    pub team_id: Option<String>,
    pub channel_id: Option<String>,
    pub channel_name: Option<String>,
    pub conversation_id: Option<String>,
    /// Whether it has not changed since before its app was connected. No policy acts on such an item by itself.
    pub is_backfill: bool,
    pub mta_mode: Option<Mode>,
    /// What the policy did or, in monitor mode, would have done.
    pub policy_action: Option<Treatment>,
    pub matched_workflows: Vec<String>,
    /// Why the last action could not be taken.
    pub action_error: Option<String>,
    /// What can be done to it now.
    pub actions: Vec<ItemAction>,
}

impl ItemFields {
    pub async fn of(db: &TenantDb, item: Item) -> Result<Self> {
        let access = permissions::all(db, item.id).await?;
        let count = |wanted| access.iter().filter(|one| one.exposure == wanted).count();
        let owner = sql!(
            "SELECT entry_id FROM directory_addresses WHERE tenant_id = $tenant AND address = $1",
            item.owner_email
        );
        let (given, is_message) =
            (|text: String| Some(text).filter(|text| !text.is_empty()), item.kind == EntityType::Message);
        let (actions, chat) = (ItemAction::offered(&item, &access), item.chat.unwrap_or_default().0);
        Ok(Self {
            exposure: Some(item.exposure),
            exposure_counts: ExposureCounts {
                public: count(Exposure::Public),
                external: count(Exposure::External),
                internal: count(Exposure::Internal),
            },
            url: item.url,
            quarantined_into_id: (item.hold.is_some() && !item.location.is_empty()).then(|| item.provider_id.clone()),
            provider_id: Some(item.provider_id),
            folder_name: item.folder_name,
            owner_name: given(item.owner_name),
            owner_email: given(item.owner_email),
            owner_entity_id: db.column(owner).await?.pop(),
            actor_id: given(item.owner_id),
            made_at: item.made_at,
            updated_at: item.updated_at,
            labels: item.labels.0,
            is_external: item.exposure.is_outside(),
            is_public: if is_message { chat.is_public } else { item.exposure == Exposure::Public },
            is_vault: item.hold == Some(Hold::Vault),
            is_deleted: item.is_deleted,
            tombstoned: item.is_tombstoned || item.hold == Some(Hold::Tombstone),
            hold: item.hold,
            quarantined_at: item.held_at,
            quarantined_by: item.held_by,
            is_restored: item.restored_at.is_some(),
            restored_at: item.restored_at,
            restored_by: item.restored_by,
            team_id: chat.team_id,
            channel_id: chat.channel_id,
            channel_name: given(chat.channel_name),
            conversation_id: chat.conversation_id,
            is_backfill: item.is_backfill,
            mta_mode: item.policy_mode,
            policy_action: item.policy_action,
            matched_workflows: item.matched_rules.0,
            action_error: item.action_error,
            actions,
        })
    }
}

/// A chat message, without its text.
#[derive(Serialize, ToSchema)]
pub struct MessageProfile {
    #[serde(rename = "entityId")]
    pub id: Id,
    pub source: String,
    pub title: String,
    #[serde(rename = "entity_security_result")]
    pub verdict: Verdict,
    pub received_at: Time,
    /// The files that it carried.
    pub file_ids: Vec<Id>,
    #[serde(flatten)]
    pub item: ItemFields,
}

pub async fn message(db: &TenantDb, id: Id) -> Result<MessageProfile> {
    let item = super::optional(db, id).await?.filter(|item| item.kind == EntityType::Message);
    let item = item.ok_or_else(|| Error::not_found("message"))?;
    let text = "SELECT id FROM items WHERE tenant_id = $tenant AND attached_to = $1 AND connection_id = $2 ORDER BY id";
    Ok(MessageProfile {
        id,
        source: item.app_id.clone(),
        title: item.title.clone(),
        verdict: item.verdict,
        received_at: item.made_at.unwrap_or(id.time()),
        file_ids: db.column(sql!(text, item.provider_id, item.connection_id)).await?,
        item: ItemFields::of(db, item).await?,
    })
}

/// The chat message that carried a file.
pub async fn carrier(db: &TenantDb, file: &Item) -> Result<Option<Id>> {
    let text = "SELECT id FROM items WHERE tenant_id = $tenant AND provider_id = $1 AND kind = 'message' AND connection_id = $2";
    Ok(db.column(sql!(text, file.attached_to, file.connection_id)).await?.pop())
}
