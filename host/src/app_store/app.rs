//! A tile in the store, drawn from a manifest.

use postern_registry::{Credential, Field, Grant, Slot};
use postern_store::{Time, words};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    categories::Family,
    licenses::{self, License},
};
use crate::connections::status::Health;

words! {
    /// In the store's order.
    pub enum AppState {
        Enabled = "enabled",
        Disabled = "disabled",
        DisplayOnly = "display_only",
    }
}

words! {
    pub enum AppType {
        Connector = "connector",
        Engine = "engine",
        /// Part of the host, and always enabled.
        Source = "source",
    }
}

/// A connector, or one tool of an engine. The tools of one plugin are enabled together.
#[derive(Clone, Serialize, ToSchema)]
pub struct App {
    /// The app's or the tool's id.
    pub name: String,
    pub label: String,
    pub short_label: String,
    pub description: String,
    pub category_id: String,
    pub family: Family,
    pub is_saas: bool,
    #[serde(rename = "type")]
    pub app_type: AppType,
    pub state: AppState,
    pub is_beta: bool,
    pub license_info: Option<License>,
    pub app_store_order: i32,
    pub security_stack_order: i32,
    /// A URL for an `<img>`.
    pub app_store_icon: Option<String>,
    /// The tool id under which its results are stored.
    pub sec_entity: Option<String>,
    /// The fields of its settings.
    pub configuration: Vec<Field>,
    /// The ways to authenticate, of which an admin picks one.
    pub authentication_fields: Vec<Authentication>,
    /// Whether it is connected, but cannot act.
    pub alert_only_rules: bool,
    pub options: AppOptions,
    pub plugin_id: String,
    /// The version that the tenant has, or else the one that it would get.
    pub version: String,
    /// A newer version that it could have.
    pub upgrade_version: Option<String>,
    /// The name that the operator gave its key. Null when it is built in, unsigned or signed by an unknown key.
    pub publisher: Option<String>,
    pub is_built_in: bool,
    /// Whether the tenant has it, enabled or not.
    pub is_installed: bool,
    /// Whether `postern plugin dev` loaded it.
    pub is_dev: bool,
    /// Of its worst connection, or `failing` for an engine with an error in the last 15 minutes. Null with neither.
    pub health: Option<Health>,
    pub last_sync_at: Option<Time>,
    /// Empty unless it is installed.
    pub panels: Vec<AppPanel>,
}

impl App {
    /// State first, then licence, then the given order.
    pub fn rank(&self, order: i32) -> impl Ord + use<> {
        (self.state, licenses::rank(self.license_info), order, self.label.to_lowercase())
    }
}

#[derive(Clone, Serialize, ToSchema)]
pub struct AppOptions {
    /// Whether it looks at logins, and so gives no verdicts.
    pub judges_logins: bool,
    pub sends_content_outside: bool,
    pub has_many_connections: bool,
    /// Whether it lists the outside apps in use.
    pub finds_apps: bool,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Authentication {
    pub id: String,
    pub label: String,
    pub help: String,
    pub fields: Vec<Field>,
    /// Whether saving it gives an `authorize_url`.
    pub needs_browser: bool,
}

impl From<&Credential> for Authentication {
    fn from(credential: &Credential) -> Self {
        let Credential { id, label, help, fields, oauth, .. } = credential.clone();
        Self {
            id,
            label,
            help,
            fields,
            needs_browser: oauth.is_some_and(|oauth| oauth.grant == Grant::AuthorizationCode),
        }
    }
}

#[derive(Clone, Serialize, ToSchema)]
pub struct AppPanel {
    pub slot: Slot,
    pub label: String,
    /// The URL of the remote's `remoteEntry.js`.
    pub entry: String,
    pub module: String,
    pub tool: Option<String>,
    /// Whether its publisher is trusted with the page. Otherwise it runs in the sandboxed frame.
    pub in_page: bool,
}
