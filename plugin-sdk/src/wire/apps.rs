//! Inferring which outside apps an organisation uses.

use serde::{Deserialize, Serialize};

use crate::{Email, OAuthGrant, Settings, Tenant};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FindAppsInput {
    /// Which of the manifest's tools is asked.
    pub tool: String,
    pub tenant: Tenant,
    #[serde(default)]
    pub settings: Settings,
    pub trace: Trace,
}

/// What may give an app away. A tool only receives the kinds in its `finds_apps`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Trace {
    /// One that no engine has called spam, suspicious, phishing or malware.
    Email(Box<Email>),
    OauthGrant(Box<OAuthGrant>),
}

/// An app that the email's recipients, or the grant's user, make use of.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct FoundApp {
    /// The same for every trace of one app, from any tool: its domain, where that is known.
    pub key: String,
    /// These three are kept as the app's first trace gave them.
    pub name: String,
    pub category: Option<String>,
    pub domain: Option<String>,
    /// For an email: whether it tells of a new account.
    pub is_sign_up: bool,
    /// For a grant.
    pub risky_scopes: Vec<RiskyScope>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RiskyScope {
    pub scope: String,
    /// What it lets the app do, such as "Reads mail".
    pub reason: String,
}
