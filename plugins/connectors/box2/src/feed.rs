//! The enterprise's event log: its live stream, and its history for the backfill period.

use postern_plugin_sdk::{
    Change, Error, FetchInput, Fields, Hint, Kind, Page, Result, Stream, SyncInput, Value, host, json, time,
};
use serde::{Deserialize, Serialize};

use crate::{
    api::{Api, id_at},
    events::Reader,
    walk,
};

pub const HISTORY: &str = "history";
const MOST_EVENTS: &str = "500";
/// Box keeps the live stream for two weeks, and may pass over a longer gap in silence.
const LONGEST_GAP: i64 = 13 * time::DAY;
const LONGEST_HISTORY: i64 = 364 * time::DAY;

#[derive(Serialize, Deserialize)]
struct Cursor {
    position: String,
    caught_up_at: i64,
}

pub fn next_page(api: &Api, input: &SyncInput) -> Result<Page> {
    let (cursor, now) = (input.read_cursor::<Cursor>()?, host::now()?);
    if cursor.as_ref().is_some_and(|cursor| now - cursor.caught_up_at > LONGEST_GAP) {
        return Err(Error::resync("Box no longer has the events since the last sync"));
    }
    let from = cursor.as_ref().map_or("now", |cursor| &cursor.position);
    let query = [("stream_type", "admin_logs_streaming"), ("stream_position", from), ("limit", MOST_EVENTS)];
    let response = api.get("events").query(&query).send()?;
    if response.status == 400 && cursor.is_some() {
        return Err(Error::resync("Box no longer knows the position in its events"));
    }
    let page = api.accept(&response)?;
    let position = id_at(&page, "next_stream_position").ok_or_else(|| Error::failed("Box gave no stream position"))?;
    let Some(cursor) = cursor else {
        // The position is taken before the walk, so nothing falls between the two.
        let after = input.backfill_since.unwrap_or_default().max(now - LONGEST_HISTORY);
        let period = json!({ "after": time::format(after), "before": time::format(now + time::MINUTE) });
        let hints = [(walk::EVERYONE, json!({})), (HISTORY, period)];
        let changes = hints.map(|(id, detail)| Change::Stale(Hint::new(Kind::Other, id, true, detail)));
        return Page::new(changes.into(), &Cursor { position, caught_up_at: now }, true);
    };
    // A short page is not the end. After an empty one, the next poll goes on from its position.
    let has_more = position != cursor.position && !page.list("entries").is_empty();
    let caught_up_at = if has_more { cursor.caught_up_at } else { now };
    Page::new(changes_of(&page, &input.stream, false), &Cursor { position, caught_up_at }, has_more)
}

pub fn history(api: &Api, input: &FetchInput) -> Result<Vec<Change>> {
    let mut detail = input.hint.detail.clone();
    let page = api.read(api.get("events").query(&[
        ("stream_type", "admin_logs"),
        ("created_after", detail.text("after")),
        ("created_before", detail.text("before")),
        ("stream_position", detail.text("position")),
        ("limit", MOST_EVENTS),
    ]))?;
    let mut changes = changes_of(&page, &input.stream, true);
    let next = id_at(&page, "next_stream_position");
    if !page.list("entries").is_empty() && next.is_some() && next != detail.optional("position") {
        detail["position"] = next.into();
        changes.push(Change::Stale(Hint::new(Kind::Other, HISTORY, true, detail)));
    }
    Ok(changes)
}

/// Oldest first, so that the hint which the host keeps names the latest owner.
fn changes_of(page: &Value, stream: &Stream, is_history: bool) -> Vec<Change> {
    let mut events: Vec<_> = page.list("entries").iter().collect();
    events.sort_by_cached_key(|event| event.time("created_at"));
    let reader = Reader { service_account: stream.detail.text("service_account"), is_history };
    events.into_iter().flat_map(|event| reader.changes(event)).collect()
}
