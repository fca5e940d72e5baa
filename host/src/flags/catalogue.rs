//! Every flag that a tenant has: the host's own, and those that follow from its plugins' manifests.

use postern_registry::{ExceptionList, Tool, ValueKind};
use serde::Serialize;
use utoipa::ToSchema;

use super::Flags;
use crate::tenants::TenantContext;

struct HostFlag {
    name: &'static str,
    group: &'static str,
    label: &'static str,
    description: &'static str,
    default: bool,
}

const MSP_TRAINING: &str = "msp_training";

const OF_HOST: &[HostFlag] = &[
    HostFlag {
        name: Flags::MD5_STORAGE,
        group: "Hashes",
        label: "Store and show MD5",
        description: "In profiles, queries and exports. Files that arrive while this is off never get one.",
        default: true,
    },
    HostFlag {
        name: Flags::SHA256_DISPLAY,
        group: "Hashes",
        label: "Show SHA-256",
        description: "Of files and emails, in profiles, queries and exports.",
        default: true,
    },
    HostFlag {
        name: Flags::SHA256_EXCEPTIONS,
        group: "Hashes",
        label: "Accept SHA-256 in exceptions",
        description: "For new exceptions, in every tool. Those that exist still apply.",
        default: true,
    },
    HostFlag {
        name: Flags::QUERY_LIST_OPERATORS,
        group: "Queries",
        label: "List operators",
        description: "A condition can test a text field against a list of values.",
        default: true,
    },
    HostFlag {
        name: Flags::CLICK_QUERIES,
        group: "Queries",
        label: "Clicks in queries",
        description: "Queries can list clicks on rewritten links, and find emails by who clicked.",
        default: true,
    },
    HostFlag {
        name: Flags::FILES_BEHIND_LINKS,
        group: "Drives",
        label: "Files behind links",
        description: "Files in connected drives that an email links to are scanned, and shown on its profile.",
        default: true,
    },
    HostFlag {
        name: Flags::SENSITIVITY_LABELS,
        group: "Drives",
        label: "Sensitivity labels",
        description: "The labels of files are read, shown and searchable.",
        default: true,
    },
    HostFlag {
        name: Flags::TROUBLESHOOTING,
        group: "Profiles",
        label: "Troubleshooting",
        description: "A tab with each engine's raw result and time, the policy's decision and unfinished jobs.",
        default: true,
    },
    HostFlag {
        name: "security_training",
        group: "Profiles",
        label: "Security training field",
        description: "While this is off, no email's profile says whether it is a phishing simulation.",
        default: true,
    },
    HostFlag {
        name: "phishing_training",
        group: "Profiles",
        label: "Phishing training",
        description: "Shows the training field even without a training set-up, a trial or troubleshooting.",
        default: false,
    },
    HostFlag {
        name: MSP_TRAINING,
        group: "Profiles",
        label: "Training under an MSP",
        description: "An MSP and the tenants that it manages show the training field only while this is on.",
        default: false,
    },
];

/// A plugin's flags are on.
pub(super) fn default_of(name: &str) -> bool {
    OF_HOST.iter().find(|flag| flag.name == name).is_none_or(|flag| flag.default)
}

pub(super) fn is_always_locked(name: &str) -> bool {
    name == MSP_TRAINING
}

#[derive(Serialize, ToSchema)]
pub struct FeatureFlag {
    pub name: String,
    /// A topic, or a tool's label.
    pub group: String,
    pub label: String,
    pub description: String,
    pub default: bool,
    pub is_on: bool,
    /// Whether only an operator can change it.
    pub is_locked: bool,
    pub is_always_locked: bool,
}

/// The host's flags, then each enabled tool's. Tools that name the same flag share it.
pub fn of(tenant: &TenantContext) -> Vec<FeatureFlag> {
    let (flags, mut all) = (&tenant.config.flags, Vec::<FeatureFlag>::new());
    let mut add = |name: &str, group: &str, label: &str, description: &str| {
        if all.iter().all(|known| known.name != name) {
            all.push(FeatureFlag {
                name: name.into(),
                group: group.into(),
                label: label.into(),
                description: description.into(),
                default: default_of(name),
                is_on: flags.is_on(name),
                is_locked: flags.is_locked(name),
                is_always_locked: is_always_locked(name),
            });
        }
    };
    for flag in OF_HOST {
        add(flag.name, flag.group, flag.label, flag.description);
    }
    for tool in tenant.plugins.iter().flat_map(|plugin| &plugin.manifest().tools) {
        describe_tool(tool, |name, label, description| add(name, &tool.label, label, description));
    }
    all
}

/// Calls `add` with the name, label and description of each. The words follow from what the flag gates.
fn describe_tool(tool: &Tool, mut add: impl FnMut(&str, &str, &str)) {
    let (app, kinds) = (&tool.label, &tool.exception_types);
    if let Some(name) = &tool.flag {
        add(name, "Use this tool", &format!("While this is off, {app} judges nothing and has no query fields."));
    }
    for name in kinds.iter().flat_map(|kind| &kind.flags) {
        let gated = Vec::from_iter(kinds.iter().filter(|kind| kind.flags.contains(name)).map(|kind| &*kind.label));
        if gated.len() == kinds.len() {
            add(name, "Exceptions", &format!("While this is off, {app} has no exceptions screen, and none applies."));
        } else {
            add(name, "Extra exception types", &format!("Needed, beside their own flags, for: {}.", gated.join(", ")));
        }
    }
    if kinds.iter().any(|kind| kind.value_kind == ValueKind::Hash) {
        let description = "For new exceptions. Those that exist still apply.";
        add(&Flags::md5_exceptions_of(&tool.id), "Accept MD5 in exceptions", description);
    }
    for kind in kinds {
        let label = format!("Exception type: {}", kind.label);
        let lists = Vec::from_iter(kind.lists.iter().map(|list| match list {
            ExceptionList::Allow => "the allow-list",
            ExceptionList::Block => "the block-list",
            ExceptionList::PasswordProtected => "the list for password-protected attachments",
        }));
        let description = format!("Can be put on {}, and applies there.", lists.join(" or "));
        add(&Flags::exception_type_of(&tool.id, &kind.id), &label, &description);
    }
}
