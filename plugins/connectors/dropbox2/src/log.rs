//! Follows one category of the team's log.

use postern_plugin_sdk::{Fields, Page, Result, Stream, SyncInput, host, json, object, time};
use serde::{Deserialize, Serialize};

use crate::{api::Api, events};

/// How late an event may come.
const OVERLAP: i64 = time::HOUR;

#[derive(Serialize, Deserialize)]
struct Cursor {
    /// Dropbox's own. Without it the log is read from `since`.
    next: Option<String>,
    since: Option<i64>,
    /// Earlier events are history.
    began_at: i64,
}

pub fn has_file_events(api: &Api) -> Result<bool> {
    let features = api.call("team/features/get_values", json!({ "features": [{ ".tag": "has_team_file_events" }] }))?;
    Ok(features["values"][0].flag("has_team_file_events/enabled"))
}

pub fn streams(api: &Api) -> Result<Vec<Stream>> {
    let files = has_file_events(api)?.then_some(("file_operations", "File events"));
    let categories = [("logins", "Sign-ins"), ("sharing", "Sharing events")].into_iter().chain(files);
    Ok(categories.map(|(id, label)| Stream::new(id, label).with_detail(json!({ "category": id }))).collect())
}

pub fn next_page(api: &Api, input: &SyncInput) -> Result<Page> {
    let (category, now) = (input.stream.detail.text("category"), host::now()?);
    let first = Cursor { next: None, since: input.backfill_since, began_at: now };
    let mut cursor = input.read_cursor()?.unwrap_or(first);
    let answer = match cursor.next.take() {
        Some(next) => api.ask("team_log/get_events/continue", json!({ "cursor": next }))?,
        None => {
            // With no end, the cursor goes on working.
            let period = cursor.since.map(|since| json!({ "start_time": time::format(since) }));
            let filter = object(json!({ "category": { ".tag": category }, "time": period }));
            api.ask("team_log/get_events", filter.into())?
        }
    };
    if answer.is_any(&["reset", "bad_cursor"]) {
        if let Some(reached) = answer.response.value().time("error/reset") {
            cursor.since = Some(reached - OVERLAP).max(input.backfill_since);
        }
        return Page::new(Vec::new(), &cursor, true);
    }
    let page = answer.value()?;
    let mut changes = Vec::new();
    for event in page.list("events") {
        // Dropbox writes whole seconds.
        let is_history = event.time("timestamp").is_some_and(|at| at + 1000 <= cursor.began_at);
        changes.extend(events::changes(event, is_history)?);
    }
    let has_more = page.flag("has_more");
    cursor.next = Some(page.required("cursor")?);
    if !has_more {
        cursor.since = Some(now - OVERLAP).max(input.backfill_since);
    }
    Page::new(changes, &cursor, has_more)
}
