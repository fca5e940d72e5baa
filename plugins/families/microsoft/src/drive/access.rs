//! Who can reach a file, and taking that away and giving it back.

use postern_plugin_sdk::{
    Error, ErrorKind, Fields, Holder, Party, Permission, Result, Value, host, json, object, time,
};

use super::item::Drive;
use crate::{Call, directory::party, path};

/// `folders` are those above the item, the nearest first.
pub fn read(drive: &Drive, item: &Value, folders: &[Value], drive_name: &str) -> Result<Vec<Permission>> {
    let entries = drive.permissions(item.text("id"))?;
    let mut sources: Vec<Option<&str>> = vec![None; entries.len()];
    // Business drives need not say what is inherited. An entry comes from the highest folder that has it too.
    let mut rising: Vec<_> = (0..entries.len()).filter(|&at| !is_owner(&entries[at])).collect();
    for folder in folders {
        if rising.is_empty() {
            break;
        }
        let above = drive.permissions(folder.text("id"))?;
        rising.retain(|&at| above.iter().any(|entry| entry["id"] == entries[at]["id"]));
        // Reading permissions is dear, and a site's own groups, which are on every file, come from its library.
        let is_site_group = |at: usize| entries[at].has("grantedToV2/siteGroup");
        for &at in &rising {
            sources[at] = Some(if folder.has("root") || is_site_group(at) { drive_name } else { folder.text("name") });
        }
        rising.retain(|&at| !is_site_group(at));
    }
    Ok(entries.iter().zip(sources).flat_map(|(entry, source)| permissions_of(entry, source)).collect())
}

pub fn is_owner(entry: &Value) -> bool {
    entry.list("roles").iter().any(|role| role == "owner")
}

/// A link for named people gives one for each of them.
pub fn permissions_of(entry: &Value, source: Option<&str>) -> Vec<Permission> {
    let can_edit = is_owner(entry) || entry.list("roles").iter().any(|role| role == "write");
    let base = Permission {
        id: entry.text("id").into(),
        role: entry.texts("roles").join(", "),
        is_owner: is_owner(entry),
        is_link: entry.has("link"),
        inherited_from: source.map(Into::into),
        // The year 1 stands for never.
        expires_at: entry.time("expirationDateTime").filter(|&end| end > 0),
        fields: object(json!({
            "canView": true,
            "canDownload": !entry.flag("link/preventsDownload") && entry.text("link/type") != "blocksDownload",
            "canEdit": can_edit,
            "canDelete": can_edit,
            "linkType": entry.optional("link/type"),
            "hasPassword": entry.has("link").then(|| entry.flag("hasPassword")),
        })),
        ..Permission::default()
    };
    let named = entry.list("grantedToIdentitiesV2");
    match entry.text("link/scope") {
        "anonymous" => vec![Permission { holder: Holder::Anyone, ..base }],
        "organization" => vec![everybody(base, "The organisation", false)],
        _ if named.is_empty() => {
            let holder = if entry.has("grantedToV2") { &entry["grantedToV2"] } else { &entry["grantedTo"] };
            vec![held_by(base, holder, entry.text("invitation/email"))]
        }
        _ => {
            let each = named.iter().map(|holder| held_by(base.clone(), holder, ""));
            each.map(|one| Permission { id: format!("{} {}{}", one.id, one.party.id, one.party.email), ..one })
                .collect()
        }
    }
}

fn everybody(base: Permission, name: &str, is_external: bool) -> Permission {
    let party = Party { name: name.into(), ..Party::default() };
    Permission { holder: Holder::Domain, party, is_external: Some(is_external), ..base }
}

fn held_by(base: Permission, identities: &Value, invited: &str) -> Permission {
    let login = identities.text("siteUser/loginName").to_lowercase();
    if login.contains("spo-grid-all-users") || login == "c:0(.s|true" {
        return everybody(base, identities.text("siteUser/displayName"), login == "c:0(.s|true");
    }
    let key = ["group", "siteGroup", "user", "siteUser", "application"].into_iter().find(|key| identities.has(key));
    let mut party = party(&identities[key.unwrap_or_default()]);
    if party.email.is_empty() {
        party.email = identities.optional("siteUser/email").unwrap_or(invited.into()).to_lowercase();
    }
    let is_guest = ["#ext#", "urn:spo:guest", "urn%3aspo%3aguest"].iter().any(|mark| login.contains(mark));
    let holder = if matches!(key, Some("group" | "siteGroup")) { Holder::Group } else { Holder::User };
    Permission { holder, party, is_external: is_guest.then_some(true), ..base }
}

/// Gives a note if others lose their access with it.
pub fn revoke(drive: &Drive, item: &str, permission_id: &str) -> Result<Option<String>> {
    let (id, named) = permission_id.split_once(' ').unwrap_or((permission_id, ""));
    drive.request("DELETE", item, &path!("/permissions/{}", id)).find()?;
    Ok((!named.is_empty()).then(|| "The link no longer works for any of the people whom it named.".into()))
}

/// Stops a file from inheriting, if it has any of those permissions. Gives a warning if that did not take them away.
pub fn bar(drive: &Drive, item: &str, barred: &[String]) -> Result<Option<&'static str>> {
    let is_open =
        || Ok::<_, Error>(drive.permissions(item)?.iter().any(|entry| barred.iter().any(|id| entry["id"] == *id)));
    if barred.is_empty() || !is_open()? {
        return Ok(None);
    }
    // Graph ends inheritance only as part of sharing, here by a link for nobody.
    let link = json!({ "type": "view", "scope": "users", "retainInheritedPermissions": false });
    if let Some(link) = drive.request("POST", item, "/createLink").json(&link)?.attempt()? {
        revoke(drive, item, &link.required("id")?)?;
    }
    Ok(is_open()?.then_some("Everybody who can open its folder can now open it, which was not so before."))
}

/// Gives a sentence for each kind of thing that could not be as it was.
pub fn give_back(drive: &Drive, item: &str, permissions: &[Permission]) -> Result<Vec<String>> {
    let (now, mut notes) = (host::now()?, Vec::new());
    for permission in permissions.iter().filter(|one| one.expires_at.is_none_or(|end| end > now)) {
        let note = match grant(drive, item, permission) {
            Err(error) if matches!(error.kind, ErrorKind::Failed | ErrorKind::Gone) => {
                let Party { name, email, .. } = &permission.party;
                let holder = [email.as_str(), name].into_iter().find(|one| !one.is_empty()).unwrap_or("a link");
                Some(format!("The access of {holder} could not be given back: {error}."))
            }
            outcome => outcome?.map(Into::into),
        };
        if let Some(note) = note.filter(|note| !notes.contains(note)) {
            notes.push(note);
        }
    }
    Ok(notes)
}

/// Neither call adds anything when it is repeated.
fn grant(drive: &Drive, item: &str, permission: &Permission) -> Result<Option<&'static str>> {
    let (fields, party) = (json!(permission.fields), &permission.party);
    let send = |action, mut body: Value| {
        body["expirationDateTime"] = json!(permission.expires_at.map(time::format));
        drive.request("POST", item, action).json(&object(body))?.read()
    };
    // Either would come back as more access than it was.
    if fields.flag("hasPassword") || !fields.flag("canDownload") {
        return Ok(Some("A link with a password, or one that blocked downloads, was not made again."));
    }
    if permission.is_link && matches!(permission.holder, Holder::Anyone | Holder::Domain) {
        let scope = if permission.holder == Holder::Anyone { "anonymous" } else { "organization" };
        send("/createLink", json!({ "type": fields["linkType"], "scope": scope }))?;
        return Ok(Some("Its links have new addresses."));
    }
    if *party != Party::default() {
        let recipient =
            if party.email.is_empty() { json!({ "objectId": party.id }) } else { json!({ "email": party.email }) };
        let roles = [if fields.flag("canEdit") { "write" } else { "read" }];
        send(
            "/invite",
            json!({ "recipients": [recipient], "roles": roles, "requireSignIn": true, "sendInvitation": false }),
        )?;
    }
    Ok(None)
}
