//! Users with their aliases, and groups with their members.

use postern_plugin_sdk::{Account, Change, Error, Fields, Group, Hint, Kind, Page, Result, SyncInput, Value};
use serde::{Deserialize, Serialize};

use crate::api::{Api, PAGE_SIZE};

/// A listing starts again when there is none.
#[derive(Serialize, Deserialize)]
enum Cursor {
    Users { marker: String },
    Groups { offset: u64 },
}

pub fn next_page(api: &Api, input: &SyncInput) -> Result<Page> {
    let (changes, next) = match input.read_cursor()? {
        None => users(api, "")?,
        Some(Cursor::Users { marker }) => users(api, &marker)?,
        Some(Cursor::Groups { offset }) => groups(api, offset)?,
    };
    Page::new(changes, &next, next.is_some())
}

fn listing(kind: Kind, page: &Value, is_first: bool, is_last: bool) -> Vec<Change> {
    let hint = |entry: &Value| Change::Stale(Hint::new(kind, entry.text("id"), false, Value::Null));
    let (begin, end) = (is_first.then_some(Change::BeginListing(kind)), is_last.then_some(Change::EndListing(kind)));
    begin.into_iter().chain(page.list("entries").iter().map(hint)).chain(end).collect()
}

fn users(api: &Api, marker: &str) -> Result<(Vec<Change>, Option<Cursor>)> {
    let response = api.users(marker).send()?;
    if response.status == 400 && !marker.is_empty() {
        return Err(Error::resync("the marker of the list of users has expired"));
    }
    let page = api.accept(&response)?;
    let next = page.optional("next_marker");
    let changes = listing(Kind::User, &page, marker.is_empty(), next.is_none());
    Ok((changes, Some(next.map_or(Cursor::Groups { offset: 0 }, |marker| Cursor::Users { marker }))))
}

/// Box may give fewer entries than were asked for.
fn offset_after(page: &Value, offset: u64) -> Option<u64> {
    let next = offset + page.list("entries").len() as u64;
    (next > offset && next < page.number("total_count").unwrap_or_default()).then_some(next)
}

fn groups(api: &Api, offset: u64) -> Result<(Vec<Change>, Option<Cursor>)> {
    let response = api.get("groups").query(&[("limit", PAGE_SIZE), ("offset", &offset.to_string())]).send()?;
    // The scope is optional, and the connection test has warned of it.
    if response.status == 403 {
        return Ok((Vec::new(), None));
    }
    let page = api.accept(&response)?;
    let next = offset_after(&page, offset);
    Ok((listing(Kind::Group, &page, offset == 0, next.is_none()), next.map(|offset| Cursor::Groups { offset })))
}

pub fn user(api: &Api, id: &str) -> Result<Vec<Change>> {
    let response = api.get(&format!("users/{id}")).query(&[("fields", "name,login,status,role")]).send()?;
    // Only the primary admin may read some other admins.
    if response.status == 403 {
        return Ok(vec![Change::Skipped { provider_id: id.into(), reason: api.refusal(&response).message }]);
    }
    let user = api.accept(&response)?;
    let response = api.get(&format!("users/{id}/email_aliases")).send()?;
    let aliases = if response.status == 403 { Value::Null } else { api.accept(&response)? };
    let confirmed = aliases.list("entries").iter().filter(|alias| alias.flag("is_confirmed"));
    Ok(vec![Change::User(Account {
        provider_id: id.into(),
        name: user.text("name").into(),
        addresses: user.optional("login").into_iter().chain(confirmed.filter_map(|it| it.optional("email"))).collect(),
        is_suspended: user.text("status") == "inactive",
        is_guest: false,
        is_admin: matches!(user.text("role"), "admin" | "coadmin"),
    })])
}

pub fn group(api: &Api, id: &str) -> Result<Vec<Change>> {
    let response = api.get(&format!("groups/{id}")).send()?;
    if response.status == 403 {
        return Ok(Vec::new());
    }
    let name = api.accept(&response)?.text("name").into();
    let (mut members, mut next) = (Vec::new(), Some(0));
    while let Some(offset) = next {
        let request = api.get(&format!("groups/{id}/memberships"));
        let page = api.read(request.query(&[("limit", PAGE_SIZE), ("offset", &offset.to_string())]))?;
        members.extend(page.list("entries").iter().filter_map(|membership| membership.optional("user/id")));
        next = offset_after(&page, offset);
    }
    Ok(vec![Change::Group(Group { provider_id: id.into(), name, addresses: Vec::new(), members })])
}
