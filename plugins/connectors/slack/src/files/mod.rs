//! Files: their content, and who can reach them.

pub mod act;
pub mod listing;
mod sharing;

use postern_plugin_sdk::{
    Change, CloudFile, Error, ErrorKind, FetchInput, Fields, FileContent, Result, Save, Value, host::http, json, object,
};

use crate::{
    api::{self, Api},
    channels::Channel,
    chat, people,
};

fn info(api: &Api, id: &str) -> Result<Value> {
    let file = api.call("files.info", &[("file", id)])?["file"].take();
    if file.text("mode") == "tombstone" { Err(Error::gone("the file has been deleted")) } else { Ok(file) }
}

fn updated_at(file: &Value) -> Option<i64> {
    ["created", "updated", "edit_timestamp"].iter().filter_map(|path| api::time(file, path)).max()
}

/// Slack gives no digest.
fn version(file: &Value) -> String {
    format!("{}-{}", updated_at(file).unwrap_or(0), file.number("size").unwrap_or(0))
}

pub fn read(api: &Api, id: &str, input: &FetchInput) -> Result<Change> {
    let file = info(api, id)?;
    let (shares, owner) = (sharing::shares(&file), people::find(api, file.text("user"))?);
    let channels = shares.iter().map(|share| Channel::read(api, &share.channel)).collect::<Result<Vec<_>>>()?;
    let first = shares.iter().zip(&channels).next();
    Ok(Change::File(Box::new(CloudFile {
        provider_id: id.into(),
        version: version(&file),
        name: file.optional("name").or(file.optional("title")).unwrap_or_else(|| id.into()),
        mime_type: file.text("mimetype").into(),
        size: file.number("size").unwrap_or(0),
        url: file.optional("permalink"),
        folder_name: first.map(|(_, channel)| channel.name.clone()),
        created_at: api::time(&file, "created"),
        updated_at: updated_at(&file),
        permissions: sharing::permissions(api, &file, &owner, &channels)?,
        owner: owner.party,
        places: shares.iter().map(|share| share.channel.clone()).collect(),
        chat: first.map(|(share, channel)| channel.place(share.thread.clone())),
        attached_to: first.and_then(|(share, channel)| Some(chat::id_of(&channel.id, share.ts.as_ref()?))),
        particulars: object(json!({
            "type": file.optional("pretty_type"),
            "channels": channels.iter().take(50).map(|channel| &channel.name).collect::<Vec<_>>(),
            "is_shared": channels.iter().any(|channel| channel.is_shared),
            "has_public_link": file.flag("public_url_shared"),
            "stored_at": file.optional("external_type"),
        })),
        content: content(&file, input)?,
        ..CloudFile::default()
    })))
}

fn content(file: &Value, input: &FetchInput) -> Result<FileContent> {
    let unavailable = |why: &str| Ok(FileContent::Unavailable(why.into()));
    let size = file.number("size").unwrap_or(0);
    let url = match file.optional("url_private_download") {
        _ if file.flag("is_external") => return unavailable("It is a link to another service, and Slack has no copy."),
        _ if file.text("mode") == "hidden_by_limit" => {
            return unavailable("Slack's free plan hides files of this age.");
        }
        _ if input.has_version(&version(file)) => return Ok(FileContent::Unchanged),
        _ if size > input.max_bytes => return Ok(FileContent::TooLarge),
        Some(url) => url,
        None => return unavailable("Slack offers no download of it."),
    };
    let response = match http::get(url).save(Save::Blob).send() {
        Err(error) if error.kind == ErrorKind::Denied => return unavailable("Its download leads away from Slack."),
        Ok(refused) if (400..500).contains(&refused.status) => {
            return unavailable(&format!("Slack answered {} to its download.", refused.status));
        }
        response => response?.success()?,
    };
    match response.blob {
        Some(blob) if blob.size == size => Ok(FileContent::Bytes(blob)),
        // A download that Slack refuses ends in its sign-in page, with status 200.
        _ => unavailable("Slack sent something of another size in its place, such as its sign-in page."),
    }
}

/// Each kind of link to a file has the file's id in its path.
pub fn behind_link(api: &Api, input: &FetchInput) -> Result<Vec<Change>> {
    let is_id = |part: &&str| {
        part.len() >= 9
            && part.starts_with('F')
            && part.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    };
    let Some(id) = input.hint.provider_id.split(['/', '-', '?', '#']).find(is_id) else { return Ok(Vec::new()) };
    match read(api, id, input) {
        Err(error) if matches!(error.kind, ErrorKind::Gone | ErrorKind::Failed) => Ok(Vec::new()),
        file => Ok(vec![file?]),
    }
}
