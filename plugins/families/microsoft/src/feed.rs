//! Turns Graph's lists, delta queries and logs into pages.

use postern_plugin_sdk::{
    Change, Error, Fields, HttpRequest, HttpResponse, Kind, Page, Result, SyncInput, Value, host,
    time::{self, Window},
};
use serde::{Deserialize, Serialize};

use crate::{Roles, error_code, failure};

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    link: Option<String>,
    /// Whether a delta query has been through its first round.
    is_following: bool,
    /// Whether the log has been told that the source is closed to the application.
    is_closed: bool,
}

pub struct Batch<'a> {
    pub entries: &'a [Value],
    /// Whether these are what was there, rather than what has changed.
    pub is_first_round: bool,
    pub roles: Roles,
}

/// The next page of a delta query, or of a list that is read anew each time. What a whole round does not name, of the
/// `listed` kinds, is removed.
pub fn follow(
    input: &SyncInput,
    first: HttpRequest,
    listed: &[Kind],
    changes_of: impl FnOnce(Batch) -> Result<Vec<Change>>,
) -> Result<Page> {
    let cursor: Cursor = input.read_cursor()?.unwrap_or_default();
    let response = send(first, cursor.link.as_deref())?;
    if is_closed(&response) {
        let reason = format!("it does not exist, or is closed to the application ({})", failure(&response));
        let notice = (!cursor.is_closed).then(|| Change::Skipped { provider_id: input.stream.id.clone(), reason });
        return Page::new(notice.into_iter().collect(), &Cursor { is_closed: true, ..cursor }, false);
    }
    let page = body(&response)?;
    let (next, delta) = (page.optional("@odata.nextLink"), page.optional("@odata.deltaLink"));
    let (is_first_round, has_more) = (!cursor.is_following, next.is_some());
    let mut changes = Vec::new();
    if cursor.link.is_none() {
        changes.extend(listed.iter().copied().map(Change::BeginListing));
    }
    changes.extend(changes_of(Batch { entries: page.list("value"), is_first_round, roles: Roles(response.granted) })?);
    if is_first_round && !has_more {
        changes.extend(listed.iter().copied().map(Change::EndListing));
    }
    let is_following = delta.is_some() || cursor.is_following && has_more;
    Page::new(changes, &Cursor { link: next.or(delta), is_following, is_closed: false }, has_more)
}

/// The next page of a log that is read by time. `request_for` is given the start and the end of a window.
pub fn by_time(
    input: &SyncInput,
    (earliest, overlap): (i64, i64),
    request_for: impl FnOnce(String, String) -> HttpRequest,
    changes_of: impl FnOnce(Batch) -> Result<Vec<Change>>,
) -> Result<Page> {
    let window = Window::after(input.read_cursor()?, earliest, overlap, host::now()?);
    // Times go out in whole seconds, so the end is rounded up.
    let first = request_for(time::format(window.from), time::format(window.to + 1000));
    let response = send(first, window.next.as_deref())?;
    let page = body(&response)?;
    let is_first_round = window.from <= earliest;
    let changes = changes_of(Batch { entries: page.list("value"), is_first_round, roles: Roles(response.granted) })?;
    let next = page.optional("@odata.nextLink");
    let has_more = next.is_some();
    Page::new(changes, &Window { next, ..window }, has_more)
}

/// A link holds the query's options, but the headers have to be sent again.
fn send(first: HttpRequest, link: Option<&str>) -> Result<HttpResponse> {
    let Some(link) = link else { return first.send() };
    let response = HttpRequest { url: link.into(), ..first }.send()?;
    let code = if response.status < 300 { String::new() } else { error_code(&response).to_lowercase() };
    if response.status == 410 || ["syncstate", "resync", "expiredpagetoken"].iter().any(|word| code.contains(word)) {
        return Err(Error::resync("Microsoft no longer knows the cursor"));
    }
    Ok(response)
}

/// As for a user without a mailbox or a drive, a mailbox that is fenced off, or a locked site.
fn is_closed(response: &HttpResponse) -> bool {
    matches!(response.status, 404 | 423) || response.status == 403 && !error_code(response).starts_with("Auth")
}

/// Anything but a list must not pass for an empty one, which would remove all that was listed before.
fn body(response: &HttpResponse) -> Result<Value> {
    match response.value() {
        _ if response.status >= 300 => Err(failure(response)),
        page if page.at("value").is_array() => Ok(page),
        _ => Err(Error::unreachable("Microsoft's answer holds no list")),
    }
}
