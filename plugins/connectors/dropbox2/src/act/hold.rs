//! Quarantine, which deletes the file, and the vault. Either way it first loses its own links and members.

use postern_plugin_sdk::{ActOutput, Error, Fields, Hold, Result, Target, Value, json};
use serde::{Deserialize, Serialize};

use super::{move_to, revoke};
use crate::{
    api::Api,
    directory,
    file::{File, parent_of, version_of},
    sharing::{self, Access, Link, role_of, selector_of},
};

const VAULTS: [&str; 3] = ["/Security vault", "/Security vault 2", "/Security vault 3"];

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub id: String,
    /// Empty for what the team itself owns.
    pub owner: String,
    pub namespace: String,
    pub path: String,
    pub had_link: bool,
    /// Each with their role.
    pub members: Vec<(Value, String)>,
}

/// Dropbox forgets a deleted file in time, so only what Postern has a copy of may be deleted.
fn check(file: &File, hold: Hold, target: &Target) -> Result<()> {
    let has_copy = target.saved_version.is_some() && file.metadata["is_downloadable"] != false;
    match hold {
        _ if file.members.is_foreign() => Err(Error::failed("it now belongs to someone outside the team")),
        Hold::Tombstone => Err(Error::invalid("a file cannot be tombstoned")),
        Hold::Vault if file.members.owner_id().is_empty() => {
            Err(Error::failed("it belongs to a team folder, so it has no owner with a vault"))
        }
        Hold::Vault => Ok(()),
        _ if !has_copy => {
            Err(Error::failed("the portal has no copy of it to restore from; move it to the vault instead"))
        }
        _ if target.saved_version.as_deref() != Some(version_of(&file.metadata)) => {
            Err(Error::unreachable("it has just been changed"))
        }
        _ => Ok(()),
    }
}

fn own_links(api: &Api, file: &File) -> Result<Vec<Link>> {
    Ok(sharing::links(api, file)?.into_iter().filter(|one| one.link.text(".tag") != "folder").collect())
}

pub fn prepare(api: &Api, file: &File, hold: Hold, target: &Target) -> Result<ActOutput> {
    check(file, hold, target)?;
    let receipt = Receipt {
        id: file.id.clone(),
        owner: file.members.owner_id().into(),
        namespace: file.namespace.clone(),
        path: file.metadata.required("path_display")?,
        had_link: !own_links(api, file)?.is_empty(),
        members: file.members.direct().map(|member| (selector_of(member), role_of(member).into())).collect(),
    };
    Ok(ActOutput::receipt(serde_json::to_value(receipt)?))
}

pub fn apply(api: &Api, file: &File, hold: Hold, target: &Target) -> Result<ActOutput> {
    check(file, hold, target)?;
    let owner = api.as_member(file.members.owner_id());
    let home = (hold == Hold::Vault).then(|| directory::home_of(api, file.members.owner_id())).transpose()?;
    let vault = home.as_ref().map(|home| vault_in(&owner, home)).transpose()?;
    let links = own_links(api, file)?;
    let note = (!links.is_empty()).then(|| "Its shared links are gone for good.".into());
    for Link { maker, link } in links {
        revoke(api, file, Access::Link { maker, url: link.required("url")? })?;
    }
    for member in file.members.direct() {
        revoke(api, file, Access::Member(selector_of(member)))?;
    }
    let Some((home, vault)) = home.zip(vault) else {
        // `parent_rev` protects a version that has come since.
        owner.call("files/delete_v2", json!({ "path": file.id, "parent_rev": file.metadata["rev"] }))?;
        return Ok(ActOutput { note, ..ActOutput::default() });
    };
    if file.namespace != home || !parent_of(file.metadata.text("path_display")).eq_ignore_ascii_case(vault) {
        move_to(&owner, &file.id, &format!("ns:{home}{vault}/{}", file.metadata.text("name")))?;
    }
    Ok(ActOutput { note, detail: json!({ "namespace": home }), ..ActOutput::default() })
}

/// A folder that is the member's alone, as they may have shared an earlier one. Moving a file there creates it.
fn vault_in(owner: &Api, home: &str) -> Result<&'static str> {
    for vault in VAULTS {
        let path = json!({ "path": format!("ns:{home}{vault}") });
        let Some(folder) = owner.ask("files/get_metadata", path.clone())?.found()? else { return Ok(vault) };
        let is_private = folder.text(".tag") == "folder" && !folder.has("sharing_info/shared_folder_id");
        if is_private && owner.call("sharing/list_shared_links", path)?.list("links").is_empty() {
            return Ok(vault);
        }
    }
    Err(Error::failed("the owner has shared “Security vault” and the folders that stand in for it"))
}
