//! Follows one user's files or one shared drive: lists the chosen period once, and then reads its changes.

use postern_google::{Outcome, scope};
use postern_plugin_sdk::{
    Change, Connection, FetchInput, Fields, Hint, Kind, Page, Result, Stream, SyncInput, Value, json, time,
};
use serde::{Deserialize, Serialize};

use crate::drive::{ALL_DRIVES, Drive, FOLDER, SHORTCUT};

const PAGE_SIZE: (&str, &str) = ("pageSize", "1000");
const CHANGE_FIELDS: &str =
    "nextPageToken,newStartPageToken,changes(changeType,fileId,driveId,removed,file(id,mimeType,ownedByMe))";

#[derive(Serialize, Deserialize)]
struct Cursor {
    changes: String,
    is_listing: bool,
    page: Option<String>,
}

struct Feed<'a> {
    drive: Drive,
    stream: &'a Stream,
    /// Empty for a user's own files.
    drive_id: &'a str,
}

pub fn sync(input: &SyncInput) -> Result<Page> {
    let feed = Feed::open(&input.connection, &input.stream)?;
    match input.read_cursor::<Cursor>()? {
        Some(cursor) if cursor.is_listing => feed.list(cursor, input.backfill_since),
        Some(cursor) => feed.follow(&cursor),
        // Taken before the listing, so that nothing falls between the two.
        None => {
            let start = feed.drive.api.get("/changes/startPageToken", &[ALL_DRIVES, ("driveId", feed.drive_id)])?;
            let cursor = Cursor { changes: start.required("startPageToken")?, is_listing: true, page: None };
            Page::new(Vec::new(), &cursor, true)
        }
    }
}

/// A folder's change gives no entry for what is in it. Under a shared one, files that were too old to read count too.
pub fn walk(input: &FetchInput) -> Result<Vec<Change>> {
    let (feed, hint) = (Feed::open(&input.connection, &input.stream)?, &input.hint);
    let folder = hint.detail.text("folder");
    let mut changes = Vec::new();
    if hint.detail.flag("has_changed") {
        changes.push(Change::StaleIn { place: folder.into() });
        let permissions = feed.drive.permissions(folder).found()?.unwrap_or_default();
        if permissions.iter().all(|permission| permission.text("role") == "owner") {
            return Ok(changes);
        }
    }
    let inside = format!("'{}' in parents", folder.replace(['\'', '\\'], ""));
    let page = feed.files(&inside, hint.detail.at("page").as_str())?;
    for child in page.list("files") {
        // Another's file in this user's folder is read through them, and then through its owner.
        changes.extend(match child.text("mimeType") {
            FOLDER => Some(folder_hint(child.text("id"), "inside", json!({ "folder": child.at("id") }))),
            _ => feed.file_hint(child, false),
        });
    }
    if let Some(next) = page.optional("nextPageToken") {
        let number = hint.detail.number("number").unwrap_or_default() + 1;
        let rest = json!({ "folder": folder, "page": next, "number": number });
        changes.push(folder_hint(folder, &number.to_string(), rest));
    }
    Ok(changes)
}

/// `part` keeps hints apart that must not merge.
fn folder_hint(id: &str, part: &str, detail: Value) -> Change {
    Change::Stale(Hint::new(Kind::Other, format!("{id}/{part}"), false, detail))
}

fn changed_folder(id: &str) -> Change {
    folder_hint(id, "changed", json!({ "folder": id, "has_changed": true }))
}

impl<'a> Feed<'a> {
    fn open(connection: &Connection, stream: &'a Stream) -> Result<Self> {
        let drive = Drive::open(connection, &stream.detail.required("user")?, scope::READ_FILES)?;
        Ok(Self { drive, stream, drive_id: stream.detail.text("drive_id") })
    }

    fn if_shared(&self, value: &'static str) -> &'static str {
        if self.drive_id.is_empty() { "" } else { value }
    }

    fn extent(&self) -> [(&str, &str); 4] {
        [ALL_DRIVES, PAGE_SIZE, ("driveId", self.drive_id), ("includeItemsFromAllDrives", self.if_shared("true"))]
    }

    fn files(&self, filter: &str, page: Option<&str>) -> Result<Value> {
        let filter = format!("{filter} and trashed = false");
        let query =
            [("q", &*filter), ("corpora", self.if_shared("drive")), ("fields", "nextPageToken,files(id,mimeType)")];
        self.drive.api.page("/files", &[&self.extent()[..], &query].concat(), page)
    }

    fn file_hint(&self, file: &Value, is_backfill: bool) -> Option<Change> {
        let hint = Hint::new(Kind::File, file.text("id"), is_backfill, self.stream.detail.clone());
        (file.text("mimeType") != SHORTCUT).then_some(Change::Stale(hint))
    }

    fn list(&self, cursor: Cursor, since: Option<i64>) -> Result<Page> {
        let mut terms = vec![format!("mimeType != '{FOLDER}'")];
        terms.extend(self.drive_id.is_empty().then(|| "'me' in owners".into()));
        // An upload can keep the date of its last change.
        let since = since.filter(|since| *since > 0).map(time::format);
        terms.extend(since.map(|since| format!("(modifiedTime > '{since}' or createdTime > '{since}')")));
        let listed = self.files(&terms.join(" and "), cursor.page.as_deref())?;
        let page = listed.optional("nextPageToken");
        let next = Cursor { is_listing: page.is_some(), page, ..cursor };
        Page::new(listed.list("files").iter().filter_map(|file| self.file_hint(file, true)).collect(), &next, true)
    }

    fn follow(&self, cursor: &Cursor) -> Result<Page> {
        let query = [&self.extent()[..], &[("fields", CHANGE_FIELDS)]].concat();
        let page = self.drive.api.page("/changes", &query, Some(&cursor.changes))?;
        let changes = page.list("changes").iter().flat_map(|entry| self.changes_in(entry)).collect();
        let next = page.optional("nextPageToken");
        let has_more = next.is_some();
        let token = next.map_or_else(|| page.required("newStartPageToken"), Ok)?;
        Page::new(changes, &Cursor { changes: token, is_listing: false, page: None }, has_more)
    }

    fn changes_in(&self, entry: &Value) -> Vec<Change> {
        let (id, file) = (entry.text("fileId"), entry.at("file"));
        let is_shared_drive = !self.drive_id.is_empty();
        if entry.text("changeType") == "drive" {
            return Vec::from_iter(is_shared_drive.then(|| changed_folder(self.drive_id)));
        }
        if entry.flag("removed") {
            // It may have been a folder, or only closed to this user. Without a detail, the stored one is used.
            let hint = Hint::new(Kind::File, id, false, Value::Null);
            return vec![Change::Stale(hint), Change::StaleIn { place: id.into() }];
        }
        match file.text("mimeType") {
            // A shared file is in the feed of every reader.
            _ if !is_shared_drive && !file.flag("ownedByMe") => Vec::new(),
            FOLDER => vec![changed_folder(id)],
            _ => Vec::from_iter(self.file_hint(file, false)),
        }
    }
}
