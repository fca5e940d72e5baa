//! The workspace's apps and their scopes, worked out from the log of what was added and removed.

use std::collections::BTreeMap;

use postern_plugin_sdk::{Change, Fields, Kind, OAuthGrant, Page, Result};

use crate::{
    api::{self, Api, Token},
    people,
};

const MAX_PAGES: u64 = 10;

pub fn page(api: &Api) -> Result<Page> {
    let mut entries = Vec::new();
    for number in 1..=MAX_PAGES {
        let answer =
            api.ask(Token::Admin, "team.integrationLogs", &[("count", "1000"), ("page", &number.to_string())])?;
        if answer.is_not_offered() {
            return Ok(Page::default());
        }
        let page = answer.accepted()?;
        entries.extend(page.list("logs").iter().filter(|entry| entry.has("app_id")).cloned());
        if page.number("paging/pages") <= Some(number) {
            break;
        }
    }
    entries.reverse();
    entries.sort_by_key(|entry| entry.number("date"));

    let mut apps = BTreeMap::<&str, Option<OAuthGrant>>::new();
    for entry in &entries {
        let (id, change) = (entry.text("app_id"), entry.text("change_type"));
        let app = apps.entry(id).or_default();
        if matches!(change, "removed" | "disabled") {
            *app = None;
            continue;
        }
        let user = Some(people::find(api, entry.text("user_id"))?.party);
        let grant = app.get_or_insert_with(|| OAuthGrant {
            provider_id: id.into(),
            client_id: id.into(),
            app_name: entry.optional("app_type").unwrap_or_else(|| id.into()),
            user,
            granted_at: api::time(entry, "date"),
            ..OAuthGrant::default()
        });
        grant.scopes.extend(entry.text("scope").split(',').filter(|scope| !scope.is_empty()).map(Into::into));
        grant.scopes.sort();
        grant.scopes.dedup();
    }
    let change = |(id, app): (&str, Option<OAuthGrant>)| match app {
        Some(grant) => Change::Grant(Box::new(grant)),
        None => Change::Removed { kind: Kind::Grant, provider_id: id.into() },
    };
    Ok(Page { changes: apps.into_iter().map(change).collect(), ..Page::default() })
}
