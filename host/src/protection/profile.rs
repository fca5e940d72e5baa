//! The profile's quarantine, restore and policy fields, summed up over an email's copies.

use postern_store::{Id, Time};
use serde::Serialize;
use utoipa::ToSchema;

use super::{CopyState, Mode, RestoreState, copies::EmailCopy};
use crate::safeguards::{BannerKind, PasswordStatus};

/// Where copies differ, each group of fields is from the copy to which it happened last.
#[derive(Default, Serialize, ToSchema)]
pub struct ProtectionFields {
    pub quarantined_at: Option<Time>,
    pub quarantined_by: Option<String>,
    pub restoration_request_dt: Option<Time>,
    pub restore_commentary: Option<String>,
    pub restored_at: Option<Time>,
    pub restored_by: Option<String>,
    pub declined_at: Option<Time>,
    pub declined_by: Option<String>,
    pub restore_decline_reason: Option<String>,
    pub is_restore_declined: bool,
    /// Whether it has attachments, and a release gave them back or their originals were sent.
    pub is_attachment_restored: bool,
    /// What the tool that rewrites links said, such as `links_replaced`.
    pub link_replacement: Option<String>,
    pub smart_banner_category: Option<BannerKind>,
    /// Names the request for a password.
    pub password_protected_uuid: Option<String>,
    pub password_protected_status: Option<PasswordStatus>,
    pub is_encrypted_attachments_removed: bool,
    /// `protect` if that applied to any copy. Null where no policy applies, as to imported mail.
    pub mta_mode: Option<Mode>,
    /// Whether it was scanned before delivery.
    pub is_inline_scanning: bool,
    /// The rules that fired.
    pub matched_workflows: Vec<String>,
    /// Whether its copies were treated differently.
    pub email_split: bool,
    /// The copies that a release has given back.
    pub restore_copies: Vec<Id>,
}

impl ProtectionFields {
    pub fn of(copies: &[EmailCopy], has_attachments: bool) -> Self {
        let last = |time: fn(&EmailCopy) -> Option<Time>| {
            copies.iter().filter(|copy| time(copy).is_some()).max_by_key(|copy| time(copy))
        };
        let (held, asked) = (last(|copy| copy.quarantined_at), last(|copy| copy.restoration_request_dt));
        let (restored, declined) = (last(|copy| copy.restored_at), last(|copy| copy.declined_at));
        let altered = || copies.iter().map(|copy| &copy.alterations);
        let mut rules: Vec<String> = copies.iter().flat_map(|copy| copy.matched_rules.iter().cloned()).collect();
        rules.sort();
        rules.dedup();
        Self {
            quarantined_at: held.and_then(|copy| copy.quarantined_at),
            quarantined_by: held.and_then(|copy| copy.quarantined_by.clone()),
            restoration_request_dt: asked.and_then(|copy| copy.restoration_request_dt),
            restore_commentary: asked.and_then(|copy| copy.restore_commentary.clone()),
            restored_at: restored.and_then(|copy| copy.restored_at),
            restored_by: restored.and_then(|copy| copy.restored_by.clone()),
            declined_at: declined.and_then(|copy| copy.declined_at),
            declined_by: declined.and_then(|copy| copy.declined_by.clone()),
            restore_decline_reason: declined.and_then(|copy| copy.restore_decline_reason.clone()),
            is_restore_declined: copies.iter().any(|copy| copy.restore_state == Some(RestoreState::Declined)),
            is_attachment_restored: has_attachments && restored.is_some()
                || altered().any(|one| one.original_sent_at.is_some()),
            link_replacement: altered().find_map(|one| one.link_replacement.clone()),
            smart_banner_category: altered().filter_map(|one| one.smart_banner_category).min(),
            password_protected_uuid: altered().find_map(|one| one.password_uuid.clone()),
            password_protected_status: altered().filter_map(|one| one.password_status).max(),
            is_encrypted_attachments_removed: altered().any(|one| one.password_status.is_some()),
            mta_mode: copies.iter().filter_map(|copy| copy.policy_mode).max(),
            is_inline_scanning: copies.iter().any(|copy| copy.delivery.is_some()),
            matched_workflows: rules,
            email_split: is_split(copies),
            restore_copies: copies
                .iter()
                .filter(|copy| copy.state == CopyState::Restored)
                .map(|copy| copy.id)
                .collect(),
        }
    }
}

/// The query field `email_split` says the same in SQL.
pub fn is_split(copies: &[EmailCopy]) -> bool {
    let treatment = |copy: &EmailCopy| {
        (copy.state, copy.policy_action.filter(|_| copy.policy_mode == Some(Mode::Protect)).unwrap_or_default())
    };
    copies.windows(2).any(|pair| treatment(&pair[0]) != treatment(&pair[1]))
}
