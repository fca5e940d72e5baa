//! What one event of the enterprise's log tells. Events repeat and come out of order, so items are only hinted.

use std::net::IpAddr;

use postern_plugin_sdk::{Change, Fields, FileEvent, Hint, Kind, OAuthGrant, Party, SignIn, Value, json};

use crate::{
    api::id_at,
    sharing::party,
    walk::{self, Reach},
};

const ANONYMOUS: &str = "2";

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    None,
    /// Only files that are known already matter.
    Narrows,
    Changes,
    /// It may bring in every file of a folder.
    Places,
    Shares,
}

fn meaning(event_type: &str) -> (Effect, &'static str) {
    match event_type {
        "UPLOAD" => (Effect::Changes, "Uploaded it"),
        "EDIT" | "ITEM_MODIFY" => (Effect::Changes, "Changed it"),
        "FILE_VERSION_RESTORE" => (Effect::Changes, "Went back to an earlier version"),
        "RENAME" => (Effect::Changes, "Renamed it"),
        "FILE_MARKED_MALICIOUS" => (Effect::Changes, "Box marked it as malicious"),
        "LOCK" => (Effect::Changes, "Locked it"),
        "UNLOCK" => (Effect::Changes, "Unlocked it"),
        label if label.starts_with("METADATA_INSTANCE_") => (Effect::Changes, "Changed its metadata"),
        "COPY" => (Effect::Places, "Copied it"),
        "MOVE" => (Effect::Places, "Moved it"),
        "UNDELETE" => (Effect::Places, "Took it out of the trash"),
        "SHARE" => (Effect::Shares, "Made a shared link"),
        "ITEM_SHARED_UPDATE" | "UPDATE_SHARE_EXPIRATION" => (Effect::Shares, "Changed its shared link"),
        "COLLABORATION_INVITE" | "GROUP_ADD_ITEM" => (Effect::Shares, "Invited a collaborator"),
        "COLLABORATION_ACCEPT" => (Effect::Shares, "Accepted an invitation"),
        "COLLABORATION_ROLE_CHANGE" | "UPDATE_COLLABORATION_EXPIRATION" => (Effect::Shares, "Changed a collaborator"),
        "DELETE" | "STORAGE_EXPIRATION" => (Effect::Narrows, "Deleted it"),
        "UNSHARE" | "SHARE_EXPIRATION" => (Effect::Narrows, "Ended its shared link"),
        "COLLABORATION_REMOVE" | "COLLABORATION_EXPIRATION" | "GROUP_REMOVE_ITEM" => {
            (Effect::Narrows, "Removed a collaborator")
        }
        "DOWNLOAD" | "FILE_WATERMARKED_DOWNLOAD" => (Effect::None, "Downloaded it"),
        "PREVIEW" | "ITEM_OPEN" => (Effect::None, "Viewed it"),
        _ => (Effect::None, ""),
    }
}

pub struct Reader<'a> {
    pub service_account: &'a str,
    pub is_history: bool,
}

impl Reader<'_> {
    pub fn changes(&self, event: &Value) -> Vec<Change> {
        let (event_type, source) = (event.text("event_type"), event.at("source"));
        let hint = |kind, id: Option<String>| {
            id.filter(|_| !self.is_history).map(|id| Change::Stale(Hint::new(kind, id, false, Value::Null)))
        };
        let about_people = match event_type {
            "LOGIN" | "FAILED_LOGIN" => sign_in(event),
            "USER_AUTHENTICATE_OAUTH2_ACCESS_TOKEN_CREATE" => self.grant(event).map(|it| Change::Grant(Box::new(it))),
            "OAUTH2_ACCESS_TOKEN_REVOKE" | "OAUTH2_REFRESH_TOKEN_REVOKE" => {
                self.grant(event).map(|grant| Change::Removed { kind: Kind::Grant, provider_id: grant.provider_id })
            }
            "NEW_USER" | "EDIT_USER" | "DELETE_USER" | "CHANGE_ADMIN_ROLE" => hint(Kind::User, id_at(source, "id")),
            alias if alias.starts_with("EMAIL_ALIAS_") => hint(Kind::User, id_at(source, "id")),
            "GROUP_CREATION" | "GROUP_EDITED" | "GROUP_DELETION" | "GROUP_ADD_USER" | "GROUP_REMOVE_USER" => {
                hint(Kind::Group, id_at(source, "group_id").or_else(|| id_at(event, "additional_details/group_id")))
            }
            _ => return self.about_item(event),
        };
        about_people.into_iter().collect()
    }

    fn about_item(&self, event: &Value) -> Vec<Change> {
        let (source, (effect, description)) = (event.at("source"), meaning(event.text("event_type")));
        let is_own = event.text("action_by/id") == self.service_account;
        // Events about collaborators name their item in another way.
        let item = |kind: &str| {
            let named = id_at(source, "item_id").filter(|_| source.text("item_type") == kind);
            named.or_else(|| id_at(source, &format!("{kind}_id")))
        };
        let actor = id_at(event, "created_by/id").filter(|id| id != ANONYMOUS);
        let users = json!({ "owner": id_at(source, "owned_by/id"), "actor": actor });
        // The walk finds what was changed in the past, but not the old files that were shared.
        let effect = if self.is_history && effect != Effect::Shares { Effect::None } else { effect };
        let mut changes = Vec::new();
        if let Some(file) = item("file") {
            if effect != Effect::None {
                changes.push(Change::Stale(Hint::new(Kind::File, &file, self.is_history, users)));
            }
            // Postern's own downloads would drown those of people.
            if !(is_own && event.text("event_type") == "DOWNLOAD") {
                changes.extend(file_event(event, file, description, is_own));
            }
        } else if let Some(folder) = item("folder") {
            match effect {
                Effect::None => {}
                Effect::Narrows | Effect::Changes => changes.push(Change::StaleIn { place: folder }),
                Effect::Places | Effect::Shares => {
                    changes.push(walk::hint(Reach::All, &folder, users, self.is_history))
                }
            }
        }
        changes
    }

    fn grant(&self, event: &Value) -> Option<OAuthGrant> {
        let (user, client_id) = (subject(event), id_at(event, "additional_details/service_id")?);
        (user.id != self.service_account).then(|| OAuthGrant {
            provider_id: format!("{client_id} {}", user.id),
            app_name: event.optional("additional_details/service_name").unwrap_or_else(|| client_id.clone()),
            client_id,
            user: Some(user),
            granted_at: event.time("created_at"),
            ..OAuthGrant::default()
        })
    }
}

/// After a failed sign-in, `created_by` is an unknown user.
fn subject(event: &Value) -> Party {
    party(event.at(if event.has("source/login") { "source" } else { "created_by" }))
}

/// Box may write "Unknown IP".
fn address(event: &Value) -> Option<String> {
    event.optional("ip_address").filter(|text| text.parse::<IpAddr>().is_ok())
}

fn sign_in(event: &Value) -> Option<Change> {
    Some(Change::SignIn(Box::new(SignIn {
        provider_id: event.optional("event_id")?,
        at: event.time("created_at")?,
        user: Some(subject(event)).filter(|user| !user.email.is_empty())?,
        is_success: event.text("event_type") == "LOGIN",
        ip_address: address(event),
        application: event.optional("additional_details/service_name"),
        ..SignIn::default()
    })))
}

fn file_event(event: &Value, file: String, description: &str, is_own: bool) -> Option<Change> {
    let event_type = event.optional("event_type")?;
    Some(Change::FileEvent(Box::new(FileEvent {
        provider_id: event.optional("event_id")?,
        file,
        at: event.time("created_at")?,
        user: party(event.at(if is_own { "action_by" } else { "created_by" })),
        description: if description.is_empty() {
            event_type.replace('_', " ").to_lowercase()
        } else {
            description.into()
        },
        event_type,
        ip_address: address(event),
    })))
}
