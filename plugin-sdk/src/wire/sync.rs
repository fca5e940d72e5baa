//! How a connector follows a service: streams give pages of changes, and hints are fetched one at a time.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Account, ChatMessage, CloudFile, Connection, EmailUpdate, FileEvent, Forwarding, Group, LaterResult, NewEmail,
    OAuthGrant, Person, SignIn,
};

/// Something with a cursor of its own: a mailbox, a folder, a drive, a channel or a log.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stream {
    /// Stable for as long as the stream exists, and at most 500 bytes.
    pub id: String,
    pub label: String,
    /// Whose it is. The host adds them to the directory, which makes their addresses internal but not their domain.
    #[serde(default)]
    pub owner: Option<Person>,
    #[serde(default)]
    pub folder_name: Option<String>,
    /// The connector's own notes.
    #[serde(default)]
    pub detail: Value,
    /// The pause after its last page: 30 when left out.
    #[serde(default)]
    pub poll_seconds: Option<u32>,
}

impl Stream {
    pub fn new(id: impl Into<String>, label: impl Into<String>) -> Self {
        Self { id: id.into(), label: label.into(), ..Self::default() }
    }

    pub fn with_detail(self, detail: Value) -> Self {
        Self { detail, ..self }
    }

    pub fn every(self, seconds: u32) -> Self {
        Self { poll_seconds: Some(seconds), ..self }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SyncInput {
    pub connection: Connection,
    pub stream: Stream,
    /// What the previous page returned; `null` at first and after a reset.
    pub cursor: Value,
    /// Leave out what is older than this, in milliseconds since 1970. `null` asks for everything.
    pub backfill_since: Option<i64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Page {
    pub changes: Vec<Change>,
    /// At most 64 kB. It outlives upgrades and rollbacks, so answer one that cannot be read with `resync`.
    pub cursor: Value,
    /// Whether the next page is ready now.
    pub has_more: bool,
    /// How many items are left after this page, if known. The host adds the hints that it has still to fetch.
    pub remaining: Option<u64>,
}

/// What a `provider_id` names. It is unique among its kind within a connection, and at most 500 bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Email,
    File,
    Message,
    User,
    Group,
    Grant,
    Stream,
    /// Only in a hint from the host: a URL in an email. Its `detail` has the email's `sender` and `recipients`.
    Link,
    /// Only in a hint: whatever else the connector wants to come back to, such as a folder to walk or a thread.
    Other,
}

/// Reporting the same thing twice adds nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Something may have changed. The host stores the hint with the cursor, and then calls `fetch` with it.
    Stale(Hint),
    /// The same for every known file that has this among its `places`.
    StaleIn {
        place: String,
    },
    Email(NewEmail),
    EmailUpdate(EmailUpdate),
    LaterResult(LaterResult),
    /// Only in the answer to `fetch`.
    File(Box<CloudFile>),
    Message(Box<ChatMessage>),
    User(Account),
    Group(Group),
    SignIn(Box<SignIn>),
    FileEvent(Box<FileEvent>),
    Forwarding(Forwarding),
    Grant(Box<OAuthGrant>),
    /// A further stream, such as a mailbox's folder. It lasts until it is removed, or the stream that gave it ends.
    Stream(Box<Stream>),
    /// It is certain to be gone. When in doubt, hint.
    Removed {
        kind: Kind,
        provider_id: String,
    },
    /// For users, groups, grants and streams: a whole list follows, on this page and later ones.
    BeginListing(Kind),
    /// What this stream once reported of that kind, but not since the listing began, is removed. A hint counts.
    EndListing(Kind),
    /// An item that cannot be fetched. It goes to the app's log, and the stream goes on.
    Skipped {
        provider_id: String,
        reason: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Hint {
    pub kind: Kind,
    pub provider_id: String,
    /// Whether it was so before the stream was followed. Such items wait for live ones, and no policy acts on them.
    pub is_backfill: bool,
    /// The connector's own notes. In a hint that the host makes, or that has none, they are the stored item's.
    pub detail: Value,
}

impl Hint {
    pub fn new(kind: Kind, provider_id: impl Into<String>, is_backfill: bool, detail: Value) -> Self {
        Self { kind, provider_id: provider_id.into(), is_backfill, detail }
    }

    pub fn removed(&self) -> Change {
        Change::Removed { kind: self.kind, provider_id: self.provider_id.clone() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FetchInput {
    pub connection: Connection,
    /// The stream that gave the hint. It is empty when the host reads a link, or a file or message that it acts on.
    pub stream: Stream,
    pub hint: Hint,
    /// What the host has of that email, file or message.
    pub known: Option<Known>,
    pub backfill_since: Option<i64>,
    /// Larger content is not to be downloaded.
    pub max_bytes: u64,
    /// Whether the tenant's flag for sensitivity labels is on.
    pub wants_labels: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Known {
    /// A file's, if the host has its bytes.
    pub version: Option<String>,
    /// The `detail` that it was last reported with.
    pub detail: Value,
}

impl FetchInput {
    /// Whether the host has that version's bytes already.
    pub fn has_version(&self, version: &str) -> bool {
        self.known.as_ref().is_some_and(|known| known.version.as_deref() == Some(version))
    }
}
