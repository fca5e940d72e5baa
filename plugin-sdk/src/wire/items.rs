//! The mail, files and chat messages that a connector brings in. Times are milliseconds since 1970.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Blob, Finding};

/// The host knows a message by its bytes, so one that returns under a new `provider_id` is no repeat.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NewEmail {
    /// What `act` needs, with the stream, to find it.
    pub provider_id: String,
    pub content: Blob,
    #[serde(default)]
    pub received_at: Option<i64>,
    /// Whether it was there before the stream was followed. Such mail is scanned after live mail.
    #[serde(default)]
    pub is_backfill: bool,
    /// The stream's when left out.
    #[serde(default)]
    pub folder_name: Option<String>,
    /// For the plugin's panel.
    #[serde(default)]
    pub particulars: Map<String, Value>,
}

impl NewEmail {
    pub fn new(provider_id: impl Into<String>, content: Blob, received_at: Option<i64>, is_backfill: bool) -> Self {
        let (folder_name, particulars) = Default::default();
        Self { provider_id: provider_id.into(), content, received_at, is_backfill, folder_name, particulars }
    }
}

/// Where a known email is now. It then belongs to the stream that says so.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct EmailUpdate {
    pub provider_id: String,
    pub folder_name: Option<String>,
    pub particulars: Map<String, Value>,
}

/// What the provider's own filter said of an email after delivering it. It can only make a verdict worse.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LaterResult {
    /// These three find the email among this app's.
    pub message_id: String,
    pub sender: String,
    pub recipient: String,
    /// One of the manifest's `reports_to`, and one of that tool's results.
    pub tool: String,
    pub result: String,
    pub findings: Vec<Finding>,
}

/// Someone as a service names them. Any part may be empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Party {
    pub id: String,
    pub name: String,
    pub email: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[derive(Default)]
pub enum FileContent {
    /// The host has this version.
    #[default]
    Unchanged,
    Bytes(Blob),
    /// Each of these is recorded as "not scanned".
    TooLarge,
    Encrypted,
    /// With a sentence for the analyst.
    Unavailable(String),
}

/// A file in a drive or a chat, as it is now.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct CloudFile {
    pub provider_id: String,
    /// Changes with the content, and should change with nothing else.
    pub version: String,
    pub content: FileContent,
    pub name: String,
    pub mime_type: String,
    pub size: u64,
    /// Where a person opens it. Never a link that works without signing in.
    pub url: Option<String>,
    pub folder_name: Option<String>,
    pub owner: Party,
    pub created_at: Option<i64>,
    pub updated_at: Option<i64>,
    /// Everyone who can reach it, the owner and inherited access included.
    pub permissions: Vec<Permission>,
    /// The names of its sensitivity labels.
    pub labels: Vec<String>,
    /// Keys that [`Change::StaleIn`](crate::Change::StaleIn) finds it by, such as its folders' ids or paths.
    pub places: Vec<String>,
    /// What its file events call it, if not its `provider_id`.
    pub known_as: Option<String>,
    pub chat: Option<ChatPlace>,
    /// The `provider_id` of the chat message that carried it.
    pub attached_to: Option<String>,
    /// The connector's own notes, which come back with `fetch` and `act`.
    pub detail: Value,
    /// For the plugin's panel.
    pub particulars: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    #[default]
    User,
    Group,
    /// Everybody in an organisation.
    Domain,
    /// The whole internet.
    Anyone,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Permission {
    /// What [`Action::Revoke`](crate::Action::Revoke) names it by. Unique within the file, and never shown.
    pub id: String,
    pub holder: Holder,
    /// For a domain, its name is in `name`.
    pub party: Party,
    /// In the service's own word.
    pub role: String,
    pub is_owner: bool,
    pub is_link: bool,
    /// When the service does not say, the host goes by the address or the domain.
    pub is_external: Option<bool>,
    /// The name of the folder, drive or channel that grants it. It cannot be removed from the file alone.
    pub inherited_from: Option<String>,
    pub expires_at: Option<i64>,
    /// Values of the manifest's `permission_fields`.
    pub fields: Map<String, Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ChatPlace {
    pub team_id: Option<String>,
    pub channel_id: Option<String>,
    /// The thread, or the chat outside any channel.
    pub conversation_id: Option<String>,
    pub channel_name: String,
    /// Whether anyone in the organisation can read it.
    pub is_public: bool,
    /// Whether someone outside the organisation can.
    pub is_external: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ChatMessage {
    pub provider_id: String,
    pub sender: Party,
    /// Without markup, and with each link's address written out.
    pub text: String,
    pub chat: ChatPlace,
    pub sent_at: i64,
    pub edited_at: Option<i64>,
    /// Whether readers see a notice in its place. The host then keeps the text that it has.
    pub is_tombstoned: bool,
    pub is_backfill: bool,
    pub url: Option<String>,
    pub detail: Value,
    pub particulars: Map<String, Value>,
}
