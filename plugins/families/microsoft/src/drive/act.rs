//! The actions on a file, and the receipt by which a hold is undone.

use postern_plugin_sdk::{ActInput, ActOutput, Action, Error, Fields, Hold, Permission, Result, Value, json};
use serde::{Deserialize, Serialize};

use super::{access, item::Drive, quarantine, vault};
use crate::{Call, ensure_may_act};

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    provider_id: String,
    hold: Hold,
    pub name: String,
    pub folder: String,
    pub size: u64,
    /// Those that it will not inherit when it is back.
    permissions: Vec<Permission>,
    /// The ids of its folder's permissions that it did not have.
    barred: Vec<String>,
}

pub fn act(ActInput { connection, target, action, .. }: ActInput) -> Result<ActOutput> {
    ensure_may_act(&connection)?;
    match action {
        Action::PrepareHold { provider_id, hold } => {
            let (drive, id) = Drive::of(&connection, &provider_id)?;
            let item = drive.item(id).read()?;
            let (permissions, barred) = own_access(&drive, &item)?;
            let (name, folder) = (item.required("name")?, item.required("parentReference/id")?);
            let size = item.number("size").unwrap_or_default();
            Ok(ActOutput::receipt(json!(Receipt { provider_id, hold, name, folder, size, permissions, barred })))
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
            notes.extend(access::bar(&drive, &id, &receipt.barred)?.map(Into::into));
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

/// A file that lacks some of its folder's permissions has stopped inheriting, so all that it has are its own.
fn own_access(drive: &Drive, item: &Value) -> Result<(Vec<Permission>, Vec<String>)> {
    let above = drive.permissions(&item.required("parentReference/id")?)?;
    let mut entries = drive.permissions(item.text("id"))?;
    let is_among = |entry: &Value, others: &[Value]| others.iter().any(|other| other["id"] == entry["id"]);
    let lacking = above.iter().filter(|entry| !access::is_owner(entry) && !is_among(entry, &entries));
    let barred: Vec<String> = lacking.map(|entry| entry.text("id").into()).collect();
    entries.retain(|entry| !access::is_owner(entry) && (!barred.is_empty() || !is_among(entry, &above)));
    Ok((entries.iter().flat_map(|entry| access::permissions_of(entry, None)).collect(), barred))
}
