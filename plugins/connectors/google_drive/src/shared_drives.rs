//! An admin can list shared drives, but only a member can read one.

use postern_google::{Outcome, directory, scope};
use postern_plugin_sdk::{
    Change, Connection, FetchInput, Fields, Hint, Kind, Page, Result, Stream, SyncInput, Value, json,
};

use crate::drive::{ALL_DRIVES, Drive, PERMISSION_FIELDS, path_of};

pub const STREAM: &str = "shared_drives";
const AS_ADMIN: (&str, &str) = ("useDomainAdminAccess", "true");
const BEST_ROLES_FIRST: [&str; 5] = ["organizer", "fileOrganizer", "writer", "commenter", "reader"];

fn as_admin(connection: &Connection) -> Result<Drive> {
    Drive::open(connection, connection.settings.text("admin")?, scope::READ_FILES)
}

pub fn probe(connection: &Connection) -> Result<Value> {
    as_admin(connection)?.api.get("/drives", &[AS_ADMIN, ("pageSize", "1"), ("fields", "drives(id)")])
}

pub fn sync(input: &SyncInput) -> Result<Page> {
    directory::listing(input, Kind::Stream, |token| {
        let query = [AS_ADMIN, ("pageSize", "100"), ("fields", "nextPageToken,drives(id,name)")];
        let page = as_admin(&input.connection)?.api.page("/drives", &query, token)?;
        let hint = |drive: &Value| {
            Change::Stale(Hint::new(Kind::Stream, format!("shared:{}", drive.text("id")), false, drive.clone()))
        };
        Ok((page.list("drives").iter().map(hint).collect(), page))
    })
}

pub fn fetch(FetchInput { connection, hint, .. }: &FetchInput) -> Result<Vec<Change>> {
    let (id, name) = (hint.detail.text("id"), hint.detail.text("name"));
    let Some(user) = member(connection, id)? else {
        let reason = format!("no active user is a member of the shared drive “{name}”");
        return Ok(vec![hint.removed(), Change::Skipped { provider_id: id.into(), reason }]);
    };
    let stream = Stream::new(&hint.provider_id, name).with_detail(json!({ "user": user, "drive_id": id }));
    Ok(vec![Change::Stream(Box::new(stream))])
}

/// The organisation's active user with the most rights in it.
pub fn member(connection: &Connection, drive_id: &str) -> Result<Option<String>> {
    let query = [AS_ADMIN, ALL_DRIVES, PERMISSION_FIELDS, ("pageSize", "100")];
    let members = as_admin(connection)?.api.list(&path_of(drive_id, "/permissions"), &query, "permissions");
    // Another organisation's drive is refused, or hidden.
    let mut members = members.settled()?.unwrap_or_default();
    members.sort_by_key(|member| {
        let rank = BEST_ROLES_FIRST.iter().position(|role| *role == member.text("role"));
        (rank.unwrap_or(usize::MAX), member.text("type") != "user")
    });
    for member in members {
        let people = match member.text("type") {
            "group" => directory::members(connection, member.text("emailAddress"), true).settled()?.unwrap_or_default(),
            _ => vec![json!({ "email": member.at("emailAddress") })],
        };
        for address in people.iter().filter_map(|person| person.optional("email")) {
            if let Some(user) = directory::active_user(connection, &address)? {
                return Ok(Some(user.to_lowercase()));
            }
        }
    }
    Ok(None)
}
