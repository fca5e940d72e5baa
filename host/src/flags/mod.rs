//! A tenant's feature flags. Each is enforced where its feature is, by asking [`Flags::is_on`].

pub mod catalogue;
pub mod changes;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Error, Result};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Flags {
    /// Store and show the MD5 of files.
    pub md5_storage: bool,
    /// Show the SHA-256 of files and emails.
    pub sha256_display: bool,
    /// Every other flag that has been set. `GET /flags` lists them all, with their defaults.
    pub features: BTreeMap<String, bool>,
    /// The flags that an operator has locked. Ignored in a request.
    pub locked: BTreeSet<String>,
}

impl Flags {
    pub const MD5_STORAGE: &str = "md5_storage";
    pub const SHA256_DISPLAY: &str = "sha256_display";
    pub const SHA256_EXCEPTIONS: &str = "sha256_exceptions";
    pub const QUERY_LIST_OPERATORS: &str = "query_list_operators";
    pub const CLICK_QUERIES: &str = "click_time_queries";
    pub const FILES_BEHIND_LINKS: &str = "files_behind_links";
    pub const SENSITIVITY_LABELS: &str = "sensitivity_labels";
    pub const TROUBLESHOOTING: &str = "troubleshooting_debug";

    pub fn md5_exceptions_of(tool: &str) -> String {
        format!("md5_exceptions:{tool}")
    }

    pub fn exception_type_of(tool: &str, kind: &str) -> String {
        format!("exception_type:{tool}:{kind}")
    }

    pub fn is_on(&self, name: &str) -> bool {
        match name {
            Self::MD5_STORAGE => self.md5_storage,
            Self::SHA256_DISPLAY => self.sha256_display,
            _ => self.features.get(name).copied().unwrap_or_else(|| catalogue::default_of(name)),
        }
    }

    pub fn require(&self, name: &str) -> Result<()> {
        if self.is_on(name) { Ok(()) } else { Err(Error::conflict("feature_off", format!("The flag {name} is off."))) }
    }

    /// Whether only an operator can change it.
    pub fn is_locked(&self, name: &str) -> bool {
        self.locked.contains(name) || catalogue::is_always_locked(name)
    }

    fn set(&mut self, name: &str, is_on: bool) {
        match name {
            Self::MD5_STORAGE => self.md5_storage = is_on,
            Self::SHA256_DISPLAY => self.sha256_display = is_on,
            _ => {
                self.features.insert(name.to_owned(), is_on);
            }
        }
    }
}

impl Default for Flags {
    fn default() -> Self {
        Self { md5_storage: true, sha256_display: true, features: BTreeMap::new(), locked: BTreeSet::new() }
    }
}
