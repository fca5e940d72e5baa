//! How far a folder has been read: upwards through new mail, and downwards through the backfill.

use postern_plugin_sdk::{Error, ErrorKind, Result, Value};
use serde::{Deserialize, Serialize};

use super::present::Present;
use crate::protocol::{Folder, Tally};

/// The folder is searched once for this many messages, not once for each page. They fit the cursor's 64 kB.
const MAX_QUEUED: usize = 4000;
const PAGE_DEPARTURES: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
pub struct Cursor {
    pub server: String,
    /// When the stream was first read, in milliseconds since 1970.
    pub followed_since: i64,
    /// Nothing while the folder does not exist.
    pub uid_validity: Option<u32>,
    /// New mail starts at this UID.
    pub next: u32,
    pub backfill: Backfill,
    #[serde(default)]
    pub present: Present,
    /// The folder's, when all that had left it was last reported.
    pub tally: Option<Tally>,
    /// New mail below this UID has waited for the other folders.
    #[serde(default)]
    pub waited_below: u32,
    /// While that mail still waits.
    #[serde(default)]
    pub pause: Option<Pause>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pause {
    pub since: i64,
    /// A page that has more must move the cursor.
    pub pages: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Backfill {
    /// The next UIDs to read, newest first.
    pub queued: Vec<u32>,
    /// UIDs below this have yet to be queued.
    below: u32,
    /// How many of those the last search found.
    unqueued: u64,
    /// The folder was renumbered or has only now appeared, so this pass can meet mail that is not old.
    pub is_catching_up: bool,
}

impl Cursor {
    pub fn read(value: Value) -> Result<Option<Self>> {
        serde_json::from_value(value).map_err(|_| Error::new(ErrorKind::Resync, "the cursor cannot be read"))
    }

    pub fn start_at(&mut self, folder: &Folder, is_catching_up: bool) {
        self.uid_validity = Some(folder.uid_validity);
        self.next = folder.uid_next;
        (self.present, self.tally) = (Present::default(), Some(folder.tally()));
        (self.waited_below, self.pause) = (0, None);
        self.backfill = Backfill { below: folder.uid_next, is_catching_up, ..Backfill::default() };
    }

    /// The UIDs that have left the folder. It is searched only if its tally has changed.
    pub fn take_departures(&mut self, folder: &mut Folder) -> Result<Vec<u32>> {
        if self.tally == Some(folder.tally()) {
            return Ok(Vec::new());
        }
        let found = folder.search(self.present.span(), None, None)?;
        let missing = self.present.take_missing(&found, PAGE_DEPARTURES);
        self.tally = (missing.len() < PAGE_DEPARTURES).then(|| folder.tally());
        Ok(missing)
    }
}

impl Backfill {
    pub fn refill(&mut self, folder: &mut Folder, since: Option<i64>) -> Result<()> {
        if self.queued.is_empty() {
            self.queue(folder.search(1..self.below, since, None)?);
        }
        Ok(())
    }

    pub fn remaining(&self) -> u64 {
        self.queued.len() as u64 + self.unqueued
    }

    fn queue(&mut self, mut ascending: Vec<u32>) {
        self.queued = ascending.split_off(ascending.len().saturating_sub(MAX_QUEUED));
        self.queued.reverse();
        self.below = ascending.last().map_or(0, |highest| highest + 1);
        self.unqueued = ascending.len() as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_backfill_queues_each_message_once_and_fits_the_cursor() {
        let all: Vec<u32> = (u32::MAX - 30_000..u32::MAX).step_by(3).collect();
        let mut cursor = Cursor { backfill: Backfill { below: u32::MAX, ..Backfill::default() }, ..Cursor::default() };
        cursor.present.add(&all);
        let mut read = Vec::new();
        while cursor.backfill.below > 0 {
            cursor.backfill.queue(all.iter().copied().filter(|&uid| uid < cursor.backfill.below).collect());
            assert_eq!(cursor.backfill.remaining() as usize, all.len() - read.len());
            assert!(serde_json::to_vec(&cursor).unwrap().len() < 64_000);
            read.append(&mut cursor.backfill.queued);
        }
        read.reverse();
        assert_eq!(read, all);
    }

    #[test]
    fn an_unknown_cursor_asks_for_a_resync() {
        assert!(Cursor::read(Value::Null).unwrap().is_none());
        assert_eq!(Cursor::read(7.into()).err().unwrap().kind, ErrorKind::Resync);
    }
}
