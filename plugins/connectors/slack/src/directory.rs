//! Users and user groups. Slack gives only whole lists, and knows no aliases.

use postern_plugin_sdk::{Account, Change, Fields, Group, Kind, Page, Result, SyncInput, Value};

use crate::{
    api::{self, Api, Token},
    people::{self, Member},
};

pub fn next_page(api: &Api, input: &SyncInput) -> Result<Page> {
    let cursor: String = input.read_cursor()?.unwrap_or_default();
    let page = api.call("users.list", &[("limit", "500"), ("cursor", &cursor)])?;
    let users = page.list("members");
    let members: Vec<_> = users.iter().map(Member::new).collect();
    people::remember(&members)?;

    let mut changes = Vec::from_iter(cursor.is_empty().then_some(Change::BeginListing(Kind::User)));
    let humans = users.iter().zip(members).filter(|(user, _)| !user.flag("is_bot") && user.text("id") != "USLACKBOT");
    changes.extend(humans.map(account));
    let next = api::next_cursor(&page);
    if next.is_none() {
        changes.push(Change::EndListing(Kind::User));
        changes.extend(groups(api)?);
    }
    Page::new(changes, &next, next.is_some())
}

fn account((user, Member { party, is_outsider }): (&Value, Member)) -> Change {
    Change::User(Account {
        provider_id: party.id,
        name: party.name,
        addresses: Some(party.email).filter(|address| !address.is_empty()).into_iter().collect(),
        is_suspended: user.flag("deleted"),
        is_guest: is_outsider,
        is_admin: user.flag("is_admin") || user.flag("is_owner"),
    })
}

fn groups(api: &Api) -> Result<Vec<Change>> {
    let answer = api.ask(Token::Bot, "usergroups.list", &[("include_users", "true")])?;
    if answer.is_not_offered() {
        return Ok(Vec::new());
    }
    let mut changes = vec![Change::BeginListing(Kind::Group)];
    changes.extend(answer.accepted()?.list("usergroups").iter().map(|group| {
        let (provider_id, name) = (group.text("id").into(), group.text("name").into());
        Change::Group(Group { provider_id, name, addresses: Vec::new(), members: group.texts("users") })
    }));
    changes.push(Change::EndListing(Kind::Group));
    Ok(changes)
}
