//! Fetches messages until the page is full, and gets past those that cannot be fetched.

use std::collections::BTreeMap;

use postern_plugin_sdk::{Blob, Change, Error, ErrorKind, NewEmail, Result, StateOp, host};

use crate::{
    account::Account,
    place::{MessageId, Place},
    protocol::{Access, Folder, MAX_MESSAGE_BYTES, Summary},
};

const PAGE_MESSAGES: usize = 200;
/// A larger message gets a page to itself.
const PAGE_BYTES: u64 = 16_000_000;
/// New mail waits for the page in progress.
const PAGE_MILLISECONDS: i64 = 15_000;
const BATCH_MESSAGES: usize = 50;
/// For one message, each on a new connection, before it is skipped.
const TRIES: u64 = 3;

#[derive(Clone, Copy)]
pub enum Pass {
    New,
    Backfill { since: Option<i64>, live_since: Option<i64> },
}

impl Pass {
    fn wants(self, message: &Summary) -> bool {
        !matches!(self, Self::Backfill { since: Some(since), .. } if is_before(message, since))
    }

    fn is_backfill(self, message: &Summary) -> bool {
        matches!(self, Self::Backfill { live_since, .. } if live_since.is_none_or(|since| is_before(message, since)))
    }
}

/// Servers keep whole seconds.
fn is_before(message: &Summary, time: i64) -> bool {
    message.received_at().is_some_and(|received| received / 1000 < time / 1000)
}

pub struct Reader<'a> {
    pub changes: Vec<Change>,
    account: &'a Account,
    place: &'a Place,
    folder: Folder,
    started: i64,
    passed: usize,
    bytes: u64,
}

impl<'a> Reader<'a> {
    pub fn new(account: &'a Account, place: &'a Place, folder: Folder, started: i64) -> Self {
        Self { changes: Vec::new(), account, place, folder, started, passed: 0, bytes: 0 }
    }

    /// Gives how many of `uids`, from the start, have been dealt with.
    pub fn read(&mut self, uids: &[u32], pass: Pass) -> Result<usize> {
        let (mut done, mut width, mut failures) = (0, BATCH_MESSAGES, 0);
        while done < uids.len() && (failures > 0 || self.has_room()?) {
            let batch = &uids[done..uids.len().min(done + width.min(PAGE_MESSAGES - self.passed))];
            let passed = match self.read_batch(batch, pass) {
                Ok(0) => break,
                Ok(passed) => passed,
                // Servers hang up over a damaged message. If they then let us in again, it was not the network.
                Err(error) if matches!(error.kind, ErrorKind::Failed | ErrorKind::Unreachable) => {
                    self.reconnect()?;
                    width = 1;
                    failures += u64::from(batch.len() == 1);
                    if failures < TRIES {
                        continue;
                    }
                    self.forget_tries()?;
                    self.skip(batch[0], error.message);
                    1
                }
                Err(error) => return Err(error),
            };
            failures = 0;
            done += passed;
            self.passed += passed;
        }
        Ok(done)
    }

    fn has_room(&self) -> Result<bool> {
        let is_full = self.passed >= PAGE_MESSAGES || self.bytes >= PAGE_BYTES;
        Ok(self.passed == 0 || !is_full && host::now()? - self.started < PAGE_MILLISECONDS)
    }

    /// Gives how many of `uids` fitted the page. A failure leaves the page as it was.
    fn read_batch(&mut self, uids: &[u32], pass: Pass) -> Result<usize> {
        let mut summaries = self.folder.summaries(uids)?;
        summaries.retain(|_, summary| pass.wants(summary));
        let (mut fitting, mut wanted, mut bytes) = (0, Vec::new(), self.bytes);
        for uid in uids {
            if let Some(summary) = summaries.get(uid).filter(|summary| summary.size <= MAX_MESSAGE_BYTES) {
                if bytes + summary.size > PAGE_BYTES && self.passed + fitting > 0 {
                    break;
                }
                bytes += summary.size;
                wanted.push(*uid);
            }
            fitting += 1;
        }
        let contents = match wanted[..] {
            [uid] if bytes > PAGE_BYTES => self.large_content(uid)?,
            _ => self.folder.contents(&wanted)?,
        };
        self.bytes = bytes;
        for uid in &uids[..fitting] {
            let Some(summary) = summaries.get(uid) else { continue };
            match contents.get(uid) {
                Some(&content) if content.size > 0 => self.changes.push(Change::Email(NewEmail::new(
                    self.id(*uid),
                    content,
                    summary.received_at(),
                    pass.is_backfill(summary),
                ))),
                _ if summary.size > MAX_MESSAGE_BYTES => {
                    self.skip(*uid, format!("it is larger than {} MB", MAX_MESSAGE_BYTES / 1_000_000));
                }
                _ => self.skip(*uid, "the server sent no content for it".into()),
            }
        }
        Ok(fitting)
    }

    /// A call that runs out of time moves no cursor, so the tries are counted in the host's state.
    fn large_content(&mut self, uid: u32) -> Result<BTreeMap<u32, Blob>> {
        let key = self.tries_key();
        let last = host::state(&[StateOp::Get { key: key.clone() }])?.pop().unwrap_or_default();
        let tries = last[self.id(uid)].as_u64().unwrap_or(0);
        if tries >= TRIES {
            return Err(Error::failed(format!("it did not finish downloading in {TRIES} tries")));
        }
        host::state(&[StateOp::Set { key, value: serde_json::json!({ self.id(uid): tries + 1 }) }])?;
        let contents = self.folder.contents(&[uid]);
        if contents.as_ref().err().is_none_or(|error| error.kind == ErrorKind::RetryLater) {
            self.forget_tries()?;
        }
        contents
    }

    fn tries_key(&self) -> String {
        format!("download/{}", self.place.id())
    }

    fn forget_tries(&self) -> Result<()> {
        host::state(&[StateOp::Delete { key: self.tries_key() }]).map(drop)
    }

    fn reconnect(&mut self) -> Result<()> {
        let folder = self.account.sign_in(&self.place.mailbox)?.open(&self.place.folder, Access::Read)?;
        let unchanged = folder.filter(|folder| folder.uid_validity == self.folder.uid_validity);
        self.folder = unchanged.ok_or_else(|| Error::retry_after(1, "the folder was replaced while it was read"))?;
        Ok(())
    }

    fn skip(&mut self, uid: u32, reason: String) {
        self.changes.push(Change::Skipped { provider_id: self.id(uid), reason });
    }

    fn id(&self, uid: u32) -> String {
        MessageId { uid_validity: self.folder.uid_validity, uid }.to_string()
    }
}
