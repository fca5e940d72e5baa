//! Chat messages. A message's `ts` is its time and, within its channel, its id. As text, they sort by time.

pub mod act;
pub mod backlog;
mod markup;
pub mod sweep;

use postern_plugin_sdk::{Change, ChatMessage, Error, Fields, Hint, Hold, Kind, Party, Result, Value, json, object};

use crate::{
    api::{Api, Arguments, Paged, Token},
    channels::Channel,
    people,
};

/// What Slack says by itself, with nothing of a user's in it.
const ANNOUNCEMENTS: [&str; 6] =
    ["channel_join", "channel_leave", "group_join", "group_leave", "bot_add", "bot_remove"];

pub fn ts_at(milliseconds: i64) -> String {
    format!("{:010}.{:03}000", milliseconds.max(0) / 1000, milliseconds.max(0) % 1000)
}

fn time_of(ts: &str) -> Option<i64> {
    ts.parse::<f64>().ok().map(|seconds| (seconds * 1000.0) as i64)
}

/// The `ts` of its last edit, or else its own.
fn changed_at(message: &Value) -> &str {
    message.text("ts").max(message.text("edited/ts"))
}

/// The thread that it is a reply in.
fn thread_of(message: &Value) -> Option<String> {
    message.optional("thread_ts").filter(|thread| thread != message.text("ts"))
}

/// A deleted message stays as a stub for as long as it has replies.
fn is_stub(message: &Value) -> bool {
    message.text("subtype") == "tombstone"
}

pub fn id_of(channel: &str, ts: &str) -> String {
    format!("{channel}/{ts}")
}

fn split(id: &str) -> Result<(&str, &str)> {
    id.split_once('/').ok_or_else(|| Error::invalid(format!("{id:?} is no Slack message id")))
}

fn removed(channel: &Channel, ts: &str) -> Change {
    Change::Removed { kind: Kind::Message, provider_id: id_of(&channel.id, ts) }
}

/// The message, and a hint for each of its files. What was last changed before `followed_since` is backfill.
fn changes(api: &Api, channel: &Channel, message: &Value, followed_since: &str) -> Result<Vec<Change>> {
    if is_stub(message) {
        return Ok(vec![removed(channel, message.text("ts"))]);
    }
    if ANNOUNCEMENTS.contains(&message.text("subtype")) || markup::whole_text(message) == Hold::NOTICE {
        return Ok(Vec::new());
    }
    let is_backfill = changed_at(message) < followed_since;
    let files = message.list("files").iter().filter_map(|file| file.optional("id"));
    let hints = files.map(|id| Change::Stale(Hint::new(Kind::File, id, is_backfill, Value::Null)));
    Ok(hints.chain([describe(api, channel, message, is_backfill)?]).collect())
}

fn describe(api: &Api, channel: &Channel, message: &Value, is_backfill: bool) -> Result<Change> {
    let (ts, thread) = (message.text("ts"), thread_of(message));
    Ok(Change::Message(Box::new(ChatMessage {
        provider_id: id_of(&channel.id, ts),
        sender: sender(api, message)?,
        text: markup::whole_text(message),
        sent_at: time_of(ts).unwrap_or_default(),
        edited_at: time_of(message.text("edited/ts")),
        is_tombstoned: false,
        is_backfill,
        url: Some(format!("{}/archives/{}/p{}", api.site, channel.id, ts.replace('.', ""))),
        detail: json!({ "thread": thread }),
        particulars: object(json!({
            "channel": channel.name,
            "is_private": channel.is_private,
            "is_shared": channel.is_shared,
            "is_reply": thread.is_some(),
            "is_from_app": message.has("bot_id"),
            "files": message.list("files").len(),
        })),
        chat: channel.place(thread),
    })))
}

fn sender(api: &Api, message: &Value) -> Result<Party> {
    if message.has("user") {
        return Ok(people::find(api, message.text("user"))?.party);
    }
    let name = message.optional("username").or(message.optional("bot_profile/name")).unwrap_or_default();
    Ok(Party { id: message.text("bot_id").into(), name, email: String::new() })
}

/// Some workspaces let only users read threads, so the admin's token is the second try.
fn each_thread_page(api: &Api, arguments: &Arguments, mut take: impl FnMut(&Value) -> bool) -> Result<Paged> {
    match api.each_page(Token::Bot, "conversations.replies", arguments, &mut take)? {
        Err(refusal) if refusal.is_not_offered() => {
            api.each_page(Token::Admin, "conversations.replies", arguments, take)
        }
        paged => Ok(paged),
    }
}

/// The first that is wanted among a thread's or a channel's messages from `oldest` to `latest`, both included.
fn search(
    api: &Api,
    (channel, thread): (&str, &str),
    (oldest, latest): (&str, &str),
    is_wanted: impl Fn(&Value) -> bool,
) -> Result<Option<Value>> {
    let arguments =
        [("channel", channel), ("ts", thread), ("oldest", oldest), ("latest", latest), ("inclusive", "true")];
    let mut found = None;
    let take = |page: &Value| {
        found = page.list("messages").iter().find(|message| is_wanted(message)).cloned();
        found.is_none()
    };
    let paged = match thread {
        "" => api.each_page(Token::Bot, "conversations.history", &arguments, take)?,
        _ => each_thread_page(api, &arguments, take)?,
    };
    match paged {
        Err(refusal) if refusal.code() != "thread_not_found" => Err(refusal.error()),
        _ => Ok(found),
    }
}

fn find(api: &Api, id: &str, detail: &Value) -> Result<Value> {
    let (channel, ts) = split(id)?;
    let found = search(api, (channel, detail.text("thread")), (ts, ts), |message| message.text("ts") == ts)?;
    found.filter(|message| !is_stub(message)).ok_or_else(|| Error::gone("the message has been deleted"))
}

pub fn read(api: &Api, hint: &Hint) -> Result<Change> {
    let message = find(api, &hint.provider_id, &hint.detail)?;
    describe(api, &Channel::read(api, split(&hint.provider_id)?.0)?, &message, hint.is_backfill)
}
