//! What a connector shows of who can reach a file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// One column of the permissions table, and one key of a permission's `fields`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PermissionField {
    /// Letters, digits and `_`.
    pub id: String,
    pub label: String,
    #[serde(default)]
    pub kind: PermissionFieldKind,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PermissionFieldKind {
    #[default]
    Flag,
    Text,
    List,
}
