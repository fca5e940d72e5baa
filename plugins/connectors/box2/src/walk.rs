//! Finds files by walking folders. Box lists one folder at a time, so each is a hint of its own.

use postern_plugin_sdk::{Change, Error, FetchInput, Fields, Hint, Kind, Result, Value, json};

use crate::{
    api::{Api, PAGE_SIZE},
    file::{self, Search},
};

pub const EVERYONE: &str = "everyone";
const ROOT: &str = "0";
/// Markers do not keep, so a list is read as far as one call safely can.
const PAGES_AT_ONCE: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The files of the backfill period.
    Recent,
    All,
}

/// `users` has the `owner`, and perhaps the `actor` of an event.
pub fn hint(reach: Reach, folder: &str, mut users: Value, is_backfill: bool) -> Change {
    let id = format!("{} {folder} of {}", if reach == Reach::All { "folder" } else { "recent" }, users.text("owner"));
    (users["folder"], users["is_whole"]) = (folder.into(), (reach == Reach::All).into());
    Change::Stale(Hint::new(Kind::Other, id, is_backfill, users))
}

/// Gives the entries from the hint's marker on, and the hint for the rest.
fn read_on(api: &Api, hint: &Hint, path: &str, fields: &str) -> Result<(Vec<Value>, Option<Change>)> {
    let (mut entries, mut marker) = (Vec::new(), hint.detail.text("marker").to_owned());
    for _ in 0..PAGES_AT_ONCE {
        let query = [("usemarker", "true"), ("limit", PAGE_SIZE), ("fields", fields), ("marker", &marker)];
        let response = api.get(path).query(&query).send()?;
        if response.status == 400 && !marker.is_empty() && marker == hint.detail.text("marker") {
            marker.clear();
            continue;
        }
        let page = api.accept(&response)?;
        entries.extend_from_slice(page.list("entries"));
        match page.optional("next_marker") {
            Some(next) => marker = next,
            None => return Ok((entries, None)),
        }
    }
    let mut rest = hint.clone();
    rest.detail["marker"] = marker.into();
    Ok((entries, Some(Change::Stale(rest))))
}

pub fn everyone(api: &Api, asked: &Hint) -> Result<Vec<Change>> {
    let (users, rest) = read_on(api, asked, "users", "status")?;
    let root = |user: &Value| hint(Reach::Recent, ROOT, json!({ "owner": user.text("id") }), true);
    Ok(users.iter().map(root).chain(rest).collect())
}

pub fn folder(api: &Api, input: &FetchInput) -> Result<Vec<Change>> {
    let FetchInput { hint: asked, backfill_since, .. } = input;
    let id = asked.detail.optional("folder").ok_or_else(|| Error::invalid("the hint names no folder"))?;
    let users = [asked.detail.text("owner"), asked.detail.text("actor")];
    let owner = match file::search(api, &format!("folders/{id}"), "owned_by,is_externally_owned", &users)? {
        Search::Found { item, .. } if item.flag("is_externally_owned") => None,
        Search::Found { api, .. } => Some(api),
        Search::Missing => None,
        Search::Refused(error) => {
            return Ok(vec![Change::Skipped { provider_id: asked.provider_id.clone(), reason: error.message }]);
        }
    };
    let Some(api) = owner else { return Ok(vec![Change::StaleIn { place: id }]) };

    let reach = if asked.detail.flag("is_whole") { Reach::All } else { Reach::Recent };
    let is_wanted = |file: &Value| {
        let touched_at = file.time("modified_at").max(file.time("created_at"));
        reach == Reach::All || touched_at.is_none() || touched_at >= *backfill_since
    };
    let (entries, rest) = read_on(&api, asked, &format!("folders/{id}/items"), "owned_by,created_at,modified_at")?;
    // A shared item shows under every collaborator too.
    let owned = entries.iter().filter(|entry| entry.text("owned_by/id") == api.user);
    let hints = owned.filter_map(|entry| {
        let (id, users) = (entry.text("id"), json!({ "owner": api.user }));
        match entry.text("type") {
            "folder" => Some(hint(reach, id, users, asked.is_backfill)),
            "file" if is_wanted(entry) => Some(Change::Stale(Hint::new(Kind::File, id, asked.is_backfill, users))),
            _ => None,
        }
    });
    Ok(hints.chain(rest).collect())
}
