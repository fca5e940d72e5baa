//! File events, from the Management Activity API. It has a token of its own, and lists bundles of records by time.

use postern_plugin_sdk::{
    Change, Connection, Error, ErrorKind, FetchInput, Fields, FileEvent, Hint, HttpRequest, Kind, Page, Party, Result,
    SyncInput, Value,
    host::{self, http},
    json,
    time::{self, DAY, HOUR, MINUTE, Window},
};

use crate::{Call, error_code, failure, path};

const SCOPE: &str = "{activity_url}/.default";
const CONTENT_TYPE: (&str, &str) = ("contentType", "Audit.SharePoint");
const NOT_SUBSCRIBED: [&str; 2] = ["AF20022", "AF20023"];
/// Each is an hour short of Microsoft's limit.
const OLDEST: i64 = 7 * DAY - HOUR;
const WIDEST: i64 = DAY - HOUR;

fn at(method: &str, url: String) -> HttpRequest {
    http::request(method, url).scope(SCOPE).paced("audit", None)
}

fn subscriptions(connection: &Connection, method: &str, call: &str) -> Result<HttpRequest> {
    let (base, tenant) = (connection.settings.text("activity_url")?, connection.settings.text("tenant_id")?);
    let url = format!("{base}/{}", path!("api/v1.0/{}/activity/feed/subscriptions/{}", tenant, call));
    Ok(at(method, url).query(&[("PublisherIdentifier", tenant)]))
}

/// Only a refusal counts against it: an outage of this service must not hold up the drives.
pub fn is_permitted(connection: &Connection) -> Result<bool> {
    Ok(match subscriptions(connection, "GET", "list")?.send() {
        Ok(response) => !matches!(response.status, 401 | 403),
        Err(error) => error.kind != ErrorKind::NeedsPerson,
    })
}

pub fn sync(input: &SyncInput) -> Result<Page> {
    let now = host::now()?;
    let earliest = input.backfill_since.unwrap_or_default().max(now - OLDEST);
    let last = input.read_cursor::<Window>()?.filter(|last| last.from > now - 7 * DAY);
    let mut window = Window::after(last, earliest, 10 * MINUTE, now);
    window.to = window.to.min(window.from + WIDEST);
    let [start, end] = [window.from, window.to + 1000].map(|time| time::format(time).replace('Z', ""));
    let listing = match window.next.take() {
        Some(url) => at("GET", url),
        None => subscriptions(&input.connection, "GET", "content")?.query(&[
            CONTENT_TYPE,
            ("startTime", &start),
            ("endTime", &end),
        ]),
    };
    let mut response = listing.send()?;
    if NOT_SUBSCRIBED.contains(&error_code(&response).as_str()) {
        // It is refused if the other of OneDrive and SharePoint has just started it.
        subscriptions(&input.connection, "POST", "start")?.query(&[CONTENT_TYPE]).attempt()?;
        response = listing.send()?;
    }
    if response.status != 200 {
        return Err(failure(&response));
    }
    let hint_for = |bundle: &Value| {
        Change::Stale(Hint::new(Kind::Other, bundle.text("contentId"), false, json!({ "url": bundle["contentUri"] })))
    };
    window.next = response.header("nextpageuri").map(Into::into);
    let has_more = window.next.is_some() || window.to < now - MINUTE;
    Page::new(response.json::<Vec<Value>>()?.iter().map(hint_for).collect(), &window, has_more)
}

pub fn fetch(input: &FetchInput, workload: &str) -> Result<Vec<Change>> {
    let bundle = at("GET", input.hint.detail.required("url")?).read()?;
    let records = bundle.as_array().ok_or_else(|| Error::failed("the bundle of audit records is no list"))?;
    let wanted = records.iter().filter(|record| record["Workload"] == workload && record["ItemType"] == "File");
    Ok(wanted.filter_map(event_of).map(|event| Change::FileEvent(Box::new(event))).collect())
}

fn event_of(record: &Value) -> Option<FileEvent> {
    let (operation, user) = (record.optional("Operation")?, record.text("UserId").to_lowercase());
    // A guest who came by a link has a prefix, and the service's own accounts have no real address.
    let user = match user.trim_start_matches("urn:spo:guest#") {
        email if email.contains('@') && email != "app@sharepoint" => Party { email: email.into(), ..Party::default() },
        name => Party { name: name.into(), ..Party::default() },
    };
    Some(FileEvent {
        provider_id: record.optional("Id")?,
        file: record.optional("ListItemUniqueId")?.to_lowercase(),
        // In UTC, without saying so.
        at: time::parse(&format!("{}Z", record.text("CreationTime").trim_end_matches('Z')))?,
        user,
        description: describe(&operation).into(),
        event_type: operation,
        ip_address: record.optional("ClientIP"),
    })
}

fn describe(operation: &str) -> &str {
    match operation {
        "FileAccessed" | "FileAccessedExtended" | "FilePreviewed" => "Opened it",
        "FileDownloaded" | "FileSyncDownloadedFull" => "Downloaded it",
        "FileUploaded" | "FileSyncUploadedFull" => "Uploaded it",
        "FileModified" | "FileModifiedExtended" => "Changed it",
        "FileRenamed" => "Renamed it",
        "FileMoved" => "Moved it",
        "FileCopied" => "Copied it",
        "FileDeleted" | "FileRecycled" => "Deleted it",
        "FileRestored" => "Restored it from the recycle bin",
        "FileMalwareDetected" => "Microsoft found malware in it",
        "AnonymousLinkCreated" => "Made a public link",
        "AnonymousLinkUsed" => "Used its public link",
        "AnonymousLinkRemoved" => "Removed a public link",
        "CompanyLinkCreated" => "Made a link for the organisation",
        "SharingSet" | "SharingInvitationCreated" | "SecureLinkCreated" | "AddedToSecureLink" => "Shared it",
        "SharingRevoked" | "RemovedFromSecureLink" => "Took somebody's access away",
        other => other,
    }
}
