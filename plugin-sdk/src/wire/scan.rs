use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Blob, Budget, Child, Email, Entity, Error, Extracted, File, Result, Settings};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ScanInput {
    /// Which of the manifest's tools is asked.
    pub tool: String,
    pub tenant: Tenant,
    #[serde(default)]
    pub settings: Settings,
    pub entity: Entity,
    /// For an unpacking tool.
    #[serde(default)]
    pub budget: Budget,
    /// For an unpacking tool: what to try on an encrypted file. Never put one in a finding, an error or the log.
    #[serde(default)]
    pub passwords: Vec<String>,
    /// What the last call saved when it answered [`ScanOutput::pending`]; `null` at first.
    #[serde(default)]
    pub saved_state: Value,
}

impl ScanInput {
    pub fn email(&self) -> Result<&Email> {
        match &self.entity {
            Entity::Email(email) => Ok(email),
            _ => Err(Error::invalid(format!("{} scans only email", self.tool))),
        }
    }

    pub fn file(&self) -> Result<&File> {
        match &self.entity {
            Entity::File(file) => Ok(file),
            _ => Err(Error::invalid(format!("{} scans only files", self.tool))),
        }
    }
}

/// The organisation that the entity belongs to.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Tenant {
    /// Its own domains, in lower case, with international names in their `xn--` form.
    pub domains: Vec<String>,
    /// Changes whenever its domains or directory do: the key for anything derived from them and cached.
    pub revision: i64,
    /// The same for its partners.
    pub partners_revision: i64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ScanOutput {
    /// The engine's own word for what it found. The manifest's `verdicts` table must map it to a verdict.
    pub result: String,
    #[serde(default)]
    pub findings: Vec<Finding>,
    /// Every URL that it judged, unwrapped and normalised, for the host to match block lists against. Not stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub urls: Vec<String>,
    /// From an unpacking tool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extracted: Option<Extracted>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Child>,
    /// From a tool that alters attachments: the file to deliver instead. Its findings say what was removed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replacement: Option<Blob>,
    /// From a tool that alters links: those to lead through the host, in the order of the text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub link_spans: Vec<LinkSpan>,
    /// From a tool with a network capability, in place of everything else.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending: Option<Pending>,
}

/// Where a link is written in one of an email's bodies. The host puts a signed address in its place.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct LinkSpan {
    /// Whether `body` counts among the email's `html` or its `text`.
    pub is_html: bool,
    pub body: usize,
    /// In bytes.
    pub start: usize,
    pub end: usize,
    /// Where it leads: an absolute http or https URL, without HTML's escapes.
    pub url: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pending {
    pub saved_state: Value,
    pub retry_after_seconds: u64,
}

impl ScanOutput {
    /// The host keeps this many findings of one result.
    pub const MAX_FINDINGS: usize = 100;

    pub fn new(result: impl Into<String>, findings: Vec<Finding>) -> Self {
        Self { result: result.into(), findings, ..Self::default() }
    }

    /// No answer yet: the host calls again with `saved_state`, for up to half an hour.
    pub fn pending(saved_state: Value, retry_after_seconds: u64) -> Self {
        Self { pending: Some(Pending { saved_state, retry_after_seconds }), ..Self::default() }
    }
}

/// One reason for a result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Finding {
    /// Stable across versions: lower-case letters, digits and `_`.
    pub code: String,
    #[serde(default)]
    pub severity: Severity,
    /// One sentence for the analyst.
    pub summary: String,
    /// What was seen. It is stored as given, so mask what is sensitive.
    #[serde(default)]
    pub evidence: Map<String, Value>,
    /// The URLs, macro hashes or unmasked texts that it is about. When exceptions allow them all, the finding no
    /// longer counts. Never stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<String>,
    /// The result that it would give alone, for when exceptions take others away. The whole result when left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
}

impl Finding {
    pub fn new(code: impl Into<String>, severity: Severity, summary: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            severity,
            summary: summary.into(),
            evidence: Map::new(),
            subjects: Vec::new(),
            result: None,
        }
    }

    pub fn about(mut self, subject: impl Into<String>) -> Self {
        self.subjects.push(subject.into());
        self
    }

    pub fn giving(self, result: impl Into<String>) -> Self {
        Self { result: Some(result.into()), ..self }
    }

    /// Adds one piece of evidence.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.evidence.insert(key.to_owned(), value.into());
        self
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Low,
    #[default]
    Medium,
    High,
}
