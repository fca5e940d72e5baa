//! Tombstones. Slack can only delete a message for good, so a restore is a new message from the bot.

use postern_plugin_sdk::{ActOutput, Blob, Fields, Hold, Result, StateOp, Value, host, json, time::HOUR};
use serde::{Deserialize, Serialize};

use super::markup::escaped;
use crate::api::{Api, Token};

#[derive(Serialize, Deserialize)]
struct Receipt {
    channel: String,
    ts: String,
    /// Empty unless it is a reply.
    thread: String,
    sender: String,
}

pub fn prepare(api: &Api, id: &str, detail: &Value) -> Result<ActOutput> {
    let (message, (channel, ts)) = (super::find(api, id, detail)?, super::split(id)?);
    let (thread, sender) = (super::thread_of(&message).unwrap_or_default(), super::sender(api, &message)?.name);
    Ok(ActOutput::receipt(json!(Receipt { channel: channel.into(), ts: ts.into(), thread, sender })))
}

pub fn remove(api: &Api, id: &str, receipt: Value) -> Result<ActOutput> {
    let (Receipt { thread, .. }, (channel, ts)) = (serde_json::from_value(receipt)?, super::split(id)?);
    let answer = api.ask(Token::Admin, "chat.delete", &[("channel", channel), ("ts", ts)])?;
    if answer.code() != "message_not_found" {
        answer.accepted()?;
        post_notice(api, channel, &thread);
    }
    let note = "Slack has deleted it. A restore posts its text again as the bot, without its reactions or files.";
    Ok(ActOutput { note: Some(note.into()), ..ActOutput::default() })
}

/// The removal stands even if nobody can be told.
pub fn post_notice(api: &Api, channel: &str, thread: &str) {
    if let Err(error) =
        api.call("chat.postMessage", &[("channel", channel), ("thread_ts", thread), ("text", Hold::NOTICE)])
    {
        host::log::warn(format!("No notice was posted in {channel}: {error}"));
    }
}

pub fn restore(api: &Api, receipt: Value, content: Blob) -> Result<ActOutput> {
    let Receipt { channel, ts, thread, sender } = serde_json::from_value(receipt)?;
    // By this ending, a second try knows the message that the first one posted.
    let (mark, bot) = (format!("(message {ts})"), api.identity()?.text("user_id"));
    let is_repost = |message: &Value| {
        message.text("user") == bot && message.list("attachments").iter().any(|one| one.text("footer").ends_with(&mark))
    };
    let key = format!("reposted/{channel}/{ts}");
    let earlier = match first_try(key)? {
        Some(since) => super::search(api, (&channel, &thread), (&since, ""), is_repost)?,
        None => None,
    };
    let posted = match earlier {
        Some(message) => message,
        None => {
            let footer = format!("Restored by your security team. First sent by {} {mark}", escaped(&sender));
            api.call(
                "chat.postMessage",
                &[
                    ("channel", &channel),
                    ("thread_ts", &thread),
                    ("text", &escaped(&String::from_utf8_lossy(&content.read_all()?))),
                    ("attachments", &json!([{ "fallback": footer, "footer": footer }]).to_string()),
                    ("unfurl_links", "false"),
                    ("unfurl_media", "false"),
                ],
            )?
        }
    };
    Ok(ActOutput {
        detail: json!({ "thread": posted.optional("message/thread_ts").or(posted.optional("thread_ts")) }),
        note: Some(format!("It is back as a new message from the bot, which names {sender} as its sender.")),
        ..ActOutput::at(super::id_of(&channel, &posted.required("ts")?))
    })
}

/// The `ts` from which to look for an earlier try's message. `None` if this try is the first.
fn first_try(key: String) -> Result<Option<String>> {
    let stored = host::state(&[StateOp::Get { key: key.clone() }])?.pop().unwrap_or_default();
    if stored.is_null() {
        // The two clocks may differ.
        host::state(&[StateOp::Set { key, value: json!(super::ts_at(host::now()? - HOUR)) }])?;
    }
    Ok(stored.as_str().map(Into::into))
}
