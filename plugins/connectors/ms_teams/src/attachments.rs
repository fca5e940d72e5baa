//! A message's files are links into OneDrive or SharePoint.

use postern_microsoft::{Call, drive};
use postern_plugin_sdk::{Change, FetchInput, Fields, Hint, Kind, Result, Value, json};

use crate::{messages, places::Places};

pub fn links(message: &Value) -> impl Iterator<Item = String> {
    let files = message.list("attachments").iter().filter(|one| one["contentType"] == "reference");
    files.filter_map(|file| file.optional("contentUrl"))
}

/// Reads the message again, so that no hint has to keep a link. A file of another organisation is out of reach.
pub fn find(input: &FetchInput) -> Result<Vec<Change>> {
    let Hint { provider_id, is_backfill, .. } = &input.hint;
    let message = messages::request(&input.connection, "GET", provider_id)?.read()?;
    let detail = json!({ "message": provider_id, "chat": Places::new(&input.connection)?.of(&message)?.chat });
    let change_of = |url: String| {
        Ok(match drive::resolve_link(&input.connection, &url)? {
            Some((id, _)) => Change::Stale(Hint::new(Kind::File, id, *is_backfill, detail.clone())),
            None => Change::Skipped {
                provider_id: provider_id.clone(),
                reason: "one of its files has gone, or is in no drive of the organisation".into(),
            },
        })
    };
    links(&message).map(change_of).collect()
}

pub fn fetch(input: &FetchInput) -> Result<Vec<Change>> {
    let Some(mut file) = drive::fetch_file(input, &input.hint.provider_id)? else {
        return Ok(vec![input.hint.removed()]);
    };
    for key in ["message", "chat"] {
        file.detail[key] = input.hint.detail[key].clone();
    }
    file.attached_to = file.detail.optional("message");
    file.chat = serde_json::from_value(file.detail["chat"].clone())?;
    Ok(vec![Change::File(file)])
}
