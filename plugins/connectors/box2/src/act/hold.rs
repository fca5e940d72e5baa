//! Quarantine, which is the owner's trash, and the vault. Either way the file first loses its own link and collaborators.

use postern_plugin_sdk::{ActOutput, Error, ErrorKind, Fields, Hold, Result, Target, Value, json, object};
use serde::{Deserialize, Serialize};

use super::{conflict_of, move_to, read_file, revoke};
use crate::{
    api::{Api, code_of},
    sharing::{self, LINK},
};

const VAULTS: [&str; 3] = ["Security vault", "Security vault 2", "Security vault 3"];

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub id: String,
    pub owner: String,
    pub parent: String,
    pub name: String,
    pub sha1: String,
    pub had_link: bool,
    /// Each as the request that makes it again, without its item.
    pub collaborations: Vec<Value>,
}

fn own_collaborations(api: &Api, file: &Value) -> Result<Vec<Value>> {
    let rows = sharing::collaborations(api, file)?.into_iter();
    Ok(rows.filter(|(_, inherited_from)| inherited_from.is_none()).map(|(row, _)| row).collect())
}

fn invitation(row: &Value) -> Value {
    let grantee = match row.optional("accessible_by/id") {
        Some(id) => json!({ "type": row.at("accessible_by/type"), "id": id }),
        None => json!({ "type": "user", "login": row["invite_email"] }),
    };
    object(json!({ "accessible_by": grantee, "role": row["role"], "expires_at": row["expires_at"] })).into()
}

/// Box empties the trash in time, so only what Postern has a copy of may go there.
fn check(file: &Value, hold: Hold, target: &Target) -> Result<()> {
    match (hold, &target.saved_version) {
        _ if file.flag("is_externally_owned") => Err(Error::failed("it now belongs to someone outside the enterprise")),
        (Hold::Vault, _) => Ok(()),
        (Hold::Tombstone, _) => Err(Error::invalid("a file cannot be tombstoned")),
        (_, None) => Err(Error::failed("the portal has no copy of it to restore from; move it to the vault instead")),
        (_, Some(saved)) if saved != file.text("file_version/id") => {
            Err(Error::unreachable("it has just been changed"))
        }
        _ => Ok(()),
    }
}

pub fn prepare(api: &Api, id: &str, hold: Hold, target: &Target) -> Result<ActOutput> {
    let file = read_file(api, id)?;
    check(&file, hold, target)?;
    let receipt = Receipt {
        id: id.into(),
        owner: api.user.clone(),
        parent: file.required("parent/id")?,
        name: file.required("name")?,
        sha1: file.text("sha1").into(),
        had_link: file.has("shared_link"),
        collaborations: own_collaborations(api, &file)?.iter().map(invitation).collect(),
    };
    Ok(ActOutput::receipt(serde_json::to_value(receipt)?))
}

pub fn apply(api: &Api, id: &str, hold: Hold, target: &Target) -> Result<ActOutput> {
    let file = match read_file(api, id) {
        Err(error) if error.kind == ErrorKind::Gone && hold == Hold::Quarantine => return Ok(ActOutput::default()),
        file => file?,
    };
    check(&file, hold, target)?;
    let vault = if hold == Hold::Vault { Some(vault_of(api)?) } else { None };
    if file.has("shared_link") {
        revoke(api, id, LINK)?;
    }
    for row in own_collaborations(api, &file)? {
        revoke(api, id, row.text("id"))?;
    }
    match vault {
        Some(vault) if vault == file.text("parent/id") => {}
        Some(vault) => drop(move_to(api, id, file.text("name"), &vault)?),
        None => {
            // Removing the link has changed the etag.
            let file = read_file(api, id)?;
            check(&file, hold, target)?;
            api.read(api.request("DELETE", &format!("files/{id}")).header("if-match", file.text("etag")))?;
        }
    }
    let note = file.has("shared_link").then(|| "Its shared link is gone for good.".into());
    Ok(ActOutput { note, ..ActOutput::default() })
}

/// A folder in the user's root that is theirs alone. They may have shared an earlier one.
fn vault_of(api: &Api) -> Result<String> {
    for name in VAULTS {
        let response = api.write("POST", "folders", &json!({ "name": name, "parent": { "id": "0" } }))?;
        if code_of(&response) != "item_name_in_use" {
            return api.accept(&response)?.required("id");
        }
        let existing = conflict_of(&response);
        if existing.text("type") == "folder" {
            let id = existing.required("id")?;
            let request = api.get(&format!("folders/{id}"));
            let folder = api.read(request.query(&[("fields", "owned_by,shared_link,has_collaborations")]))?;
            if folder.text("owned_by/id") == api.user
                && !folder.has("shared_link")
                && !folder.flag("has_collaborations")
            {
                return Ok(id);
            }
        }
    }
    Err(Error::failed(format!("the owner has shared “{}” and the folders that stand in for it", VAULTS[0])))
}
