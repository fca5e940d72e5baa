//! Messages. Their ids repeat between chats, so a `provider_id` is the message's whole path in Graph.

use postern_microsoft::{Call, Graph, drive, feed, path};
use postern_plugin_sdk::{
    Change, ChatMessage, ChatPlace, Connection, FetchInput, Fields, Hint, HttpRequest, Kind, Page, Result, Stream,
    SyncInput, Value,
    host::http,
    json, object,
    time::{self, MINUTE},
};

use crate::{LANE, attachments, block, places::Places, text};

pub fn request(connection: &Connection, method: &str, provider_id: &str) -> Result<HttpRequest> {
    let segments: Vec<_> = provider_id.split('/').map(http::encode).collect();
    Ok(Graph::new(connection, LANE)?.request(method, &segments.join("/")))
}

pub fn sync_teams(input: &SyncInput) -> Result<Page> {
    feed::follow(
        input,
        Graph::new(&input.connection, LANE)?.select("teams", "id,displayName"),
        &[Kind::Stream],
        |batch| {
            let stream_of =
                |team: &Value| Stream::new(format!("team/{}", team.text("id")), team.text("displayName")).every(60);
            Ok(batch.entries.iter().map(|team| Change::Stream(Box::new(stream_of(team)))).collect())
        },
    )
}

/// A message comes once for each member of its chat.
pub fn sync_chats(input: &SyncInput, user: &str) -> Result<Page> {
    let filter = input.backfill_since.map(|since| format!("lastModifiedDateTime gt {}", time::format(since)));
    let first = Graph::new(&input.connection, LANE)?.get(&path!("users/{}/chats/getAllMessages/delta", user));
    let first = first.query(&[("$top", "50"), ("$filter", &filter.unwrap_or_default())]);
    feed::follow(input, first, &[], |batch| changes_of(&input.connection, batch))
}

/// With replies and private channels. The delta query of a single channel is not open to applications.
pub fn sync_channels(input: &SyncInput, team: &str) -> Result<Page> {
    let all = Graph::new(&input.connection, LANE)?.get(&path!("teams/{}/channels/getAllMessages", team));
    let between = |from, to| {
        all.query(&[
            ("$top", "50"),
            ("$filter", &format!("lastModifiedDateTime gt {from} and lastModifiedDateTime lt {to}")),
        ])
    };
    let span = (input.backfill_since.unwrap_or(0), 10 * MINUTE);
    feed::by_time(input, span, between, |batch| changes_of(&input.connection, batch))
}

pub fn fetch(input: &FetchInput) -> Result<Vec<Change>> {
    let (Hint { provider_id, is_backfill, .. }, mut places) = (&input.hint, Places::new(&input.connection)?);
    let message = request(&input.connection, "GET", provider_id)?.read()?;
    Ok(vec![change_of(&mut places, provider_id.clone(), &message, *is_backfill)?])
}

fn changes_of(connection: &Connection, batch: feed::Batch) -> Result<Vec<Change>> {
    let (mut places, mut changes) = (Places::new(connection)?, Vec::new());
    // The other types tell of members joining, calls and the like.
    for message in batch.entries.iter().filter(|message| matches!(message.text("messageType"), "message" | "")) {
        let Some(provider_id) = provider_id(message) else { continue };
        // A reaction brings an old message into the feed, and does not make it new.
        let written = message.time("lastEditedDateTime").max(message.time("createdDateTime"));
        let is_old = batch.is_first_round || written.map(|at| at + MINUTE) < message.time("lastModifiedDateTime");
        if batch.roles.has(drive::WRITE_ROLE) && attachments::links(message).next().is_some() {
            changes.push(Change::Stale(Hint::new(Kind::Other, &provider_id, is_old, Value::Null)));
        }
        changes.push(match message.has("createdDateTime") {
            true => change_of(&mut places, provider_id, message, is_old)?,
            false => Change::Stale(Hint::new(Kind::Message, provider_id, is_old, Value::Null)),
        });
    }
    Ok(changes)
}

fn provider_id(message: &Value) -> Option<String> {
    let id = message.optional("id")?;
    let Some(team) = message.optional("channelIdentity/teamId") else {
        return Some(format!("chats/{}/messages/{id}", message.optional("chatId")?));
    };
    let thread = message.optional("replyToId").map(|first| format!("{first}/replies/")).unwrap_or_default();
    Some(format!("teams/{team}/channels/{}/messages/{thread}{id}", message.optional("channelIdentity/channelId")?))
}

fn change_of(places: &mut Places, provider_id: String, message: &Value, is_backfill: bool) -> Result<Change> {
    if message.has("deletedDateTime") || message.has("@removed") {
        return Ok(Change::Removed { kind: Kind::Message, provider_id });
    }
    let sender = places.sender(message)?;
    let place = places.of(message)?;
    let thread = message.optional("replyToId").or_else(|| message.optional("id"));
    let conversation_id = place.chat.conversation_id.clone().or(thread);
    Ok(Change::Message(Box::new(ChatMessage {
        provider_id,
        sender,
        text: text::of(message),
        chat: ChatPlace { conversation_id, ..place.chat.clone() },
        sent_at: message.time("createdDateTime").unwrap_or_default(),
        edited_at: message.time("lastEditedDateTime"),
        is_tombstoned: block::is_blocked(message),
        is_backfill,
        url: message.optional("webUrl"),
        detail: Value::Null,
        particulars: object(json!({
            "team": place.team_name,
            "place_type": place.kind,
            "outsiders": place.outsiders,
            "importance": message["importance"],
            "is_reply": message.has("replyToId"),
            "policy_action": message.at("policyViolation/dlpAction"),
        })),
    })))
}
