//! What one event of the team's log tells.

use postern_plugin_sdk::{Change, Fields, FileEvent, Hint, Kind, Party, Result, SignIn, Value, json};

use crate::{
    linkers,
    walk::{self, Purpose},
};

/// How the types of the sharing events end that change nobody's access.
const USES: [&str; 4] = ["_view", "_download", "_copy", "_request_access"];
/// Words in the types of those that only take some away.
const NARROWS: [&str; 6] = ["remove", "disable", "unshare", "relinquish", "leave", "decline"];

/// FNV-1a. Events have no id, and a path can be too long for one.
pub fn digest(value: &Value) -> String {
    const BASIS: u128 = 0x6c62272e07bb014262b821756295c58d;
    const PRIME: u128 = 0x1000000000000000000013b;
    let hash = value.to_string().bytes().fold(BASIS, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME));
    format!("{hash:032x}")
}

fn party(user: &Value) -> Party {
    let id = user.optional("team_member_id").or_else(|| user.optional("account_id")).unwrap_or_default();
    Party { id, name: user.text("display_name").into(), email: user.text("email").into() }
}

fn actor_of(event: &Value) -> Party {
    party(&event["actor"][event.text("actor/.tag")])
}

pub fn changes(event: &Value, is_history: bool) -> Result<Vec<Change>> {
    let Some(at) = event.time("timestamp") else { return Ok(Vec::new()) };
    let (category, event_type) = (event.text("event_category/.tag"), event.text("event_type/.tag"));
    if category == "logins" {
        return Ok(Vec::from_iter(sign_in(event, at)));
    }
    let mut changes = Vec::new();
    for asset in event.list("assets") {
        let id = asset.optional("file_id").map(|id| format!("id:{}", id.trim_start_matches("id:")));
        if category == "sharing" {
            changes.extend(sharing_hint(event, asset, id.as_deref(), is_history)?);
        }
        if let Some(file) = id.filter(|_| asset.text(".tag") == "file") {
            changes.push(Change::FileEvent(Box::new(FileEvent {
                provider_id: digest(&json!([event, file])),
                file,
                at,
                user: actor_of(event),
                event_type: event_type.into(),
                description: event.text("event_type/description").into(),
                ip_address: event.optional("origin/geo_location/ip_address"),
            })));
        }
    }
    Ok(changes)
}

/// A change of sharing does not move a folder's cursor.
fn sharing_hint(event: &Value, asset: &Value, id: Option<&str>, is_history: bool) -> Result<Option<Change>> {
    let event_type = event.text("event_type/.tag");
    let has_any = |wanted: &[&str]| event_type.split('_').any(|word| wanted.contains(&word));
    // Taking away an expiry or a password widens access.
    let narrows = has_any(&NARROWS) && !has_any(&["expiry", "expiration", "password"]);
    if USES.iter().any(|end| event_type.ends_with(end)) || narrows && is_history {
        return Ok(None);
    }
    let namespace = asset.optional("path/namespace_relative/ns_id");
    let is_file = asset.text(".tag") == "file";
    let linked = if is_file { id } else { namespace.as_deref() };
    let member = event["actor"][event.text("actor/.tag")].optional("team_member_id");
    if let Some((linked, member)) = linked.zip(member).filter(|_| has_any(&["link"]) && !narrows) {
        linkers::remember(linked, &member)?;
    }
    let relative = asset.text("path/namespace_relative/relative_path").trim_end_matches('/');
    let path = namespace.as_ref().map(|namespace| format!("ns:{namespace}{relative}"));
    Ok(match asset.text(".tag") {
        "file" => id.map(|id| Change::Stale(Hint::new(Kind::File, id, is_history, json!({ "namespace": namespace })))),
        "folder" if narrows && path.is_some() => path.map(|path| walk::hint(Purpose::Known, &path, false)),
        "folder" => id.or(path.as_deref()).map(|folder| walk::hint(Purpose::All, folder, is_history)),
        _ => None,
    })
}

fn sign_in(event: &Value, at: i64) -> Option<Change> {
    let is_success = match event.text("event_type/.tag") {
        "login_success" => true,
        "login_fail" => false,
        _ => return None,
    };
    let place = event.at("origin/geo_location");
    Some(Change::SignIn(Box::new(SignIn {
        provider_id: digest(event),
        at,
        user: [party(event.at("context")), actor_of(event)].into_iter().find(|user| !user.email.is_empty())?,
        is_success,
        failure_reason: event.optional("details/error_details/user_friendly_message"),
        ip_address: place.optional("ip_address"),
        city: place.optional("city"),
        region: place.optional("region"),
        country: place.optional("country"),
        ..SignIn::default()
    })))
}
