//! What one engine said of one entity.

use postern_plugin_sdk::{Finding, ScanOutput, Severity};
use postern_registry::{EntityType, Tool};
use postern_store::{Json, words};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::{exceptions::AppliedException, plugins::Plugin};

/// The tool and plugin id of what the host itself records. No plugin may take it.
pub const HOST_TOOL: &str = "postern";

words! {
    /// From best to worst, after `pending`, which an entity is until its first scan.
    pub enum Verdict {
        Pending = "pending",
        Clean = "clean",
        Graymail = "graymail",
        NotScanned = "not_scanned",
        Spam = "spam",
        Suspicious = "suspicious",
        Dlp = "dlp",
        Phishing = "phishing",
        Malware = "malware",
    }
}

impl Verdict {
    /// The worst of them. While one is pending, only something harmful is worth saying early.
    pub fn of(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let (best, worst) = verdicts
            .into_iter()
            .fold((Self::Malware, None), |(best, worst), one| (best.min(one), worst.max(Some(one))));
        worst.map_or(Self::NotScanned, |worst| if best == Self::Pending && worst < Self::Spam { best } else { worst })
    }

    pub fn label(self) -> String {
        match self {
            Self::Dlp => "Data leak".into(),
            other => other.as_str()[..1].to_uppercase() + &other.as_str()[1..].replace('_', " "),
        }
    }
}

impl From<postern_registry::Verdict> for Verdict {
    fn from(mapped: postern_registry::Verdict) -> Self {
        use postern_registry::Verdict as Mapped;
        match mapped {
            Mapped::Clean => Self::Clean,
            Mapped::Graymail => Self::Graymail,
            Mapped::NotScanned => Self::NotScanned,
            Mapped::Spam => Self::Spam,
            Mapped::Suspicious => Self::Suspicious,
            Mapped::Dlp => Self::Dlp,
            Mapped::Phishing => Self::Phishing,
            Mapped::Malware => Self::Malware,
        }
    }
}

words! {
    /// How a scan ended, as the host saw it. One that failed has the verdict `not_scanned`, unless a block list applies.
    pub enum Status {
        Finished = "finished",
        /// An outside engine has still to answer.
        Pending = "pending",
        /// It turned out to have nothing to judge. Never shown.
        Skipped = "skipped",
        Unreachable = "unreachable",
        Timeout = "timeout",
        OutOfMemory = "out_of_memory",
        Trap = "trap",
        InvalidAnswer = "invalid_answer",
        WorkerLost = "worker_lost",
        Error = "error",
        TooLarge = "too_large",
        Encrypted = "encrypted",
        NoEngine = "no_engine",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema, postern_store::Row)]
pub struct ScanResult {
    pub tool: String,
    /// The path of the file inside the entity that it is about; empty for the entity itself.
    pub part: String,
    pub tool_label: String,
    pub plugin_id: String,
    pub plugin_version: String,
    pub status: Status,
    /// The engine's own word, before the manifest's mapping.
    pub raw_result: Option<String>,
    pub verdict: Verdict,
    /// The verdict before exceptions.
    pub engine_verdict: Verdict,
    /// Why the scan did not finish.
    pub reason: Option<String>,
    #[schema(value_type = Vec<FindingSchema>)]
    pub findings: Json<Vec<Finding>>,
    #[schema(value_type = Vec<AppliedException>)]
    pub exceptions: Json<Vec<AppliedException>>,
    /// Whether the mail's provider said it after delivery.
    #[serde(default)]
    pub is_post_delivery: bool,
    /// Of the engine's call. Only the troubleshooting view shows it.
    #[serde(skip)]
    pub duration_ms: Option<i64>,
}

impl ScanResult {
    /// For what kept any engine from seeing the content.
    pub fn from_host(status: Status, reason: String) -> Self {
        Self {
            tool: HOST_TOOL.into(),
            tool_label: "Content check".into(),
            plugin_id: HOST_TOOL.into(),
            plugin_version: env!("CARGO_PKG_VERSION").into(),
            status,
            raw_result: None,
            verdict: Verdict::NotScanned,
            reason: Some(reason),
            findings: Json::default(),
            part: String::new(),
            engine_verdict: Verdict::NotScanned,
            exceptions: Json::default(),
            is_post_delivery: false,
            duration_ms: None,
        }
    }

    /// Whether it was not scanned for want of a key or a password.
    pub fn is_encrypted(&self) -> bool {
        self.verdict == Verdict::NotScanned
            && (self.status == Status::Encrypted || self.raw_result.as_deref() == Some(Status::Encrypted.as_str()))
    }

    /// Whether another scan may well end otherwise.
    pub fn may_pass(&self) -> bool {
        !matches!(self.status, Status::Finished | Status::TooLarge | Status::Encrypted | Status::NoEngine)
    }

    /// Unlike encrypted mail, such a file can be opened for its recipient.
    pub fn needs_password(&self) -> bool {
        self.is_encrypted() && self.status == Status::Finished
    }

    pub(super) fn no_engine(entity_type: EntityType) -> Self {
        Self::from_host(
            Status::NoEngine,
            format!("No enabled engine scans {}.", if entity_type == EntityType::Email { "email" } else { "files" }),
        )
    }

    pub(super) fn unfinished(plugin: &Plugin, tool: &Tool, status: Status, reason: String) -> Self {
        let (plugin_id, plugin_version) = (plugin.id().to_owned(), plugin.manifest().version.to_string());
        Self {
            tool: tool.id.clone(),
            tool_label: tool.label.clone(),
            plugin_id,
            plugin_version,
            ..Self::from_host(status, reason)
        }
    }

    pub(super) fn pending(plugin: &Plugin, tool: &Tool) -> Self {
        let waiting = Self::unfinished(plugin, tool, Status::Pending, format!("Waiting for {}.", tool.label));
        Self { verdict: Verdict::Pending, engine_verdict: Verdict::Pending, ..waiting }
    }

    pub(super) fn finished(plugin: &Plugin, tool: &Tool, verdict: Verdict, output: &ScanOutput) -> Self {
        let (raw_result, findings) = (Some(output.result.clone()), Json(output.findings.clone()));
        Self {
            verdict,
            engine_verdict: verdict,
            raw_result,
            findings,
            reason: None,
            ..Self::unfinished(plugin, tool, Status::Finished, String::new())
        }
    }

    /// What takes the place of this pending result when no answer came.
    pub(super) fn ending(&self, status: Status, reason: Option<String>) -> Self {
        Self { status, reason, verdict: Verdict::NotScanned, engine_verdict: Verdict::NotScanned, ..self.clone() }
    }
}

/// One reason for a result.
// Describes the SDK's type, as the SDK does not depend on utoipa.
#[derive(ToSchema)]
#[schema(as = Finding)]
pub struct FindingSchema {
    pub code: String,
    #[schema(value_type = SeveritySchema)]
    pub severity: Severity,
    pub summary: String,
    #[schema(value_type = HashMap<String, Value>)]
    pub evidence: Map<String, Value>,
}

#[derive(ToSchema)]
#[schema(as = Severity, rename_all = "snake_case")]
pub enum SeveritySchema {
    Info,
    Low,
    Medium,
    High,
}
