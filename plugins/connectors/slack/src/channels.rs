//! The channels, each of which is a stream.

use postern_plugin_sdk::{ChatPlace, Fields, Result, Stream, Value};
use serde::{Deserialize, Serialize};

use crate::api::{Api, Token};

/// Each poll reads a history once, and Slack allows 50 such calls a minute. The rest is for backfills and actions.
const SECONDS_PER_CHANNEL: u32 = 2;
const SHORTEST_POLL_SECONDS: u32 = 30;

#[derive(Serialize, Deserialize)]
pub struct Channel {
    pub id: String,
    pub name: String,
    pub team: Option<String>,
    pub is_private: bool,
    /// With another organisation.
    pub is_shared: bool,
}

impl Channel {
    fn new(channel: &Value) -> Self {
        Self {
            id: channel.text("id").into(),
            name: channel.optional("name").map_or("A direct message".into(), |name| format!("#{name}")),
            team: channel.optional("context_team_id"),
            is_private: ["is_private", "is_im", "is_mpim"].iter().any(|flag| channel.flag(flag)),
            is_shared: channel.flag("is_ext_shared"),
        }
    }

    pub fn of(stream: &Stream) -> Result<Self> {
        Ok(serde_json::from_value(stream.detail.clone())?)
    }

    /// One that the bot cannot see goes by its id.
    pub fn read(api: &Api, id: &str) -> Result<Self> {
        let answer = api.ask(Token::Bot, "conversations.info", &[("channel", id)])?;
        if matches!(answer.code(), "channel_not_found" | "missing_scope") {
            return Ok(Self { id: id.into(), name: id.into(), team: None, is_private: true, is_shared: false });
        }
        Ok(Self::new(answer.accepted()?.at("channel")))
    }

    pub fn place(&self, thread: Option<String>) -> ChatPlace {
        ChatPlace {
            team_id: self.team.clone(),
            channel_id: Some(self.id.clone()),
            conversation_id: thread,
            channel_name: self.name.clone(),
            is_public: !self.is_private,
            is_external: self.is_shared,
        }
    }
}

pub fn streams(api: &Api) -> Result<Vec<Stream>> {
    let (mut channels, joins) = (Vec::new(), api.settings.flag("joins_channels"));
    let arguments = [("types", "public_channel,private_channel"), ("exclude_archived", "true"), ("limit", "999")];
    let listed = api.each_page(Token::Bot, "conversations.list", &arguments, |page| {
        let readable =
            page.list("channels").iter().filter(|one| one.flag("is_member") || joins && !one.flag("is_private"));
        channels.extend(readable.map(Channel::new));
        true
    })?;
    listed.map_err(|refusal| refusal.error())?;
    let seconds = SHORTEST_POLL_SECONDS.max(channels.len() as u32 * SECONDS_PER_CHANNEL);
    let stream =
        |one: &Channel| Ok(Stream::new(&one.id, &one.name).with_detail(serde_json::to_value(one)?).every(seconds));
    channels.iter().map(stream).collect()
}
