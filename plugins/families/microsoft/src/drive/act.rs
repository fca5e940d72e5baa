//! The actions on a file, and the receipt by which a hold is undone.

use postern_plugin_sdk::{ActInput, ActOutput, Action, Error, Fields, Hold, Permission, Result, Value, json};
use serde::{Deserialize, Serialize};

use super::{access, item::Drive, quarantine, vault};
use crate::Call;

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    provider_id: String,
    hold: Hold,
    pub name: String,
    pub folder: String,
    pub size: u64,
    /// Only the file's own.
    permissions: Vec<Permission>,
}

pub fn act(ActInput { connection, target, action, .. }: ActInput) -> Result<ActOutput> {
    match action {
        Action::PrepareHold { provider_id, hold } => {
            let (drive, id) = Drive::of(&connection, &provider_id)?;
            let item = drive.item(id).read()?;
            let permissions = own_permissions(&drive, &item)?;
            let (name, folder) = (item.required("name")?, item.required("parentReference/id")?);
            let size = item.number("size").unwrap_or_default();
            Ok(ActOutput::receipt(json!(Receipt { provider_id, hold, name, folder, size, permissions })))
        }
        Action::Hold { provider_id, hold, receipt } => {
            let (drive, id) = Drive::of(&connection, &provider_id)?;
            let note = match hold {
                Hold::Vault => vault::put(&drive, id).map(|()| None)?,
                _ => quarantine::take(&drive, id, &serde_json::from_value(receipt)?, target.saved_version.as_deref())?,
            };
            Ok(ActOutput { note, ..ActOutput::at(&provider_id) })
        }
        Action::Restore { receipt, content } => {
            let receipt: Receipt = serde_json::from_value(receipt)?;
            let (drive, id) = Drive::of(&connection, &receipt.provider_id)?;
            let mut notes = Vec::new();
            let folder = match drive.item(&receipt.folder).find()? {
                Some(_) => receipt.folder.clone(),
                None => {
                    notes.push("Its folder has gone, so it is at the top of its drive.".into());
                    drive.root_id()?
                }
            };
            // One that is still there is in the vault, or has come back from the recycle bin.
            let item = match drive.item(id).find()? {
                Some(item) => vault::move_to(&drive, item, &folder, &receipt.name)?,
                None if receipt.hold == Hold::Vault => return Err(Error::gone("it is no longer in the vault")),
                None => {
                    notes.push("It is a new file, without its earlier versions.".into());
                    quarantine::give_back(&drive, &folder, &receipt, content)?
                }
            };
            if item.text("name") != receipt.name {
                notes.push(format!("Its name was taken, so it is now “{}”.", item.text("name")));
            }
            let id = item.required("id")?;
            notes.extend(access::give_back(&drive, &id, &receipt.permissions)?);
            let note = (!notes.is_empty()).then(|| notes.join(" "));
            Ok(ActOutput { note, ..ActOutput::at(drive.provider_id(&id)) })
        }
        Action::Revoke { provider_id, permission_id } => {
            let (drive, id) = Drive::of(&connection, &provider_id)?;
            Ok(ActOutput { note: access::revoke(&drive, id, &permission_id)?, ..ActOutput::default() })
        }
        Action::Junk { .. } | Action::RevokeSessions { .. } => Err(Error::invalid("that is no action on a file")),
    }
}

fn own_permissions(drive: &Drive, item: &Value) -> Result<Vec<Permission>> {
    let parent = drive.item(&item.required("parentReference/id")?).read()?;
    let mut permissions = access::read(drive, item, &[parent], "")?;
    permissions.retain(|one| !one.is_owner && one.inherited_from.is_none());
    Ok(permissions)
}
