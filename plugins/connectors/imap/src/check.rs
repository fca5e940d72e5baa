//! The connection test.

use postern_plugin_sdk::{Ability, ConnectionReport, Error, Result, host};

use crate::{account::Account, quarantine};

/// An admin is waiting, so a long list of mailboxes is checked only this far.
const MAX_MILLISECONDS: i64 = 15_000;
const MAX_FOLDERS_NAMED: usize = 30;

pub fn run(account: &Account) -> Result<ConnectionReport> {
    let started = host::now()?;
    // People's folders differ, so a name is a mistake only if no mailbox has it.
    let mut missing = account.folders.clone();
    let (mut checked, mut present, mut obstacle) = (0, Vec::new(), None);
    for mailbox in &account.mailboxes {
        let mut session = account.sign_in(mailbox)?;
        present = session.folders()?;
        missing.retain(|folder| !present.contains(folder));
        obstacle = obstacle.or(quarantine::obstacle(&session));
        checked += 1;
        if host::now()? - started > MAX_MILLISECONDS {
            break;
        }
    }
    if !missing.is_empty() {
        present.sort();
        present.truncate(MAX_FOLDERS_NAMED);
        return Err(Error::needs_person(format!(
            "there is no folder named {}; the folders of {} include {}",
            quoted(&missing, " or "),
            account.mailboxes[checked - 1],
            quoted(&present, ", ")
        )));
    }
    let mailboxes = match &account.mailboxes[..] {
        [only] => only.clone(),
        all if all.len() == checked => format!("{checked} mailboxes"),
        all => format!("the first {checked} of {} mailboxes", all.len()),
    };
    let folders = match &account.folders[..] {
        [only] => only.clone(),
        all => format!("{} folders", all.len()),
    };
    let caveat = obstacle.map(|why| format!(" Mail cannot be quarantined: {why}.")).unwrap_or_default();
    let summary = format!("Signed in to {mailboxes}; following {folders}.{caveat}");
    let actions = if obstacle.is_none() { [Ability::Quarantine, Ability::Junk].into() } else { [].into() };
    Ok(ConnectionReport { summary, actions, warnings: Vec::new() })
}

fn quoted(names: &[String], separator: &str) -> String {
    names.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(separator)
}
