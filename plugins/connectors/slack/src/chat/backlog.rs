//! What a poll leaves to hints: threads, and history beyond the messages that it watches.

use std::collections::BTreeSet;

use postern_plugin_sdk::{Change, Fields, Hint, Kind, Result, StateOp, Value, host, json};
use serde::{Deserialize, Serialize};

use crate::{
    api::{Api, Token},
    channels::Channel,
};

/// Their `ts` fit one value of the state.
const MAX_REMEMBERED_REPLIES: usize = 2000;

/// Both are a `ts`.
#[derive(Serialize, Deserialize)]
pub struct Period {
    pub since: String,
    pub followed_since: String,
}

/// As JSON it is the hint's id, so that hints for different spans never merge. The bounds are exclusive.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    History {
        after: String,
        before: String,
    },
    /// Only in a watched thread are deleted replies noticed.
    Thread {
        ts: String,
        changed_after: String,
        is_watched: bool,
    },
}

impl Period {
    pub fn from_now(backfill_since: Option<i64>) -> Result<Self> {
        Ok(Self { since: super::ts_at(backfill_since.unwrap_or(0)), followed_since: super::ts_at(host::now()?) })
    }

    pub fn hint(&self, task: &Task, is_backfill: bool) -> Change {
        Change::Stale(Hint::new(Kind::Other, json!(task).to_string(), is_backfill, json!(self)))
    }

    pub fn thread(&self, ts: &str, changed_after: &str, is_backfill: bool) -> Change {
        let changed_after = changed_after.max(&self.since).into();
        self.hint(&Task::Thread { ts: ts.into(), changed_after, is_watched: true }, is_backfill)
    }
}

pub fn read(api: &Api, channel: &Channel, hint: &Hint) -> Result<Vec<Change>> {
    let period: Period = serde_json::from_value(hint.detail.clone())?;
    let (messages, mut changes) = match serde_json::from_str(&hint.provider_id)? {
        Task::History { after, before } => {
            let (messages, rest) = history(api, channel, after, &before)?;
            let threads = messages.iter().filter(|message| message.number("reply_count") > Some(0)).map(|parent| {
                Task::Thread { ts: parent.text("ts").into(), changed_after: period.since.clone(), is_watched: false }
            });
            let hints = threads.chain(rest).map(|task| period.hint(&task, hint.is_backfill)).collect();
            (messages, hints)
        }
        Task::Thread { ts, changed_after, is_watched } => {
            let mut replies = replies(api, channel, &ts)?;
            let removals = if is_watched { deleted_replies(channel, &ts, &replies)? } else { Vec::new() };
            replies.retain(|reply| super::changed_at(reply) > changed_after.as_str());
            (replies, removals)
        }
    };
    for message in &messages {
        changes.extend(super::changes(api, channel, message, &period.followed_since)?);
    }
    Ok(changes)
}

/// The newest page of that span, and the task for the rest. Slack's own cursors expire, so none outlives the call.
fn history(api: &Api, channel: &Channel, after: String, before: &str) -> Result<(Vec<Value>, Option<Task>)> {
    let oldest = if after == super::ts_at(0) { "" } else { &after };
    let arguments = [("channel", channel.id.as_str()), ("oldest", oldest), ("latest", before), ("limit", "200")];
    let mut messages = Vec::new();
    let paged = api.each_page(Token::Bot, "conversations.history", &arguments, |page| {
        messages.extend(page.list("messages").iter().filter(|message| message.text("ts") < before).cloned());
        messages.is_empty()
    })?;
    let is_all = paged.map_err(|refusal| refusal.error())?;
    let lowest = messages.last().map(|message| message.text("ts").to_owned());
    messages.retain(|message| message.text("ts") > after.as_str());
    Ok((messages, lowest.filter(|lowest| !is_all && *lowest > after).map(|before| Task::History { after, before })))
}

fn replies(api: &Api, channel: &Channel, ts: &str) -> Result<Vec<Value>> {
    let mut replies = Vec::new();
    let paged = super::each_thread_page(api, &[("channel", &channel.id), ("ts", ts), ("limit", "999")], |page| {
        replies.extend(page.list("messages").iter().filter(|message| message.text("ts") != ts).cloned());
        true
    })?;
    match paged {
        Err(refusal) if refusal.code() != "thread_not_found" => Err(refusal.error()),
        _ => Ok(replies),
    }
}

fn thread_key(channel: &Channel, ts: &str) -> String {
    format!("replies/{}/{ts}", channel.id)
}

/// The state keeps the deleted ones too: it is written before the host stores this answer, which a crash could lose.
fn deleted_replies(channel: &Channel, ts: &str, replies: &[Value]) -> Result<Vec<Change>> {
    let key = thread_key(channel, ts);
    let stored = host::state(&[StateOp::Get { key: key.clone() }])?.pop().unwrap_or_default();
    let known: BTreeSet<String> = serde_json::from_value(stored).unwrap_or_default();
    let present: BTreeSet<String> = replies.iter().map(|reply| reply.text("ts").into()).collect();
    if !present.is_subset(&known) {
        let all: Vec<_> = known.union(&present).collect();
        host::state(&[StateOp::Set { key, value: json!(all[all.len().saturating_sub(MAX_REMEMBERED_REPLIES)..]) }])?;
    }
    Ok(known.difference(&present).map(|reply| super::removed(channel, reply)).collect())
}

pub fn forget_threads(channel: &Channel, threads: &[String]) -> Result<()> {
    let deletions: Vec<_> = threads.iter().map(|ts| StateOp::Delete { key: thread_key(channel, ts) }).collect();
    if deletions.is_empty() { Ok(()) } else { host::state(&deletions).map(drop) }
}
