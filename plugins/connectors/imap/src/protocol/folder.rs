//! The commands on an open folder. All of them go by UID.

use std::{collections::BTreeMap, ops::Range};

use imap_proto::{AttributeValue, MailboxDatum, Response, ResponseCode, StatusAttribute, rfc4315::UidSetMember};
use postern_plugin_sdk::{Blob, Error, Result};
use serde::{Deserialize, Serialize};

use super::{Session, date, session::Answer, syntax};

#[derive(Clone, Copy)]
pub enum Access {
    /// Changes no flag, not even \Recent.
    Read,
    Write,
}

pub struct Folder {
    session: Session,
    name: String,
    pub uid_validity: u32,
    /// Above every UID that was there when the folder was opened.
    pub uid_next: u32,
    /// How many messages it had then.
    exists: u32,
}

/// Shows without a search that no message has left a folder.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub uid_validity: u32,
    /// The UIDs below the next that no message has. They grow when one leaves, and when the server skips some.
    pub spent: u32,
}

#[derive(Default)]
pub struct Summary {
    pub size: u64,
    pub internal_date: String,
    /// Without \Recent, which only the server can set.
    pub flags: Vec<String>,
}

impl Summary {
    pub fn received_at(&self) -> Option<i64> {
        date::parse(&self.internal_date)
    }
}

impl Folder {
    pub(super) fn new(session: Session, name: &str, opened: Answer) -> Result<Self> {
        let (mut uid_validity, mut uid_next, mut exists) = (None, None, 0);
        for (response, _) in opened.data {
            if let Response::MailboxData(MailboxDatum::Exists(count)) = response {
                exists = count;
            }
            let Response::Data { outcome, .. } = response else { continue };
            match outcome.code {
                Some(ResponseCode::UidValidity(value)) => uid_validity = Some(value),
                Some(ResponseCode::UidNext(value)) => uid_next = Some(value),
                _ => {}
            }
        }
        let uid_validity = uid_validity.ok_or_else(|| Error::failed(format!("{name} has no UIDVALIDITY")))?;
        let mut folder = Self { session, name: name.into(), uid_validity, uid_next: 0, exists };
        folder.uid_next = match uid_next {
            Some(value) => value,
            None => folder.matching("ALL")?.last().map_or(1, |last| last.saturating_add(1)),
        };
        Ok(folder)
    }

    pub fn tally(&self) -> Tally {
        Tally { uid_validity: self.uid_validity, spent: self.uid_next.saturating_sub(self.exists) }
    }

    /// Of another folder, which stays closed.
    pub fn tally_of(&mut self, other: &str) -> Result<Option<Tally>> {
        let answer = self.session.run(&format!("STATUS {} (UIDVALIDITY UIDNEXT MESSAGES)", syntax::folder(other)))?;
        let (mut uid_validity, mut uid_next, mut exists) = (None, 0, 0);
        for (response, _) in answer.data {
            let Response::MailboxData(MailboxDatum::Status { status, .. }) = response else { continue };
            for attribute in status {
                match attribute {
                    StatusAttribute::UidValidity(value) => uid_validity = Some(value),
                    StatusAttribute::UidNext(value) => uid_next = value,
                    StatusAttribute::Messages(count) => exists = count,
                    _ => {}
                }
            }
        }
        Ok(uid_validity.map(|uid_validity| Tally { uid_validity, spent: uid_next.saturating_sub(exists) }))
    }

    /// The UIDs in the range, ascending. Servers compare whole days in a zone of their own, so the period is widened
    /// and the result can reach beyond it.
    pub fn search(&mut self, uids: Range<u32>, since: Option<i64>, until: Option<i64>) -> Result<Vec<u32>> {
        if uids.is_empty() {
            return Ok(Vec::new());
        }
        let mut criteria = format!("UID {}:{}", uids.start, uids.end - 1);
        if let Some(day) = since.and_then(|time| date::day(time.saturating_sub(date::DAY))) {
            criteria += &format!(" SINCE {day}");
        }
        if let Some(day) = until.and_then(|time| date::day(time.saturating_add(2 * date::DAY))) {
            criteria += &format!(" BEFORE {day}");
        }
        Ok(self.matching(&criteria)?.into_iter().filter(|uid| uids.contains(uid)).collect())
    }

    pub fn contains(&mut self, uid: u32) -> Result<bool> {
        Ok(self.matching(&format!("UID {uid}"))?.contains(&uid))
    }

    /// A message that has been expunged is left out.
    pub fn summaries(&mut self, uids: &[u32]) -> Result<BTreeMap<u32, Summary>> {
        let mut summaries = BTreeMap::<u32, Summary>::new();
        for fetched in self.fetch(uids, "RFC822.SIZE INTERNALDATE FLAGS")? {
            // A server may spread one message over several responses.
            let summary = summaries.entry(fetched.uid).or_default();
            for attribute in fetched.attributes {
                match attribute {
                    AttributeValue::Rfc822Size(size) => summary.size = size.into(),
                    AttributeValue::InternalDate(date) => summary.internal_date = date.into(),
                    AttributeValue::Flags(flags) => {
                        let lasting = flags.into_iter().filter(|flag| !flag.eq_ignore_ascii_case("\\Recent"));
                        summary.flags = lasting.map(Into::into).collect();
                    }
                    _ => {}
                }
            }
        }
        Ok(summaries)
    }

    pub fn contents(&mut self, uids: &[u32]) -> Result<BTreeMap<u32, Blob>> {
        Ok(self.fetch(uids, "BODY.PEEK[]")?.into_iter().filter_map(|one| Some((one.uid, one.content?))).collect())
    }

    pub fn set_deleted(&mut self, uid: u32, is_deleted: bool) -> Result<()> {
        let sign = if is_deleted { '+' } else { '-' };
        self.session.run(&format!("UID STORE {uid} {sign}FLAGS.SILENT (\\Deleted)")).map(drop)
    }

    /// Needs UIDPLUS.
    pub fn expunge(&mut self, uid: u32) -> Result<()> {
        self.session.run(&format!("UID EXPUNGE {uid}")).map(drop)
    }

    /// Needs MOVE. Gives the target's UIDVALIDITY and the new UID, if the server tells them.
    pub fn move_to(&mut self, uid: u32, target: &str) -> Result<Option<(u32, u32)>> {
        let answer = self.session.run(&format!("UID MOVE {uid} {}", syntax::folder(target)))?;
        let untagged = answer.data.into_iter().filter_map(|(response, _)| match response {
            Response::Data { outcome, .. } => outcome.code,
            _ => None,
        });
        Ok(untagged.chain(answer.outcome.code).find_map(|code| match code {
            ResponseCode::CopyUid(validity, _, uids) => match uids[..] {
                [UidSetMember::Uid(uid)] => Some((validity, uid)),
                _ => None,
            },
            _ => None,
        }))
    }

    /// Gives the new UID, if the server tells it.
    pub fn append(&mut self, flags: &[String], internal_date: &str, content: Blob) -> Result<Option<u32>> {
        let mut command = format!("APPEND {} {}", syntax::folder(&self.name), syntax::flags(flags)?);
        if date::parse(internal_date).is_some() {
            command += &format!(" {}", syntax::date_time(internal_date)?);
        }
        Ok(match self.session.upload(&command, content)?.outcome.code {
            Some(ResponseCode::AppendUid(validity, uids)) if validity == self.uid_validity => match uids[..] {
                [UidSetMember::Uid(uid)] => Some(uid),
                _ => None,
            },
            _ => None,
        })
    }

    fn matching(&mut self, criteria: &str) -> Result<Vec<u32>> {
        let mut uids = Vec::new();
        for (response, _) in self.session.run(&format!("UID SEARCH {criteria}"))?.data {
            if let Response::MailboxData(MailboxDatum::Search(found)) = response {
                uids.extend(found);
            }
        }
        uids.sort_unstable();
        uids.dedup();
        Ok(uids)
    }

    fn fetch(&mut self, uids: &[u32], items: &str) -> Result<Vec<Fetched>> {
        if uids.is_empty() {
            return Ok(Vec::new());
        }
        let answer = self.session.run(&format!("UID FETCH {} (UID {items})", syntax::uids(uids)))?;
        let fetched = answer.data.into_iter().filter_map(|(response, content)| {
            let Response::Fetch(_, attributes) = response else { return None };
            let uid = attributes.iter().find_map(|attribute| match attribute {
                AttributeValue::Uid(uid) => Some(*uid),
                _ => None,
            })?;
            // Servers also report, unasked, what other sessions do to other messages.
            uids.contains(&uid).then_some(Fetched { uid, attributes, content })
        });
        Ok(fetched.collect())
    }
}

struct Fetched {
    uid: u32,
    attributes: Vec<AttributeValue<'static>>,
    content: Option<Blob>,
}
