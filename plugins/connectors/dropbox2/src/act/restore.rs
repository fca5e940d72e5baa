//! Brings a file back from the vault, from Dropbox's deleted files or from Postern's copy, and adds its members again.

use postern_plugin_sdk::{ActOutput, Blob, Error, ErrorKind, Fields, Result, Target, Value, json};

use super::{hold::Receipt, move_to};
use crate::{
    api::Api,
    file::{File, parent_of, version_of},
};

pub fn run(api: &Api, receipt: &Receipt, target: &Target, content: Blob) -> Result<ActOutput> {
    let (owner, mut notes) = (api.as_member(&receipt.owner), Vec::new());
    let is_back = |file: &File| {
        file.namespace == receipt.namespace && parent_of(file.metadata.text("path_display")) == parent_of(&receipt.path)
    };
    let file = match File::find(api, &receipt.id, &target.detail)? {
        Some(file) if is_back(&file) => file.metadata,
        Some(_) => move_to(&owner, &receipt.id, &format!("ns:{}{}", receipt.namespace, receipt.path))?,
        None => undelete(&owner, receipt, target, content)?,
    };
    let id = file.required("id")?;
    if id != receipt.id {
        notes.push("It is a new file, without its earlier versions or comments.");
    }
    if Some(file.text("name")) != receipt.path.rsplit('/').next() {
        notes.push("Its name was taken, so it has another.");
    }
    if !admit(&owner, &id, &receipt.members)? {
        notes.push("Dropbox refused to add some of its members again.");
    }
    if receipt.had_link {
        notes.push("Its shared links were not made again, as they would have other addresses.");
    }
    let note = (!notes.is_empty()).then(|| notes.join(" "));
    Ok(ActOutput { note, detail: json!({ "namespace": receipt.namespace }), ..ActOutput::at(id) })
}

/// Restoring a revision would overwrite whatever has taken its path.
fn undelete(owner: &Api, receipt: &Receipt, target: &Target, content: Blob) -> Result<Value> {
    let original = format!("ns:{}{}", receipt.namespace, receipt.path);
    let dot = original.rfind('.').filter(|at| *at > parent_of(&original).len() + 1).unwrap_or(original.len());
    let (stem, extension) = original.split_at(dot);
    for path in [original.clone(), format!("{stem} (restored){extension}")] {
        match owner.ask("files/get_metadata", json!({ "path": path }))?.found()? {
            // An attempt that was cut short has put it there.
            Some(file) if target.saved_version.as_deref() == Some(version_of(&file)) => return Ok(file),
            Some(_) => {}
            None => return last_revision(owner, &receipt.id, &path)?.map_or_else(|| owner.upload(&path, content), Ok),
        }
    }
    Err(Error::failed("other files have taken its name"))
}

/// Restores it, if Dropbox still has it.
fn last_revision(owner: &Api, id: &str, path: &str) -> Result<Option<Value>> {
    let revisions = owner.ask("files/list_revisions", json!({ "path": path }))?.found()?.unwrap_or_default();
    let Some(last) = revisions.list("entries").iter().find(|one| one.text("id") == id) else { return Ok(None) };
    let answer = owner.ask("files/restore", json!({ "path": path, "rev": last["rev"] }))?;
    if answer.is("invalid_revision") { Ok(None) } else { answer.found() }
}

/// Whether all of them have access again.
fn admit(owner: &Api, id: &str, members: &[(Value, String)]) -> Result<bool> {
    let mut is_complete = true;
    for (member, role) in members {
        let argument = json!({ "file": id, "members": [member], "quiet": true, "access_level": { ".tag": role } });
        match owner.call("sharing/add_file_member", argument) {
            Ok(outcomes) => is_complete &= outcomes[0].text("result/.tag") == "success",
            Err(error) if error.kind == ErrorKind::Failed => is_complete = false,
            Err(error) => return Err(error),
        }
    }
    Ok(is_complete)
}
