//! What can be done to an item, and when.

use postern_plugin_sdk::Ability;
use postern_store::words;

use crate::{
    entities::EntityType,
    items::{Exposure, Hold, Item, permissions::Access},
    protection::rules::Treatment,
};

words! {
    pub enum ItemAction {
        RemovePublicLink = "remove_public_link",
        /// Public links too.
        RemoveOutsiders = "remove_outsiders",
        /// One link or collaborator, by its `permission_id`.
        RemovePermission = "remove_permission",
        Vault = "vault",
        Tombstone = "tombstone",
        Quarantine = "quarantine",
        Restore = "restore",
    }
}

impl ItemAction {
    pub fn hold(self) -> Option<Hold> {
        match self {
            Self::Vault => Some(Hold::Vault),
            Self::Tombstone => Some(Hold::Tombstone),
            Self::Quarantine => Some(Hold::Quarantine),
            _ => None,
        }
    }

    /// One rule can meet both files and messages, so each takes the hold that suits it.
    pub fn meant_by(treatment: Treatment, kind: EntityType) -> Option<Self> {
        match (treatment, kind) {
            (Treatment::Vault | Treatment::Tombstone | Treatment::Quarantine, EntityType::Message) => {
                Some(Self::Tombstone)
            }
            (Treatment::Tombstone | Treatment::Quarantine, _) => Some(Self::Quarantine),
            (Treatment::Vault, _) => Some(Self::Vault),
            (Treatment::RemoveOutsiders, EntityType::File) => Some(Self::RemoveOutsiders),
            (Treatment::RemovePublicLink, EntityType::File) => Some(Self::RemovePublicLink),
            _ => None,
        }
    }

    /// What is still to do for that treatment.
    pub fn called_for(treatment: Treatment, item: &Item) -> Option<Self> {
        match Self::meant_by(treatment, item.kind).filter(|_| !item.is_out_of_use())? {
            Self::Quarantine if item.hold == Some(Hold::Vault) => Some(Self::Quarantine),
            Self::Vault | Self::Quarantine if item.hold.is_some() => {
                item.exposure.is_outside().then_some(Self::RemoveOutsiders)
            }
            Self::RemovePublicLink if item.exposure < Exposure::Public => None,
            Self::RemoveOutsiders if !item.exposure.is_outside() => None,
            action => Some(action),
        }
    }

    /// Whether the item's connection can do it to such an item.
    pub fn is_possible(self, item: &Item) -> bool {
        let can_unshare = item.can(Ability::RemoveLink) || item.can(Ability::RemoveCollaborator);
        match self {
            Self::Restore => !item.abilities.is_empty(),
            Self::Tombstone => item.kind == EntityType::Message && item.can(Ability::Tombstone),
            _ if item.kind != EntityType::File => false,
            Self::Quarantine => item.can(Ability::Quarantine),
            Self::Vault => item.can(Ability::Vault),
            Self::RemovePublicLink => item.can(Ability::RemoveLink),
            Self::RemoveOutsiders | Self::RemovePermission => can_unshare,
        }
    }

    /// Whether it is to remove that access.
    pub fn removes(self, access: &Access, permission_id: Option<&str>) -> bool {
        match self {
            Self::RemovePublicLink => access.exposure == Exposure::Public,
            Self::RemoveOutsiders => access.exposure.is_outside(),
            Self::RemovePermission => permission_id.is_none_or(|wanted| access.key() == wanted),
            _ => false,
        }
    }

    pub fn offered(item: &Item, access: &[Access]) -> Vec<Self> {
        let is_useful = |action: &Self| match action {
            Self::Restore => item.receipt.is_some() && !item.is_deleted,
            _ if item.is_out_of_use() => false,
            Self::Quarantine if item.hold == Some(Hold::Vault) => true,
            _ if action.hold().is_some() => {
                item.hold.is_none() && (item.receipt.is_none() || item.receipt_for == action.hold())
            }
            // Otherwise it would do no more than removing the link.
            Self::RemoveOutsiders if access.iter().all(|one| one.exposure != Exposure::External) => false,
            _ => access.iter().any(|one| action.removes(one, None) && one.obstacle(item).is_none()),
        };
        Self::ALL.iter().copied().filter(|action| action.is_possible(item)).filter(is_useful).collect()
    }
}
