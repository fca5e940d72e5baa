//! Users and groups.

use super::{EntityTable, Field};
use crate::access::roles::Permission;

const ADDRESSES: &str =
    "directory_addresses d WHERE d.tenant_id = directory_entries.tenant_id AND d.entry_id = directory_entries.id";

const ENTRIES: EntityTable = EntityTable {
    table: "directory_entries",
    permission: Permission::ReadDirectory,
    usual_condition: Some("name"),
    sorted_by: Some("name"),
    ..EntityTable::PLAIN
};

inventory::submit!(EntityTable {
    id: "user",
    label: "Users",
    order: 10,
    profile: Some("users"),
    filter: Some("directory_entries.kind = 'user'"),
    usual_columns: &["name", "email", "aliases", "groups"],
    fields: |_| fields(),
    ..ENTRIES
});

inventory::submit!(EntityTable {
    id: "group",
    label: "Groups",
    order: 20,
    profile: Some("groups"),
    filter: Some("directory_entries.kind = 'group'"),
    usual_columns: &["name", "email", "member_count", "members"],
    fields: |_| [fields(), member_fields()].concat(),
    ..ENTRIES
});

fn fields() -> Vec<Field> {
    vec![
        Field::text("name", "Name", "directory_entries.name", "directory_entries.name_fold"),
        Field::folded("email", "Address", format!("SELECT d.address FROM {ADDRESSES} AND d.is_primary"))
            .nullable()
            .width(280),
        Field::folded("aliases", "Aliases", "d.address").among(format!("{ADDRESSES} AND NOT d.is_primary")).width(320),
        Field::text("groups", "Member of", "other.name", "other.name_fold").among(related("member_id", "group_id")),
    ]
}

fn member_fields() -> Vec<Field> {
    let members = related("group_id", "member_id");
    vec![
        Field::text("members", "Members", "other.name", "other.name_fold").among(&members).width(360),
        Field::number("member_count", "Number of members", format!("SELECT COUNT(*) FROM {members}")).width(160),
    ]
}

/// The entries at the other end of this one's direct memberships.
fn related(own: &str, other: &str) -> String {
    format!(
        "directory_members m CROSS JOIN directory_entries other WHERE other.tenant_id = m.tenant_id AND other.id = m.{other}
         AND m.tenant_id = directory_entries.tenant_id AND m.{own} = directory_entries.id"
    )
}
