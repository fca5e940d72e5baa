//! An Enterprise organisation's audit log: failed sign-ins and file events. It refuses with real HTTP statuses.

use postern_plugin_sdk::{
    Change, Error, Fields, FileEvent, Page, Party, Result, SignIn, SyncInput, Value,
    host::{self, http},
    time::{HOUR, Window},
};

use crate::api::{self, Api, Arguments};

/// Successes come from the access log, which also says where they were.
const FAILED_SIGN_IN: &str = "user_login_failed";
const FILE_ACTIONS: [(&str, &str); 5] = [
    ("file_uploaded", "Uploaded it"),
    ("file_downloaded", "Downloaded it"),
    ("file_shared", "Shared it in a channel"),
    ("file_public_link_created", "Made a public link"),
    ("file_public_link_revoked", "Removed its public link"),
];

pub fn ask(api: &Api, arguments: &Arguments) -> Result<Value> {
    let url = format!("{}/audit/v1/logs", api.settings.text("audit_url")?);
    let response = http::get(url).query(arguments).scope("audit").paced("audit", None).send()?;
    let body = response.value();
    match (response.status, body.text("error")) {
        (_, "invalid_cursor") => Err(Error::resync("the audit log's cursor has expired")),
        (400..=403, code) => Err(Error::needs_person(format!(
            "Slack answered {code}; it needs an Enterprise plan, and an organisation owner's token with auditlogs:read"
        ))),
        _ => response.success().map(|_| body),
    }
}

pub fn next_page(api: &Api, input: &SyncInput) -> Result<Page> {
    let mut window = Window::after(input.read_cursor()?, input.backfill_since.unwrap_or(0), HOUR, host::now()?);
    let actions = format!("{FAILED_SIGN_IN},{}", FILE_ACTIONS.map(|(action, _)| action).join(","));
    let [oldest, latest] = [window.from, window.to].map(|time| (time / 1000).to_string());
    let cursor = window.next.take().unwrap_or_default();
    let page = ask(
        api,
        &[("action", &actions), ("oldest", &oldest), ("latest", &latest), ("limit", "1000"), ("cursor", &cursor)],
    )?;
    window.next = api::next_cursor(&page);
    Page::new(page.list("entries").iter().filter_map(change).collect(), &window, window.next.is_some())
}

fn change(entry: &Value) -> Option<Change> {
    let (provider_id, at, action) = (entry.optional("id")?, api::time(entry, "date_create")?, entry.text("action"));
    let (actor, ip_address) = (entry.at("actor/user"), entry.optional("context/ip_address"));
    let user =
        Party { id: actor.text("id").into(), name: actor.text("name").into(), email: actor.text("email").into() };
    if action == FAILED_SIGN_IN {
        let (application, user_agent) = (Some("Slack".into()), entry.optional("context/ua"));
        let failure = SignIn { provider_id, at, user, ip_address, application, user_agent, ..SignIn::default() };
        return Some(Change::SignIn(Box::new(failure)));
    }
    let description = FILE_ACTIONS.iter().find(|(known, _)| *known == action)?.1.into();
    let (file, event_type) = (entry.optional("entity/file/id")?, action.into());
    Some(Change::FileEvent(Box::new(FileEvent { provider_id, file, at, user, event_type, description, ip_address })))
}
