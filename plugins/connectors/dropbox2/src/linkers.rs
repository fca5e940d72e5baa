//! Who has made links. Dropbox lists a link only to its maker, so the team's log is the one way to know whom to ask.

use postern_plugin_sdk::{Result, StateOp, host, json};

/// The latest, as each costs a call whenever a file is read.
const MOST_KEPT: usize = 20;

/// `linked` is a file's id, or the namespace of a folder.
fn key(linked: &str) -> String {
    format!("linkers {linked}")
}

pub fn of(linked: &[&str]) -> Result<Vec<String>> {
    let reads: Vec<_> = linked.iter().map(|one| StateOp::Get { key: key(one) }).collect();
    let lists = host::state(&reads)?.into_iter().filter_map(|list| serde_json::from_value::<Vec<String>>(list).ok());
    Ok(lists.flatten().collect())
}

pub fn remember(linked: &str, member: &str) -> Result<()> {
    let mut members = of(&[linked])?;
    members.retain(|other| other != member);
    members.insert(0, member.into());
    members.truncate(MOST_KEPT);
    host::state(&[StateOp::Set { key: key(linked), value: json!(members) }]).map(drop)
}
