//! Drive has no quarantine. A held file keeps its id and history, moves to an unshared folder and loses its permissions.
//! In the vault that folder is its owner's, and in quarantine another account's.
//!
//! Each step first looks at how the file stands, so any can be repeated.

use postern_google::{Outcome, send};
use postern_plugin_sdk::{ActOutput, Connection, Fields, Hold, Result, Value, host, json, object};

use crate::{
    drive::{Drive, FOLDER, parent_of},
    locate::{self, Located},
    permissions::is_direct,
};

const VAULT: &str = "Security vault";
const QUARANTINE: &str = "Security quarantine";

fn removable(found: &Located) -> Result<Vec<Value>> {
    let mut all = found.drive.permissions(found.id())?;
    all.retain(|permission| permission.text("role") != "owner" && is_direct(permission));
    Ok(all)
}

pub fn prepare(connection: &Connection, found: &Located, hold: Hold) -> Result<ActOutput> {
    let keeper = if hold == Hold::Quarantine { Some(locate::keeper(connection)?) } else { None };
    Ok(ActOutput::receipt(json!({
        "file": found.id(),
        "home": found.detail(),
        "parent": parent_of(&found.file),
        "keeper": keeper,
        "permissions": removable(found)?,
    })))
}

pub fn hold(mut found: Located, receipt: &Value) -> Result<ActOutput> {
    let keeper = receipt.optional("keeper");
    if let Some(keeper) = &keeper {
        // What is in a shared drive has no owner who could hand it over.
        if found.file.has("driveId") {
            found = move_to(found, "root")?;
        }
        found = hand_to(found, keeper)?;
    }
    let folder = private_folder(&found.drive, if keeper.is_some() { QUARANTINE } else { VAULT })?;
    let found = move_to(found, &folder)?;
    // One at a time: changes to a file's permissions overwrite each other.
    for permission in removable(&found)? {
        found.drive.revoke(found.id(), permission.text("id"))?;
    }
    let has_new_owner = keeper.is_some() || receipt.has("home/drive_id");
    let note = has_new_owner.then(|| format!("It belongs to {} until it is restored.", found.drive.api.user));
    Ok(ActOutput { detail: found.detail(), note, ..ActOutput::at(found.id()) })
}

pub fn restore(mut found: Located, receipt: &Value) -> Result<ActOutput> {
    if let Some(keeper) = receipt.optional("keeper").filter(|_| !found.file.has("driveId")) {
        found = hand_to(found, &receipt.required("home/user")?)?;
        // A former owner stays on as an editor.
        for permission in removable(&found)?.iter().filter(|one| one.text("emailAddress").eq_ignore_ascii_case(&keeper))
        {
            found.drive.revoke(found.id(), permission.text("id"))?;
        }
    }
    let mut notes = Vec::new();
    let folder = receipt.optional("parent").map(|id| found.drive.file(&id, "id,trashed").found()).transpose()?;
    let parent = folder.flatten().filter(|folder| !folder.flag("trashed")).and_then(|folder| folder.optional("id"));
    if parent.is_none() && receipt.has("parent") {
        notes.push("Its folder is gone, so it is at the top of its drive.".to_owned());
    }
    let found = move_to(found, &parent.or(receipt.optional("home/drive_id")).unwrap_or("root".into()))?;

    let (present, now) = (removable(&found)?, host::now()?);
    for permission in receipt.list("permissions") {
        let is_back = present.iter().any(|one| one.at("id") == permission.at("id"));
        if is_back || permission.time("expirationTime").is_some_and(|end| end <= now) {
            continue;
        }
        if let Err(refusal) = grant(&found, permission).settled()? {
            let holder = permission.optional("emailAddress").or(permission.optional("domain"));
            let holder = holder.as_deref().unwrap_or("anyone with the link");
            notes.push(format!("The access of {holder} is not back: {}.", refusal.message.trim_end_matches('.')));
        }
    }
    let note = (!notes.is_empty()).then(|| notes.join(" "));
    Ok(ActOutput { detail: found.detail(), note, ..ActOutput::at(found.id()) })
}

fn grant(found: &Located, saved: &Value) -> Result<()> {
    // The role of the whole may be a higher one that was inherited.
    let direct = saved.list("permissionDetails").iter().find(|detail| !detail.flag("inherited"));
    let role = direct.and_then(|detail| detail.optional("role")).or(saved.optional("role"));
    let is_named = matches!(saved.text("type"), "user" | "group");
    let body = object(json!({
        "type": saved.at("type"),
        "role": role,
        "emailAddress": saved.optional("emailAddress").filter(|_| is_named),
        "domain": saved.optional("domain").filter(|_| !is_named),
        "allowFileDiscovery": saved.at("allowFileDiscovery"),
        "expirationTime": saved.at("expirationTime"),
    }));
    let quietly = [("sendNotificationEmail", if is_named { "false" } else { "" })];
    send(&found.drive.request("POST", found.id(), "/permissions").query(&quietly).json(&body)?).map(drop)
}

fn move_to(found: Located, folder: &str) -> Result<Located> {
    let folder = if folder == "root" { found.drive.file(folder, "id")?.required("id")? } else { folder.into() };
    let (id, parent) = (found.id().to_owned(), parent_of(&found.file).unwrap_or_default());
    if parent == folder {
        return Ok(found);
    }
    let request = found.drive.request("PATCH", &id, "").query(&[("addParents", &folder), ("removeParents", &parent)]);
    send(&request.json(&json!({}))?)?;
    Located::read(found.drive, &id)
}

/// Google always emails the new owner.
fn hand_to(found: Located, owner: &str) -> Result<Located> {
    if found.drive.api.user == owner {
        return Ok(found);
    }
    let request = found.drive.request("POST", found.id(), "/permissions");
    let request = request.query(&[("transferOwnership", "true"), ("moveToNewOwnersRoot", "true")]);
    send(&request.json(&json!({ "type": "user", "role": "owner", "emailAddress": owner }))?)?;
    Located::read(found.drive.acting_as(owner), found.id())
}

/// One that its owner has shared since is not used again.
fn private_folder(drive: &Drive, name: &str) -> Result<String> {
    let filter = format!(
        "name = '{name}' and mimeType = '{FOLDER}' and 'root' in parents and 'me' in owners and trashed = false"
    );
    let folders = drive.api.list("/files", &[("q", &filter), ("fields", "nextPageToken,files(id,shared)")], "files")?;
    if let Some(folder) = folders.iter().find(|folder| !folder.flag("shared")) {
        return folder.required("id");
    }
    // An organisation can have new items shared with everybody in it.
    let request = drive.api.request("POST", "/files").query(&[("ignoreDefaultVisibility", "true"), ("fields", "id")]);
    send(&request.json(&json!({ "name": name, "mimeType": FOLDER }))?)?.value().required("id")
}
