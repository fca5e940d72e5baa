//! The Reports API's logs. They have no cursor, and records come late, so they are read in windows that overlap.

use postern_google::{Api, scope};
use postern_plugin_sdk::{
    Change, Connection, Fields, FileEvent, Forwarding, Page, Party, Result, SignIn, SyncInput, Value, host,
    time::{self, DAY, HOUR, MINUTE, Window},
};

pub const SIGN_INS: &str = "sign_ins";
pub const FILE_EVENTS: &str = "file_events";
const KEPT_FOR: i64 = 180 * DAY;
const OVERLAP: i64 = 2 * HOUR;

pub fn api(connection: &Connection) -> Result<Api> {
    Api::as_admin(connection, "admin_url", "/admin/reports/v1/activity/users", scope::AUDIT)
}

pub fn probe(connection: &Connection, application: &str) -> Result<Value> {
    api(connection)?.get(&format!("/all/applications/{application}"), &[("maxResults", "1")])
}

pub fn sync(input: &SyncInput, application: &str) -> Result<Page> {
    let now = host::now()?;
    let earliest = input.backfill_since.unwrap_or(0).max(now - KEPT_FOR);
    let window = Window::after(input.read_cursor()?, earliest, OVERLAP, now);
    // Google refuses an empty period.
    let (start, end) = (time::format(window.from.min(window.to - MINUTE)), time::format(window.to));
    let query = [("startTime", &*start), ("endTime", &end), ("maxResults", "1000")];
    let path = format!("/all/applications/{application}");
    let page = api(&input.connection)?.page(&path, &query, window.next.as_deref())?;
    let changes = page.list("items").iter().filter(|record| record.time("id/time").is_some()).flat_map(changes_in);
    let window = Window { next: page.optional("nextPageToken"), ..window };
    Page::new(changes.collect(), &window, window.next.is_some())
}

/// Its one value, or the first of several.
pub fn parameter(event: &Value, name: &str) -> Option<String> {
    let found = event.list("parameters").iter().find(|parameter| parameter.text("name") == name)?;
    found.optional("value").or_else(|| found.texts("multiValue").into_iter().next())
}

pub fn changes_in(record: &Value) -> Vec<Change> {
    let read = match record.text("id/applicationName") {
        "login" => account_event,
        "drive" => file_event,
        _ => return Vec::new(),
    };
    record.list("events").iter().filter_map(|event| read(record, event)).collect()
}

fn actor(record: &Value) -> Party {
    Party { id: record.text("actor/profileId").into(), email: record.text("actor/email").into(), ..Party::default() }
}

/// Different records can share their time and qualifier.
fn key(record: &Value, event: &Value, whom: &str) -> String {
    [record.text("id/time"), record.text("id/uniqueQualifier"), event.text("name"), whom].join(" ")
}

fn account_event(record: &Value, event: &Value) -> Option<Change> {
    let affected = parameter(event, "affected_email_address").map(|email| Party { email, ..Party::default() });
    let user = affected.unwrap_or_else(|| actor(record));
    let (provider_id, at) = (key(record, event, &user.email), record.time("id/time").unwrap_or_default());
    let ip_address = record.optional("ipAddress");
    // Challenges and verifications are steps of a sign-in that has a record of its own.
    let (is_success, failure_reason) = match event.text("name") {
        "login_success" => (true, None),
        "login_failure" => (false, parameter(event, "login_failure_type")),
        "suspicious_login" => (false, Some("Blocked as suspicious".into())),
        "email_forwarding_out_of_domain" => {
            let to = parameter(event, "email_forwarding_destination_address").unwrap_or_default();
            return Some(Change::Forwarding(Forwarding { provider_id, at, user, to, ip_address }));
        }
        _ => return None,
    };
    let (country, region) = (record.optional("networkInfo/regionCode"), record.optional("networkInfo/subdivisionCode"));
    let sign_in =
        SignIn { provider_id, at, user, is_success, failure_reason, ip_address, country, region, ..SignIn::default() };
    Some(Change::SignIn(Box::new(sign_in)))
}

fn file_event(record: &Value, event: &Value) -> Option<Change> {
    let is_side_effect = |one: &Value| one.text("name") == "primary_event" && !one.flag("boolValue");
    let file = parameter(event, "doc_id").filter(|_| !event.list("parameters").iter().any(is_side_effect))?;
    let target = parameter(event, "target_user").unwrap_or_default();
    let new_value = parameter(event, "new_value").unwrap_or_default().replace('_', " ");
    let description = match event.text("name") {
        "create" | "upload" => "Created it".into(),
        "view" | "preview" => "Viewed it".into(),
        "edit" => "Edited it".into(),
        "download" => "Downloaded it".into(),
        "print" => "Printed it".into(),
        "rename" => "Renamed it".into(),
        "move" => "Moved it".into(),
        "trash" => "Put it in the trash".into(),
        "untrash" => "Took it out of the trash".into(),
        "delete" => "Deleted it".into(),
        "change_user_access" => format!("Set the access of {target} to “{new_value}”"),
        "change_document_visibility" => format!("Set its visibility to “{new_value}”"),
        other => other.replace('_', " "),
    };
    Some(Change::FileEvent(Box::new(FileEvent {
        provider_id: key(record, event, &target),
        file,
        at: record.time("id/time")?,
        user: actor(record),
        event_type: event.text("name").into(),
        description,
        ip_address: record.optional("ipAddress"),
    })))
}
