//! What Defender for Office 365 says of mail after delivering it, from the evidence of its alerts.

use postern_microsoft::{Graph, feed};
use postern_plugin_sdk::{
    Change, Fields, Finding, LaterResult, Page, Result, Severity, SyncInput, Value, host,
    time::{DAY, MINUTE},
};

pub const ROLE: &str = "SecurityAlert.Read.All";
const TOOL: &str = "ms_defender";
const DISMISSED: [&str; 2] = ["falsePositive", "informationalExpectedActivity"];

/// The worst first: the words that a threat's name holds, the result, the finding's code, and what to call it.
const CLASSES: [(&[&str], &str, &str, &str); 5] = [
    (&["malware"], "malw", "microsoft_malware", "malware"),
    (&["high", "phish"], "hphsh", "microsoft_phishing", "high-confidence phishing"),
    (&["phish"], "phsh", "microsoft_phishing", "phishing"),
    (&["high", "spam"], "hspm", "microsoft_spam", "high-confidence spam"),
    (&["spam"], "spm", "microsoft_spam", "spam"),
];

pub fn sync(input: &SyncInput) -> Result<Page> {
    let alerts = Graph::new(&input.connection, "alerts")?.get("security/alerts_v2");
    let earliest = input.backfill_since.unwrap_or(0).max(host::now()? - 30 * DAY);
    let between = |from, to| {
        let times = format!("lastUpdateDateTime ge {from} and lastUpdateDateTime le {to}");
        alerts.query(&[("$filter", &format!("serviceSource eq 'microsoftDefenderForOffice365' and {times}"))])
    };
    feed::by_time(input, (earliest, 15 * MINUTE), between, |batch| {
        let standing = batch.entries.iter().filter(|alert| !DISMISSED.contains(&alert.text("classification")));
        let results = standing.flat_map(|alert| alert.list("evidence").iter().filter_map(|one| result_of(alert, one)));
        Ok(results.map(Change::LaterResult).collect())
    })
}

/// An alert that names no threat, as when a user has reported the mail, is no verdict of Microsoft's.
fn threats(alert: &Value, evidence: &Value) -> Vec<String> {
    let mut threats: Vec<_> = evidence.texts("threats").iter().map(|threat| threat.to_lowercase()).collect();
    let title = alert.text("title").to_lowercase();
    if threats.is_empty() && title.contains("removed after delivery") {
        threats.push(title.replace("malicious file", "malware").replace("malicious url", "phish"));
    }
    threats
}

fn result_of(alert: &Value, evidence: &Value) -> Option<LaterResult> {
    if !evidence.text("@odata.type").ends_with(".analyzedMessageEvidence") || evidence["verdict"] == "noThreatsFound" {
        return None;
    }
    let threats = threats(alert, evidence);
    let is_named = |words: &[&str]| threats.iter().any(|threat| words.iter().all(|word| threat.contains(word)));
    let (_, result, code, what) = CLASSES.into_iter().find(|(words, ..)| is_named(words))?;
    let severity = if code == "microsoft_spam" { Severity::Low } else { Severity::High };
    let finding = Finding::new(code, severity, format!("After delivery, Microsoft classed this message as {what}."));
    Some(LaterResult {
        message_id: evidence.optional("internetMessageId")?,
        // The second sender is the one in the header.
        sender: evidence.optional("p2Sender/emailAddress")?,
        recipient: evidence.optional("recipientEmailAddress")?,
        tool: TOOL.into(),
        result: result.into(),
        findings: vec![finding.with("classification", result).with("alert_id", alert.text("id"))],
    })
}
