//! Users and groups. The Directory API has no feed of changes, so each is listed again and again.

use postern_plugin_sdk::{
    Account, Change, Connection, Error, Fields, Group, Hint, Kind, Page, Person, Result, Stream, SyncInput, Value,
    host::http::encode, json,
};

use crate::{Api, Outcome, accepted, attempt, scope};

pub const USERS: &str = "users";
pub const GROUPS: &str = "groups";
pub const CUSTOMER: (&str, &str) = ("customer", "my_customer");
const USER_FIELDS: (&str, &str) = (
    "fields",
    "nextPageToken,users(id,primaryEmail,aliases,nonEditableAliases,name/fullName,suspended,archived,isAdmin,isMailboxSetup)",
);
const POLL_SECONDS: u32 = 3600;

pub fn api(connection: &Connection, scope: &'static str) -> Result<Api> {
    Api::as_admin(connection, "admin_url", "/admin/directory/v1", scope)
}

/// Those whom a service account can act as.
pub fn active_users(connection: &Connection) -> Result<Vec<Value>> {
    let query = [CUSTOMER, USER_FIELDS, ("maxResults", "500")];
    let mut users = api(connection, scope::USERS)?.list("/users", &query, "users")?;
    users.retain(is_active);
    Ok(users)
}

fn is_active(user: &Value) -> bool {
    !user.flag("suspended") && !user.flag("archived")
}

/// The primary address of the active user who has that address, if the organisation has one.
pub fn active_user(connection: &Connection, address: &str) -> Result<Option<String>> {
    let request = api(connection, scope::USERS)?.request("GET", &format!("/users/{}", encode(address)));
    let answer = attempt(&request.query(&[("fields", "primaryEmail,suspended,archived")]))?;
    // An outsider's address or a group's is refused in several ways.
    let user = accepted(answer).settled()?.ok().map(|answer| answer.value());
    Ok(user.filter(is_active).and_then(|user| user.optional("primaryEmail")))
}

pub fn probe_groups(connection: &Connection) -> Result<Value> {
    api(connection, scope::GROUPS)?.get("/groups", &[CUSTOMER, ("maxResults", "1")])
}

pub fn streams(connection: &Connection) -> Result<Vec<Stream>> {
    let groups = probe_groups(connection).settled()?.ok().map(|_| Stream::new(GROUPS, "Groups"));
    Ok([Stream::new(USERS, "Users")].into_iter().chain(groups).map(|stream| stream.every(POLL_SECONDS)).collect())
}

/// A user's mailbox or drive. It goes by their id, which outlives a change of address.
pub fn stream_of(user: &Value, what: &str) -> Stream {
    let (address, owner) = (user.text("primaryEmail"), account(user));
    let stream = Stream::new(format!("{what}:{}", user.text("id")), address).with_detail(json!({ "user": address }));
    Stream { owner: Some(Person { name: owner.name, addresses: owner.addresses }), ..stream }
}

fn addresses(entry: &Value, primary: &str) -> Vec<String> {
    let aliases = [entry.texts("aliases"), entry.texts("nonEditableAliases")].concat();
    entry.optional(primary).into_iter().chain(aliases).map(|address| address.to_lowercase()).collect()
}

fn account(user: &Value) -> Account {
    Account {
        provider_id: user.text("id").into(),
        name: user.text("name/fullName").into(),
        addresses: addresses(user, "primaryEmail"),
        is_suspended: !is_active(user),
        is_guest: false,
        is_admin: user.flag("isAdmin"),
    }
}

/// One page of a whole list of that kind. The cursor is the next page's token.
pub fn listing(
    input: &SyncInput,
    kind: Kind,
    read: impl FnOnce(Option<&str>) -> Result<(Vec<Change>, Value)>,
) -> Result<Page> {
    let token: Option<String> = input.read_cursor()?;
    let (entries, page) = read(token.as_deref())?;
    let next = page.optional("nextPageToken");
    let (begin, end) =
        (token.is_none().then_some(Change::BeginListing(kind)), next.is_none().then_some(Change::EndListing(kind)));
    Page::new(begin.into_iter().chain(entries).chain(end).collect(), &next, next.is_some())
}

pub fn sync_users(input: &SyncInput) -> Result<Page> {
    listing(input, Kind::User, |token| {
        let query = [CUSTOMER, USER_FIELDS, ("maxResults", "500")];
        let page = api(&input.connection, scope::USERS)?.page("/users", &query, token)?;
        Ok((page.list("users").iter().map(account).map(Change::User).collect(), page))
    })
}

pub fn sync_groups(input: &SyncInput) -> Result<Page> {
    listing(input, Kind::Group, |token| {
        let page = api(&input.connection, scope::GROUPS)?.page("/groups", &[CUSTOMER, ("maxResults", "200")], token)?;
        let hint = |group: &Value| {
            let detail = json!({ "name": group.text("name"), "addresses": addresses(group, "email") });
            Change::Stale(Hint::new(Kind::Group, group.text("id"), false, detail))
        };
        Ok((page.list("groups").iter().map(hint).collect(), page))
    })
}

/// `group` is an id or an address.
pub fn members(connection: &Connection, group: &str, includes_nested: bool) -> Result<Vec<Value>> {
    let query = [("maxResults", "200"), ("includeDerivedMembership", if includes_nested { "true" } else { "" })];
    api(connection, scope::GROUPS)?.list(&format!("/groups/{}/members", encode(group)), &query, "members")
}

pub fn fetch_group(connection: &Connection, hint: &Hint) -> Result<Vec<Change>> {
    let name = hint.detail.at("name").as_str().ok_or_else(|| Error::invalid("the hint does not name its group"))?;
    let members = members(connection, &hint.provider_id, false)?;
    Ok(vec![Change::Group(Group {
        provider_id: hint.provider_id.clone(),
        name: name.into(),
        addresses: hint.detail.texts("addresses"),
        members: members.iter().filter_map(|member| member.optional("id")).collect(),
    })])
}

/// `None` for another organisation's group, or without the scope.
pub fn group_id(connection: &Connection, address: &str) -> Result<Option<String>> {
    let group = api(connection, scope::GROUPS)?.get(&format!("/groups/{}", encode(address)), &[("fields", "id")]);
    Ok(group.settled()?.ok().and_then(|group| group.optional("id")))
}
