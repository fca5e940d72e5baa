//! The connection test. Box does not say which scopes a token has, so each is tried with a call that changes nothing.

use postern_plugin_sdk::{Ability, ConnectionReport, Error, Fields, HttpRequest, Result, Value, json};

use crate::api::{Api, code_of};

const ABILITIES: [Ability; 5] =
    [Ability::Quarantine, Ability::Vault, Ability::RemoveLink, Ability::RemoveCollaborator, Ability::RevokeSessions];
/// One user may be refused for a reason of their own.
const USERS_TO_TRY: usize = 3;

pub fn run(api: &Api) -> Result<ConnectionReport> {
    let me = api.read(api.get("users/me").query(&[("fields", "enterprise")]))?;
    let users = require(api, api.users(""), "the scope “Manage users” (manage_managed_users), with enterprise access")?;
    let events = api.get("events").query(&[("stream_type", "admin_logs_streaming"), ("stream_position", "now")]);
    require(api, events, "the scope “Manage enterprise properties” (manage_enterprise_properties)")?;
    check_download_scope(api)?;
    check_as_user(api, users.list("entries"))?;

    let mut warnings = Vec::new();
    if api.get("groups").query(&[("limit", "1")]).send()?.status == 403 {
        warnings.push("Groups are not read: the app lacks the scope “Manage groups” (manage_groups).".into());
    }
    let enterprise = me.optional("enterprise/name").unwrap_or_else(|| "the enterprise".into());
    let actions = if api.is_read_only { Default::default() } else { ABILITIES.into() };
    Ok(ConnectionReport { summary: format!("Signed in to {enterprise}"), actions, warnings })
}

fn lacks(permission: &str) -> Error {
    Error::needs_person(format!("the Box app lacks {permission}; add it, and have a Box admin authorise the app again"))
}

fn require(api: &Api, request: HttpRequest, permission: &str) -> Result<Value> {
    let response = request.send()?;
    if response.status == 403 { Err(lacks(permission)) } else { api.accept(&response) }
}

/// Downloading needs the scope for writing, and so does asking whether an upload would be accepted.
fn check_download_scope(api: &Api) -> Result<()> {
    let upload = json!({ "name": "Security connection test", "size": 0, "parent": { "id": "0" } });
    if code_of(&api.write("OPTIONS", "files/content", &upload)?) == "insufficient_scope" {
        return Err(lacks("the scope “Write all files and folders” (root_readwrite), which downloading needs"));
    }
    Ok(())
}

fn check_as_user(api: &Api, users: &[Value]) -> Result<()> {
    let mut outcome = Ok(());
    for user in users.iter().filter(|user| user.text("status") == "active").take(USERS_TO_TRY) {
        let api = api.as_user(user.text("id"));
        let request = api.get("folders/0/items").query(&[("limit", "1")]);
        outcome = require(&api, request, "the feature “Make API calls using the as-user header”").map(drop);
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}
