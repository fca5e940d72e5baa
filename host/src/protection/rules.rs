//! A policy's rules: conditions on one result, and what to do when they all hold.

use postern_store::{fold, words};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    decision::{Case, Signal},
    sources::PolicySource,
};
use crate::{
    address,
    error::{Error, Result},
    exceptions,
    items::Exposure,
    scan::Verdict,
};

pub const VERDICT_HEADER: &str = "X-Postern-Verdict";
const MAX_VALUES: usize = 200;
const MAX_NOTIFIED: usize = 20;
const MAX_PARTS: usize = 10;
const MAX_HEADER_NAME_BYTES: usize = 76;
const MAX_TAG_CHARS: usize = 40;

words! {
    /// What becomes of a copy or an item, from the mildest to the strictest.
    #[derive(Default)]
    pub enum Treatment {
        #[default]
        Deliver = "deliver",
        Header = "header",
        SubjectTag = "subject_tag",
        Junk = "junk",
        RemovePublicLink = "remove_public_link",
        /// Public links too.
        RemoveOutsiders = "remove_outsiders",
        Vault = "vault",
        Tombstone = "tombstone",
        Quarantine = "quarantine",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PolicyRule {
    pub name: String,
    /// All must hold. A rule without any fits all mail.
    #[serde(default)]
    pub conditions: Vec<RuleCondition>,
    pub actions: Vec<RuleAction>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum RuleCondition {
    Verdict {
        any_of: Vec<Verdict>,
    },
    /// The tool that found something.
    Tool {
        any_of: Vec<String>,
    },
    /// The code of one of that result's findings.
    Finding {
        any_of: Vec<String>,
    },
    /// Addresses and domains: of the From field, a chat message's sender or a file's owner.
    Sender {
        any_of: Vec<String>,
    },
    /// The widest access to a file or a chat message.
    Exposure {
        any_of: Vec<Exposure>,
    },
    /// A file's sensitivity labels.
    Label {
        any_of: Vec<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum RuleAction {
    Deliver,
    Header {
        name: String,
        value: String,
    },
    SubjectTag {
        tag: String,
    },
    Junk,
    RemovePublicLink,
    RemoveOutsiders,
    Vault,
    Tombstone,
    Quarantine,
    Notify {
        /// The recipient, the sender of outgoing mail or of a chat message, or a file's owner.
        #[serde(default)]
        user: bool,
        #[serde(default)]
        addresses: Vec<String>,
    },
}

impl RuleAction {
    pub fn treatment(&self) -> Treatment {
        match self {
            Self::Deliver | Self::Notify { .. } => Treatment::Deliver,
            Self::Header { .. } => Treatment::Header,
            Self::SubjectTag { .. } => Treatment::SubjectTag,
            Self::Junk => Treatment::Junk,
            Self::RemovePublicLink => Treatment::RemovePublicLink,
            Self::RemoveOutsiders => Treatment::RemoveOutsiders,
            Self::Vault => Treatment::Vault,
            Self::Tombstone => Treatment::Tombstone,
            Self::Quarantine => Treatment::Quarantine,
        }
    }

    fn checked(self) -> Result<Self> {
        Ok(match self {
            Self::Header { name, value } => {
                let (name, value) = checked_header(&name, &value)?;
                Self::Header { name, value }
            }
            Self::SubjectTag { tag } if tag.trim().chars().count() > MAX_TAG_CHARS => {
                return Err(invalid(format!("A subject tag has at most {MAX_TAG_CHARS} characters.")));
            }
            Self::SubjectTag { tag } => Self::SubjectTag { tag: address::name("subject tag", &tag)? },
            Self::Notify { user, addresses } if addresses.len() > MAX_NOTIFIED || !user && addresses.is_empty() => {
                return Err(invalid(format!(
                    "A notice goes to the user, to 1 to {MAX_NOTIFIED} addresses, or to both."
                )));
            }
            Self::Notify { user, addresses } => Self::Notify {
                user,
                addresses: addresses.iter().map(|one| address::email(one)).collect::<Result<_>>()?,
            },
            plain => plain,
        })
    }
}

impl RuleCondition {
    fn holds(&self, signal: &Signal, case: &Case) -> bool {
        match self {
            Self::Verdict { any_of } => any_of.contains(&signal.verdict),
            Self::Tool { any_of } => any_of.contains(&signal.tool),
            Self::Sender { any_of } => {
                any_of.iter().any(|wanted| exceptions::by_address(&case.sender, wanted).is_some())
            }
            Self::Finding { any_of } => any_of.iter().any(|wanted| signal.codes.contains(wanted)),
            Self::Exposure { any_of } => case.exposure.is_some_and(|exposure| any_of.contains(&exposure)),
            Self::Label { any_of } => {
                any_of.iter().any(|wanted| case.labels.iter().any(|has| fold(has) == fold(wanted)))
            }
        }
    }

    fn checked(self) -> Result<Self> {
        let count = match &self {
            Self::Verdict { any_of } => any_of.len(),
            Self::Exposure { any_of } => any_of.len(),
            Self::Tool { any_of } | Self::Finding { any_of } | Self::Sender { any_of } | Self::Label { any_of } => {
                any_of.len()
            }
        };
        if !(1..=MAX_VALUES).contains(&count) {
            return Err(invalid(format!("A condition needs 1 to {MAX_VALUES} values.")));
        }
        let is_finding = |verdict: &Verdict| *verdict > Verdict::Clean && *verdict != Verdict::NotScanned;
        Ok(match self {
            Self::Verdict { any_of } if !any_of.iter().all(is_finding) => {
                return Err(invalid("A rule cannot ask for pending, clean or not_scanned, which has its own setting."));
            }
            Self::Tool { any_of } => Self::Tool { any_of: names("tool", &any_of)? },
            Self::Finding { any_of } => Self::Finding { any_of: names("finding's code", &any_of)? },
            Self::Label { any_of } => Self::Label { any_of: names("label", &any_of)? },
            Self::Sender { any_of } => Self::Sender {
                any_of: any_of.iter().map(|one| exceptions::address_or_domain(one)).collect::<Result<_>>()?,
            },
            verdicts => verdicts,
        })
    }
}

impl PolicyRule {
    pub(super) fn fits(&self, signal: &Signal, case: &Case) -> bool {
        self.conditions.iter().all(|condition| condition.holds(signal, case))
    }

    /// The rule as it is stored. A refusal names it.
    pub(super) fn checked(self, source: &PolicySource) -> Result<Self> {
        let name = address::name("rule's name", &self.name)?;
        self.checked_as(name.clone(), source).map_err(|error| match error {
            Error::Refused { status, code, detail } => Error::refused(status, code, format!("Rule “{name}”: {detail}")),
            fault => fault,
        })
    }

    fn checked_as(self, name: String, source: &PolicySource) -> Result<Self> {
        if !(1..=MAX_PARTS).contains(&self.actions.len()) || self.conditions.len() > MAX_PARTS {
            return Err(invalid(format!("A rule has 1 to {MAX_PARTS} actions, and at most {MAX_PARTS} conditions.")));
        }
        if let Some(why) = self.actions.iter().find_map(|action| source.obstacle(action.treatment())) {
            return Err(Error::invalid("action_not_offered", why));
        }
        let is_about_items =
            |one: &RuleCondition| matches!(one, RuleCondition::Exposure { .. } | RuleCondition::Label { .. });
        if !source.has_items && self.conditions.iter().any(is_about_items) {
            return Err(invalid("Only files and chat messages have an exposure or a label."));
        }
        // A notice is mail too, and one for every message would feed on itself.
        let needs_finding = self.conditions.iter().any(|condition| !matches!(condition, RuleCondition::Sender { .. }));
        if !needs_finding && self.actions.iter().any(|action| matches!(action, RuleAction::Notify { .. })) {
            return Err(invalid("A rule that notifies needs a condition on the verdict or the engine."));
        }
        Ok(Self {
            name,
            conditions: self.conditions.into_iter().map(RuleCondition::checked).collect::<Result<_>>()?,
            actions: self.actions.into_iter().map(RuleAction::checked).collect::<Result<_>>()?,
        })
    }
}

/// Quarantines malware and phishing, and marks spam and suspicious mail where a header can still be added.
pub fn defaults(can_mark: bool) -> Vec<PolicyRule> {
    let rule = |name: &str, verdict, action| PolicyRule {
        name: name.into(),
        conditions: vec![RuleCondition::Verdict { any_of: vec![verdict] }],
        actions: vec![action],
    };
    let mark = |name, verdict: Verdict| {
        rule(name, verdict, RuleAction::Header { name: VERDICT_HEADER.into(), value: verdict.to_string() })
    };
    let mut rules = vec![
        rule("Quarantine malware", Verdict::Malware, RuleAction::Quarantine),
        rule("Quarantine phishing", Verdict::Phishing, RuleAction::Quarantine),
    ];
    if can_mark {
        rules.extend([mark("Mark suspicious mail", Verdict::Suspicious), mark("Mark spam", Verdict::Spam)]);
    }
    rules
}

pub fn checked_header(name: &str, value: &str) -> Result<(String, String)> {
    // Any other field could stand in for one of the message's own, and break its signature.
    let name = name.trim().to_owned();
    let is_extension = (3..=MAX_HEADER_NAME_BYTES).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        && name[..2].eq_ignore_ascii_case("X-");
    if !is_extension {
        return Err(invalid("A header's name must begin with X-, and have only letters, digits and hyphens."));
    }
    Ok((name, address::name("header's value", value)?))
}

fn names(what: &str, typed: &[String]) -> Result<Vec<String>> {
    typed.iter().map(|one| address::name(what, one)).collect()
}

fn invalid(detail: impl std::fmt::Display) -> Error {
    Error::invalid("invalid_rule", detail)
}
