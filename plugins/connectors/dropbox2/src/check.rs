//! The connection test, which goes by the scopes that came with the token.

use postern_plugin_sdk::{Ability, ConnectionReport, Error, Fields, Result, Value};

use crate::{
    api::{Api, admin_of},
    log,
};

const REQUIRED: [&str; 7] = [
    "team_info.read",
    "members.read",
    "events.read",
    "team_data.member",
    "files.metadata.read",
    "files.content.read",
    "sharing.read",
];
const FOR_READING: [(&str, &str); 2] =
    [("groups.read", "Groups are not read"), ("sessions.list", "Linked apps are not read")];
const FOR_ACTING: [(&str, &str); 3] = [
    ("files.content.write", "Files cannot be quarantined or vaulted"),
    ("sharing.write", "Files cannot be unshared, quarantined or vaulted"),
    ("sessions.modify", "Users cannot be signed out"),
];
const NEEDS: [(Ability, &[&str]); 5] = [
    (Ability::Quarantine, &["files.content.write", "sharing.write"]),
    (Ability::Vault, &["files.content.write", "sharing.write"]),
    (Ability::RemoveLink, &["sharing.write"]),
    (Ability::RemoveCollaborator, &["sharing.write"]),
    (Ability::RevokeSessions, &["sessions.list", "sessions.modify"]),
];

/// What the admin has authorised.
pub struct Grant {
    pub admin: String,
    scopes: Vec<String>,
}

impl Grant {
    pub fn read(api: &Api) -> Result<Self> {
        let answer = api.ask_for_admin()?;
        if answer.is_any(&["mapping_not_found", "admin_not_active"]) {
            return Err(Error::needs_person(
                "whoever authorised the app is no longer a team admin; authorise it again",
            ));
        }
        Ok(Self { admin: admin_of(&answer.value()?)?, scopes: answer.response.granted })
    }

    pub fn has(&self, scope: &str) -> bool {
        self.scopes.iter().any(|granted| granted == scope)
    }
}

pub fn run(api: &Api, may_act: bool) -> Result<ConnectionReport> {
    let grant = Grant::read(api)?;
    let missing: Vec<_> = REQUIRED.into_iter().filter(|scope| !grant.has(scope)).collect();
    if !missing.is_empty() {
        let missing = missing.join(", ");
        return Err(Error::needs_person(format!("the Dropbox app lacks {missing}; add that, and authorise it again")));
    }
    let wanted = FOR_READING.into_iter().chain(FOR_ACTING.into_iter().filter(|_| may_act));
    let lacking = wanted.filter(|(scope, _)| !grant.has(scope));
    let mut warnings: Vec<_> =
        lacking.map(|(scope, loss)| format!("{loss}: the app lacks the scope {scope}.")).collect();
    if !log::has_file_events(api)? {
        warnings.push("Only file events about sharing are read: the team's plan has no others.".into());
    }
    let possible = NEEDS.into_iter().filter(|(_, scopes)| may_act && scopes.iter().all(|scope| grant.has(scope)));
    let team = api.call("team/get_info", Value::Null)?;
    let summary = format!("Signed in to {}", team.text("name"));
    Ok(ConnectionReport { summary, actions: possible.map(|(ability, _)| ability).collect(), warnings })
}
