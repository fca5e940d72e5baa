//! The vault is a folder at the top of a user's drive that nobody else can open.

use postern_plugin_sdk::{Error, Fields, Result, Value, json};

use super::{access, item::Drive};
use crate::Call;

const NAME: &str = "Security vault";

pub fn put(drive: &Drive, id: &str) -> Result<()> {
    let (item, root) = (drive.item(id).read()?, drive.root_id()?);
    let folder = json!({ "name": NAME, "folder": {}, "@microsoft.graph.conflictBehavior": "fail" });
    let vault = match drive.child(&root, NAME)? {
        Some(vault) => vault,
        None => drive.request("POST", &root, "/children").json(&folder)?.read()?,
    };
    if !vault.has("folder") || !drive.permissions(vault.text("id"))?.iter().all(access::is_owner) {
        return Err(Error::failed(format!("“{NAME}” in the owner's drive is shared with others, or is no folder")));
    }
    let name = item.required("name")?;
    move_to(drive, item, vault.text("id"), &name)?;
    for entry in drive.permissions(id)?.iter().filter(|entry| !access::is_owner(entry)) {
        access::revoke(drive, id, entry.text("id"))?;
    }
    Ok(())
}

/// If the name is taken there, Microsoft adds a number to it.
pub fn move_to(drive: &Drive, item: Value, folder: &str, name: &str) -> Result<Value> {
    if item.text("parentReference/id") == folder {
        return Ok(item);
    }
    let request = drive.request("PATCH", item.text("id"), "").query(&[("@microsoft.graph.conflictBehavior", "rename")]);
    request.json(&json!({ "parentReference": { "id": folder }, "name": name }))?.read()
}
