//! What a user did and what happened to them, newest first.

use std::cmp::Reverse;

use postern_store::{Id, TenantDb, Time, words};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::people;
use crate::{
    error::{Error, Result},
    logins::composed,
    tenants::TenantContext,
};

const PAGE_ROWS: usize = 25;
/// An id's time, as SQL.
const ID_TO_TIME: &str = "/ 2097152";

words! {
    pub enum TimelineTopic {
        Logins = "logins",
        Mail = "mail",
        Files = "files",
        Events = "events",
    }
}

#[derive(Deserialize, IntoParams)]
pub struct TimelineFilter {
    /// All when left out.
    #[param(inline)]
    topic: Option<TimelineTopic>,
    /// With `before_id`, those of the last entry on the page before.
    before: Option<Time>,
    before_id: Option<Id>,
}

#[derive(Serialize, ToSchema)]
pub struct UserTimelineEntry {
    id: Id,
    at: Time,
    /// `login`, `failed_login`, `forwarding`, `received`, `sent`, `file_added`, `file_event` or `event`.
    kind: String,
    app_id: String,
    /// A place, a destination, a subject, a file's name or an event's title.
    title: String,
    /// An address, a sender, or what happened.
    detail: String,
    /// An email's or a file's verdict, an event's state, or why a login failed.
    status: Option<String>,
    /// The email, file or event to open.
    target: Option<Id>,
}

#[derive(Serialize, ToSchema)]
pub struct UserTimeline {
    rows: Vec<UserTimelineEntry>,
    has_more: bool,
}

/// One kind of entry. Its rows are `r`, and `$1` is the user's address.
struct Part {
    topic: TimelineTopic,
    /// From `kind` to `target`.
    columns: &'static str,
    table: &'static str,
    index: Option<&'static str>,
    joins: &'static str,
    filter: &'static str,
    /// Without one, a row's time is that of its id.
    time: Option<&'static str>,
}

const PARTS: [Part; 7] = [
    Part {
        topic: TimelineTopic::Logins,
        columns: "CASE WHEN is_success THEN 'login' ELSE 'failed_login' END, app_id, COALESCE(city || ', ' || country, city, country, ''),
                  COALESCE(ip_address, ''), CASE WHEN NOT is_success THEN failure_reason END, CAST(NULL AS BIGINT)",
        table: "logins",
        index: Some("logins_user"),
        joins: "",
        filter: "user_key = $1",
        time: Some("r.at"),
    },
    Part {
        topic: TimelineTopic::Mail,
        columns: "'forwarding', app_id, destination, COALESCE(ip_address, ''), CAST(NULL AS TEXT), CAST(NULL AS BIGINT)",
        table: "forwardings",
        index: None,
        joins: "",
        filter: "user_key = $1",
        time: Some("r.at"),
    },
    Part {
        topic: TimelineTopic::Mail,
        columns: "'sent', e.app_id, subject, '', e.verdict, r.id",
        table: "emails",
        index: Some("emails_sender"),
        joins: "CROSS JOIN entities e",
        filter: "from_address_fold = $1 AND e.tenant_id = $tenant AND e.id = r.id",
        time: None,
    },
    Part {
        topic: TimelineTopic::Mail,
        columns: "'received', e.app_id, m.subject, m.from_address, e.verdict, r.id",
        table: "(SELECT DISTINCT tenant_id, email_id AS id FROM email_copies WHERE tenant_id = $tenant AND mailbox = $1
                 AND email_id < $4 ORDER BY email_id DESC LIMIT $5)",
        index: None,
        joins: "CROSS JOIN emails m CROSS JOIN entities e",
        filter: "m.tenant_id = $tenant AND m.id = r.id AND e.tenant_id = $tenant AND e.id = r.id",
        time: None,
    },
    Part {
        topic: TimelineTopic::Files,
        columns: "'file_added', r.app_id, f.name, '', e.verdict, r.id",
        table: "items",
        index: Some("items_owner"),
        joins: "CROSS JOIN files f CROSS JOIN entities e",
        filter: "owner_email = $1 AND kind = 'file' AND f.tenant_id = $tenant AND f.id = r.id AND e.tenant_id = $tenant AND e.id = r.id",
        time: Some("COALESCE(r.made_at, e.received_at)"),
    },
    Part {
        topic: TimelineTopic::Files,
        columns: "'file_event', app_id, COALESCE((SELECT MAX(f.name) FROM items i CROSS JOIN files f WHERE i.tenant_id = $tenant
                      AND i.known_as = r.file AND i.app_id = r.app_id AND f.tenant_id = $tenant AND f.id = i.id), ''),
                  description, CAST(NULL AS TEXT),
                  (SELECT MAX(i.id + 0) FROM items i WHERE i.tenant_id = $tenant AND i.known_as = r.file AND i.app_id = r.app_id)",
        table: "file_events",
        index: Some("file_events_user"),
        joins: "",
        filter: "user_key = $1",
        time: None,
    },
    Part {
        topic: TimelineTopic::Events,
        columns: "'event', app_id, title, summary, state, r.id",
        table: "events",
        index: None,
        joins: "",
        filter: "(party_fold = $1 OR entity_type = 'email' AND EXISTS (
                     SELECT 1 FROM email_copies c WHERE c.tenant_id = $tenant AND c.email_id = r.entity_id AND c.mailbox = $1))",
        time: Some("r.seen_at"),
    },
];

type Row = (Id, Time, String, String, String, String, Option<String>, Option<Id>);

pub async fn of_user(
    db: &TenantDb,
    tenant: &TenantContext,
    user: Id,
    filter: TimelineFilter,
    shows_events: bool,
) -> Result<UserTimeline> {
    let address =
        people::find(db, user).await?.and_then(|entry| entry.email).ok_or_else(|| Error::not_found("user"))?;
    let addresses = tenant.directory.addresses_of(&address);
    // The last time that an id can hold, less the one that is added below.
    let before = filter.before.map_or(i64::MAX, |time| time.0).min((1 << 42) - 2);
    let before_id = filter.before_id.unwrap_or(Id(0));
    let last_id = before_id.clamp(Id::first_at(Time(before)), Id::first_at(Time(before + 1)));
    let mut rows = Vec::new();
    for part in &PARTS {
        if filter.topic.is_some_and(|topic| topic != part.topic) || part.topic == TimelineTopic::Events && !shows_events
        {
            continue;
        }
        let table = format!("{} r", part.table);
        let table = part.index.map_or(table.clone(), |index| db.dialect().through_index(&table, index));
        let (at, rest) = match part.time {
            Some(at) => {
                (at.to_owned(), format!("{at} <= $2 AND ({at} < $2 OR r.id < $3) ORDER BY {at} DESC, r.id DESC"))
            }
            None => (format!("r.id {ID_TO_TIME}"), "r.id < $4 ORDER BY r.id DESC".to_owned()),
        };
        let Part { columns, joins, filter, .. } = part;
        let text = format!(
            "SELECT r.id, {at}, {columns} FROM {table} {joins} WHERE r.tenant_id = $tenant AND {filter} AND {rest} LIMIT $5"
        );
        // What came before an alias was known is under that alias.
        for address in &addresses {
            let found: Vec<Row> =
                db.all(composed!(text.clone(), address, before, before_id, last_id, PAGE_ROWS + 1)).await?;
            for (id, at, kind, app_id, title, detail, status, target) in found {
                rows.push(UserTimelineEntry { id, at, kind, app_id, title, detail, status, target });
            }
        }
    }
    rows.sort_by_key(|row| Reverse((row.at, row.id)));
    rows.dedup_by_key(|row| row.id);
    let has_more = rows.len() > PAGE_ROWS;
    rows.truncate(PAGE_ROWS);
    Ok(UserTimeline { rows, has_more })
}
