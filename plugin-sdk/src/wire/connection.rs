//! A tenant's use of a plugin, and what testing it finds.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Ability, Error, Result};

/// The values of the manifest's `[[settings]]` and of the credential's fields that are not secret, with defaults
/// filled in. An optional field that was left empty is missing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Settings(pub Map<String, Value>);

impl Settings {
    pub fn text(&self, id: &str) -> Result<&str> {
        self.get(id, Value::as_str)
    }

    pub fn number(&self, id: &str) -> Result<i64> {
        self.get(id, Value::as_i64)
    }

    pub fn flag(&self, id: &str) -> bool {
        self.get(id, Value::as_bool).unwrap_or(false)
    }

    pub fn list(&self, id: &str) -> Vec<&str> {
        self.get(id, Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
    }

    fn get<'a, T>(&'a self, id: &str, read: fn(&'a Value) -> Option<T>) -> Result<T> {
        self.0.get(id).and_then(read).ok_or_else(|| Error::needs_person(format!("the setting {id} has no value")))
    }
}

/// One tenant's configured use of the plugin.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Connection {
    pub settings: Settings,
    /// Which of the manifest's `[[credentials]]` the admin chose. Its secrets stay in the host.
    pub credential: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ConnectionReport {
    /// One sentence for the admin, such as "Signed in; 2 folders".
    pub summary: String,
    /// Which of the manifest's `actions` this connection can take. Only these are offered.
    pub actions: BTreeSet<Ability>,
    /// A sentence for each thing that it has to do without, naming the permission or plan that is missing.
    pub warnings: Vec<String>,
}
