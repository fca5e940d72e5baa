//! A service's people, and what they do. Times are milliseconds since 1970.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Change, Party};

/// A user. Unless they are a guest, the host adds them to the directory.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Account {
    pub provider_id: String,
    pub name: String,
    /// The primary one, then the aliases.
    pub addresses: Vec<String>,
    pub is_suspended: bool,
    pub is_guest: bool,
    pub is_admin: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Group {
    pub provider_id: String,
    pub name: String,
    pub addresses: Vec<String>,
    /// The `provider_id` of every direct member, user or group.
    pub members: Vec<String>,
}

/// One attempt to sign in. A second report under the same `provider_id` replaces the first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct SignIn {
    pub provider_id: String,
    pub at: i64,
    pub user: Party,
    pub is_success: bool,
    pub failure_reason: Option<String>,
    pub ip_address: Option<String>,
    pub city: Option<String>,
    pub region: Option<String>,
    /// The two-letter code, if the service gives it.
    pub country: Option<String>,
    pub latitude: Option<f64>,
    pub longitude: Option<f64>,
    pub application: Option<String>,
    pub user_agent: Option<String>,
    /// For a service that keeps running totals. One when left out.
    pub count: Option<u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct FileEvent {
    pub provider_id: String,
    /// The file's `known_as`, or else its `provider_id`.
    pub file: String,
    pub at: i64,
    pub user: Party,
    /// In the service's own word.
    pub event_type: String,
    /// A short sentence, such as "Downloaded it".
    pub description: String,
    pub ip_address: Option<String>,
}

/// A user has begun to forward their mail.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Forwarding {
    pub provider_id: String,
    pub at: i64,
    pub user: Party,
    /// Empty if the service says only that it is outside the organisation.
    pub to: String,
    pub ip_address: Option<String>,
}

/// An outside application's access to the organisation's data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct OAuthGrant {
    pub provider_id: String,
    pub client_id: String,
    pub app_name: String,
    pub publisher: Option<String>,
    /// `None` when it holds for everybody.
    pub user: Option<Party>,
    pub scopes: Vec<String>,
    pub granted_at: Option<i64>,
}

/// Some records of a sign-in export.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ImportInput {
    /// From JSON, each as it is. From a table, an object of texts, whose keys are the headings in lower case and
    /// with nothing but their letters and digits, such as `dateutc`.
    pub records: Vec<Value>,
    pub is_table: bool,
}

/// A sign-in or a forwarding that one record holds.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Imported {
    /// Its index among the `records`.
    pub record: usize,
    /// As the file spells it. The host reads it, as only the whole file shows whether the day or the month is first.
    pub time: String,
    pub change: Change,
}
