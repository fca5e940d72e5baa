//! How widely an item can be reached.

use postern_plugin_sdk::{ChatPlace, Holder, Party, Permission};
use postern_store::{Time, words};

use crate::tenants::TenantContext;

words! {
    /// From the narrowest to the widest.
    #[derive(Default)]
    pub enum Exposure {
        /// Only its owner, or the members of its chat.
        #[default]
        Private = "private",
        Internal = "internal",
        /// Someone outside the organisation.
        External = "external",
        /// Anyone who has its link.
        Public = "public",
    }
}

impl Exposure {
    pub fn is_outside(self) -> bool {
        self >= Self::External
    }

    pub fn of_permission(permission: &Permission, tenant: &TenantContext) -> Self {
        let Permission { holder, party, .. } = permission;
        let is_external = permission.is_external.unwrap_or_else(|| match holder {
            Holder::Domain => {
                party.name.contains('.') && !tenant.is_internal(&format!("@{}", party.name.to_lowercase()))
            }
            _ => !party.email.is_empty() && !tenant.is_internal(&party.email.to_lowercase()),
        });
        match holder {
            _ if permission.expires_at.is_some_and(|end| Time(end) < Time::now()) => Self::Private,
            Holder::Anyone => Self::Public,
            _ if is_external => Self::External,
            // A link that names nobody works only for those who have access anyway.
            Holder::User if permission.is_owner || permission.is_link && *party == Party::default() => Self::Private,
            _ => Self::Internal,
        }
    }

    pub fn of_chat(chat: &ChatPlace) -> Self {
        match (chat.is_external, chat.is_public) {
            (true, _) => Self::External,
            (_, true) => Self::Internal,
            _ => Self::Private,
        }
    }
}
