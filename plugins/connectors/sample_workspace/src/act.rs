//! The actions. Each is a note in the state, which the next reading obeys.

use postern_plugin_sdk::{ActOutput, Action, Error, Fields, Hold, Kind, Result, json};

use crate::{chat, drive, files, memory, people};

pub fn take(kind: Kind, action: Action) -> Result<ActOutput> {
    match action {
        Action::PrepareHold { provider_id, hold } => {
            check_hold(kind, &provider_id, hold)?;
            Ok(ActOutput::receipt(json!({ "id": provider_id })))
        }
        Action::Hold { provider_id, hold, .. } => {
            check_hold(kind, &provider_id, hold)?;
            memory::set_hold(&provider_id, Some(hold)).map(|()| ActOutput::at(provider_id))
        }
        Action::Restore { receipt, .. } => {
            let id = receipt.required("id")?;
            memory::set_hold(&id, None).map(|()| ActOutput::at(id))
        }
        Action::Revoke { provider_id, permission_id } => revoke(&provider_id, &permission_id),
        Action::RevokeSessions { provider_id } if people::STAFF.iter().any(|one| one.id == provider_id) => {
            memory::sign_out(&provider_id).map(|()| ActOutput::default())
        }
        Action::RevokeSessions { .. } => Err(Error::gone("the sample has no sessions of that user")),
        Action::Junk { .. } => Err(Error::invalid("the sample workspace has no mail")),
    }
}

fn check_hold(kind: Kind, id: &str, hold: Hold) -> Result<()> {
    match (kind, hold) {
        (Kind::File, Hold::Quarantine | Hold::Vault) => files::find(id).map(drop),
        (Kind::Message, Hold::Tombstone) => chat::read(id).map(drop),
        _ => Err(Error::invalid("files go to quarantine or the vault, and messages are tombstoned")),
    }
}

fn revoke(file: &str, permission_id: &str) -> Result<ActOutput> {
    let permission = drive::first_permissions(&files::find(file)?).into_iter().find(|one| one.id == permission_id);
    match permission.map(|found| (found.is_owner, found.inherited_from)) {
        Some((true, _)) => return Err(Error::failed("an owner cannot be removed")),
        Some((_, Some(folder))) => return Err(Error::failed(format!("this access comes from the folder {folder}"))),
        Some(_) => memory::revoke(file, permission_id)?,
        None => {}
    }
    Ok(ActOutput::default())
}
