//! Reads one message.

use postern_google::scope;
use postern_plugin_sdk::{Change, EmailUpdate, FetchInput, Fields, NewEmail, Result, Value, json, object};

use crate::mailbox::Mailbox;

/// Gmail has no folders. The first of these labels that a message has stands for one.
const FOLDERS: [(&str, &str); 4] = [("TRASH", "Trash"), ("SPAM", "Spam"), ("INBOX", "Inbox"), ("SENT", "Sent")];

pub fn fetch(input: &FetchInput) -> Result<Vec<Change>> {
    let mailbox = Mailbox::open(&input.connection, &input.stream, scope::READ_MAIL)?;
    let provider_id = input.hint.provider_id.clone();
    let message = mailbox.outline(&provider_id)?;
    let labels = message.texts("labelIds");
    let has = |wanted: &str| labels.iter().any(|label| label == wanted);
    let received_at = message.number("internalDate").map(|time| time as i64);
    // A new label does not make old mail new.
    let is_backfill = !input.hint.detail.flag("is_new");
    let is_too_old = is_backfill && received_at.zip(input.backfill_since).is_some_and(|(at, since)| at < since);
    if input.known.is_none() && (has("DRAFT") || has("CHAT") || is_too_old) {
        return Ok(Vec::new());
    }

    let folder_name = Some(FOLDERS.iter().find(|(label, _)| has(label)).map_or("All Mail", |(_, name)| name).into());
    let particulars = object(json!({
        "mailbox": mailbox.api.user,
        "labels": label_names(&mailbox, &labels)?,
        "category": labels.iter().find_map(|label| label.strip_prefix("CATEGORY_")).map(str::to_lowercase),
        "gmail_id": message.at("id"),
        "thread_id": message.at("threadId"),
    }));
    if input.known.is_some() {
        return Ok(vec![Change::EmailUpdate(EmailUpdate { provider_id, folder_name, particulars })]);
    }
    if let Some(size) = message.number("sizeEstimate").filter(|size| *size > input.max_bytes) {
        let reason = format!("it has {size} bytes, and the limit for an email is {}", input.max_bytes);
        return Ok(vec![Change::Skipped { provider_id, reason }]);
    }

    // Old mail must leave some of the user's quota to new mail and to actions.
    let pace = input.connection.settings.number("backfill_per_minute")?.clamp(1, 1_000_000) as u32;
    let content = mailbox.download(&provider_id, |request| match input.hint.is_backfill {
        true => request.paced(format!("the old mail of {}", mailbox.api.user), Some(pace)),
        false => request,
    })?;
    Ok(vec![Change::Email(NewEmail { provider_id, content, received_at, is_backfill, folder_name, particulars })])
}

/// The ids of the system's labels are their names.
fn label_names(mailbox: &Mailbox, ids: &[String]) -> Result<Vec<String>> {
    let all = if ids.iter().any(|id| id.starts_with("Label_")) { mailbox.labels()? } else { Vec::new() };
    let name = |id: &String| {
        let label: Option<&Value> = all.iter().find(|label| label.text("id") == id);
        label.and_then(|label| label.optional("name")).unwrap_or_else(|| id.clone())
    };
    Ok(ids.iter().filter(|id| *id != "UNREAD" && !id.starts_with("CATEGORY_")).map(name).collect())
}
