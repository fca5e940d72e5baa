//! What may still be spent on a file, and what of it could not be read.

use std::{collections::BTreeMap, io::Read};

use crate::{
    gap::{Gap, Reason, Step},
    passwords::{Passwords, Work},
};

/// A file may grow by this much, plus `MAX_RATIO` times its size, so that a small bomb cannot use the whole budget.
const FREE_GROWTH: u64 = 32 << 20;
const MAX_RATIO: u64 = 200;
/// One part of a document, which is held in memory.
const MAX_PART: u64 = 64 << 20;

#[derive(Default)]
pub struct Allowance {
    bytes: u64,
    passwords: Passwords,
    pub gaps: BTreeMap<Reason, Gap>,
}

impl Allowance {
    pub fn new(budget: u64, file_size: u64, passwords: &[String]) -> Self {
        let bytes = budget.min(file_size.saturating_mul(MAX_RATIO).saturating_add(FREE_GROWTH));
        Self { bytes, passwords: Passwords::new(passwords), gaps: BTreeMap::new() }
    }

    pub fn room(&self) -> u64 {
        self.bytes
    }

    pub fn note(&mut self, gap: Gap) {
        self.gaps.entry(gap.reason).or_insert(gap);
    }

    pub fn spend(&mut self, bytes: usize) -> Step {
        let left = self.bytes.checked_sub(bytes as u64);
        self.bytes = left.unwrap_or(0);
        left.map(drop).ok_or_else(|| Gap::past_limit("it unpacks to more bytes than the limit allows"))
    }

    /// Unpacks into memory. What precedes any damage is returned.
    pub fn part(&mut self, reader: impl Read) -> Step<Vec<u8>> {
        let (part, is_whole) = self.lenient_part(reader)?;
        if !is_whole {
            self.note(Gap::damaged("one of its parts is damaged"));
        }
        Ok(part)
    }

    /// The same, leaving damage for the caller to judge.
    pub fn lenient_part(&mut self, reader: impl Read) -> Step<(Vec<u8>, bool)> {
        let mut part = Vec::new();
        let is_whole = reader.take(MAX_PART.min(self.bytes + 1)).read_to_end(&mut part).is_ok();
        self.spend(part.len())?;
        if part.len() as u64 == MAX_PART {
            self.note(Gap::past_limit("one of its parts is larger than 64 MiB"));
        }
        Ok((part, is_whole))
    }

    /// What the first right password gives, after the one that the format's own readers try unasked.
    /// Whatever goes wrong, the file counts as encrypted.
    pub fn unlock<T>(
        &mut self,
        unasked: Option<&str>,
        attempt: impl FnMut(&str, &mut Work) -> Step<Option<T>>,
    ) -> Step<T> {
        match self.passwords.find(unasked, attempt) {
            Ok(Some(unlocked)) => return Ok(unlocked),
            Err(gap) if gap.reason == Reason::PastLimit => self.note(gap),
            _ => {}
        }
        Err(Gap::encrypted())
    }
}
