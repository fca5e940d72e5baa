//! The chats and channels that messages are in, and their senders. Each is looked up once for a page.

use std::collections::BTreeMap;

use postern_microsoft::{Call, Graph, directory::party, path};
use postern_plugin_sdk::{ChatPlace, Connection, Fields, HttpRequest, Party, Result, Value};

use crate::LANE;

const MAX_NAMED: usize = 20;

pub struct Place {
    pub chat: ChatPlace,
    pub team_name: Option<String>,
    /// Microsoft's word for the type of chat or channel.
    pub kind: Option<String>,
    /// The first few.
    pub outsiders: Vec<String>,
    members: Vec<Value>,
}

pub struct Places<'a> {
    graph: Graph,
    tenant: &'a str,
    places: BTreeMap<String, Place>,
    addresses: BTreeMap<String, String>,
}

impl<'a> Places<'a> {
    pub fn new(connection: &'a Connection) -> Result<Self> {
        let (graph, tenant) = (Graph::new(connection, LANE)?, connection.settings.text("tenant_id")?);
        Ok(Self { graph, tenant, places: BTreeMap::new(), addresses: BTreeMap::new() })
    }

    pub fn of(&mut self, message: &Value) -> Result<&Place> {
        let (team, channel) = (message.text("channelIdentity/teamId"), message.text("channelIdentity/channelId"));
        let id = if team.is_empty() { message.text("chatId") } else { channel };
        if !self.places.contains_key(id) {
            let place = if team.is_empty() { self.chat(id)? } else { self.channel(team, id)? };
            self.places.insert(id.into(), place);
        }
        Ok(&self.places[id])
    }

    /// A message names its sender without an address.
    pub fn sender(&mut self, message: &Value) -> Result<Party> {
        let Some(id) = message.optional("from/user/id") else { return Ok(party(message.at("from/application"))) };
        let member = self.of(message)?.members.iter().find(|member| member["userId"] == id);
        let email =
            match member.and_then(|member| member.optional("email")).or_else(|| self.addresses.get(&id).cloned()) {
                Some(email) => email.to_lowercase(),
                None => {
                    let user = self.graph.select(&path!("users/{}", id), "mail,userPrincipalName").attempt()?;
                    self.addresses.entry(id).or_insert(party(&user.unwrap_or_default()).email).clone()
                }
            };
        Ok(Party { email, ..party(message.at("from/user")) })
    }

    fn chat(&self, id: &str) -> Result<Place> {
        let chat = self.graph.get(&path!("chats/{}", id)).attempt()?.unwrap_or_default();
        let mut place = self.with_members(&chat, self.graph.get(&path!("chats/{}/members", id)))?;
        let names: Vec<_> = place.members.iter().take(4).map(|member| member.text("displayName")).collect();
        let unnamed = if names.is_empty() { "Chat".into() } else { names.join(", ") };
        place.chat.channel_name = chat.optional("topic").unwrap_or(unnamed);
        place.chat.conversation_id = Some(id.into());
        Ok(Place { kind: chat.optional("chatType"), ..place })
    }

    fn channel(&self, team_id: &str, id: &str) -> Result<Place> {
        let team =
            self.graph.select(&path!("teams/{}", team_id), "displayName,visibility").attempt()?.unwrap_or_default();
        let at = path!("teams/{}/channels/{}", team_id, id);
        let channel = self.graph.select(&at, "displayName,membershipType,tenantId").attempt()?.unwrap_or_default();
        let place = self.with_members(&channel, self.graph.get(&format!("{at}/allMembers")))?;
        let chat = ChatPlace {
            team_id: Some(team_id.into()),
            channel_id: Some(id.into()),
            channel_name: channel.optional("displayName").unwrap_or("Channel".into()),
            is_public: team["visibility"] == "public" && channel["membershipType"] == "standard",
            ..place.chat
        };
        // Graph has no word but this one for a shared channel, unless it is asked for newer ones.
        let kind = channel.optional("membershipType").map(|kind| kind.replace("unknownFutureValue", "shared"));
        Ok(Place { chat, team_name: team.optional("displayName"), kind, ..place })
    }

    /// A list that is closed to the application, as in another organisation's chat, counts as empty.
    fn with_members(&self, place: &Value, list: HttpRequest) -> Result<Place> {
        let first = list.attempt()?.unwrap_or_default();
        let mut members = first.list("value").to_vec();
        if let Some(url) = first.optional("@odata.nextLink") {
            members.extend(HttpRequest { url, ..list }.list()?);
        }
        let is_foreign = |one: &Value| one.optional("tenantId").is_some_and(|id| !id.eq_ignore_ascii_case(self.tenant));
        let is_outsider =
            |member: &&Value| is_foreign(member) || member.list("roles").iter().any(|role| role == "guest");
        let name_of = |member: &Value| member.optional("email").unwrap_or_else(|| member.text("displayName").into());
        let outsiders: Vec<_> = members.iter().filter(is_outsider).take(MAX_NAMED).map(name_of).collect();
        let chat = ChatPlace { is_external: is_foreign(place) || !outsiders.is_empty(), ..ChatPlace::default() };
        Ok(Place { chat, team_name: None, kind: None, outsiders, members })
    }
}
