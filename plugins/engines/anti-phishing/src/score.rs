//! From what the checks saw to a result.
//!
//! Honest mail asks for passwords to be reset and bills to be paid, and honest senders do odd things. Phishing is a
//! request together with reasons to doubt who makes it, so doubts count only beside a request.

use std::collections::BTreeMap;

use postern_plugin_sdk::{Finding, Severity};

pub const SUSPICIOUS: u32 = 4;
const PHISHING: u32 = 8;
const PHISHING_WITH_REQUEST: u32 = 6;
const MONEY_REQUESTS: [&str; 3] = ["gift_card_request", "payment_request", "payroll_request"];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Counts by itself.
    Deception,
    /// What the reader is asked to do. Only the weightiest counts.
    Request,
    /// Counts beside a request.
    Doubt,
    /// Counts beside a request, and all together for no more than the doubts and deceptions.
    Circumstance,
}

pub struct Signal {
    pub finding: Finding,
    pub role: Role,
    pub points: u32,
}

impl Signal {
    /// The finding's severity follows from its points.
    pub fn new(role: Role, points: u32, code: &str, summary: impl Into<String>) -> Self {
        let severity = match points {
            PHISHING.. => Severity::High,
            SUSPICIOUS.. => Severity::Medium,
            1.. => Severity::Low,
            0 => Severity::Info,
        };
        Self { finding: Finding::new(code, severity, summary), role, points }
    }

    pub fn with(self, key: &str, value: &str) -> Self {
        Self { finding: self.finding.with(key, value), ..self }
    }
}

/// A deception, weighed by its severity. A low one has an innocent explanation, and is only noted.
impl From<Finding> for Signal {
    fn from(finding: Finding) -> Self {
        let points = match finding.severity {
            Severity::Info | Severity::Low => 0,
            Severity::Medium => SUSPICIOUS,
            Severity::High => PHISHING,
        };
        Self { finding, role: Role::Deception, points }
    }
}

/// The result, if the message is harmful, and the findings that had a part in judging it.
pub fn judge(mut signals: Vec<Signal>) -> (Option<&'static str>, Vec<Finding>) {
    let has = |role| signals.iter().any(|signal| signal.role == role && signal.points > 0);
    let (has_request, has_doubt) = (has(Role::Request), has(Role::Doubt) || has(Role::Deception));
    let is_for_money = |signal: &Signal| signal.points >= 2 && MONEY_REQUESTS.contains(&signal.finding.code.as_str());
    let asks_for_money = signals.iter().any(is_for_money);
    signals.retain(|signal| match signal.role {
        Role::Deception => true,
        Role::Request => has_doubt || signal.points >= SUSPICIOUS,
        Role::Doubt => has_request,
        Role::Circumstance => has_request && has_doubt,
    });

    // No evidence of anything, but a banner can still advise a phone call.
    if asks_for_money && !signals.iter().any(is_for_money) {
        let summary = "It asks for a payment or for new bank details, and nothing casts doubt on its sender.";
        signals.push(Signal::new(Role::Circumstance, 0, "ordinary_payment_request", summary));
    }

    // Each code counts once, at its worst: forty tracked links say no more than one.
    let mut points = BTreeMap::new();
    for signal in &signals {
        let key = if signal.role == Role::Request { "" } else { signal.finding.code.as_str() };
        let worst: &mut (u32, Role) = points.entry(key).or_insert((0, signal.role));
        if signal.points > worst.0 {
            *worst = (signal.points, signal.role);
        }
    }
    let total = |roles: &[Role]| -> u32 {
        points.values().filter(|(_, role)| roles.contains(role)).map(|(points, _)| points).sum()
    };
    let grounds = total(&[Role::Deception, Role::Doubt]);
    let result = match total(&[Role::Request]) + grounds + total(&[Role::Circumstance]).min(grounds) {
        PHISHING.. => Some("phishing"),
        PHISHING_WITH_REQUEST.. if has_request => Some("phishing"),
        SUSPICIOUS.. => Some("suspicious"),
        _ => None,
    };
    signals.sort_by_key(|signal| std::cmp::Reverse((signal.finding.severity, signal.points)));
    (result, signals.into_iter().map(|signal| signal.finding).collect())
}
