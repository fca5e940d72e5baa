//! What a connector is asked to do.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Blob, Connection, Kind, Stream};

/// A manifest lists those that its connector knows, and a connection test those that the connection has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Ability {
    /// Each of these three includes restoring.
    #[default]
    Quarantine,
    Vault,
    Tombstone,
    Junk,
    RemoveLink,
    RemoveCollaborator,
    RevokeSessions,
}

/// A way of taking something out of use, which a restore undoes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    /// An email or a file goes out of everybody's reach, its owner's too as far as the service allows.
    #[default]
    Quarantine,
    /// A file goes to an unshared folder of its owner, and loses its own permissions.
    Vault,
    /// A chat message is replaced by a notice.
    Tombstone,
}

impl Hold {
    /// What readers are told in place of a file or a message.
    pub const NOTICE: &str =
        "This was removed under your organisation's security policy. Ask your admin if you need it.";
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ActInput {
    pub connection: Connection,
    /// An email's stream. For anything else it is empty.
    pub stream: Stream,
    #[serde(default)]
    pub target: Target,
    pub action: Action,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Target {
    pub kind: Kind,
    /// The `detail` that a file or a message was last reported with.
    pub detail: Value,
    /// The version of a file whose bytes the host holds. Never delete another.
    pub saved_version: Option<String>,
}

/// Each can be sent again after a crash, and must then have no second effect. For a file or a message the host
/// fetches it before, and again afterwards to confirm.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Changes nothing. Answers with the `receipt` that a restore will need, which the host stores first.
    PrepareHold {
        provider_id: String,
        #[serde(default)]
        hold: Hold,
    },
    /// Answers with the `provider_id` that it has afterwards, if any. Fetching it must then show a message as removed
    /// or tombstoned, and a file as removed or in another place and closed to outsiders.
    Hold {
        provider_id: String,
        #[serde(default)]
        hold: Hold,
        receipt: Value,
    },
    /// Puts it back as it was, and answers with its `provider_id`, which may be new. `content` is empty if the host
    /// never had the bytes.
    Restore { receipt: Value, content: Blob },
    /// Moves an email to its user's junk folder, and answers with the `provider_id` that finds it there.
    Junk { provider_id: String },
    /// Removes one link or collaborator of a file. One that is gone already is no error.
    Revoke { provider_id: String, permission_id: String },
    /// Signs a user out everywhere.
    RevokeSessions { provider_id: String },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ActOutput {
    pub receipt: Value,
    pub provider_id: Option<String>,
    /// After a hold or a restore: the `detail` to fetch it with, if that has changed.
    pub detail: Value,
    /// A sentence for the analyst about what could not be kept, such as a link's address.
    pub note: Option<String>,
}

impl ActOutput {
    pub fn receipt(receipt: Value) -> Self {
        Self { receipt, ..Self::default() }
    }

    pub fn at(provider_id: impl Into<String>) -> Self {
        Self { provider_id: Some(provider_id.into()), ..Self::default() }
    }
}
