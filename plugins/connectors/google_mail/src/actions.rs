//! Quarantine deletes a message, as its user could open it under any label. A restore inserts the host's copy.

use postern_google::{Outcome, check_may_act, scope, send};
use postern_plugin_sdk::{ActInput, ActOutput, Action, Blob, Error, Fields, Piece, Result, Value, host, json, object};

use crate::mailbox::{Mailbox, path_of};

/// Larger mail goes to the upload endpoint.
const MAX_INLINE_BYTES: u64 = 3_000_000;
const COMPARED_BYTES: u64 = 1 << 20;

pub fn act(input: ActInput) -> Result<ActOutput> {
    check_may_act(&input.connection)?;
    let open = |scope| Mailbox::open(&input.connection, &input.stream, scope);
    match input.action {
        Action::PrepareHold { provider_id, .. } => receipt(&open(scope::READ_MAIL)?, &provider_id),
        Action::Hold { provider_id, .. } => delete(&open(scope::DELETE_MAIL)?, &provider_id),
        Action::Restore { receipt, content } => restore(&open(scope::DELETE_MAIL)?, &receipt, content),
        Action::Junk { provider_id } => junk(&open(scope::LABEL_MAIL)?, provider_id),
        _ => Err(Error::invalid("Gmail has no such action")),
    }
}

fn receipt(mailbox: &Mailbox, id: &str) -> Result<ActOutput> {
    let message = mailbox.api.get(&path_of(id), &[("format", "metadata"), ("metadataHeaders", "Message-ID")])?;
    let mut headers = message.list("payload/headers").iter();
    let header = headers.find(|header| header.text("name").eq_ignore_ascii_case("message-id"));
    Ok(ActOutput::receipt(json!({
        "labels": message.list("labelIds"),
        "thread_id": message.at("threadId"),
        "message_id": header.map(|header| header.text("value").trim()),
    })))
}

fn delete(mailbox: &Mailbox, id: &str) -> Result<ActOutput> {
    send(&mailbox.api.request("DELETE", &path_of(id))).found()?;
    match mailbox.outline(id).found() {
        Ok(None) => Ok(ActOutput::default()),
        Ok(Some(_)) => Err(Error::unreachable("Gmail accepted the deletion, but still has the message")),
        // Any other kind of error would tell the host that the message is still in its place.
        Err(error) => Err(Error::unreachable(format!("Gmail did not confirm the deletion: {}", error.message))),
    }
}

fn junk(mailbox: &Mailbox, id: String) -> Result<ActOutput> {
    let change = json!({ "addLabelIds": ["SPAM"], "removeLabelIds": ["INBOX"] });
    let message = send(&mailbox.api.request("POST", &format!("{}/modify", path_of(&id))).json(&change)?)?.value();
    if !message.list("labelIds").contains(&json!("SPAM")) {
        return Err(Error::failed("Gmail did not put the message in Spam"));
    }
    Ok(ActOutput::at(id))
}

fn restore(mailbox: &Mailbox, receipt: &Value, content: Blob) -> Result<ActOutput> {
    if let Some(message) = find_restored(mailbox, receipt.text("message_id"), content)? {
        return Ok(ActOutput::at(mailbox.provider_id(&message)));
    }
    let (existing, mut labels) = (mailbox.labels()?, receipt.texts("labels"));
    labels.retain(|id| existing.iter().any(|label| label.text("id") == id));
    // A thread ends with its last message.
    let message = match insert(mailbox, &labels, receipt.at("thread_id"), content).found()? {
        Some(message) => message,
        None => insert(mailbox, &labels, &Value::Null, content)?,
    };
    message.required("id")?;
    Ok(ActOutput::at(mailbox.provider_id(&message)))
}

/// What an attempt that was cut short has inserted. A sender chooses the Message-ID, so the bytes must agree too.
fn find_restored(mailbox: &Mailbox, message_id: &str, content: Blob) -> Result<Option<Value>> {
    let is_search_syntax = |character: char| !character.is_ascii_graphic() || "\"(){}".contains(character);
    if message_id.is_empty() || message_id.contains(is_search_syntax) {
        return Ok(None);
    }
    let query = [("q", &*format!("rfc822msgid:{message_id}")), ("includeSpamTrash", "true"), ("maxResults", "5")];
    for message in mailbox.api.get("/messages", &query)?.list("messages") {
        if let Some(stored) = mailbox.download(message.text("id"), |request| request).found()?
            && ends_with(stored, content)?
        {
            return Ok(Some(message.clone()));
        }
    }
    Ok(None)
}

/// Gmail may put a header of its own on top of what it is given.
fn ends_with(stored: Blob, content: Blob) -> Result<bool> {
    let Some(added) = stored.size.checked_sub(content.size) else { return Ok(false) };
    for offset in (0..content.size).step_by(COMPARED_BYTES as usize) {
        if stored.read(added + offset, COMPARED_BYTES)? != content.read(offset, COMPARED_BYTES)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn insert(mailbox: &Mailbox, labels: &[String], thread: &Value, content: Blob) -> Result<Value> {
    let fields = Value::Object(object(json!({ "labelIds": labels, "threadId": thread }))).to_string();
    let request = if content.size <= MAX_INLINE_BYTES {
        let (head, tail) = (Piece::Text("{\"raw\":\"".into()), Piece::Text(format!("\",{}", &fields[1..])));
        mailbox.api.request("POST", "/messages").body("application/json", vec![head, Piece::Base64Url(content), tail])
    } else {
        // Random, so that no sender can have put it in the message.
        let boundary: String = host::random(16)?.iter().map(|byte| format!("{byte:02x}")).collect();
        let part = |media_type: &str| format!("--{boundary}\r\nContent-Type: {media_type}\r\n\r\n");
        let head = format!("{}{fields}\r\n{}", part("application/json"), part("message/rfc822"));
        let pieces = vec![Piece::Text(head), Piece::Blob(content), Piece::Text(format!("\r\n--{boundary}--"))];
        let request = mailbox.uploads.request("POST", "/messages").query(&[("uploadType", "multipart")]);
        request.body(&format!("multipart/related; boundary={boundary}"), pieces)
    };
    send(&request.query(&[("internalDateSource", "dateHeader")]))?.json()
}
