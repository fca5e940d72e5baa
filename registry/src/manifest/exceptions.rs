//! The exceptions that a tool offers. The host stores, matches and applies them.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::EntityType;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExceptionType {
    pub id: String,
    pub label: String,
    pub lists: Vec<ExceptionList>,
    pub value_kind: ValueKind,
    /// It is offered, and applies, only while these flags of the tenant are on.
    #[serde(default)]
    pub flags: Vec<String>,
    /// All that the tool scans, when left out.
    #[serde(default)]
    pub entity_types: BTreeSet<EntityType>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub enum ExceptionList {
    #[serde(rename = "allow-list")]
    Allow,
    #[serde(rename = "block-list")]
    Block,
    /// Senders whose protected attachments are not held for a password. It changes no verdict.
    #[serde(rename = "password-protected-attachements")]
    PasswordProtected,
}

/// What an exception's value is, and so what it is matched against.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    /// A file's MD5 or SHA-256.
    Hash,
    /// A macro's hash among a finding's `subjects`. Picked from a scanned file, never typed.
    MacroHash,
    /// Text among a finding's `subjects`, whatever its case, spaces and hyphens.
    Text,
    FileType,
    /// Blocks every file whose type is not on this list.
    OnlyFileType,
    /// Among a finding's `subjects` to allow; among the output's `urls` to block.
    Url,
    /// The same, by host name, subdomains included.
    Domain,
    /// An address, or a domain.
    Sender,
    Recipient,
    /// Several fields of an email at once.
    Rule,
    /// The address that a login came from, or a range. This and the two below keep activity from the tool.
    Network,
    /// A login's country, by its two letters.
    Country,
    /// Whose login it is.
    User,
}
