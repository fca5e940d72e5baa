//! Why some of a file was not read.

use postern_plugin_sdk::{Error, Finding, Severity};

pub type Step<T = ()> = Result<T, Gap>;

/// The first of these that applies is the result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Encrypted,
    PastLimit,
    Unsupported,
    Damaged,
}

pub struct Gap {
    pub reason: Reason,
    /// Ends the sentence "Not all of the file was scanned: …". Never quotes content.
    pub detail: String,
}

impl Gap {
    pub fn encrypted() -> Self {
        Self { reason: Reason::Encrypted, detail: "it is protected by a password".into() }
    }

    pub fn past_limit(detail: impl Into<String>) -> Self {
        Self { reason: Reason::PastLimit, detail: detail.into() }
    }

    pub fn unsupported(detail: impl Into<String>) -> Self {
        Self { reason: Reason::Unsupported, detail: detail.into() }
    }

    pub fn damaged(detail: impl Into<String>) -> Self {
        Self { reason: Reason::Damaged, detail: detail.into() }
    }

    pub fn result(&self) -> &'static str {
        match self.reason {
            Reason::Encrypted => "encrypted",
            Reason::PastLimit => "past_limit",
            Reason::Unsupported => "unsupported",
            Reason::Damaged => "damaged",
        }
    }

    pub fn finding(&self, kind: &str) -> Finding {
        let summary = format!("Not all of the file was scanned: {}.", self.detail);
        Finding::new(self.result(), Severity::Info, summary).with("format", kind).giving(self.result())
    }
}

impl From<std::io::Error> for Gap {
    fn from(_: std::io::Error) -> Self {
        Self::damaged("its data is damaged or cut short")
    }
}

/// The host refuses a blob call only for want of room.
impl From<Error> for Gap {
    fn from(error: Error) -> Self {
        Self::past_limit(error.message)
    }
}
