//! One poll of a channel. Asking only for what is new would miss edits, deletions and replies, so each poll reads
//! the newest messages again and compares them with the cursor.

use std::collections::BTreeMap;

use postern_plugin_sdk::{Change, Error, ErrorKind, Fields, Page, Result, SyncInput, Value, host, json};
use serde::{Deserialize, Serialize};

use super::backlog::{self, Period, Task};
use crate::{
    api::{Api, Token},
    channels::Channel,
    fingerprint,
};

/// As many as one call gives, and as fit the cursor with room to spare.
const WATCHED: usize = 500;
const MAX_PAGES: usize = 20;

#[derive(Serialize, Deserialize)]
struct Cursor {
    period: Period,
    /// All up to this `ts` has been reported, or left to a hint.
    newest: String,
    watched: BTreeMap<String, Seen>,
    /// The thread that was last read for no reason but its turn.
    last_turn: String,
}

/// A message's fingerprint, its number of replies and the `ts` of the last.
#[derive(PartialEq, Serialize, Deserialize)]
struct Seen(u32, u64, String);

impl Seen {
    fn new(channel: &Channel, message: &Value) -> Self {
        let files: Vec<_> = message.list("files").iter().map(|file| [file.text("id"), file.text("mode")]).collect();
        let parts = json!([super::markup::whole_text(message), files, channel.is_private, channel.is_shared]);
        let replies = message.number("reply_count").unwrap_or(0);
        let last = if replies > 0 { message.text("latest_reply").max(message.text("ts")) } else { "" };
        Self(fingerprint(&parts.to_string()), replies, last.into())
    }
}

struct Newest {
    /// The newest first.
    messages: Vec<Value>,
    /// Whether the channel has no others.
    is_all: bool,
}

pub fn page(api: &Api, channel: &Channel, input: &SyncInput) -> Result<Page> {
    let period = Period::from_now(input.backfill_since)?;
    let fresh = Cursor { newest: period.since.clone(), period, watched: BTreeMap::new(), last_turn: String::new() };
    let mut cursor = input.read_cursor()?.unwrap_or(fresh);
    let Some(Newest { messages, is_all }) = read_newest(api, channel, true)? else {
        return Page::new(Vec::new(), &cursor, false);
    };

    let lowest = if is_all { Some("") } else { messages.last().map(|message| message.text("ts")) };
    let mut before = lowest.map(|lowest| cursor.watched.split_off(lowest)).unwrap_or_default();
    let mut changes = Vec::new();
    for message in &messages {
        let (ts, seen) = (message.text("ts"), Seen::new(channel, message));
        let (old, period) = (before.remove(ts), &cursor.period);
        if old.as_ref().map_or(super::changed_at(message) >= period.since.as_str(), |old| old.0 != seen.0) {
            changes.extend(super::changes(api, channel, message, &period.followed_since)?);
        }
        match old {
            Some(Seen(_, count, last)) if (count, &last) != (seen.1, &seen.2) => {
                changes.push(period.thread(ts, &last, false))
            }
            None if seen.2 > period.since => changes.push(period.thread(ts, "", seen.2 < period.followed_since)),
            _ => {}
        }
        cursor.watched.insert(ts.into(), seen);
    }
    for (ts, Seen(_, replies, last)) in &before {
        changes.push(super::removed(channel, ts));
        changes.extend((*replies > 0).then(|| cursor.period.thread(ts, last, false)));
    }
    if let Some(lowest) = lowest.filter(|lowest| *lowest > cursor.newest.as_str()) {
        let gap = Task::History { after: cursor.newest.clone(), before: lowest.into() };
        changes.push(cursor.period.hint(&gap, cursor.newest < cursor.period.followed_since && input.cursor.is_null()));
    }
    cursor.newest = messages.first().map_or("", |message| message.text("ts")).max(&cursor.newest).into();
    changes.extend(cursor.next_turn());
    cursor.trim(channel)?;
    Page::new(changes, &cursor, false)
}

impl Cursor {
    /// Nothing in a history shows that a reply was edited, so the threads take turns at being read.
    fn next_turn(&mut self) -> Option<Change> {
        let threads = || self.watched.iter().rev().filter(|(_, seen)| seen.1 > 0 && seen.2 > self.period.since);
        let (ts, seen) = threads().find(|(ts, _)| **ts < self.last_turn).or_else(|| threads().next())?;
        let hint = self.period.thread(ts, &seen.2, true);
        self.last_turn = ts.clone();
        Some(hint)
    }

    fn trim(&mut self, channel: &Channel) -> Result<()> {
        let dropped = (WATCHED..self.watched.len()).filter_map(|_| self.watched.pop_first());
        let threads: Vec<_> = dropped.filter(|(_, seen)| seen.1 > 0).map(|(ts, _)| ts).collect();
        backlog::forget_threads(channel, &threads)
    }
}

/// `None` if the channel cannot be read, which the next discovery will settle.
fn read_newest(api: &Api, channel: &Channel, may_join: bool) -> Result<Option<Newest>> {
    let (mut messages, mut pages, mut is_limited) = (Vec::new(), 0, false);
    let arguments = [("channel", channel.id.as_str()), ("limit", &WATCHED.to_string())];
    let paged = api.each_page(Token::Bot, "conversations.history", &arguments, |page| {
        messages.extend_from_slice(page.list("messages"));
        pages += 1;
        // A free plan hides old messages, which does not delete them.
        is_limited |= page.flag("is_limited");
        messages.len() < WATCHED && pages < MAX_PAGES
    });
    let outcome = match paged {
        Ok(Err(refusal)) if refusal.code() == "not_in_channel" && may_join && join(api, channel)? => {
            return read_newest(api, channel, false);
        }
        Ok(Err(refusal)) if matches!(refusal.code(), "not_in_channel" | "channel_not_found" | "is_archived") => {
            return Ok(None);
        }
        paged => paged.and_then(|paged| paged.map_err(|refusal| refusal.error())),
    };
    let is_all = match outcome {
        // What has been read counts, or an app that gets one call a minute would never get anywhere.
        Err(Error { kind: ErrorKind::RetryLater | ErrorKind::Resync, .. }) if !messages.is_empty() => false,
        outcome => outcome? && !is_limited && messages.len() <= WATCHED,
    };
    messages.truncate(WATCHED);
    Ok(Some(Newest { messages, is_all }))
}

fn join(api: &Api, channel: &Channel) -> Result<bool> {
    if channel.is_private || !api.settings.flag("joins_channels") {
        return Ok(false);
    }
    match api.call("conversations.join", &[("channel", &channel.id)]) {
        Ok(_) => host::log::info(format!("Joined {}.", channel.name)),
        Err(error) if error.kind == ErrorKind::NeedsPerson => return Err(Error::failed(error)),
        Err(error) => return Err(error),
    }
    Ok(true)
}
