//! The profile's quarantine, restore and policy fields, for queries.

use super::{CopyState, Mode, RestoreState, rules::Treatment};
use crate::{
    query::{Field, MoreFields},
    scan::Verdict,
};

/// As [`is_split`](super::profile::is_split).
const IS_SPLIT: &str =
    "(SELECT COUNT(DISTINCT s.state || CASE WHEN s.policy_mode = 'protect' THEN s.policy_action ELSE 'deliver' END) > 1
                         FROM email_copies s WHERE s.tenant_id = emails.tenant_id AND s.email_id = emails.id)";

inventory::submit!(MoreFields {
    entity_type: "email",
    fields: |_scope| [of_policies(), of_quarantine()].into_iter().flatten().collect()
});

fn of_policies() -> Vec<Field> {
    let fields = [
        Field::choice("mta_mode", "Policy mode", "c.policy_mode", Mode::ALL).nullable().of_copy(),
        Field::choice("policy_action", "Policy action", "c.policy_action", Treatment::ALL).nullable().of_copy(),
        Field::boolean("is_inline_scanning", "Scanned before delivery", "c.is_inline").of_copy(),
        Field::text("matched_workflows", "Matched rules", "w.name", "w.name_fold")
            .among("fired_rules w WHERE w.tenant_id = emails.tenant_id AND w.email_id = emails.id"),
        Field::boolean("email_split", "Copies treated differently", IS_SPLIT),
        Field::boolean("is_backfill", "Found by a backfill", "c.is_backfill").of_copy(),
    ];
    fields.into_iter().map(|field| field.group("Policy")).collect()
}

fn of_quarantine() -> Vec<Field> {
    let always = [
        Field::choice("copy_state", "State of the copy", "c.state", CopyState::ALL),
        Field::boolean("is_restore_declined", "Restore declined", "COALESCE(c.restore_state = 'declined', FALSE)"),
        Field::boolean(
            "is_attachment_restored",
            "Attachments restored",
            "(c.state = 'restored' AND emails.attachment_count > 0 OR c.original_sent_at IS NOT NULL)",
        ),
    ];
    let if_any = [
        Field::choice("held_for", "Held for", "c.held_for", Verdict::ALL)
            .naming(Verdict::ALL.iter().map(|verdict| (verdict, verdict.label()))),
        Field::time("quarantined_at", "Quarantined at", "c.quarantined_at"),
        Field::ascii("quarantined_by", "Quarantined by", "c.quarantined_by"),
        Field::choice("restore_state", "Restore request", "c.restore_state", RestoreState::ALL),
        Field::time("restoration_request_dt", "Restore requested at", "c.restoration_request_dt"),
        Field::text("restore_commentary", "Restore comment", "c.restore_commentary", "c.restore_commentary_fold"),
        Field::time("restored_at", "Restored at", "c.restored_at"),
        Field::ascii("restored_by", "Restored by", "c.restored_by"),
        Field::id("restore_copies", "Restored copies", "CASE WHEN c.state = 'restored' THEN c.id END"),
        Field::time("declined_at", "Declined at", "c.declined_at"),
        Field::ascii("declined_by", "Declined by", "c.declined_by"),
        Field::text(
            "restore_decline_reason",
            "Reason for declining",
            "c.restore_decline_reason",
            "CASE WHEN c.restore_decline_reason IS NOT NULL THEN c.restore_decline_reason_fold END",
        ),
    ];
    always.into_iter().chain(if_any.map(Field::nullable)).map(|field| field.of_copy().group("Quarantine")).collect()
}
