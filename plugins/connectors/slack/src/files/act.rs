//! Quarantine and public links. Slack can only delete a file for good, so a restore is a new upload by the bot.

use postern_plugin_sdk::{
    ActOutput, Blob, Error, ErrorKind, Fields, Piece, Result, StateOp, Target, Value,
    host::{self, http},
    json,
};
use serde::{Deserialize, Serialize};

use super::sharing::{self, Share};
use crate::{
    api::{Api, Token},
    chat,
};

#[derive(Serialize, Deserialize)]
struct Receipt {
    id: String,
    name: String,
    title: String,
    shares: Vec<Share>,
}

/// `None` if it is gone.
fn look(api: &Api, id: &str) -> Result<Option<Value>> {
    match super::info(api, id) {
        Err(error) if error.kind == ErrorKind::Gone => Ok(None),
        file => file.map(Some),
    }
}

fn check_saved(file: &Value, target: &Target) -> Result<()> {
    if target.saved_version == Some(super::version(file)) {
        return Ok(());
    }
    Err(Error::failed("Slack would delete it for good, and the portal has no copy of it as it is now"))
}

pub fn prepare(api: &Api, id: &str, target: &Target) -> Result<ActOutput> {
    let file = super::info(api, id)?;
    check_saved(&file, target)?;
    let (name, title) = (file.optional("name").unwrap_or_else(|| id.into()), file.text("title").into());
    Ok(ActOutput::receipt(json!(Receipt { id: id.into(), name, title, shares: sharing::shares(&file) })))
}

pub fn remove(api: &Api, id: &str, target: &Target, receipt: Value) -> Result<ActOutput> {
    let Receipt { shares, .. } = serde_json::from_value(receipt)?;
    if let Some(file) = look(api, id)? {
        check_saved(&file, target)?;
        let answer = api.ask(Token::Admin, "files.delete", &[("file", id)])?;
        if answer.code() != "file_deleted" {
            answer.accepted()?;
        }
        if let Some(first) = shares.first() {
            chat::act::post_notice(api, &first.channel, first.thread.as_deref().unwrap_or_default());
        }
    }
    let note = "Slack has deleted it. A restore uploads the portal's copy as the bot, under a new address.";
    Ok(ActOutput { note: Some(note.into()), ..ActOutput::default() })
}

pub fn restore(api: &Api, receipt: Value, content: Blob) -> Result<ActOutput> {
    let receipt: Receipt = serde_json::from_value(receipt)?;
    let key = format!("uploaded/{}", receipt.id);
    let earlier = host::state(&[StateOp::Get { key: key.clone() }])?.pop().unwrap_or_default();
    // A hold that was cut short may have left the file, and a restore that was cut short its copy.
    for id in [receipt.id.as_str()].into_iter().chain(earlier.as_str()) {
        if look(api, id)?.is_some_and(|file| receipt.shares.is_empty() || !sharing::shares(&file).is_empty()) {
            return Ok(ActOutput::at(id));
        }
    }
    let slot =
        api.call("files.getUploadURLExternal", &[("filename", &receipt.name), ("length", &content.size.to_string())])?;
    let id = slot.required("file_id")?;
    http::post(slot.required("upload_url")?)
        .body("application/octet-stream", vec![Piece::Blob(content)])
        .send()?
        .success()?;
    host::state(&[StateOp::Set { key, value: json!(id) }])?;

    let files = json!([{ "id": id, "title": receipt.title }]).to_string();
    let channels: Vec<_> = receipt.shares.iter().map(|share| share.channel.as_str()).collect();
    let (field, thread) = match &receipt.shares[..] {
        [only] => ("channel_id", only.thread.as_deref().unwrap_or_default()),
        _ => ("channels", ""),
    };
    api.call(
        "files.completeUploadExternal",
        &[("files", &files), (field, &channels.join(",")), ("thread_ts", thread)],
    )?;
    let note = "It is back as a new file of the bot's. Links to the old one, a public one too, stay dead.";
    Ok(ActOutput { note: Some(note.into()), ..ActOutput::at(id) })
}

pub fn revoke(api: &Api, id: &str, permission_id: &str) -> Result<ActOutput> {
    if permission_id != sharing::PUBLIC_LINK {
        return Err(Error::failed("Slack cannot take a file out of a channel"));
    }
    if super::info(api, id)?.flag("public_url_shared") {
        api.ask(Token::Admin, "files.revokePublicURL", &[("file", id)])?.accepted()?;
    }
    Ok(ActOutput::default())
}
