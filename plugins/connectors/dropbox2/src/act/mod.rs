//! Actions. Each reads how things stand first, so that sending it twice does no more than sending it once.

mod hold;
mod restore;

use postern_plugin_sdk::{ActOutput, Action, Error, Fields, Hold, Result, Target, Value, json};

use crate::{api::Api, file::File, sharing::Access};

/// `api` acts as the admin.
pub fn take(api: &Api, target: &Target, action: Action) -> Result<ActOutput> {
    let find = |id: &str| File::find(api, id, &target.detail);
    let gone = || Error::gone("Dropbox no longer has it");
    match action {
        Action::PrepareHold { provider_id, hold } => {
            hold::prepare(api, &find(&provider_id)?.ok_or_else(gone)?, hold, target)
        }
        Action::Hold { provider_id, hold, .. } => match find(&provider_id)? {
            Some(file) => hold::apply(api, &file, hold, target),
            None if hold == Hold::Quarantine => Ok(ActOutput::default()),
            None => Err(gone()),
        },
        Action::Restore { receipt, content } => restore::run(api, &serde_json::from_value(receipt)?, target, content),
        Action::Revoke { provider_id, permission_id } => {
            let access = serde_json::from_str(&permission_id).map_err(|_| Error::invalid("no such access is known"))?;
            revoke(api, &find(&provider_id)?.ok_or_else(gone)?, access).map(|()| ActOutput::default())
        }
        Action::RevokeSessions { provider_id } => sign_out(api, &provider_id).map(|()| ActOutput::default()),
        Action::Junk { .. } => Err(Error::invalid("Dropbox has no such action")),
    }
}

fn revoke(api: &Api, file: &File, access: Access) -> Result<()> {
    match access {
        Access::Link { maker, url } => {
            api.as_member(&maker).ask("sharing/revoke_shared_link", json!({ "url": url }))?.found().map(drop)
        }
        Access::Member(member) => {
            let owner = api.as_member(file.members.owner_id());
            let answer = owner.ask("sharing/remove_file_member_2", json!({ "file": file.id, "member": member }))?;
            let outcome = if answer.is("no_explicit_access") { Value::Null } else { answer.value()? };
            match outcome.text("member_error/.tag") {
                "" | "invalid_member" | "no_explicit_access" => Ok(()),
                why => Err(Error::failed(format!("Dropbox did not remove the member: {why}"))),
            }
        }
        Access::Inherited(_) => Err(Error::invalid("that access is not the file's own")),
    }
}

fn sign_out(api: &Api, member: &str) -> Result<()> {
    let devices = api.call("team/devices/list_member_devices", json!({ "team_member_id": member }))?;
    let kinds = [
        ("active_web_sessions", "web_session"),
        ("desktop_client_sessions", "desktop_client"),
        ("mobile_client_sessions", "mobile_client"),
    ];
    let sessions = kinds.iter().flat_map(|(list, tag)| {
        let select =
            move |one: &Value| json!({ ".tag": tag, "session_id": one["session_id"], "team_member_id": member });
        devices.list(list).iter().map(select)
    });
    let sessions: Vec<_> = sessions.collect();
    if sessions.is_empty() {
        return Ok(());
    }
    let outcome = api.call("team/devices/revoke_device_session_batch", json!({ "revoke_devices": sessions }))?;
    let is_left = |one: &&Value| !one.flag("success") && one.text("error_type/.tag") != "device_session_not_found";
    match outcome.list("revoke_devices_status").iter().filter(is_left).count() {
        0 => Ok(()),
        left => Err(Error::failed(format!("Dropbox did not end {left} of their sessions"))),
    }
}

/// `path` starts at a namespace.
fn move_to(api: &Api, id: &str, path: &str) -> Result<Value> {
    Ok(api.call("files/move_v2", json!({ "from_path": id, "to_path": path, "autorename": true }))?["metadata"].clone())
}
