//! An entity's security stack: one status for each tool, over the entity and everything in it.

use postern_plugin_sdk::Severity;
use postern_store::words;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Verdict, record::StoredResult};

words! {
    pub enum ToolStatus {
        NotScanned = "not_scanned",
        Clean = "clean",
        Spam = "spam",
        Suspicious = "suspicious",
        Found = "found",
        /// It has found harmful links, which were rewritten and which nobody has followed.
        FoundNoClick = "found_no_click",
    }
}

#[derive(Serialize, ToSchema)]
pub struct ToolSummary {
    pub tool: String,
    pub label: String,
    pub status: ToolStatus,
    /// The worst of its finished results.
    pub verdict: Verdict,
    /// The verdict in words, with "(Post - Delivery)" for a provider's later one, or "(Re-evaluated)" after a rescan.
    pub verdict_label: String,
    /// Whether all of its results are finished and good.
    pub is_safe: bool,
    /// How many results are finished, and how many of those found something.
    pub total: usize,
    pub matches: usize,
    /// How many are pending or not scanned. They are in neither count above.
    pub unfinished: usize,
}

pub fn is_finished(stored: &StoredResult) -> bool {
    !matches!(stored.result.verdict, Verdict::NotScanned | Verdict::Pending)
}

/// `current` holds current results only, the worst first, and so does the answer.
pub fn by_tool(current: &[StoredResult]) -> Vec<ToolSummary> {
    let mut summaries: Vec<ToolSummary> = Vec::new();
    for first in current {
        if summaries.iter().all(|summary| summary.tool != first.result.tool) {
            summaries.push(summarise(
                first,
                current.iter().filter(|stored| stored.result.tool == first.result.tool).collect(),
            ));
        }
    }
    summaries
}

fn summarise(first: &StoredResult, all: Vec<&StoredResult>) -> ToolSummary {
    let finished: Vec<_> = all.iter().filter(|stored| is_finished(stored)).map(|stored| &stored.result).collect();
    let verdict = finished.iter().map(|result| result.verdict).max().unwrap_or(first.result.verdict);
    // A clean result that still carries a warning deserves a look, unless an exception made it clean.
    let has_warning = finished.iter().any(|result| {
        result.exceptions.is_empty() && result.findings.iter().any(|finding| finding.severity >= Severity::Medium)
    });
    let status = match verdict {
        Verdict::Pending | Verdict::NotScanned => ToolStatus::NotScanned,
        Verdict::Clean | Verdict::Graymail if !has_warning => ToolStatus::Clean,
        Verdict::Clean | Verdict::Graymail | Verdict::Suspicious => ToolStatus::Suspicious,
        Verdict::Spam => ToolStatus::Spam,
        Verdict::Dlp | Verdict::Phishing | Verdict::Malware => ToolStatus::Found,
    };
    let remark = match (first.result.is_post_delivery, first.is_rescan) {
        (true, _) => " (Post - Delivery)",
        (_, true) => " (Re-evaluated)",
        _ => "",
    };
    ToolSummary {
        tool: first.result.tool.clone(),
        label: first.result.tool_label.clone(),
        status,
        verdict,
        verdict_label: format!("{}{remark}", verdict.label()),
        is_safe: status == ToolStatus::Clean && finished.len() == all.len(),
        total: finished.len(),
        matches: finished.iter().filter(|result| result.verdict > Verdict::NotScanned).count(),
        unfinished: all.len() - finished.len(),
    }
}
