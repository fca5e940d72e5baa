//! The team's members, its groups, and the apps that members have linked. Each is listed whole, again and again.

use postern_plugin_sdk::{
    Account, Change, Error, Fields, Group, Hint, Kind, OAuthGrant, Page, Party, Result, Stream, SyncInput, Value, json,
};

use crate::{
    api::{Api, next_cursor},
    check::Grant,
};

const EVERY_SECONDS: u32 = 60 * 60;
const APPS: &str = "team/linked_apps/list_members_linked_apps";
const MEMBERS_AT_ONCE: usize = 100;

pub fn streams(grant: &Grant) -> Vec<Stream> {
    let all = [
        ("members", "Members", "members.read"),
        ("groups", "Groups", "groups.read"),
        ("apps", "Linked apps", "sessions.list"),
    ];
    let allowed = all.into_iter().filter(|(_, _, scope)| grant.has(scope));
    allowed.map(|(id, label, _)| Stream::new(id, label).every(EVERY_SECONDS)).collect()
}

pub fn next_page(api: &Api, input: &SyncInput) -> Result<Page> {
    let (kind, first, further) = match input.stream.id.as_str() {
        "members" => (Kind::User, "team/members/list_v2", "team/members/list/continue_v2"),
        "groups" => (Kind::Group, "team/groups/list", "team/groups/list/continue"),
        _ => (Kind::Grant, APPS, APPS),
    };
    let (answer, mut changes) = match input.read_cursor::<String>()? {
        None => (api.ask(first, json!({}))?, vec![Change::BeginListing(kind)]),
        Some(cursor) => (api.ask(further, json!({ "cursor": cursor }))?, Vec::new()),
    };
    if answer.is_any(&["invalid_cursor", "reset"]) {
        return Err(Error::resync("Dropbox no longer knows the cursor"));
    }
    let page = answer.value()?;
    changes.extend(page.list("members").iter().map(member));
    changes.extend(page.list("groups").iter().map(|group| {
        Change::Stale(Hint::new(Kind::Group, group.text("group_id"), false, json!({ "name": group["group_name"] })))
    }));
    changes.extend(grants(api, page.list("apps"))?);
    let next = next_cursor(&page);
    changes.extend(next.is_none().then_some(Change::EndListing(kind)));
    Page::new(changes, &next, next.is_some())
}

fn member(member: &Value) -> Change {
    let profile = member.at("profile");
    let verified = profile.list("secondary_emails").iter().filter(|alias| alias.flag("is_verified"));
    Change::User(Account {
        provider_id: profile.text("team_member_id").into(),
        name: profile.text("name/display_name").into(),
        addresses: [profile].into_iter().chain(verified).filter_map(|one| one.optional("email")).collect(),
        is_suspended: profile.text("status/.tag") == "suspended",
        is_guest: false,
        is_admin: !member.list("roles").is_empty(),
    })
}

pub fn group(api: &Api, hint: &Hint) -> Result<Vec<Change>> {
    let group = json!({ "group": { ".tag": "group_id", "group_id": hint.provider_id } });
    let pages = api.pages("team/groups/members/list", group)?;
    let members = pages.iter().flat_map(|page| page.list("members"));
    Ok(vec![Change::Group(Group {
        provider_id: hint.provider_id.clone(),
        name: hint.detail.text("name").into(),
        addresses: Vec::new(),
        members: members.filter_map(|member| member.optional("profile/team_member_id")).collect(),
    })])
}

/// In the same order. That of someone who has left is null.
pub fn profiles(api: &Api, members: &[&str]) -> Result<Vec<Value>> {
    let selectors: Vec<_> =
        members.iter().map(|id| json!({ ".tag": "team_member_id", "team_member_id": id })).collect();
    let found = api.call("team/members/get_info_v2", json!({ "members": selectors }))?;
    Ok(found.list("members_info").iter().map(|member| member["profile"].clone()).collect())
}

/// The namespace of a member's own folder.
pub fn home_of(api: &Api, member: &str) -> Result<String> {
    profiles(api, &[member])?.pop().unwrap_or_default().required("member_folder_id")
}

fn grants(api: &Api, members: &[Value]) -> Result<Vec<Change>> {
    let with_apps: Vec<_> = members.iter().filter(|member| !member.list("linked_api_apps").is_empty()).collect();
    let mut changes = Vec::new();
    for some in with_apps.chunks(MEMBERS_AT_ONCE) {
        let ids: Vec<_> = some.iter().map(|member| member.text("team_member_id")).collect();
        for (member, profile) in some.iter().zip(profiles(api, &ids)?) {
            let user = Party {
                id: member.text("team_member_id").into(),
                name: profile.text("name/display_name").into(),
                email: profile.text("email").into(),
            };
            changes.extend(member.list("linked_api_apps").iter().map(|app| grant(app, &user)));
        }
    }
    Ok(changes)
}

/// Dropbox does not tell an app's scopes, only whether it is kept to a folder of its own.
fn grant(app: &Value, user: &Party) -> Change {
    Change::Grant(Box::new(OAuthGrant {
        provider_id: format!("{} {}", app.text("app_id"), user.id),
        client_id: app.text("app_id").into(),
        app_name: app.text("app_name").into(),
        publisher: app.optional("publisher"),
        user: Some(user.clone()),
        scopes: vec![if app.flag("is_app_folder") { "app_folder" } else { "full_dropbox" }.into()],
        granted_at: app.time("linked"),
    }))
}
