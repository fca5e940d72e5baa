//! Follows a mailbox: lists the chosen period once, and then reads its history.

use postern_google::{Outcome, scope};
use postern_plugin_sdk::{Change, Error, Fields, Hint, Kind, Page, Result, SyncInput, Value, json};
use serde::{Deserialize, Serialize};

use crate::mailbox::Mailbox;

const PAGE_SIZE: (&str, &str) = ("maxResults", "500");

#[derive(Serialize, Deserialize)]
struct Cursor {
    history_id: String,
    is_listing: bool,
    page: Option<String>,
}

pub fn sync(input: &SyncInput) -> Result<Page> {
    let mailbox = Mailbox::open(&input.connection, &input.stream, scope::READ_MAIL)?;
    match input.read_cursor::<Cursor>()? {
        Some(cursor) if cursor.is_listing => list(&mailbox, cursor, input.backfill_since),
        Some(cursor) => follow(&mailbox, cursor),
        // Taken before the listing, so that nothing falls between the two.
        None => {
            let history_id = mailbox.api.get("/profile", &[])?.required("historyId")?;
            Page::new(Vec::new(), &Cursor { history_id, is_listing: true, page: None }, true)
        }
    }
}

fn list(mailbox: &Mailbox, cursor: Cursor, since: Option<i64>) -> Result<Page> {
    let period = since.filter(|since| *since > 0).map(|since| format!("after:{}", since / 1000)).unwrap_or_default();
    let query = [PAGE_SIZE, ("includeSpamTrash", "true"), ("q", &period)];
    let listed = mailbox.api.page("/messages", &query, cursor.page.as_deref())?;
    let hint = |message| Change::Stale(Hint::new(Kind::Email, mailbox.provider_id(message), true, Value::Null));
    let page = listed.optional("nextPageToken");
    let next = Cursor { is_listing: page.is_some(), page, ..cursor };
    Page::new(listed.list("messages").iter().map(hint).collect(), &next, true)
}

fn follow(mailbox: &Mailbox, cursor: Cursor) -> Result<Page> {
    let query = [PAGE_SIZE, ("startHistoryId", &cursor.history_id)];
    let history = mailbox.api.page("/history", &query, cursor.page.as_deref()).found()?;
    let history = history.ok_or_else(|| Error::resync("Gmail no longer has the history since the last sync"))?;
    let changes = history.list("history").iter().flat_map(|record| changes_in(mailbox, record)).collect();
    let page = history.optional("nextPageToken");
    let history_id = if page.is_some() { cursor.history_id } else { history.required("historyId")? };
    let has_more = page.is_some();
    Page::new(changes, &Cursor { history_id, is_listing: false, page }, has_more)
}

fn changes_in(mailbox: &Mailbox, record: &Value) -> Vec<Change> {
    let hint = |entry: &Value, detail| Hint::new(Kind::Email, mailbox.provider_id(entry.at("message")), false, detail);
    let is_no_draft = |entry: &&Value| !entry.list("message/labelIds").contains(&json!("DRAFT"));
    let added = record.list("messagesAdded").iter().filter(is_no_draft);
    // Reading mail is by far the commonest change, and tells nothing.
    let relabelled = record.list("labelsAdded").iter().chain(record.list("labelsRemoved"));
    let relabelled = relabelled.filter(|entry| entry.texts("labelIds") != ["UNREAD"]);
    (added.map(|entry| hint(entry, json!({ "is_new": true }))))
        .chain(relabelled.map(|entry| hint(entry, Value::Null)))
        .map(Change::Stale)
        .chain(record.list("messagesDeleted").iter().map(|entry| hint(entry, Value::Null).removed()))
        .collect()
}
