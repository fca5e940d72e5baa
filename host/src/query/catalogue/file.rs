//! Files, whether attached or standing alone.

use super::{EntityTable, Field, Index, Scope, field::grouped, scan};

const IS_QUARANTINED: &str = "EXISTS (SELECT 1 FROM email_copies c WHERE c.tenant_id = entities.tenant_id
                                      AND c.email_id = entities.parent_id AND c.is_quarantine
                              UNION ALL SELECT 1 FROM items i WHERE i.tenant_id = entities.tenant_id AND i.id = entities.id
                                      AND i.hold = 'quarantine')";

inventory::submit!(EntityTable {
    id: "file",
    label: "Files",
    order: 40,
    table: "files",
    has_entities: true,
    app: Some("entities.app_id"),
    profile: Some("files"),
    usual_columns: &["received_at", "verdict", "name", "size", "exposure", "parent_title"],
    usual_condition: Some("name"),
    fields,
    ..EntityTable::PLAIN
});

/// What follows the last dot of the name. Trimming every character but dots from its end leaves all before that.
pub fn extension(table: &str) -> String {
    let name = format!("{table}.name_fold");
    format!("CASE WHEN {name} LIKE '%.%' THEN substr({name}, length(rtrim({name}, replace({name}, '.', ''))) + 1) END")
}

fn fields(scope: &Scope) -> Vec<Field> {
    let flags = &scope.tenant.config.flags;
    let hash = |id: &str, label, index| Field::folded(id, label, format!("files.{id}")).indexed(Index::Own(index));
    let general = vec![
        Field::text("name", "Name", "files.name", "files.name_fold").in_profile("title").width(280),
        Field::folded("extension", "Extension", extension("files")).nullable().width(110),
        Field::ascii("mime_type", "MIME type", "files.mime_type"),
        hash("md5", "MD5", "files_md5").nullable().shown_if(flags.md5_storage),
        hash("sha1", "SHA-1", "files_sha1").nullable(),
        hash("sha256", "SHA-256", "files_sha256").nullable().shown_if(flags.sha256_display),
    ];
    let parent = |column| {
        format!("SELECT m.{column} FROM emails m WHERE m.tenant_id = entities.tenant_id AND m.id = entities.parent_id")
    };
    let email = vec![
        Field::id("attached_to", "Email's id", "entities.parent_id").nullable(),
        Field::text("parent_title", "Email's subject", parent("subject"), parent("subject_fold")).nullable().width(300),
        Field::text("from", "Email's sender", parent("from_address"), parent("from_address_fold")).nullable(),
        Field::text("message_id", "Message-ID", parent("message_id"), parent("message_id_fold")).nullable(),
        Field::time("sent_at", "Sent", parent("sent_at")).nullable(),
        Field::boolean("is_quarantine", "In quarantine", IS_QUARANTINED),
    ];
    let family = scan::Family { table: "files", has_attachments: false };
    [general, scan::entity_fields(scope), grouped("Its email", email), family.fields(scope)].concat()
}
