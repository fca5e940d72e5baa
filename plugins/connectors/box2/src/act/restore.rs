//! Brings a file back from the vault, from the trash or from Postern's copy, and invites its collaborators again.

use postern_plugin_sdk::{ActOutput, Blob, Error, ErrorKind, Fields, Result, Value, json};

use super::{conflict_of, hold::Receipt, move_to, names, read_file, under_free_name};
use crate::api::{Api, code_of};

pub fn run(api: &Api, receipt: &Receipt, content: Blob) -> Result<ActOutput> {
    let (api, mut notes) = (&api.as_user(&receipt.owner), Vec::new());
    let folder = match api.read(api.get(&format!("folders/{}", receipt.parent))) {
        Err(error) if error.kind == ErrorKind::Gone => {
            notes.push("Its folder is gone, so it is in its owner's All Files.");
            "0"
        }
        outcome => outcome.map(|_| receipt.parent.as_str())?,
    };
    let file = match read_file(api, &receipt.id) {
        Ok(file) if file.text("parent/id") == folder => file,
        Ok(_) => move_to(api, &receipt.id, &receipt.name, folder)?,
        Err(error) if error.kind == ErrorKind::Gone => match untrash(api, receipt, folder)? {
            Some(file) => file,
            None => {
                notes.push("The trash no longer had it, so it is a new file, without earlier versions or comments.");
                upload(api, receipt, folder, content)?
            }
        },
        Err(error) => return Err(error),
    };
    let id = file.required("id")?;
    if file.text("name") != receipt.name {
        notes.push("Its name was taken, so it has another.");
    }
    if !invite(api, &id, &receipt.collaborations)? {
        notes.push("Box refused to invite some of its collaborators again.");
    }
    if receipt.had_link {
        notes.push("Its shared link was not made again, as it would have another address.");
    }
    let note = (!notes.is_empty()).then(|| notes.join(" "));
    Ok(ActOutput { note, detail: json!({ "owner": api.user }), ..ActOutput::at(id) })
}

fn untrash(api: &Api, Receipt { id, name, .. }: &Receipt, folder: &str) -> Result<Option<Value>> {
    let request =
        |name: &str| api.write("POST", &format!("files/{id}"), &json!({ "name": name, "parent": { "id": folder } }));
    let response = under_free_name(names(name, id), request)?;
    if response.status == 404 { Ok(None) } else { api.accept(&response).map(Some) }
}

fn upload(api: &Api, receipt: &Receipt, folder: &str, content: Blob) -> Result<Value> {
    if content.size == 0 {
        return Err(Error::gone("Box no longer has it, and the portal has no copy"));
    }
    for name in names(&receipt.name, &receipt.id) {
        let attributes = json!({ "name": name, "parent": { "id": folder } }).to_string();
        let response = api.upload().multipart(&[("attributes", &attributes)], ("file", "content", content)).send()?;
        if code_of(&response) != "item_name_in_use" {
            return Ok(api.accept(&response)?["entries"][0].clone());
        }
        // An attempt that was cut short has put it there.
        let existing = conflict_of(&response);
        if existing.text("sha1") == receipt.sha1 {
            return Ok(existing);
        }
    }
    Err(Error::failed("other files have taken its name"))
}

/// Whether all of them have access again.
fn invite(api: &Api, id: &str, collaborations: &[Value]) -> Result<bool> {
    let mut is_complete = true;
    for collaboration in collaborations {
        let mut body = collaboration.clone();
        body["item"] = json!({ "type": "file", "id": id });
        let response = api.write("POST", "collaborations?notify=false", &body)?;
        match api.accept(&response) {
            Ok(_) => {}
            Err(_) if code_of(&response) == "user_already_collaborator" => {}
            Err(error) if matches!(error.kind, ErrorKind::Failed | ErrorKind::Gone) => is_complete = false,
            Err(error) => return Err(error),
        }
    }
    Ok(is_complete)
}
