//! What a tool that judges logins is shown, and what it answers. Times are milliseconds since 1970.

use serde::{Deserialize, Serialize};

use crate::{Finding, Settings, Tenant};

/// Some new activity, and the history around it. Whatever an exception of the tool's covers is left out.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ActivityInput {
    /// Which of the manifest's tools is asked.
    pub tool: String,
    pub tenant: Tenant,
    pub settings: Settings,
    /// Oldest first: the new ones, and the nearest within a day before and after them that are the same user's or,
    /// around a failure, from the same address. So a login that arrives late still meets its neighbours.
    pub logins: Vec<Login>,
    /// All are new.
    pub forwardings: Vec<NewForwarding>,
    /// For each user with a new successful login: where they have ever signed in from, that login included.
    pub origins: Vec<Origin>,
}

/// A [`SignIn`](crate::SignIn) as the host has stored and located it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Login {
    pub id: String,
    /// Whether it has still to be judged.
    pub is_new: bool,
    pub app: String,
    pub at: i64,
    /// Their primary address, or else whatever names them, in lower case.
    pub user: String,
    pub is_success: bool,
    pub failure_reason: Option<String>,
    pub ip_address: Option<String>,
    pub city: Option<String>,
    pub region: Option<String>,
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
pub struct NewForwarding {
    pub id: String,
    pub app: String,
    pub at: i64,
    pub user: String,
    /// Empty if the service does not say.
    pub to: String,
    /// Whether that is at one of the tenant's domains, or in its directory.
    pub is_internal: bool,
    pub ip_address: Option<String>,
}

/// A user's first successful login from one address.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Origin {
    pub user: String,
    pub country: Option<String>,
    pub ip_address: Option<String>,
    pub first_at: i64,
}

/// Something for an analyst to look at. The host opens an event for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Anomaly {
    /// One key is one event. Found again, it replaces the event's finding if it is graver, or as grave and cites no less.
    pub key: String,
    pub title: String,
    /// The user whom it is about, or else an address.
    pub party: String,
    /// The ids of the logins or forwardings that show it. The host passes over an anomaly that cites nothing new.
    pub cites: Vec<String>,
    /// Its severity is the event's.
    pub finding: Finding,
}
