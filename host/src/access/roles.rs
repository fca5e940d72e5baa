//! Handlers check permissions; a role is only a named set of them. These are the roles that every tenant has.

use postern_store::words;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    audit::ActorKind,
    error::{Error, Result},
};

words! {
    pub enum Permission {
        /// List emails and files, and open their profiles and results.
        ReadEntities = "entities.read",
        /// Read a message's body and raw headers. Audited.
        ReadContent = "content.read",
        /// Download an email or a file. Audited.
        Download = "content.download",
        /// Correct a verdict.
        Classify = "entities.classify",
        ReadExceptions = "exceptions.read",
        ManageExceptions = "exceptions.manage",
        Import = "entities.import",
        Rescan = "entities.rescan",
        /// Make signed links.
        Share = "entities.share",
        /// Quarantine and restore copies.
        Quarantine = "entities.quarantine",
        /// Tag emails and files.
        Tag = "entities.tag",
        /// Save, import, start and schedule queries.
        ManageQueries = "queries.manage",
        /// Export a query's rows. Audited.
        Export = "queries.export",
        ReadEvents = "events.read",
        /// Triage events, and answer reports and restore requests.
        ManageEvents = "events.manage",
        ReadPolicies = "policies.read",
        /// Change policies, the gateway, alerts and what end users may do.
        ManagePolicies = "policies.manage",
        ReadApps = "apps.read",
        ManageApps = "apps.manage",
        ReadDirectory = "directory.read",
        ManageDirectory = "directory.manage",
        ManageMembers = "members.manage",
        ManageTokens = "tokens.manage",
        ManageWebhooks = "webhooks.manage",
        ManageTenant = "tenant.manage",
        ReadAudit = "audit.read",
    }
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
pub struct Role {
    pub role_id: &'static str,
    pub role_name: &'static str,
    pub permissions: &'static [Permission],
    #[serde(skip)]
    pub actor_kind: ActorKind,
}

pub const ADMIN: Role =
    Role { role_id: "admin", role_name: "Admin", permissions: Permission::ALL, actor_kind: ActorKind::Admin };

pub const ANALYST: Role = Role {
    role_id: "analyst",
    role_name: "Analyst",
    permissions: &[
        Permission::ReadEntities,
        Permission::ReadContent,
        Permission::Download,
        Permission::Classify,
        Permission::ReadExceptions,
        Permission::ManageExceptions,
        Permission::Import,
        Permission::Rescan,
        Permission::Share,
        Permission::Quarantine,
        Permission::Tag,
        Permission::ManageQueries,
        Permission::Export,
        Permission::ReadEvents,
        Permission::ManageEvents,
        Permission::ReadPolicies,
        Permission::ReadApps,
        Permission::ReadDirectory,
    ],
    actor_kind: ActorKind::Analyst,
};

pub const END_USER: Role =
    Role { role_id: "end_user", role_name: "End user", permissions: &[], actor_kind: ActorKind::EndUser };

pub const ALL: [Role; 3] = [ADMIN, ANALYST, END_USER];

pub fn find(role_id: &str) -> Result<Role> {
    ALL.into_iter().find(|role| role.role_id == role_id).ok_or_else(|| {
        let known = ALL.map(|role| role.role_id).join(", ");
        Error::invalid("unknown_role", format!("There is no role {role_id:?}; the roles are {known}."))
    })
}
