//! Graph can neither hold a file nor move it to another drive. So the host keeps the bytes, the file is deleted, and
//! a notice stands in its place.

use postern_plugin_sdk::{Blob, Error, ErrorKind, Fields, Hold, Result, Value};

use super::{
    act::Receipt,
    item::{Drive, version_of},
    upload::upload,
};
use crate::Call;

const NOTICE_ENDING: &str = " (quarantined).txt";

fn notice() -> Result<Blob> {
    Blob::write(Hold::NOTICE.as_bytes())
}

/// By its content, so that no file escapes scanning by its name.
pub fn is_notice(drive: &Drive, item: &Value) -> Result<bool> {
    Ok(item.text("name").ends_with(NOTICE_ENDING) && drive.holds(item, notice()?)?)
}

/// Gives a note if no notice could be left.
pub fn take(drive: &Drive, id: &str, receipt: &Receipt, saved_version: Option<&str>) -> Result<Option<String>> {
    if let Some(item) = drive.item(id).find()? {
        match saved_version {
            None => return Err(Error::failed("the portal has no copy to restore it from, so it must not be deleted")),
            Some(saved) if saved != version_of(&item) => return Err(Error::unreachable("it has just been changed")),
            Some(_) => drive.request("DELETE", id, "").header("if-match", item.text("eTag")).find()?,
        };
    }
    let name = format!("{}{NOTICE_ENDING}", receipt.name);
    if drive.child(&receipt.folder, &name)?.is_some() {
        return Ok(None);
    }
    match upload(drive, &receipt.folder, &name, notice()?) {
        Err(error) if matches!(error.kind, ErrorKind::Failed | ErrorKind::Gone) => {
            Ok(Some(format!("No notice could be left in its place: {error}.")))
        }
        outcome => outcome.map(|_| None),
    }
}

/// Replaces nothing, and finds what an attempt that was cut short has uploaded.
pub fn give_back(drive: &Drive, folder: &str, receipt: &Receipt, content: Blob) -> Result<Value> {
    if content.size == 0 && receipt.size > 0 {
        return Err(Error::failed("the portal has no copy of it; look in the drive's recycle bin"));
    }
    let (stem, extension) = receipt.name.split_at(receipt.name.rfind('.').unwrap_or(receipt.name.len()));
    let others = (1..10).map(|number| format!("{stem} (restored {number}){extension}"));
    for name in [receipt.name.clone()].into_iter().chain(others) {
        let item = match drive.child(folder, &name)? {
            None => upload(drive, folder, &name, content)?,
            Some(item) if drive.holds(&item, content)? => item,
            Some(_) => continue,
        };
        if let Some(left) = drive.child(folder, &format!("{}{NOTICE_ENDING}", receipt.name))?
            && is_notice(drive, &left)?
        {
            drive.request("DELETE", left.text("id"), "").attempt()?;
        }
        return Ok(item);
    }
    Err(Error::failed("other files have taken its name, and nine more that were tried"))
}
