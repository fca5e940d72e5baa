//! Keeps a message that moves between two followed folders one copy. The host sees a move only if it hears first that
//! the message has left, so new mail waits while another folder of the mailbox has departures still to report.

use postern_plugin_sdk::{Change, Error, ErrorKind, Hint, Kind, Result, StateOp, Value, host, json};
use serde::{Deserialize, Serialize};

use crate::{
    account::Account,
    place::Place,
    protocol::{Folder, Tally},
};

/// Longer than the other folder's poll takes to come round.
const LONGEST_WAIT_MILLISECONDS: i64 = 45_000;
const MAX_KEY_BYTES: usize = 256;

#[derive(Serialize, Deserialize)]
struct Wait {
    since: i64,
    /// Each folder's key in the state, and the tally that it has to reach.
    folders: Vec<(String, Tally)>,
}

/// Two long names may share a key, and then their tallies are of no use to each other.
fn key(place: &Place) -> String {
    let key = format!("tally/{}", place.id());
    key[..key.floor_char_boundary(MAX_KEY_BYTES)].into()
}

fn reported(key: &str) -> Result<Option<Tally>> {
    let stored = host::state(&[StateOp::Get { key: key.into() }])?.pop().unwrap_or_default();
    Ok(serde_json::from_value(stored).ok())
}

fn is_behind(key: &str, now: Tally) -> Result<bool> {
    Ok(reported(key)?.is_some_and(|then| then.uid_validity == now.uid_validity && then.spent < now.spent))
}

/// Says that the host has stored every departure up to that tally.
pub fn publish(account: &Account, place: &Place, tally: Tally) -> Result<()> {
    if account.folders.len() > 1 && reported(&key(place))? != Some(tally) {
        host::state(&[StateOp::Set { key: key(place), value: json!(tally) }])?;
    }
    Ok(())
}

/// A hint that holds the stream up for as long as is needed, if at all.
pub fn wait_hint(account: &Account, place: &Place, open: &mut Folder, since: i64) -> Result<Option<Change>> {
    if host::now()? - since >= LONGEST_WAIT_MILLISECONDS {
        return Ok(None);
    }
    let mut folders = Vec::new();
    for name in account.folders.iter().filter(|name| **name != place.folder) {
        let key = key(&Place::new(&place.mailbox, name));
        match open.tally_of(name) {
            Ok(Some(tally)) if is_behind(&key, tally)? => folders.push((key, tally)),
            Err(error) if error.kind != ErrorKind::Failed => return Err(error),
            // Its own stream reports a folder that is missing.
            _ => {}
        }
    }
    let wait = Wait { since, folders };
    Ok((!wait.folders.is_empty()).then(|| Change::Stale(Hint::new(Kind::Other, "other folders", false, json!(wait)))))
}

/// Answers that hint, without signing in.
pub fn wait(detail: Value) -> Result<()> {
    let Wait { since, folders } = serde_json::from_value(detail)?;
    let waited = host::now()? - since;
    for (key, tally) in folders {
        if waited < LONGEST_WAIT_MILLISECONDS && is_behind(&key, tally)? {
            // Ever longer, since the page after each pause signs in.
            let seconds = (waited / 3000).max(1) as u64;
            return Err(Error::retry_after(seconds, "another folder has to be read first"));
        }
    }
    Ok(())
}
