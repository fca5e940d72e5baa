//! What an unpacking tool finds in a file, for the tools after it.

use serde::{Deserialize, Serialize};

use crate::{Blob, Body};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Extracted {
    /// The file's type by its content, as its usual extension: `pdf`, `docx`, `exe`, `txt`… Empty when unknown.
    pub kind: String,
    pub text: Vec<Body>,
    pub links: Vec<Link>,
    pub macros: Vec<Macro>,
    pub active_content: Vec<ActiveContent>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Link {
    /// As written, unless `written_as` is set.
    pub url: String,
    /// The link that the portal once wrote in place of `url`, and that this message quotes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub written_as: Option<String>,
    /// What the reader sees in its place, if anything.
    pub text: String,
    pub source: LinkSource,
    /// The attachment that it is in.
    pub file: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LinkSource {
    #[default]
    Text,
    Html,
    Document,
    QrCode,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Macro {
    pub name: String,
    pub source: String,
    /// Of the source without its `Attribute` lines, so that it is the same in every document.
    pub sha256: String,
}

/// Something other than a macro that a document does by itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ActiveContent {
    /// Such as `remote_template`, `remote_object`, `dde`, `pdf_launch` or `pdf_script`.
    pub kind: String,
    /// The address, command or start of the script.
    pub target: String,
}

/// A file inside another. The host scans it like any file.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Child {
    pub name: String,
    pub content: Blob,
    /// Whether it is a whole message, which is then scanned as one.
    #[serde(default)]
    pub is_email: bool,
}

/// What is left for unpacking, shared by all the files of one email.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Budget {
    pub bytes: u64,
    pub entries: u64,
}
