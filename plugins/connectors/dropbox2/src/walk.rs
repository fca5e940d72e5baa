//! Hints about a folder, which lead to hints about its files.

use postern_plugin_sdk::{Change, FetchInput, Fields, Hint, Kind, Result, Value, json};
use serde::{Deserialize, Serialize};

use crate::{
    api::{Api, next_cursor},
    events::digest,
    file::place,
    namespaces::is_recent,
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    /// The files of the backfill period.
    Recent,
    All,
    /// Only the files that the host has already.
    Known,
}

#[derive(Serialize, Deserialize)]
struct Walk {
    purpose: Purpose,
    /// By its id, or as `ns:ID/path`, which is the only form for [`Purpose::Known`].
    folder: String,
    cursor: Option<String>,
}

impl Walk {
    fn hint(&self, is_backfill: bool) -> Change {
        let id = format!("folder {}", digest(&json!([self.purpose, self.folder])));
        Change::Stale(Hint::new(Kind::Other, id, is_backfill, json!(self)))
    }
}

pub fn hint(purpose: Purpose, folder: &str, is_backfill: bool) -> Change {
    Walk { purpose, folder: folder.into(), cursor: None }.hint(is_backfill)
}

pub fn fetch(api: &Api, input: &FetchInput) -> Result<Vec<Change>> {
    let (walk, is_backfill) = (Walk::deserialize(&input.hint.detail)?, input.hint.is_backfill);
    let answer = match (&walk.cursor, walk.purpose) {
        (_, Purpose::Known) => return known_in(api, &walk.folder),
        (Some(cursor), _) => api.ask("files/list_folder/continue", json!({ "cursor": cursor }))?,
        (None, _) => api.ask("files/list_folder", json!({ "path": walk.folder }))?,
    };
    if answer.is("reset") {
        return Ok(vec![hint(walk.purpose, &walk.folder, is_backfill)]);
    }
    let page = answer.value()?;
    let purpose = walk.purpose;
    let hints = page.list("entries").iter().filter_map(|entry| match entry.text(".tag") {
        "folder" => Some(hint(purpose, entry.text("id"), is_backfill)),
        "file" if purpose == Purpose::All || is_recent(entry, input.backfill_since) => {
            Some(Change::Stale(Hint::new(Kind::File, entry.text("id"), is_backfill, Value::Null)))
        }
        _ => None,
    });
    let rest = next_cursor(&page).map(|cursor| Walk { cursor: Some(cursor), ..walk }.hint(is_backfill));
    Ok(hints.chain(rest).collect())
}

/// Only Dropbox knows how it writes a path in lower case.
fn known_in(api: &Api, folder: &str) -> Result<Vec<Change>> {
    let folder = folder.trim_start_matches("ns:");
    let (namespace, path) = folder.split_at(folder.find('/').unwrap_or(folder.len()));
    if path.is_empty() {
        return Ok(vec![Change::StaleIn { place: place(namespace, "") }]);
    }
    let found = api.inside(namespace).call("files/get_metadata", json!({ "path": path }))?;
    let own = found.optional("sharing_info/shared_folder_id").map(|mounted| place(&mounted, ""));
    Ok(vec![Change::StaleIn { place: own.unwrap_or_else(|| place(namespace, found.text("path_lower"))) }])
}
