//! A mail as blocks of plain text. Markup is added only when it is rendered, so no caller can forget to escape.

use postern_store::Id;
use serde::{Deserialize, Serialize};

const MAX_SUBJECT_CHARS: usize = 250;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mail {
    pub(super) to: String,
    pub(super) subject: String,
    pub(super) blocks: Vec<Block>,
    pub(super) files: Vec<Id>,
    pub(super) source: Option<Id>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Block {
    Heading(String),
    Paragraph(String),
    Quote(String),
    Facts(Vec<(String, String)>),
    Table { columns: Vec<String>, rows: Vec<Vec<String>> },
    Link { label: String, url: String, is_button: bool },
}

impl Mail {
    pub fn new(to: impl ToString, subject: impl ToString) -> Self {
        // A mail program would decode `=?…?=` in a user's text, and so show other words than were written.
        let subject = one_line(&subject.to_string()).replace("=?", "= ?").chars().take(MAX_SUBJECT_CHARS).collect();
        Self { to: to.to_string(), subject, blocks: Vec::new(), files: Vec::new(), source: None }
    }

    pub fn heading(self, text: impl ToString) -> Self {
        self.with(Block::Heading(text.to_string()))
    }

    pub fn paragraph(self, text: impl ToString) -> Self {
        self.with(Block::Paragraph(text.to_string()))
    }

    /// For what somebody else wrote.
    pub fn quote(self, text: impl ToString) -> Self {
        self.with(Block::Quote(text.to_string()))
    }

    pub fn facts(self, facts: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> Self {
        self.with(Block::Facts(facts.into_iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()))
    }

    pub fn table(self, columns: impl IntoIterator<Item = impl ToString>, rows: Vec<Vec<String>>) -> Self {
        self.with(Block::Table { columns: columns.into_iter().map(|column| column.to_string()).collect(), rows })
    }

    pub fn button(self, label: impl ToString, url: impl ToString) -> Self {
        self.with(Block::Link { label: label.to_string(), url: url.to_string(), is_button: true })
    }

    pub fn link(self, label: impl ToString, url: impl ToString) -> Self {
        self.with(Block::Link { label: label.to_string(), url: url.to_string(), is_button: false })
    }

    /// A file of [`exports::files`](crate::exports::files).
    pub fn attach(mut self, file: Id) -> Self {
        self.files.push(file);
        self
    }

    /// Names what the mail is written for, by which [`outbox::of`](super::outbox::of) finds it again.
    pub fn about(self, source: Id) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Moves its links into the portal from one base to another.
    pub(super) fn rebased(mut self, from: &str, to: &str) -> Self {
        for block in &mut self.blocks {
            if let Block::Link { url, .. } = block
                && let Some(path) = url.strip_prefix(from).filter(|path| path.is_empty() || path.starts_with('/'))
            {
                *url = format!("{to}{path}");
            }
        }
        self
    }

    fn with(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }
}

pub(super) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
