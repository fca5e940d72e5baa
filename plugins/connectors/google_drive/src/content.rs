//! A file's bytes. Google's own formats have none, and are exported.

use postern_google::{accepted, attempt, reason};
use postern_plugin_sdk::{Error, Fields, FileContent, Result, Save, Value};

use crate::{drive::path_of, locate::Located};

const NATIVE: &str = "application/vnd.google-apps.";
const CLOSED: [&str; 4] =
    ["cannotDownloadAbusiveFile", "cannotDownloadFile", "cannotExportFile", "fileNotDownloadable"];

/// The format's name and media type. CSV would hold only the first sheet.
pub fn export_of(file: &Value) -> Option<(&'static str, &'static str)> {
    Some(match file.text("mimeType").strip_prefix(NATIVE)? {
        "document" => ("Word", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
        "spreadsheet" => ("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
        "presentation" => ("PowerPoint", "application/vnd.openxmlformats-officedocument.presentationml.presentation"),
        "drawing" => ("PDF", "application/pdf"),
        _ => return None,
    })
}

pub fn read(found: &Located, max_bytes: u64) -> Result<FileContent> {
    let Located { drive, file, .. } = found;
    let request = match export_of(file) {
        _ if file.text("clientEncryptionDetails/encryptionState") == "encrypted" => return Ok(FileContent::Encrypted),
        Some((_, media_type)) => {
            drive.api.request("GET", &path_of(found.id(), "/export")).query(&[("mimeType", media_type)])
        }
        None if file.text("mimeType").starts_with(NATIVE) => {
            return Ok(FileContent::Unavailable("Google does not export this kind of file.".into()));
        }
        None if file.number("size").is_some_and(|size| size > max_bytes) => return Ok(FileContent::TooLarge),
        None => drive.request("GET", found.id(), "").query(&[("alt", "media")]),
    };
    let request = request.save(Save::Blob);
    let mut answer = attempt(&request)?;
    if reason(&answer) == "cannotDownloadAbusiveFile" {
        answer = attempt(&request.query(&[("acknowledgeAbuse", "true")]))?;
    }
    Ok(match reason(&answer).as_str() {
        "exportSizeLimitExceeded" => FileContent::TooLarge,
        why if CLOSED.contains(&why) => FileContent::Unavailable(format!("Google does not let it be read ({why}).")),
        _ => match accepted(answer)?.blob.ok_or_else(|| Error::failed("Google sent no content"))? {
            blob if blob.size > max_bytes => FileContent::TooLarge,
            blob => FileContent::Bytes(blob),
        },
    })
}
