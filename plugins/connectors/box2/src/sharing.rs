//! Who can reach a file: its owner, and the links and collaborators of the file and of every folder above it.

use postern_plugin_sdk::{Error, ErrorKind, Fields, Holder, Party, Permission, Result, Value, json, object};
use serde_json::Map;

use crate::{api::Api, file::ancestors};

/// The id of the permission that the file's own shared link gives. The others are those of collaborations.
pub const LINK: &str = "link";

pub fn party(user: &Value) -> Party {
    Party { id: user.text("id").into(), name: user.text("name").into(), email: user.text("login").into() }
}

/// Box states these only for the caller, so they are derived from the role. An enterprise can narrow them.
fn flags_of(role: &str) -> Map<String, Value> {
    let manages = matches!(role, "owner" | "co-owner" | "editor");
    let downloads = manages || matches!(role, "viewer" | "viewer uploader");
    let previews = downloads || matches!(role, "previewer" | "previewer uploader");
    object(json!({
        "canView": previews,
        "canPreview": previews,
        "canDownload": downloads,
        "canShare": downloads,
        "canUpload": manages || role.ends_with("uploader"),
        "canEdit": manages || role == "viewer uploader",
        "canDelete": manages,
        "canInvite": manages,
        "canSetShareAccess": manages,
        "can_rename": manages,
    }))
}

fn link_of(item: &Value) -> Option<Permission> {
    let link = item.at("shared_link");
    // `access` is what was asked for, which the enterprise's settings can narrow.
    let access = link.optional("effective_access")?;
    let (holder, name) = match access.as_str() {
        "open" => (Holder::Anyone, ""),
        "company" => (Holder::Domain, "People in the company"),
        _ => (Holder::User, ""),
    };
    let allowed = link.text("effective_permission");
    let mut fields = flags_of(if allowed == "no_access" { "" } else { "previewer" });
    fields.extend(object(json!({
        "canDownload": matches!(allowed, "can_download" | "can_edit"),
        "canEdit": allowed == "can_edit",
    })));
    Some(Permission {
        id: LINK.into(),
        holder,
        party: Party { name: name.into(), ..Party::default() },
        role: if link.flag("is_password_enabled") { format!("{access}, with a password") } else { access },
        is_link: true,
        is_external: Some(holder == Holder::Anyone),
        expires_at: link.time("unshared_at"),
        fields,
        ..Permission::default()
    })
}

fn collaborator(collaboration: &Value, inherited_from: Option<String>) -> Permission {
    let (grantee, role) = (collaboration.at("accessible_by"), collaboration.text("role"));
    let is_group = grantee.text("type") == "group";
    let email = grantee.optional("login").or_else(|| collaboration.optional("invite_email")).unwrap_or_default();
    Permission {
        id: collaboration.text("id").into(),
        holder: if is_group { Holder::Group } else { Holder::User },
        // Box withholds the address of some who have yet to accept, and its own users are never kept waiting.
        is_external: (!is_group && email.is_empty()).then_some(true),
        party: Party { email, ..party(grantee) },
        role: if collaboration.text("status") == "pending" { format!("{role}, invited") } else { role.into() },
        inherited_from,
        expires_at: collaboration.time("expires_at"),
        fields: flags_of(role),
        ..Permission::default()
    }
}

/// Each with the name of the folder that grants it, if the file does not.
pub fn collaborations(api: &Api, file: &Value) -> Result<Vec<(Value, Option<String>)>> {
    let folders = ancestors(file).map(|folder| ("folders", folder.text("id"), folder.optional("name")));
    let mut found: Vec<(Value, Option<String>)> = Vec::new();
    // A list may repeat what its item inherits, so the highest item that has a row is the one that grants it.
    for (kind, id, folder_name) in folders.chain([("files", file.text("id"), None)]) {
        for row in api.all(&api.get(&format!("{kind}/{id}/collaborations")))? {
            if row.text("status") != "rejected" && found.iter().all(|(seen, _)| seen["id"] != row["id"]) {
                let named = row.optional("item/name").filter(|_| row.text("item/type") == "folder");
                found.push((row, named.or_else(|| folder_name.clone())));
            }
        }
    }
    Ok(found)
}

pub fn permissions(api: &Api, file: &Value) -> Result<Vec<Permission>> {
    let mut permissions = vec![Permission {
        id: "owner".into(),
        party: party(file.at("owned_by")),
        role: "owner".into(),
        is_owner: true,
        is_external: Some(file.flag("is_externally_owned")),
        fields: flags_of("owner"),
        ..Permission::default()
    }];
    permissions.extend(link_of(file));
    if file["is_accessible_via_shared_link"] != false {
        for folder in ancestors(file) {
            let (id, inherited_from) = (folder.text("id"), folder.optional("name"));
            let folder = api.read(api.get(&format!("folders/{id}")).query(&[("fields", "shared_link")]));
            let link = link_of(&folder.map_err(moved_meanwhile)?);
            permissions.extend(link.map(|link| Permission { id: format!("link of {id}"), inherited_from, ..link }));
        }
    }
    let rows = collaborations(api, file).map_err(moved_meanwhile)?;
    permissions.extend(rows.into_iter().map(|(row, inherited_from)| collaborator(&row, inherited_from)));
    Ok(permissions)
}

/// That a folder is gone does not show that the file is.
fn moved_meanwhile(error: Error) -> Error {
    if error.kind == ErrorKind::Gone { Error::unreachable("it was moved while it was being read") } else { error }
}
