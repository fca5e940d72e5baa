//! What a policy makes of an email's or an item's results. Enforcing and previewing both ask here.

use std::time::Duration;

use postern_plugin_sdk::Check;
use postern_store::{Id, Json, Statement, sql};

use super::{
    policies::{NotScanned, PolicyDraft},
    rules::{RuleAction, Treatment},
};
use crate::{
    address,
    entities::email::Direction,
    exceptions,
    gateway::Marks,
    items::Exposure,
    safeguards::Safeguards,
    scan::{Facts, ScanResult, Verdict},
    tenants::TenantContext,
};

/// The wait before the second, third and fourth scan.
const RETRY_WAITS: [Duration; 3] = [Duration::from_mins(1), Duration::from_mins(5), Duration::from_mins(15)];
const NOT_SCANNED_RULE: &str = "Not scanned";
const PASSWORD_RULE: &str = "Ask for the password";
const NOT_SCANNED_HEADER: (&str, &str) = ("X-Postern-Not-Scanned", "yes");
/// What SpamAssassin sets, and so what mail servers already file as junk.
const JUNK_HEADER: (&str, &str) = ("X-Spam-Flag", "YES");

/// One result, as far as rules can see it.
#[derive(Debug)]
pub struct Signal {
    pub verdict: Verdict,
    /// Empty for a person's verdict, and for the absence of findings.
    pub tool: String,
    pub codes: Vec<String>,
    /// Whether another scan could end differently.
    is_passing_failure: bool,
    needs_password: bool,
}

impl Signal {
    fn plain(verdict: Verdict) -> Self {
        Self { verdict, tool: String::new(), codes: Vec::new(), is_passing_failure: false, needs_password: false }
    }
}

#[derive(postern_store::Row)]
pub struct Case {
    pub id: Id,
    pub app_id: String,
    pub verdict: Verdict,
    corrected_verdict: Option<Verdict>,
    pub scans: i64,
    pub direction: Direction,
    /// Case-folded.
    pub sender: String,
    #[row(default)]
    pub exposure: Option<Exposure>,
    #[row(default)]
    pub labels: Json<Vec<String>>,
    /// Only read for mail that is not clean.
    facts: Option<Json<Facts>>,
    #[row(skip)]
    signals: Vec<Signal>,
}

#[derive(Debug, Default)]
pub struct Decision {
    pub treatment: Treatment,
    /// The worst verdict that calls for that treatment.
    pub cause: Option<Verdict>,
    pub rules: Vec<String>,
    pub marks: Marks,
    pub notifies_user: bool,
    pub notified: Vec<String>,
    /// Whether a result that is still to come could make it stricter.
    pub is_open: bool,
    /// When to scan again.
    pub retry_in: Option<Duration>,
}

impl Case {
    /// Gives no row for a file.
    pub fn select(email: Id) -> Statement {
        sql!(
            "SELECT e.id, e.app_id, e.verdict, e.corrected_verdict, e.scans, m.direction, m.from_address_fold AS sender, f.facts
             FROM entities e JOIN emails m ON m.tenant_id = e.tenant_id AND m.id = e.id
             LEFT JOIN entity_facts f ON f.tenant_id = e.tenant_id AND f.entity_id = e.id AND e.verdict <> 'clean'
             WHERE e.tenant_id = $tenant AND e.id = $1",
            email
        )
    }

    pub fn select_item(item: Id) -> Statement {
        sql!(
            "SELECT e.id, e.app_id, e.verdict, e.corrected_verdict, e.scans, 'internal' AS direction, i.owner_email AS sender,
                    i.exposure, i.labels, NULL AS facts
             FROM entities e JOIN items i ON i.tenant_id = e.tenant_id AND i.id = e.id WHERE e.tenant_id = $tenant AND e.id = $1",
            item
        )
    }

    pub fn needs_results(&self) -> bool {
        self.corrected_verdict.is_none() && self.verdict != Verdict::Clean
    }

    /// `results` are the current ones, if it [needs them](Self::needs_results).
    pub fn learn<'a>(&mut self, tenant: &TenantContext, results: impl Iterator<Item = &'a ScanResult>) {
        self.sender = address::canonical(&self.sender);
        let authentication = self.facts.as_ref().and_then(|facts| facts.authentication.as_ref());
        let may_send_encrypted = exceptions::allows_passwords_from(tenant, &self.sender)
            && authentication.is_none_or(|found| found.dmarc != Check::Fail);
        let counted =
            results.filter(|one| one.verdict != Verdict::Clean && !(may_send_encrypted && one.is_encrypted()));
        self.signals = counted
            .map(|result| Signal {
                verdict: result.verdict,
                tool: result.tool.clone(),
                codes: result.findings.iter().map(|finding| finding.code.clone()).collect(),
                needs_password: result.needs_password(),
                is_passing_failure: result.may_pass(),
            })
            .collect();
        // A person's verdict, or one that stands from before a failed rescan, has no result behind it.
        let is_unexplained =
            self.verdict > Verdict::NotScanned && self.signals.iter().all(|one| one.verdict != self.verdict);
        if self.corrected_verdict.is_some() || is_unexplained {
            self.signals.push(Signal::plain(self.verdict));
        }
        // Rules that ask only about the sender also apply when nothing was found.
        if self.signals.iter().all(|one| matches!(one.verdict, Verdict::Pending | Verdict::NotScanned)) {
            self.signals.push(Signal::plain(Verdict::Clean));
        }
        self.signals.sort_by_key(|signal| std::cmp::Reverse(signal.verdict));
    }

    /// Whose policy governs the copy in that mailbox.
    pub fn user<'a>(&'a self, mailbox: &'a str) -> &'a str {
        if self.direction == Direction::Outgoing { &self.sender } else { mailbox }
    }

    pub fn is_fully_scanned(&self) -> bool {
        self.signals.iter().all(|signal| !matches!(signal.verdict, Verdict::Pending | Verdict::NotScanned))
    }

    pub fn decide(&self, policy: &PolicyDraft) -> Decision {
        self.decide_after(policy, false)
    }

    /// `are_locked_files_out` says that the gateway has delivered it without its password-protected attachments.
    pub fn decide_after(&self, policy: &PolicyDraft, are_locked_files_out: bool) -> Decision {
        let mut decision = Decision::default();
        decision.marks.safeguards = Safeguards { asks_for_passwords: false, ..policy.safeguards.0.clone() };
        let can_withhold = policy.safeguards.asks_for_passwords
            && self.direction != Direction::Outgoing
            && !self.facts.as_ref().is_some_and(|facts| facts.is_unalterable);
        let retry_in = usize::try_from(self.scans - 1).ok().and_then(|done| RETRY_WAITS.get(done));
        for signal in &self.signals {
            match (signal.verdict, policy.not_scanned) {
                (Verdict::Pending, _) => decision.is_open = true,
                // An item is in its place already, so there is nothing to hold back or to mark.
                (Verdict::NotScanned, _) if self.exposure.is_some() => {}
                _ if signal.needs_password && (can_withhold || are_locked_files_out) => {
                    decision.fire(PASSWORD_RULE, &[], signal);
                    decision.marks.safeguards.asks_for_passwords = true;
                }
                (Verdict::NotScanned, NotScanned::Deliver) => {
                    decision.fire(NOT_SCANNED_RULE, &[], signal);
                    decision.add_header(NOT_SCANNED_HEADER);
                }
                (Verdict::NotScanned, NotScanned::Retry) if signal.is_passing_failure && retry_in.is_some() => {
                    (decision.is_open, decision.retry_in) = (true, retry_in.copied());
                }
                (Verdict::NotScanned, _) => decision.fire(NOT_SCANNED_RULE, &[RuleAction::Quarantine], signal),
                _ => {
                    if let Some(rule) = policy.rules.iter().find(|rule| rule.fits(signal, self)) {
                        decision.fire(&rule.name, &rule.actions, signal);
                    }
                }
            }
        }
        if decision.treatment == Treatment::Quarantine {
            (decision.is_open, decision.retry_in) = (false, None);
        }
        decision
    }
}

impl Decision {
    fn fire(&mut self, rule: &str, actions: &[RuleAction], signal: &Signal) {
        if !self.rules.iter().any(|fired| fired == rule) {
            self.rules.push(rule.to_owned());
        }
        for action in actions {
            if action.treatment() > self.treatment {
                (self.treatment, self.cause) = (action.treatment(), Some(signal.verdict));
            }
            match action {
                RuleAction::Header { name, value } => self.add_header((name, value)),
                RuleAction::SubjectTag { tag } => _ = self.marks.subject_tag.get_or_insert_with(|| tag.clone()),
                RuleAction::Junk => self.add_header(JUNK_HEADER),
                RuleAction::Notify { user, addresses } => {
                    self.notifies_user |= user;
                    self.notified.extend_from_slice(addresses);
                }
                _ => {}
            }
        }
    }

    /// The worst result comes first, so it names the value when two rules set one header.
    fn add_header(&mut self, (name, value): (&str, &str)) {
        if !self.marks.headers.iter().any(|(added, _)| added.eq_ignore_ascii_case(name)) {
            self.marks.headers.push((name.into(), value.into()));
        }
    }
}
