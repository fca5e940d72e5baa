//! One page of a folder: what has left it, or else new mail and then the backfill from the newest message down.

mod cursor;
pub mod moves;
mod present;
mod reader;

use postern_plugin_sdk::{Change, Error, Kind, Page, Result, Value, host};

use self::{
    cursor::{Cursor, Pause},
    reader::{Pass, Reader},
};
use crate::{
    account::Account,
    place::{MessageId, Place},
    protocol::Access,
};

pub fn next_page(account: &Account, place: &Place, cursor: Value, backfill_since: Option<i64>) -> Result<Page> {
    let now = host::now()?;
    // Two servers can give the same UIDVALIDITY.
    let previous = Cursor::read(cursor)?.filter(|cursor| cursor.server == account.server);
    let is_first = previous.is_none();
    let mut cursor =
        previous.unwrap_or_else(|| Cursor { server: account.server.clone(), followed_since: now, ..Cursor::default() });

    let Some(mut folder) = account.sign_in(&place.mailbox)?.open(&place.folder, Access::Read)? else {
        return without_folder(account, place, cursor, is_first);
    };
    if cursor.uid_validity != Some(folder.uid_validity) {
        if cursor.uid_validity.is_some() {
            host::log::info(format!("The server renumbered {} of {}; reading it again.", place.folder, place.mailbox));
        }
        cursor.start_at(&folder, !is_first);
    }
    // Whatever the period, nothing that arrived while the stream was followed may be left out.
    let since = backfill_since.map(|since| since.min(cursor.followed_since));
    let live_since = cursor.backfill.is_catching_up.then_some(cursor.followed_since);

    let departures = cursor.take_departures(&mut folder)?;
    if !departures.is_empty() {
        let id = |uid| MessageId { uid_validity: folder.uid_validity, uid }.to_string();
        let removals = departures.into_iter().map(|uid| Change::Removed { kind: Kind::Email, provider_id: id(uid) });
        return interlude(removals.collect(), &cursor);
    }
    moves::publish(account, place, folder.tally())?;

    let has_waited = cursor.next < cursor.waited_below;
    let end = if has_waited { cursor.waited_below } else { folder.uid_next };
    let (new, has_newer) = (folder.search(cursor.next..end, None, None)?, end < folder.uid_next);
    // The host asks for a page between the tries of a hint, so each page has to look again.
    let pause = cursor.pause.take().or((!has_waited).then_some(Pause { since: now, pages: 0 }));
    if let Some(Pause { since, pages }) = pause
        && !new.is_empty()
        && let Some(hint) = moves::wait_hint(account, place, &mut folder, since)?
    {
        (cursor.waited_below, cursor.pause) = (end, Some(Pause { since, pages: pages + 1 }));
        return interlude(vec![hint], &cursor);
    }
    cursor.backfill.refill(&mut folder, since)?;

    let mut reader = Reader::new(account, place, folder, now);
    let (read, unread) = new.split_at(reader.read(&new, Pass::New)?);
    cursor.present.add(read);
    cursor.next = unread.first().copied().unwrap_or(end.max(cursor.next));
    if unread.is_empty() {
        let read = reader.read(&cursor.backfill.queued, Pass::Backfill { since, live_since })?;
        cursor.present.add(cursor.backfill.queued.drain(..read).as_slice());
    }
    let remaining = unread.len() as u64 + cursor.backfill.remaining();
    Ok(Page { remaining: Some(remaining), ..Page::new(reader.changes, &cursor, remaining > 0 || has_newer)? })
}

/// A page without mail, which has yet to be counted. The one that reads it follows at once.
fn interlude(changes: Vec<Change>, cursor: &Cursor) -> Result<Page> {
    Ok(Page { remaining: Some(cursor.backfill.remaining().max(1)), ..Page::new(changes, cursor, true)? })
}

/// Among many mailboxes some lack a folder, as Junk is often made only when it is first needed.
fn without_folder(account: &Account, place: &Place, cursor: Cursor, is_first: bool) -> Result<Page> {
    let missing = format!("{} has no folder named \"{}\"", place.mailbox, place.folder);
    if !account.is_master {
        return Err(Error::failed(missing));
    }
    if is_first || cursor.uid_validity.is_some() {
        host::log::warn(format!("{missing}; it will be read once it exists."));
    }
    let cursor = serde_json::to_value(Cursor { uid_validity: None, backfill: Default::default(), ..cursor })?;
    Ok(Page { cursor, remaining: Some(0), ..Page::default() })
}
