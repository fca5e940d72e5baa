//! Goes through all files again and again, as nothing else tells of a new public link. New files are found sooner
//! by the messages that carry them.

use std::collections::BTreeMap;

use postern_plugin_sdk::{Change, Fields, Hint, Kind, Page, Result, SyncInput, Value, host, json, time::MINUTE};
use serde::{Deserialize, Serialize};

use crate::{api::Api, fingerprint};

/// As many as fit the cursor with room to spare.
const WATCHED: usize = 1000;
/// For a file whose upload ended well after it began.
const OVERLAP: i64 = 10 * MINUTE;

#[derive(Serialize, Deserialize)]
struct Cursor {
    followed_since: i64,
    /// What was last changed before this is old: the period's start, and later that of the last pass.
    since: i64,
    is_first_pass: bool,
    pass_began: i64,
    page: u64,
    /// Those with a public link, and then the newest.
    watched: BTreeMap<String, Seen>,
}

/// A file's fingerprint, whether it has a public link, when it was made, and whether this pass has met it.
#[derive(Serialize, Deserialize)]
struct Seen(u32, bool, u64, bool);

pub fn next_page(api: &Api, input: &SyncInput) -> Result<Page> {
    let (now, since) = (host::now()?, input.backfill_since.unwrap_or(0));
    let fresh =
        Cursor { followed_since: now, since, is_first_pass: true, pass_began: now, page: 1, watched: BTreeMap::new() };
    let mut cursor = input.read_cursor()?.unwrap_or(fresh);
    if cursor.page == 1 {
        cursor.pass_began = now;
    }
    let page = api.call("files.list", &[("count", "200"), ("page", &cursor.page.to_string())])?;
    let mut changes: Vec<_> = page.list("files").iter().filter_map(|file| cursor.meet(file)).collect();
    let has_more = cursor.page < page.number("paging/pages").unwrap_or(0);
    cursor.page += 1;
    if !has_more {
        changes.extend(cursor.end_pass());
    }
    cursor.trim();
    let listed = (cursor.page - 1) * page.number("paging/count").unwrap_or(0);
    let remaining =
        page.number("paging/total").filter(|_| cursor.is_first_pass).map(|total| total.saturating_sub(listed));
    Ok(Page { remaining, ..Page::new(changes, &cursor, has_more)? })
}

fn hint(id: &str, is_backfill: bool) -> Change {
    Change::Stale(Hint::new(Kind::File, id, is_backfill, Value::Null))
}

impl Cursor {
    fn meet(&mut self, file: &Value) -> Option<Change> {
        let (id, is_public) = (file.optional("id")?, file.flag("public_url_shared"));
        let parts =
            json!([super::version(file), file["name"], is_public, file["channels"], file["groups"], file["ims"]]);
        let (print, updated_at) = (fingerprint(&parts.to_string()), super::updated_at(file).unwrap_or(0));
        let created = file.number("created").unwrap_or(0);
        match self.watched.insert(id.clone(), Seen(print, is_public, created, true)) {
            Some(Seen(before, ..)) => (before != print).then(|| hint(&id, false)),
            None if updated_at >= self.since => Some(hint(&id, updated_at < self.followed_since)),
            // A public link counts whatever the file's age.
            None => is_public.then(|| hint(&id, self.is_first_pass)),
        }
    }

    /// A file that was not met may only have slipped between two pages, so it is asked for.
    fn end_pass(&mut self) -> Vec<Change> {
        let missing = self.watched.iter().filter(|(_, seen)| !seen.3).map(|(id, _)| hint(id, false)).collect();
        self.watched.retain(|_, seen| std::mem::take(&mut seen.3));
        (self.page, self.is_first_pass, self.since) = (1, false, self.since.max(self.pass_began - OVERLAP));
        missing
    }

    fn trim(&mut self) {
        let mut all = Vec::from_iter(std::mem::take(&mut self.watched));
        all.sort_by_key(|(_, Seen(_, is_public, created, _))| std::cmp::Reverse((*is_public, *created)));
        self.watched = all.into_iter().take(WATCHED).collect();
    }
}
