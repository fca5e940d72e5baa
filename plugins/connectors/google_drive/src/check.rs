//! What a connection can read and do.

use postern_google::{Outcome, Report, directory, scope};
use postern_plugin_sdk::{Ability, Connection, ConnectionReport, Error, Fields, Result, Value};

use crate::{audit, drive::Drive, grants, labels, locate, shared_drives};

/// Drive can be off for some users, so the test tries a few.
const USERS_TRIED: usize = 5;

/// A stream that needs a scope, a privilege or an edition that a connection can do without.
pub struct Extra {
    pub stream: &'static str,
    pub label: &'static str,
    pub poll_seconds: u32,
    pub probe: fn(&Connection) -> Result<Value>,
}

pub const EXTRAS: [Extra; 4] = [
    Extra { stream: shared_drives::STREAM, label: "Shared drives", poll_seconds: 900, probe: shared_drives::probe },
    Extra { stream: audit::SIGN_INS, label: "Sign-ins", poll_seconds: 300, probe: |at| audit::probe(at, "login") },
    Extra {
        stream: audit::FILE_EVENTS,
        label: "File events",
        poll_seconds: 300,
        probe: |at| audit::probe(at, "drive"),
    },
    Extra { stream: grants::STREAM, label: "OAuth grants", poll_seconds: 6 * 3600, probe: grants::probe },
];

fn probe(connection: &Connection, user: &str, scope: &'static str) -> Result<Value> {
    Drive::open(connection, user, scope)?.file("root", "id")
}

fn first_readable<'a>(connection: &Connection, users: &'a [Value]) -> Result<&'a str> {
    let mut refusal = Error::needs_person("the organisation has no active user");
    for user in users.iter().take(USERS_TRIED).map(|user| user.text("primaryEmail")) {
        match probe(connection, user, scope::READ_FILES).settled()? {
            Ok(_) => return Ok(user),
            Err(error) => refusal = error,
        }
    }
    Err(refusal)
}

pub fn test(connection: &Connection) -> Result<ConnectionReport> {
    let users = directory::active_users(connection)?;
    let sample = first_readable(connection, &users)?;
    let plural = if users.len() == 1 { "" } else { "s" };
    let mut report = Report::begin(connection, format!("Signed in; {} user{plural}", users.len()))?;
    for extra in &EXTRAS {
        report.optional(&format!("{} are not read", extra.label), (extra.probe)(connection))?;
    }
    report.optional("Labels show by their ids", labels::probe(connection))?;
    report.offer(&[Ability::RevokeSessions], "Users cannot be signed out", || grants::probe(connection))?;
    let unsharing = [Ability::Vault, Ability::RemoveLink, Ability::RemoveCollaborator];
    if report.offer(&unsharing, "Files cannot be acted on", || probe(connection, sample, scope::CHANGE_FILES))? {
        let as_keeper = || probe(connection, &locate::keeper(connection)?, scope::CHANGE_FILES);
        report.offer(&[Ability::Quarantine], "Files cannot be quarantined", as_keeper)?;
    }
    Ok(report.finish())
}
