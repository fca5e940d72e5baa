//! Entra's users and groups. Each connector follows them, and may give every user a stream.

use postern_plugin_sdk::{
    Account, Change, Connection, Fields, Group, Hint, Kind, Page, Party, Person, Result, Stream, SyncInput, Value,
};

use crate::{Call, Graph, feed, path};

pub const USERS: &str = "users";
pub const GROUPS: &str = "groups";
/// A user's own stream is `user/` and their id.
pub const USER: &str = "user";

const USER_FIELDS: &str = "id,displayName,mail,userPrincipalName,proxyAddresses,accountEnabled,userType";

/// The label and the pause of a user's own stream.
pub type PerUser = Option<(&'static str, u32)>;

pub fn streams() -> Vec<Stream> {
    vec![Stream::new(USERS, "Users").every(300), Stream::new(GROUPS, "Groups").every(300)]
}

/// The word that a stream's id starts with, and the ids after it.
pub fn route(stream: &Stream) -> (&str, &str) {
    stream.id.split_once('/').unwrap_or((&stream.id, ""))
}

pub fn sync_users(input: &SyncInput, per_user: PerUser) -> Result<Page> {
    let first = Graph::new(&input.connection, "directory")?.select("users/delta", USER_FIELDS);
    feed::follow(input, first, &[Kind::User, Kind::Stream], |batch| {
        let changes_of = |user: &Value| {
            // Later rounds may carry only the fields that have changed.
            if batch.is_first_round && user.has("userPrincipalName") && !user.has("@removed") {
                return user_changes(user, per_user);
            }
            vec![Change::Stale(Hint::new(Kind::User, user.text("id"), false, Value::Null))]
        };
        Ok(batch.entries.iter().flat_map(changes_of).collect())
    })
}

/// A large group comes in parts, so each is read whole by itself.
pub fn sync_groups(input: &SyncInput) -> Result<Page> {
    let first = Graph::new(&input.connection, "directory")?.select("groups/delta", "displayName,mail,members");
    feed::follow(input, first, &[Kind::Group], |batch| {
        let hint = |group: &Value| Hint::new(Kind::Group, group.text("id"), batch.is_first_round, Value::Null);
        Ok(batch.entries.iter().map(hint).map(Change::Stale).collect())
    })
}

/// Answers a hint about a user or a group.
pub fn fetch(connection: &Connection, hint: &Hint, per_user: PerUser) -> Result<Vec<Change>> {
    let (graph, id) = (Graph::new(connection, "directory")?, &hint.provider_id);
    if hint.kind == Kind::User {
        return Ok(match graph.select(&path!("users/{}", id), USER_FIELDS).find()? {
            Some(user) => user_changes(&user, per_user),
            None => vec![hint.removed(), Change::Removed { kind: Kind::Stream, provider_id: format!("{USER}/{id}") }],
        });
    }
    let group = graph.select(&path!("groups/{}", id), "id,displayName,mail,proxyAddresses").read()?;
    let members = graph.select(&path!("groups/{}/members", id), "id").query(&[("$top", "999")]).list()?;
    Ok(vec![Change::Group(Group {
        provider_id: id.clone(),
        name: group.text("displayName").into(),
        addresses: addresses(&group),
        members: members.iter().filter_map(|member| member.optional("id")).collect(),
    })])
}

/// From a user, or from one of the identities that Graph names people by.
pub fn party(identity: &Value) -> Party {
    let email = ["email", "mail", "userPrincipalName"].iter().find_map(|key| identity.optional(key));
    Party {
        id: identity.text("id").into(),
        name: identity.text("displayName").into(),
        email: email.unwrap_or_default().to_lowercase(),
    }
}

fn user_changes(user: &Value, per_user: PerUser) -> Vec<Change> {
    let account = Account {
        provider_id: user.text("id").into(),
        name: user.text("displayName").into(),
        addresses: addresses(user),
        is_suspended: user["accountEnabled"] == false,
        is_guest: user.text("userType") == "Guest",
        is_admin: false,
    };
    // Suspended users keep theirs: a shared mailbox is such a user.
    let stream =
        per_user.zip(account.addresses.first()).filter(|_| !account.is_guest).map(|((what, seconds), address)| {
            let owner = Person { name: account.name.clone(), addresses: account.addresses.clone() };
            let stream = Stream::new(format!("{USER}/{}", account.provider_id), format!("{address}: {what}"));
            Change::Stream(Box::new(Stream { owner: Some(owner), ..stream.every(seconds) }))
        });
    [Change::User(account)].into_iter().chain(stream).collect()
}

fn addresses(entry: &Value) -> Vec<String> {
    let proxies = entry.texts("proxyAddresses");
    let aliases = proxies.iter().filter_map(|proxy| Some(proxy.to_lowercase().strip_prefix("smtp:")?.to_owned()));
    let sign_in_name = entry.optional("userPrincipalName").filter(|name| !name.contains("#EXT#"));
    let mut addresses = Vec::new();
    for address in entry.optional("mail").into_iter().chain(aliases).chain(sign_in_name) {
        let address = address.to_lowercase();
        if !addresses.contains(&address) {
            addresses.push(address);
        }
    }
    addresses
}
