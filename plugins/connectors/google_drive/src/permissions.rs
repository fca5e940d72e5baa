//! Who can reach a file.

use postern_google::directory;
use postern_plugin_sdk::{Connection, Fields, Holder, Party, Permission, Result, Value, json, object};

use crate::locate::Located;

/// Whether any of it was given on the file itself. Drive merges that with what the same holder inherits.
pub fn is_direct(permission: &Value) -> bool {
    let details = permission.list("permissionDetails");
    details.is_empty() || details.iter().any(|detail| !detail.flag("inherited"))
}

/// The name of the folder or drive that grants it. Only in a shared drive does Google say which.
pub fn source(permission: &Value, ancestors: &[Value]) -> String {
    let details = permission.list("permissionDetails");
    let stated = ancestors.iter().find(|folder| details.iter().any(|one| one.at("inheritedFrom") == folder.at("id")));
    let highest =
        || ancestors.iter().take_while(|folder| folder.list("permissionIds").contains(permission.at("id"))).last();
    stated.or_else(highest).or(ancestors.first()).map_or("a folder above it", |folder| folder.text("name")).into()
}

pub fn read(connection: &Connection, found: &Located, ancestors: &[Value]) -> Result<Vec<Permission>> {
    let is_copying_limited = found.file.flag("copyRequiresWriterPermission");
    let convert = |permission: &Value| -> Result<Permission> {
        let (id, role) = (permission.text("id"), permission.text("role"));
        let mut party = Party {
            id: id.into(),
            name: permission.text("displayName").into(),
            email: permission.text("emailAddress").to_lowercase(),
        };
        let holder = match permission.text("type") {
            "anyone" => {
                party = Party::default();
                Holder::Anyone
            }
            "domain" => {
                party.name = permission.text("domain").into();
                Holder::Domain
            }
            "group" => {
                party.id = directory::group_id(connection, &party.email)?.unwrap_or_else(|| party.email.clone());
                Holder::Group
            }
            _ => Holder::User,
        };
        let group = Some(&party).filter(|_| holder == Holder::Group);
        let can_delete = matches!(role, "owner" | "organizer" | "fileOrganizer");
        let can_edit = can_delete || role == "writer";
        let fields = object(json!({
            "canView": true,
            "canDownload": can_edit || !is_copying_limited,
            "canEdit": can_edit,
            "canDelete": can_delete,
            "usergroup_names": group.map(|group| [&group.name]),
            "usergroup_ids": group.map(|group| [&group.id]),
        }));
        Ok(Permission {
            id: id.into(),
            holder,
            party,
            role: role.into(),
            is_owner: role == "owner",
            is_link: matches!(holder, Holder::Anyone | Holder::Domain),
            is_external: None,
            inherited_from: (role != "owner" && !is_direct(permission)).then(|| source(permission, ancestors)),
            expires_at: permission.time("expirationTime"),
            fields,
        })
    };
    found.drive.permissions(found.id())?.iter().map(convert).collect()
}
