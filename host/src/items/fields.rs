//! What queries can ask of a file's or a message's place, sharing and treatment.

use super::{Exposure, Hold};
use crate::{
    flags::Flags,
    query::{Field, MoreFields},
};

inventory::submit!(MoreFields {
    entity_type: "file",
    fields: |scope| [shared("files"), of_files(&scope.tenant.config.flags)].concat()
});
inventory::submit!(MoreFields { entity_type: "message", fields: |_| shared("chat_messages") });

fn rows(table: &str, of: &str, key: &str) -> String {
    format!("{table} i WHERE i.tenant_id = {of}.tenant_id AND i.{key} = {of}.id")
}

fn shared(of: &str) -> Vec<Field> {
    let item = rows("items", of, "id");
    let column = |name: &str| format!("SELECT i.{name} FROM {item}");
    let fields = [
        Field::choice("exposure", "Exposure", column("exposure"), Exposure::ALL).nullable().unit("exposure"),
        Field::folded("owner", "Owner", column("owner_email")).nullable(),
        Field::choice("hold", "Held in", column("hold"), Hold::ALL).nullable(),
        Field::time("quarantined_at", "Held", column("held_at")).nullable(),
        Field::time("restored_at", "Restored", column("restored_at")).nullable(),
    ];
    fields.into_iter().map(|field| field.group("Sharing and actions")).collect()
}

fn of_files(flags: &Flags) -> Vec<Field> {
    let (item, access) = (rows("items", "files", "id"), rows("item_permissions", "files", "item_id"));
    let (column, holds) = (
        |name: &str| format!("SELECT i.{name} FROM {item}"),
        |test: &str| format!("EXISTS (SELECT 1 FROM {item} AND {test})"),
    );
    let fields = [
        Field::text("folder_name", "Folder", column("folder_name"), column("folder_name_fold")).nullable(),
        Field::time("updated_at", "Last changed", column("updated_at")).nullable(),
        Field::boolean("is_public", "Has a public link", holds("i.exposure = 'public'")),
        Field::boolean("is_external", "Shared outside", holds("i.exposure IN ('external', 'public')")),
        Field::boolean("is_vault", "In the vault", holds("i.hold = 'vault'")),
        Field::boolean("is_deleted", "Deleted", holds("i.is_deleted")),
        Field::folded("shared_with", "Shared with", "i.party")
            .among(format!("{access} AND i.party <> '' AND i.exposure <> 'private'")),
    ];
    let labels = Field::text("labels", "Sensitivity labels", "i.label", "i.label_fold").among(rows(
        "item_labels",
        "files",
        "item_id",
    ));
    let labels = flags.is_on(Flags::SENSITIVITY_LABELS).then_some(labels);
    fields.into_iter().chain(labels).map(|field| field.group("Sharing and actions")).collect()
}
