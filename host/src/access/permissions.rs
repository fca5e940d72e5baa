//! What each permission means to a person, and which others it is no use without. `docs/access.md` repeats this table.

use serde::Serialize;
use utoipa::ToSchema;

use super::roles::Permission::{self, *};
use crate::error::{Error, Result};

#[derive(Serialize, ToSchema)]
pub struct PermissionInfo {
    pub permission: Permission,
    pub group: &'static str,
    pub description: &'static str,
    /// A role or a token that has it must have these too.
    pub needs: &'static [Permission],
}

pub fn describe(permission: Permission) -> PermissionInfo {
    const MAIL: &str = "Mail, files and chat";
    const CONTENT: &str = "Content";
    const EVENTS: &str = "Events";
    const QUERIES: &str = "Queries and reports";
    const SET_UP: &str = "Protection";
    const ADMIN: &str = "Administration";
    let (group, description, needs): (_, _, &'static [Permission]) = match permission {
        ReadEntities => (MAIL, "See senders, subjects, file names, verdicts, logins, dashboards and tasks", &[]),
        Classify => (MAIL, "Correct verdicts", &[ReadEntities]),
        Import => (MAIL, "Upload mail, files and sign-in exports", &[]),
        Rescan => (MAIL, "Scan again", &[ReadEntities]),
        Share => (MAIL, "Make links that show a summary without signing in", &[ReadEntities]),
        Quarantine => (MAIL, "Quarantine and release, stop sharing, and end users' sessions", &[ReadEntities]),
        Tag => (MAIL, "Add and remove tags", &[ReadEntities]),
        ReadContent => (CONTENT, "Read and search bodies, raw headers, links and findings' evidence", &[ReadEntities]),
        Download => (CONTENT, "Download original emails and files", &[ReadEntities, ReadContent]),
        ReadEvents => (EVENTS, "See events, phishing reports and restore requests", &[]),
        ManageEvents => (EVENTS, "Triage events, and answer reports and restore requests", &[ReadEntities, ReadEvents]),
        ManageQueries => (QUERIES, "Save, import, start and schedule queries", &[ReadEntities]),
        Export => (QUERIES, "Export rows, and mail and download reports", &[ReadEntities]),
        ReadExceptions => (SET_UP, "See the allow and block lists", &[]),
        ManageExceptions => (SET_UP, "Change the allow and block lists", &[ReadExceptions]),
        ReadPolicies => (SET_UP, "See policies and the gateway's settings", &[]),
        ManagePolicies => {
            (SET_UP, "Change policies, alerts, what end users may do, and where mail goes", &[ReadEvents, ReadPolicies])
        }
        ReadApps => (SET_UP, "See apps, their connections and their logs", &[]),
        ManageApps => (SET_UP, "Enable and connect apps, which can send content to outside services", &[ReadApps]),
        ReadDirectory => (ADMIN, "See users and groups", &[]),
        ManageDirectory => (ADMIN, "Change users, groups and aliases", &[ReadDirectory]),
        ManageMembers => (ADMIN, "Invite and remove members, and make and assign roles", &[]),
        ManageTokens => (ADMIN, "Issue and revoke API tokens", &[]),
        ManageWebhooks => (ADMIN, "Send events to other systems through webhooks", &[ReadEvents]),
        ManageTenant => (ADMIN, "Change the organisation's domains and settings", &[]),
        ReadAudit => (ADMIN, "Search the audit log, and see the mail that the portal has sent", &[]),
    };
    PermissionInfo { permission, group, description, needs }
}

/// Each once and in order. Refuses a set in which one lacks what it needs.
pub fn checked(mut given: Vec<Permission>) -> Result<Vec<Permission>> {
    given.sort();
    given.dedup();
    for &permission in &given {
        if let Some(missing) = describe(permission).needs.iter().find(|needed| !given.contains(needed)) {
            let detail = format!("The permission {permission} also needs {missing}.");
            return Err(Error::invalid("incomplete_permissions", detail));
        }
    }
    Ok(given)
}

/// Nobody hands out, changes or takes away more than they hold. `what` is whatever has `wanted`, such as "This token".
pub fn check_within(held: &[Permission], wanted: &[Permission], what: &str) -> Result<()> {
    let lacking: Vec<_> = wanted.iter().filter(|one| !held.contains(one)).map(|one| one.as_str()).collect();
    if lacking.is_empty() {
        return Ok(());
    }
    let detail = format!("{what} has permissions that you do not hold: {}.", lacking.join(", "));
    Err(Error::refused(axum::http::StatusCode::FORBIDDEN, "beyond_own_permissions", detail))
}
