//! Emails, with their recipients and attachments.

use super::{COPIES_OF_EMAIL, COPY_ID, EntityTable, Field, Index, Scope, field::grouped, file, scan};
use crate::entities::email::{Direction, EncryptionStatus};

const ATTACHMENTS: &str = "entities a CROSS JOIN files f WHERE f.tenant_id = a.tenant_id AND f.id = a.id
                           AND a.tenant_id = emails.tenant_id AND a.parent_id = emails.id";
const CARRIERS: &str = "SELECT a.parent_id FROM files f CROSS JOIN entities a
                        WHERE a.tenant_id = f.tenant_id AND a.id = f.id AND f.tenant_id = $tenant";
const BODY: &str = "SELECT body_fold FROM email_texts WHERE tenant_id = emails.tenant_id AND email_id = emails.id";
const HELD: Index = Index::FlaggedCopies { index: "email_copies_held", flag: "is_quarantine" };
const FAMILY: scan::Family = scan::Family { table: "emails", has_attachments: true };

inventory::submit!(EntityTable {
    id: "email",
    label: "Emails",
    order: 30,
    table: "emails",
    has_entities: true,
    has_copies: true,
    app: Some("entities.app_id"),
    profile: Some("emails"),
    usual_columns: &["received_at", "verdict", "from", "subject", "recipient", "is_quarantine"],
    usual_condition: Some("subject"),
    fields,
    ..EntityTable::PLAIN
});

fn fields(scope: &Scope) -> Vec<Field> {
    let general = vec![
        Field::text("subject", "Subject", "emails.subject", "emails.subject_fold")
            .with_trigrams("subject_fold")
            .width(320),
        Field::folded("body", "Body text", BODY).nullable().content(),
        Field::text("message_id", "Message-ID", "emails.message_id", "emails.message_id_fold")
            .nullable()
            .indexed(Index::Own("emails_message_id")),
        Field::choice("direction", "Direction", "emails.direction", Direction::ALL),
        Field::boolean("incoming", "Incoming", "emails.direction = 'incoming'"),
        Field::boolean("outgoing", "Outgoing", "emails.direction = 'outgoing'"),
        Field::time("sent_at", "Sent", "emails.sent_at").nullable(),
        Field::choice("encryption_status", "Encryption", "emails.encryption_status", EncryptionStatus::ALL)
            .naming(EncryptionStatus::ALL.iter().map(|status| (status, status.label()))),
        Field::folded("sha256", "SHA-256 of the message", "entities.blob_sha256")
            .shown_if(scope.tenant.config.flags.sha256_display),
        Field::boolean("is_quarantine", "In quarantine", "c.is_quarantine").of_copy().indexed(HELD),
    ];
    [
        general,
        scan::entity_fields(scope),
        grouped("Sender", sender()),
        grouped("Recipients", recipients(scope)),
        grouped("Attachments", attachments(scope)),
        FAMILY.fields(scope),
    ]
    .concat()
}

fn sender() -> Vec<Field> {
    let check = |id, label| {
        Field::choice(id, label, FAMILY.single(id), ["pass", "none", "soft_fail", "fail"]).nullable().width(100)
    };
    vec![
        Field::text("from", "From", "emails.from_address", "emails.from_address_fold")
            .with_trigrams("from_address_fold")
            .indexed(Index::Own("emails_sender")),
        Field::text("from_name", "Sender's name", "emails.from_name", "emails.from_name_fold")
            .with_trigrams("from_name_fold"),
        Field::folded("from_domain", "Sender's domain", "emails.from_domain").indexed(Index::Own("emails_domain")),
        FAMILY.texts("reply_to", "Reply-To", "reply_to"),
        Field::folded("client_ip", "Sending IP address", FAMILY.single("client_ip")).nullable().width(150),
        check("spf", "SPF"),
        check("dkim", "DKIM"),
        check("dmarc", "DMARC"),
    ]
}

fn recipients(scope: &Scope) -> Vec<Field> {
    let address = |id, label| Field::text(id, label, "c.recipient", "c.recipient_fold");
    let addresses = |id, label, which| {
        address(id, label).among_in_order(format!("email_copies c WHERE {COPIES_OF_EMAIL} AND {which}"), "c.id")
    };
    let count = format!("SELECT COUNT(*) FROM email_copies c WHERE {COPIES_OF_EMAIL} AND c.recipient <> ''");
    let mut fields = vec![
        address("recipient", "Recipient").of_copy(),
        addresses("recipients", "All recipients", "c.recipient <> ''"),
        addresses("to", "To", "c.field = 'to'"),
        addresses("cc", "Cc", "c.field = 'cc'"),
        addresses("bcc", "Bcc", "c.field = 'bcc'"),
        Field::number("recipient_count", "Number of recipients", count),
        Field::ascii("mailbox", "Mailbox", "c.mailbox").of_copy(),
        Field::boolean("is_internal_recipient", "Internal recipient", "c.is_internal").of_copy(),
        Field::text("folder_name", "Folder", "c.folder_name", "c.folder_name_fold").nullable().of_copy().width(140),
    ];
    fields.extend(scope.has_copies.then(|| Field::id(COPY_ID, "Copy's id", "c.id")));
    fields
}

fn attachments(scope: &Scope) -> Vec<Field> {
    let flags = &scope.tenant.config.flags;
    let hash = |id, label, sql| Field::folded(id, label, sql).indexed(Index::Lookup(CARRIERS.to_owned()));
    let each = [
        Field::text("attachment_names", "Attachment name", "f.name", "f.name_fold"),
        Field::folded("attachment_extensions", "Attachment extension", file::extension("f")).width(140),
        Field::ascii("attachment_types", "Attachment MIME type", "f.mime_type"),
        Field::number("attachment_sizes", "Attachment size", "a.size").unit("bytes"),
        hash("attachment_md5", "Attachment MD5", "f.md5").shown_if(flags.md5_storage),
        hash("attachment_sha1", "Attachment SHA-1", "f.sha1"),
        hash("attachment_sha256", "Attachment SHA-256", "f.sha256").shown_if(flags.sha256_display),
    ];
    let count = Field::number("attachment_count", "Number of attachments", "emails.attachment_count");
    each.into_iter().map(|field| field.among_in_order(ATTACHMENTS, "f.position")).chain([count]).collect()
}
