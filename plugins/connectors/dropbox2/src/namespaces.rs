//! The changes in one namespace: a member's folder, a shared folder or a team folder.

use std::collections::BTreeMap;

use postern_plugin_sdk::{Change, Error, Fields, Hint, Kind, Page, Result, Stream, SyncInput, Value, json};
use serde::{Deserialize, Serialize};

use crate::{
    api::Api,
    file::place,
    walk::{self, Purpose},
};

const POLL_SECONDS: u32 = 60;

#[derive(Serialize, Deserialize)]
enum Cursor {
    /// The first listing has further pages.
    Listing(String),
    Following(String),
    Missing,
}

/// Dropbox's list can repeat a namespace.
pub fn streams(api: &Api) -> Result<Vec<Stream>> {
    let pages = api.pages("team/namespaces/list", json!({}))?;
    let all = pages.iter().flat_map(|page| page.list("namespaces"));
    let names: BTreeMap<_, _> = all.map(|one| (one.text("namespace_id"), one.text("name"))).collect();
    let stream = |(id, name): (&str, &str)| {
        let label = if name.is_empty() { format!("Folder {id}") } else { name.into() };
        Stream::new(format!("ns:{id}"), label).with_detail(json!({ "namespace": id })).every(POLL_SECONDS)
    };
    Ok(names.into_iter().map(stream).collect())
}

pub fn is_recent(file: &Value, since: Option<i64>) -> bool {
    file.time("server_modified").is_none_or(|modified| Some(modified) >= since)
}

pub fn next_page(api: &Api, input: &SyncInput) -> Result<Page> {
    let (namespace, cursor) = (input.stream.detail.text("namespace"), input.read_cursor::<Cursor>()?);
    let (api, everything) = (api.inside(namespace), Change::StaleIn { place: place(namespace, "") });
    let whole = json!({ "path": "", "recursive": true, "include_mounted_folders": false });
    let (answer, is_first) = match &cursor {
        Some(Cursor::Listing(from) | Cursor::Following(from)) => {
            (api.ask("files/list_folder/continue", json!({ "cursor": from }))?, false)
        }
        _ => (api.ask("files/list_folder", whole.clone())?, true),
    };
    if answer.is("reset") {
        return Err(Error::resync("Dropbox has reset the folder's cursor"));
    }
    if answer.is_missing() || answer.is("no_permission") {
        let is_news = !matches!(cursor, Some(Cursor::Missing));
        return Page::new(Vec::from_iter(is_news.then_some(everything)), &Cursor::Missing, false);
    }
    // Files that the team's log brought in need a second look after a reset too.
    let mut changes = Vec::from_iter(is_first.then_some(everything));
    let is_listing = !matches!(cursor, Some(Cursor::Following(_)));
    if is_listing && answer.response.status >= 500 {
        // A very large folder cannot be listed in one go.
        let latest = api.call("files/list_folder/get_latest_cursor", whole)?.required("cursor")?;
        changes.push(walk::hint(Purpose::Recent, &format!("ns:{namespace}"), true));
        return Page::new(changes, &Cursor::Following(latest), false);
    }
    let page = answer.value()?;
    changes.extend(page.list("entries").iter().filter_map(|entry| match entry.text(".tag") {
        "file" if !is_listing || is_recent(entry, input.backfill_since) => {
            Some(Change::Stale(Hint::new(Kind::File, entry.text("id"), is_listing, json!({ "namespace": namespace }))))
        }
        // It has no id, stands for all that was under it, and may be half of a move.
        "deleted" => Some(Change::StaleIn { place: place(namespace, entry.text("path_lower")) }),
        _ => None,
    }));
    let (next, has_more) = (page.required("cursor")?, page.flag("has_more"));
    Page::new(changes, &if is_listing && has_more { Cursor::Listing(next) } else { Cursor::Following(next) }, has_more)
}
