//! Actions. Each reads how things stand first, so that sending it twice does no more than sending it once.

mod hold;
mod restore;

use postern_plugin_sdk::{ActOutput, Action, Error, Fields, HttpResponse, Result, Target, Value, json};

use crate::{
    api::{Api, code_of},
    file,
    sharing::LINK,
};

pub fn take(api: &Api, target: &Target, action: Action) -> Result<ActOutput> {
    if api.is_read_only {
        return Err(Error::invalid("this connection is read-only"));
    }
    let owner = api.as_user(target.detail.text("owner"));
    match action {
        Action::PrepareHold { provider_id, hold } => hold::prepare(&owner, &provider_id, hold, target),
        Action::Hold { provider_id, hold, .. } => hold::apply(&owner, &provider_id, hold, target),
        Action::Restore { receipt, content } => restore::run(api, &serde_json::from_value(receipt)?, content),
        Action::Revoke { provider_id, permission_id } => {
            revoke(&owner, &provider_id, &permission_id).map(|()| ActOutput::default())
        }
        Action::RevokeSessions { provider_id } => {
            let login = api.read(api.get(&format!("users/{provider_id}")))?.required("login")?;
            let users = json!({ "user_ids": [provider_id], "user_logins": [login] });
            api.accept(&api.write("POST", "users/terminate_sessions", &users)?).map(|_| ActOutput::default())
        }
        Action::Junk { .. } => Err(Error::invalid("Box has no such action")),
    }
}

fn read_file(api: &Api, id: &str) -> Result<Value> {
    api.read(api.get(&format!("files/{id}")).query(&[("fields", file::FIELDS)]))
}

fn revoke(api: &Api, file: &str, permission: &str) -> Result<()> {
    let response = match permission {
        LINK => api.write("PUT", &format!("files/{file}"), &json!({ "shared_link": null }))?,
        id if id.parse::<u64>().is_ok() => api.request("DELETE", &format!("collaborations/{id}")).send()?,
        _ => return Err(Error::invalid("that access is not the file's own")),
    };
    if response.status == 404 { Ok(()) } else { api.accept(&response).map(drop) }
}

/// The name, and then one with the file's id in it, for when the first is taken.
fn names(name: &str, id: &str) -> [String; 2] {
    let (stem, extension) = name.rfind('.').filter(|at| *at > 0).map_or((name, ""), |at| name.split_at(at));
    // A name has at most 255 characters.
    let stem: String = stem.chars().take(200).collect();
    [name.into(), format!("{stem} ({id}){extension}")]
}

/// Sends `request` with each name in turn, until one is free.
fn under_free_name(names: [String; 2], request: impl Fn(&str) -> Result<HttpResponse>) -> Result<HttpResponse> {
    let response = request(&names[0])?;
    if code_of(&response) == "item_name_in_use" { request(&names[1]) } else { Ok(response) }
}

fn move_to(api: &Api, id: &str, name: &str, folder: &str) -> Result<Value> {
    let path = format!("files/{id}");
    let request = |name: &str| api.write("PUT", &path, &json!({ "name": name, "parent": { "id": folder } }));
    api.accept(&under_free_name(names(name, id), request)?)
}

/// What holds the name that a request was refused for. Box gives a list for folders, and one item for files.
fn conflict_of(response: &HttpResponse) -> Value {
    let conflicts = response.value().at("context_info/conflicts").clone();
    conflicts.get(0).cloned().unwrap_or(conflicts)
}
