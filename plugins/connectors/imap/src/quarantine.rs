//! Taking a message out of its folder and putting it back. Each step can be repeated with no second effect.

use postern_plugin_sdk::{ActOutput, Blob, BlobRead, Error, ErrorKind, Result, Value};
use serde::{Deserialize, Serialize};

use crate::{
    place::{MessageId, Place},
    protocol::{Access, Folder, Session, date},
};

const DELETED: &str = "\\Deleted";

/// Where and how the message lay.
#[derive(Serialize, Deserialize)]
struct Receipt {
    folder: String,
    uid_validity: u32,
    uid: u32,
    /// A restored copy gets this UID or a higher one.
    uid_next: u32,
    flags: Vec<String>,
    /// As the server wrote it, to keep its zone.
    internal_date: String,
}

impl Receipt {
    fn read(value: Value) -> Result<Self> {
        serde_json::from_value(value).map_err(|error| Error::invalid(format!("the receipt cannot be read: {error}")))
    }

    fn was_deleted(&self) -> bool {
        self.flags.iter().any(|flag| flag.eq_ignore_ascii_case(DELETED))
    }
}

/// Why this server cannot quarantine, if it cannot.
pub fn obstacle(session: &Session) -> Option<&'static str> {
    if session.offers("X-GM-EXT-1") {
        Some("on Gmail, deleting over IMAP only removes a label")
    } else if !session.offers("UIDPLUS") {
        Some("without UIDPLUS, the server would also expunge other messages that are marked as deleted")
    } else {
        None
    }
}

pub fn gone_from(place: &Place) -> Error {
    Error::new(ErrorKind::Gone, format!("the message is no longer in {}", place.folder))
}

pub fn prepare(session: Session, place: &Place, id: MessageId) -> Result<ActOutput> {
    let gone = || gone_from(place);
    let mut folder = open_at(session, place, id, Access::Read)?.ok_or_else(gone)?;
    let message = folder.summaries(&[id.uid])?.remove(&id.uid).ok_or_else(gone)?;
    let receipt = Receipt {
        folder: place.folder.clone(),
        uid_validity: id.uid_validity,
        uid: id.uid,
        uid_next: folder.uid_next,
        flags: message.flags,
        internal_date: message.internal_date,
    };
    Ok(ActOutput::receipt(serde_json::to_value(receipt)?))
}

pub fn remove(session: Session, place: &Place, id: MessageId, receipt: Value) -> Result<ActOutput> {
    let before = Receipt::read(receipt.clone())?;
    if let Some(mut folder) = open_at(session, place, id, Access::Write)? {
        folder.set_deleted(id.uid, true)?;
        let expunged = folder.expunge(id.uid);
        // Without the right to delete, servers answer OK and do nothing.
        if folder.contains(id.uid)? {
            folder.set_deleted(id.uid, before.was_deleted())?;
            expunged?;
            return Err(Error::failed(format!("the server does not let this user delete from {}", place.folder)));
        }
    }
    Ok(ActOutput::receipt(receipt))
}

pub fn restore(mut session: Session, place: &Place, receipt: Value, content: Blob) -> Result<ActOutput> {
    let before = Receipt::read(receipt.clone())?;
    if !session.folders()?.contains(&before.folder) {
        session.create(&before.folder)?;
    }
    let folder = session.open(&before.folder, Access::Write)?;
    let mut folder = folder.ok_or_else(|| Error::failed(format!("{} cannot be created again", before.folder)))?;
    let uid = match find_restored(&mut folder, &before, content)? {
        Some(uid) => Some(uid),
        None => folder.append(&before.flags, &before.internal_date, content)?,
    };
    let id = uid.map(|uid| MessageId { uid_validity: folder.uid_validity, uid });
    Ok(ActOutput { provider_id: id.map(|id| place.provider_id(&before.folder, id)), ..ActOutput::receipt(receipt) })
}

pub fn open_at(session: Session, place: &Place, id: MessageId, access: Access) -> Result<Option<Folder>> {
    if let Some(why) = obstacle(&session) {
        return Err(Error::invalid(format!("mail cannot be quarantined: {why}")));
    }
    match session.open(&place.folder, access)? {
        Some(folder) if folder.uid_validity != id.uid_validity => Err(Error::new(
            ErrorKind::Resync,
            format!("the server has renumbered {}, so the message must be found again by a sync", place.folder),
        )),
        folder => Ok(folder),
    }
}

/// The message's UID, if an earlier try put it back or a quarantine never got as far as removing it.
fn find_restored(folder: &mut Folder, before: &Receipt, content: Blob) -> Result<Option<u32>> {
    let same_numbers = folder.uid_validity == before.uid_validity;
    if same_numbers && folder.contains(before.uid)? {
        folder.set_deleted(before.uid, before.was_deleted())?;
        return Ok(Some(before.uid));
    }
    let received_at = date::parse(&before.internal_date);
    let first = if same_numbers { before.uid_next } else { 1 };
    for uids in folder.search(first..folder.uid_next, received_at, received_at)?.chunks(500) {
        for (uid, summary) in folder.summaries(uids)? {
            if summary.received_at() == received_at
                && summary.size == content.size
                && let Some(found) = folder.contents(&[uid])?.remove(&uid)
                && same_bytes(found, content)?
            {
                return Ok(Some(uid));
            }
        }
    }
    Ok(None)
}

fn same_bytes(one: Blob, other: Blob) -> Result<bool> {
    for offset in (0..one.size.max(other.size)).step_by(BlobRead::MAX_LENGTH as usize) {
        if one.read(offset, BlobRead::MAX_LENGTH)? != other.read(offset, BlobRead::MAX_LENGTH)? {
            return Ok(false);
        }
    }
    Ok(true)
}
