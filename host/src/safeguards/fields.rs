//! What queries can ask of the gateway's alterations.

use super::{BannerKind, PasswordStatus};
use crate::{
    flags::Flags,
    query::{Field, MoreFields},
};

inventory::submit!(MoreFields {
    entity_type: "email",
    fields: |scope| {
        let of_copy = [
            Field::ascii("link_replacement", "Link replacement", "c.link_replacement").nullable(),
            Field::choice("smart_banner_category", "Banner", "c.smart_banner_category", BannerKind::ALL).nullable(),
            Field::boolean("has_cleaned_files", "Attachments cleaned", "(c.cleaned_files <> '[]')"),
            Field::boolean(
                "is_encrypted_attachments_removed",
                "Held for a password",
                "(c.password_status IS NOT NULL)",
            ),
            Field::choice("password_protected_status", "Password status", "c.password_status", PasswordStatus::ALL)
                .nullable(),
            Field::ascii("password_protected_uuid", "Password request's id", "c.password_uuid").nullable(),
        ];
        let clicks = "clicks k WHERE k.tenant_id = emails.tenant_id AND k.email_id = emails.id AND NOT k.is_scanner";
        let clicked_by = Field::text("clicked_by", "Clicked by", "k.recipient", "k.recipient_fold").among(clicks);
        let clicked_by = scope.tenant.config.flags.is_on(Flags::CLICK_QUERIES).then_some(clicked_by);
        of_copy.map(Field::of_copy).into_iter().chain(clicked_by).map(|field| field.group("Altered mail")).collect()
    }
});
