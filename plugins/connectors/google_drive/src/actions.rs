//! What is done to files and users.

use postern_google::{Outcome, check_may_act, scope};
use postern_plugin_sdk::{ActInput, ActOutput, Action, Error, ErrorKind, Fields, Result, Value, json};

use crate::{grants, holds, locate::Located, permissions};

pub fn act(ActInput { connection, target, action, .. }: &ActInput) -> Result<ActOutput> {
    check_may_act(connection)?;
    let find = |id: &str, receipt: &Value| {
        let leads = [&target.detail, receipt.at("home"), &json!({ "user": receipt.at("keeper") })];
        let found = Located::find(connection, scope::CHANGE_FILES, id, &leads)?;
        found.ok_or_else(|| Error::gone("Google Drive no longer has the file"))
    };
    match action {
        Action::PrepareHold { provider_id, hold } => {
            holds::prepare(connection, &find(provider_id, &Value::Null)?, *hold)
        }
        Action::Hold { provider_id, receipt, .. } => holds::hold(find(provider_id, receipt)?, receipt),
        Action::Restore { receipt, .. } => holds::restore(find(&receipt.required("file")?, receipt)?, receipt),
        Action::Revoke { provider_id, permission_id } => revoke(&find(provider_id, &Value::Null)?, permission_id),
        Action::RevokeSessions { provider_id } => grants::sign_out(connection, provider_id),
        Action::Junk { .. } => Err(Error::invalid("Google Drive has no such action")),
    }
}

fn revoke(found: &Located, id: &str) -> Result<ActOutput> {
    let Located { drive, file, .. } = found;
    let Err(refusal) = drive.revoke(found.id(), id).settled()? else { return Ok(ActOutput::default()) };
    let is_inherited = |permission: &Value| {
        permission.text("id") == id && permission.list("permissionDetails").iter().any(|one| one.flag("inherited"))
    };
    match drive.permissions(found.id())?.into_iter().find(is_inherited) {
        Some(permission) if refusal.kind == ErrorKind::Failed => {
            let parent = permissions::source(&permission, &drive.ancestors(file)?);
            Err(Error::failed(format!("the access also comes from “{parent}”, and can be removed only there")))
        }
        _ => Err(refusal),
    }
}
