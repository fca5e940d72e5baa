//! `plugin.toml`.

mod check;
mod exceptions;
mod form;
mod query;
mod sharing;

use std::collections::{BTreeMap, BTreeSet};

pub use exceptions::*;
pub use form::*;
use postern_plugin_sdk::Ability;
pub use query::*;
use schemars::JsonSchema;
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};
pub use sharing::*;
use utoipa::ToSchema;

#[derive(Debug, thiserror::Error)]
#[error("plugin.toml: {0}")]
pub struct ManifestError(String);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub id: String,
    pub version: Version,
    /// A semver range, such as `^1`.
    #[schemars(with = "String")]
    pub host_api: VersionReq,
    pub label: String,
    /// For narrow places; the label when left out.
    pub short_label: Option<String>,
    pub description: String,
    /// An SVG or PNG file in the package.
    pub icon: Option<String>,
    /// The first one that the host knows places it in the store.
    pub categories: Vec<String>,
    #[serde(default)]
    pub store_order: i32,
    /// The store order when left out.
    pub security_stack_order: Option<i32>,
    #[serde(default)]
    pub is_beta: bool,
    /// A tile that cannot be enabled.
    #[serde(default)]
    pub display_only: bool,
    /// For a connector: what it brings in.
    #[serde(default)]
    pub entity_types: BTreeSet<EntityType>,
    /// The entry points that the host may call.
    pub exports: BTreeSet<Export>,
    /// For a connector: what `act` can do.
    #[serde(default)]
    pub actions: BTreeSet<Ability>,
    /// For a connector: the columns of its files' permissions.
    #[serde(default)]
    pub permission_fields: Vec<PermissionField>,
    /// For a connector: the hosts of links to its files, written like those of `[capabilities.http]`.
    #[serde(default)]
    pub link_hosts: Vec<String>,
    /// For a mail connector: the service's own servers, as they sign `Received` and `Authentication-Results`.
    #[serde(default)]
    pub trusted_hops: Vec<String>,
    /// For a mail connector: the tools that read the service's own verdict, to which it may add a later one.
    #[serde(default)]
    pub reports_to: Vec<String>,
    /// For a connector: what the heat map calls its sign-ins. The label when left out.
    pub sign_in_label: Option<String>,
    /// For a connector that makes its data up. Only the sample tenant has it.
    #[serde(default)]
    pub is_sample: bool,
    #[serde(default)]
    pub capabilities: Capabilities,
    #[serde(default)]
    pub settings: Vec<Field>,
    #[serde(default)]
    pub credentials: Vec<Credential>,
    #[serde(default)]
    pub tools: Vec<Tool>,
    #[serde(default)]
    pub panels: Vec<Panel>,
    #[serde(default)]
    pub feeds: Vec<Feed>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Export {
    Scan,
    JudgeActivity,
    TestConnection,
    Discover,
    Sync,
    Fetch,
    Act,
    ParseImport,
    FindApps,
    Learn,
    ParseFeed,
}

impl Export {
    /// The function's name in the module.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Scan => "postern_scan",
            Self::JudgeActivity => "postern_judge_activity",
            Self::Discover => "postern_discover",
            Self::Sync => "postern_sync",
            Self::TestConnection => "postern_test_connection",
            Self::FindApps => "postern_find_apps",
            Self::Learn => "postern_learn",
            Self::ParseFeed => "postern_parse_feed",
            Self::Fetch => "postern_fetch",
            Self::Act => "postern_act",
            Self::ParseImport => "postern_parse_import",
        }
    }
}

/// What a plugin may ask of the host. Each is denied unless declared.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Capabilities {
    pub blobs: bool,
    pub state: bool,
    pub directory: bool,
    pub clock: bool,
    pub random: bool,
    pub feeds: bool,
    pub http: Option<Http>,
    pub tcp: Option<Tcp>,
}

impl Capabilities {
    pub fn uses_network(&self) -> bool {
        self.http.is_some() || self.tcp.is_some()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Http {
    /// Each is `api.example.com` or `*.example.com` (HTTPS on port 443), an origin such as `https://example.com:8443`,
    /// or a setting of kind `url` such as `{base_url}`.
    pub hosts: Vec<String>,
}

/// The one address that the plugin may connect to, usually `{host}` and `{port}` from its settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tcp {
    pub host: String,
    pub port: String,
}

/// One kind of judgement that an engine makes.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub id: String,
    pub label: String,
    #[serde(default)]
    pub entity_types: BTreeSet<EntityType>,
    /// The parts of an email to supply beyond its addresses and subject.
    #[serde(default)]
    pub inputs: BTreeSet<Input>,
    /// From the engine's own results to verdicts. A tool for logins has none.
    #[serde(default)]
    pub verdicts: BTreeMap<String, Verdict>,
    /// Whether it runs on each file first, and may answer with `extracted` and `children`.
    #[serde(default)]
    pub unpacks: bool,
    /// In place of `entity_types` and `verdicts`: what it infers outside apps from.
    #[serde(default)]
    pub finds_apps: BTreeSet<TraceKind>,
    /// Such a tool takes no part in scans. The gateway calls it on its way out, where a policy asks for that.
    pub alters: Option<Alters>,
    /// Whether it is also asked about a link at the moment of a click, in an email that holds only that link.
    #[serde(default)]
    pub judges_clicks: bool,
    /// For each banner, the codes of its findings that call for it.
    #[serde(default)]
    pub banners: BTreeMap<Banner, Vec<String>>,
    /// It runs only while this flag of the tenant is on.
    pub flag: Option<String>,
    #[serde(default)]
    pub exception_types: Vec<ExceptionType>,
    /// The verdict of a block-list entry that names none. The worst in `verdicts` when left out.
    pub block_verdict: Option<Verdict>,
    /// The codes of its findings that policies and queries offer by name.
    #[serde(default)]
    pub findings: Vec<Choice>,
    #[serde(default)]
    pub query_fields: Vec<QueryField>,
}

impl Tool {
    pub fn judges_activity(&self) -> bool {
        self.entity_types.contains(&EntityType::Login)
    }

    /// Whether it is called through `scan`.
    pub fn scans(&self) -> bool {
        !self.judges_activity() && self.finds_apps.is_empty()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Alters {
    Links,
    Attachments,
}

/// The banners that the host cannot tell by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Banner {
    LookalikeName,
    PaymentRequest,
}

/// A list that the host downloads for the whole deployment, once the operator has enabled it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Feed {
    pub id: String,
    pub label: String,
    /// What the operator starts from. They replace any `{key}` in it with their own.
    pub url: String,
    /// What the operator must know before enabling it.
    pub terms: String,
    pub refresh_minutes: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntityType {
    Email,
    File,
    /// A chat message. Tools are shown it as a text file.
    Message,
    /// Logins and forwardings, which a tool is shown through `judge_activity`.
    Login,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Headers,
    Text,
    Html,
    Attachments,
    Raw,
    Links,
    Authentication,
    History,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TraceKind {
    Email,
    OauthGrant,
}

/// What a result means. The greater is the worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Clean,
    Graymail,
    NotScanned,
    Spam,
    Suspicious,
    Dlp,
    Phishing,
    Malware,
}

/// A federated module that the shell mounts in one of its slots.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Panel {
    pub slot: Slot,
    /// The name that the remote exposes, such as `./Evidence`.
    pub module: String,
    /// The tab's or widget's title; the plugin's label when left out.
    pub label: Option<String>,
    /// For `scan_details` and `event_evidence`: the tool whose results it draws.
    pub tool: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    AppPage,
    ProfileTab,
    ScanDetails,
    EventEvidence,
    DashboardWidget,
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self, ManifestError> {
        let text = text.trim_start_matches('\u{feff}');
        let manifest: Self = toml::from_str(text).map_err(|error| ManifestError(error.to_string()))?;
        check::manifest(&manifest).map_err(ManifestError)?;
        Ok(manifest)
    }

    pub fn tool(&self, id: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.id == id)
    }

    pub fn credential(&self, id: &str) -> Option<&Credential> {
        self.credentials.iter().find(|credential| credential.id == id)
    }

    pub fn stack_order(&self) -> i32 {
        self.security_stack_order.unwrap_or(self.store_order)
    }

    pub fn is_connector(&self) -> bool {
        self.exports.contains(&Export::Sync)
    }

    /// Whether an admin has anything to fill in.
    pub fn has_form(&self) -> bool {
        !self.settings.is_empty() || !self.credentials.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALID: &str = r#"
        id = "shouting"
        version = "1.2.3"
        host_api = "^1"
        label = "Shouting"
        description = "Finds loud subjects."
        categories = ["email_security"]
        exports = ["scan"]

        [[tools]]
        id = "loudness"
        label = "Loudness"
        entity_types = ["email"]
        verdicts = { loud = "spam", quiet = "clean" }
    "#;

    #[test]
    fn reads_a_manifest_saved_on_windows() {
        let manifest = Manifest::parse(&format!("\u{feff}{}", VALID.replace('\n', "\r\n"))).unwrap();
        assert_eq!(manifest.tool("loudness").unwrap().verdicts["loud"], Verdict::Spam);
        assert_eq!(manifest.capabilities, Capabilities::default());
    }

    #[test]
    fn names_each_mistake() {
        for (from, to, cause) in [
            ("\"shouting\"", "\"../up\"", "must start with a letter"),
            ("\"spam\"", "\"bad\"", "unknown variant `bad`"),
            ("label = \"Shouting\"", "lable = \"Shouting\"", "unknown field `lable`"),
            ("[\"scan\"]", "[]", "go together"),
            ("[\"email\"]", "[]", "needs `entity_types`"),
            ("[\"email\"]", "[\"login\"]", "go together"),
            ("[\"scan\"]", "[\"scan\", \"find_apps\"]", "go together"),
            ("entity_types =", "finds_apps = [\"email\"]\nentity_types =", "finds apps, so"),
            ("1.2.3", "one", "version"),
        ] {
            let error = Manifest::parse(&VALID.replace(from, to)).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
