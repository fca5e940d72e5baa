//! The mail in one folder.

use postern_microsoft::{Call, directory, error_code, failure, feed, path, split_id};
use postern_plugin_sdk::{
    Change, EmailUpdate, FetchInput, Fields, Hint, Kind, NewEmail, Page, Result, Save, SyncInput, Value, json, object,
};

use crate::mailbox::Mailbox;

const FIELDS: &str = "parentFolderId,receivedDateTime,isDraft,isRead,importance,inferenceClassification,\
                      categories,internetMessageHeaders";
/// Exchange will never be able to rebuild such a message.
const BROKEN: [&str; 3] = ["ErrorCorruptData", "ErrorInvalidRecipients", "ErrorMimeContentConversionFailed"];
/// A deleted message can keep its id in these, where no stream follows it.
const BINS: [&str; 2] = ["recoverableitemsdeletions", "recoverableitemspurges"];

fn is_wanted(message: &Value, since: Option<i64>) -> bool {
    !message.flag("isDraft") && message.time("receivedDateTime").is_none_or(|received| Some(received) >= since)
}

/// A removal is hinted too, as a move looks the same, even one there and back.
pub fn sync(input: &SyncInput, folder: &str) -> Result<Page> {
    let (mailbox, folder) = Mailbox::of(&input.connection, folder)?;
    // The period is applied here, since a delta query with a filter ends after 5,000 messages.
    let first = mailbox.select(&path!("mailFolders/{}/messages/delta", folder), "receivedDateTime,isDraft");
    feed::follow(input, first, &[], |batch| {
        let hint_for = |message: &Value| {
            let id = format!("{}/{}", mailbox.user, message.text("id"));
            Change::Stale(Hint::new(Kind::Email, id, batch.is_first_round, Value::Null))
        };
        Ok(batch.entries.iter().filter(|message| is_wanted(message, input.backfill_since)).map(hint_for).collect())
    })
}

pub fn fetch(input: &FetchInput) -> Result<Vec<Change>> {
    let provider_id = input.hint.provider_id.clone();
    let (mailbox, id) = Mailbox::of(&input.connection, &input.hint.provider_id)?;
    let (_, folder) = split_id(directory::route(&input.stream).1)?;
    let message = mailbox.select(&path!("messages/{}", id), FIELDS).read()?;
    if message.text("parentFolderId") != folder {
        let is_gone = input.known.is_some() && is_bin(&mailbox, message.text("parentFolderId"))?;
        return Ok(is_gone.then(|| input.hint.removed()).into_iter().collect());
    }
    let particulars = object(json!({
        "is_read": message["isRead"],
        "importance": message["importance"],
        "inbox_tab": message["inferenceClassification"],
        "categories": message["categories"],
        "labels": input.wants_labels.then(|| labels(&message)),
    }));
    if input.known.is_some() {
        return Ok(vec![Change::EmailUpdate(EmailUpdate { provider_id, folder_name: None, particulars })]);
    }
    if !is_wanted(&message, input.backfill_since) {
        return Ok(Vec::new());
    }
    let response = mailbox.request("GET", &path!("messages/{}/$value", id)).save(Save::Blob).send()?;
    match response.blob {
        Some(content) => {
            let email = NewEmail::new(provider_id, content, message.time("receivedDateTime"), input.hint.is_backfill);
            Ok(vec![Change::Email(NewEmail { particulars, ..email })])
        }
        None if BROKEN.contains(&error_code(&response).as_str()) => {
            Ok(vec![Change::Skipped { provider_id, reason: failure(&response).message }])
        }
        None => Err(failure(&response)),
    }
}

fn is_bin(mailbox: &Mailbox, folder: &str) -> Result<bool> {
    for name in BINS {
        if mailbox.folder(name).attempt()?.is_some_and(|bin| bin["id"] == folder) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// From pairs such as `MSIP_Label_<id>_Name=Confidential;`.
fn labels(message: &Value) -> Vec<&str> {
    let headers = message.list("internetMessageHeaders").iter();
    let pairs = headers.filter(|header| header.text("name").eq_ignore_ascii_case("msip_labels"));
    let pairs = pairs.flat_map(|header| header.text("value").split(';')).filter_map(|pair| pair.split_once('='));
    let names = pairs.filter(|(key, name)| key.trim().ends_with("_Name") && name.len() <= 200);
    names.map(|(_, name)| name.trim()).take(10).collect()
}
