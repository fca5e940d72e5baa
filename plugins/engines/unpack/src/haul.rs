//! What has been found in a file so far, and what may still be spent on it.

use std::{
    collections::BTreeSet,
    io::Read,
    ops::{Deref, DerefMut},
};

use postern_documents::{allowance::Allowance, targets::is_remote};
use postern_plugin_sdk::{
    ActiveContent, Blob, Body, Budget, Child, Extracted, Finding, Link, LinkSource, Macro, ScanOutput, Severity,
};
use sha2::{Digest, Sha256};

use crate::{
    gap::{Gap, Reason, Step},
    kind, text,
};

pub const MAX_TEXT: usize = 32 << 20;
const MAX_INLINE_TEXT: usize = 64 << 10;
const MAX_MACRO_SOURCE: usize = 4 << 20;
const MAX_LINKS: usize = 10_000;
const MAX_URL: usize = 8192;
const MAX_ACTIVE_CONTENT: usize = 1000;
const MAX_TARGET: usize = 4096;
const MAX_NAMES_SHOWN: usize = 20;
const CHUNK: u64 = 1 << 20;

#[derive(Default)]
pub struct Haul {
    pub kind: &'static str,
    /// Spent on looking for QR codes.
    pub pixels_read: usize,
    allowance: Allowance,
    entries_left: u64,
    text: String,
    urls: BTreeSet<String>,
    macro_bytes: usize,
    extracted: Extracted,
    children: Vec<Child>,
}

/// The shared readers take the allowance alone.
impl Deref for Haul {
    type Target = Allowance;

    fn deref(&self) -> &Allowance {
        &self.allowance
    }
}

impl DerefMut for Haul {
    fn deref_mut(&mut self) -> &mut Allowance {
        &mut self.allowance
    }
}

impl Haul {
    pub fn new(kind: &'static str, budget: &Budget, size: u64, passwords: &[String]) -> Self {
        let allowance = Allowance::new(budget.bytes, size, passwords);
        Self { kind, allowance, entries_left: budget.entries, ..Self::default() }
    }

    /// Runs a step whose failure must not keep the rest of the file from being read.
    pub fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Step) {
        if let Err(gap) = step(self) {
            self.note(gap);
        }
    }

    fn spend_entry(&mut self) -> Step {
        let left = self.entries_left.checked_sub(1);
        self.entries_left = left.ok_or_else(|| Gap::past_limit("it holds more files than the limit allows"))?;
        Ok(())
    }

    /// Streams a file out, and keeps its start if the rest is damaged or too much. Fails only when no more will fit.
    pub fn child(&mut self, name: &str, mut reader: impl Read) -> Step {
        self.spend_entry()?;
        let mut child = Child { name: shorten_from_start(name), content: Blob::create()?, is_email: false };
        let mut chunk = Vec::new();
        let outcome = loop {
            chunk.clear();
            let room = self.room();
            let read = reader.by_ref().take(CHUNK.min(room + 1)).read_to_end(&mut chunk);
            let spent = self.spend(chunk.len());
            chunk.truncate(room.min(CHUNK) as usize);
            if child.content.size == 0 {
                child.is_email = kind::identify(&chunk) == "eml";
            }
            let stored = child.content.append(&chunk).map_err(Gap::from).and(spent);
            match read {
                Ok(length) if stored.is_ok() && length as u64 == CHUNK => continue,
                Ok(_) => {}
                Err(error) => self.note(error.into()),
            }
            break stored;
        };
        self.children.push(child);
        outcome
    }

    pub fn message(&mut self, name: &str, content: Blob) -> Step {
        self.spend_entry()?;
        self.children.push(Child { name: name.into(), content, is_email: true });
        Ok(())
    }

    pub fn text(&mut self, text: &str) {
        let fitting = shorten(text, MAX_TEXT - self.text.len());
        self.text.push_str(fitting);
        if fitting.len() < text.len() && !self.gaps.contains_key(&Reason::PastLimit) {
            self.note(Gap::past_limit("it holds more than 32 MiB of text"));
        }
    }

    /// Ends a word, cell or line, unless it has ended already.
    pub fn separate(&mut self, separator: &str) {
        if !self.text.is_empty() && !self.text.ends_with('\n') && !self.text.ends_with(separator) {
            self.text(separator);
        }
    }

    pub fn line(&mut self, text: &str) {
        self.separate("\n");
        self.text(text);
        self.separate("\n");
    }

    pub fn link(&mut self, url: &str, text: &str, source: LinkSource) {
        let url = shorten(url.trim(), MAX_URL);
        if !text::links::is_absolute(url) || self.urls.contains(url) && text.is_empty() {
            return;
        }
        if self.extracted.links.len() == MAX_LINKS {
            return self.note(Gap::past_limit("it holds more than 10,000 links"));
        }
        self.urls.insert(url.into());
        self.extracted.links.push(Link {
            url: url.into(),
            text: shorten(text.trim(), 500).into(),
            source,
            ..Link::default()
        });
    }

    pub fn active(&mut self, kind: &str, target: &str) {
        let target = shorten(target.trim(), MAX_TARGET);
        let known = &mut self.extracted.active_content;
        if known.iter().any(|known| known.kind == kind && known.target == target) {
            return;
        }
        if known.len() == MAX_ACTIVE_CONTENT {
            return self.note(Gap::past_limit("it holds more than 1,000 actions"));
        }
        known.push(ActiveContent { kind: kind.into(), target: target.into() });
    }

    /// Something that a document fetches when it opens.
    pub fn remote(&mut self, kind: &str, target: &str) {
        if is_remote(target) {
            self.active(kind, target);
            self.link(target, "", LinkSource::Document);
        }
    }

    /// The name of an encrypted entry is all that can be judged.
    pub fn locked(&mut self, name: &str) {
        self.note(Gap::encrypted());
        self.active("encrypted_entry", &shorten_from_start(name));
    }

    pub fn macro_module(&mut self, name: &str, source: &str) {
        let lines: Vec<_> = source.split(['\r', '\n']).filter(|line| !line.is_empty() && !is_attribute(line)).collect();
        let source = lines.join("\n");
        if source.trim().is_empty() {
            return;
        }
        let kept = shorten(&source, MAX_MACRO_SOURCE - self.macro_bytes);
        if kept.len() < source.len() {
            self.note(Gap::past_limit("it holds more than 4 MiB of macros"));
        }
        if !kept.is_empty() {
            self.macro_bytes += kept.len();
            let sha256 = hex::encode(Sha256::digest(&source));
            self.extracted.macros.push(Macro { name: shorten(name, 255).into(), source: kept.into(), sha256 });
        }
    }

    pub fn finish(mut self) -> ScanOutput {
        let text = std::mem::take(&mut self.text);
        let source = if matches!(self.kind, "txt" | "csv") { LinkSource::Text } else { LinkSource::Document };
        text::links::find(&text).for_each(|url| self.link(url, "", source));
        let summary = self.summary(&text);
        if text.len() > MAX_INLINE_TEXT {
            match Blob::write(text.as_bytes()) {
                Ok(blob) => self.extracted.text.push(Body::Blob(blob)),
                Err(error) => self.note(error.into()),
            }
        } else if !text.trim().is_empty() {
            self.extracted.text.push(Body::Inline(text));
        }
        let result = self.gaps.values().next().map_or("read", Gap::result);
        let findings = self.gaps.values().map(|gap| gap.finding(self.kind)).chain(summary).collect();
        let extracted = Extracted { kind: self.kind.into(), ..self.extracted };
        ScanOutput { extracted: Some(extracted), children: self.children, ..ScanOutput::new(result, findings) }
    }

    /// Counts and names only, since evidence is stored.
    fn summary(&self, text: &str) -> Option<Finding> {
        let Extracted { links, macros, active_content, .. } = &self.extracted;
        let counts = [
            ("file", self.children.len()),
            ("word", text.split_whitespace().count()),
            ("link", links.len()),
            ("macro", macros.len()),
        ];
        let plural = |count| if count == 1 { "" } else { "s" };
        let mut found: Vec<_> =
            counts.iter().filter(|(_, n)| *n > 0).map(|&(noun, n)| format!("{n} {noun}{}", plural(n))).collect();
        let active: BTreeSet<_> = active_content.iter().map(|active| active.kind.as_str()).collect();
        if found.is_empty() {
            if active.is_empty() || !self.gaps.is_empty() {
                return None;
            }
            found.push("active content".into());
        }
        let summary = format!("Opened as {}, and found {}.", self.kind, found.join(", "));
        let mut finding = Finding::new("opened", Severity::Info, summary).with("format", self.kind).giving("read");
        for (noun, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            finding = finding.with(&format!("{noun}s"), count);
        }
        let lists: [(_, Vec<_>); 3] = [
            ("file_names", self.children.iter().take(MAX_NAMES_SHOWN).map(|child| child.name.as_str()).collect()),
            ("macro_hashes", macros.iter().take(MAX_NAMES_SHOWN).map(|module| module.sha256.as_str()).collect()),
            ("active_content", active.into_iter().collect()),
        ];
        Some(lists.into_iter().filter(|(_, list)| !list.is_empty()).fold(finding, |f, (key, list)| f.with(key, list)))
    }
}

/// Code can follow a colon, and would then escape both the checks and the hash.
fn is_attribute(line: &str) -> bool {
    line.starts_with("Attribute ") && !line.split('"').step_by(2).any(|code| code.contains(':'))
}

fn shorten(text: &str, length: usize) -> &str {
    &text[..text.floor_char_boundary(length)]
}

/// The end of a name is what decides how it opens.
fn shorten_from_start(name: &str) -> String {
    name[name.ceil_char_boundary(name.len().saturating_sub(1024))..].replace('\0', "")
}
