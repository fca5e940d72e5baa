//! The directory's three tables. Writes take many rows a statement, so that a large import holds the writer briefly.

use std::collections::{BTreeMap, HashMap};

use postern_store::{Id, Json, TenantDb, TenantTx, fold, sql};

use super::{DirectoryEntry, EntryFields, EntryKind};
use crate::error::Result;

const ENTRIES: &str = "SELECT e.id, e.kind, e.name, a.address
    FROM directory_entries e LEFT JOIN directory_addresses a ON a.tenant_id = e.tenant_id AND a.entry_id = e.id
    WHERE e.tenant_id = $tenant ORDER BY e.name_fold, e.id, a.is_primary DESC, a.address";
const MEMBERS: &str =
    "SELECT group_id, member_id FROM directory_members WHERE tenant_id = $tenant ORDER BY group_id, member_id";

pub async fn list(db: &TenantDb) -> Result<Vec<DirectoryEntry>> {
    Ok(assemble(db.all(sql!(ENTRIES)).await?, db.all(sql!(MEMBERS)).await?))
}

pub(super) async fn list_within(tx: &mut TenantTx) -> Result<Vec<DirectoryEntry>> {
    Ok(assemble(tx.all(sql!(ENTRIES)).await?, tx.all(sql!(MEMBERS)).await?))
}

pub(super) async fn read(tx: &mut TenantTx, id: Id) -> Result<Option<DirectoryEntry>> {
    let text = "SELECT e.id, e.kind, e.name, a.address
        FROM directory_entries e LEFT JOIN directory_addresses a ON a.tenant_id = e.tenant_id AND a.entry_id = e.id
        WHERE e.tenant_id = $tenant AND e.id = $1 ORDER BY a.is_primary DESC, a.address";
    let members = "SELECT group_id, member_id FROM directory_members WHERE tenant_id = $tenant AND group_id = $1";
    Ok(assemble(tx.all(sql!(text, id)).await?, tx.all(sql!(members, id)).await?).pop())
}

fn assemble(rows: Vec<(Id, EntryKind, String, Option<String>)>, memberships: Vec<(Id, Id)>) -> Vec<DirectoryEntry> {
    let mut members: HashMap<Id, Vec<Id>> = HashMap::new();
    for (group, member) in memberships {
        members.entry(group).or_default().push(member);
    }
    let mut entries: Vec<DirectoryEntry> = Vec::new();
    for (id, kind, name, address) in rows {
        match entries.last_mut().filter(|entry| entry.id == id) {
            Some(entry) => entry.fields.aliases.extend(address),
            None => {
                let (email, members) = (address.unwrap_or_default(), members.remove(&id).unwrap_or_default());
                entries.push(DirectoryEntry {
                    id,
                    fields: EntryFields { kind, name, email, aliases: Vec::new(), members },
                });
            }
        }
    }
    entries
}

/// The argument of `$pairs`.
type Pairs = Json<BTreeMap<String, String>>;

fn keys(ids: &[Id]) -> Pairs {
    Json(ids.iter().map(|id| (id.0.to_string(), String::new())).collect())
}

pub(super) async fn all_exist(tx: &mut TenantTx, ids: &[Id]) -> Result<bool> {
    let text = "SELECT NOT EXISTS (SELECT 1 FROM $pairs p WHERE NOT EXISTS (
                    SELECT 1 FROM directory_entries e WHERE e.tenant_id = $tenant AND e.id = CAST(p.key AS BIGINT)))";
    Ok(tx.scalar(sql!(text, keys(ids))).await?)
}

/// One of the entry's addresses that another entry has.
pub(super) async fn taken_address(tx: &mut TenantTx, entry: &DirectoryEntry) -> Result<Option<String>> {
    let addresses: Pairs = Json(entry.fields.addresses().map(|address| (address.clone(), String::new())).collect());
    let text = "SELECT address FROM directory_addresses
                WHERE tenant_id = $tenant AND entry_id <> $2 AND address IN (SELECT key FROM $pairs)";
    Ok(tx.column(sql!(text, addresses, entry.id)).await?.pop())
}

/// Adds or replaces the entries.
pub(super) async fn write(tx: &mut TenantTx, entries: &[DirectoryEntry]) -> Result<()> {
    let (mut names, mut folded): (HashMap<EntryKind, Pairs>, Pairs) = Default::default();
    let (mut primaries, mut aliases): (Pairs, Pairs) = Default::default();
    for DirectoryEntry { id, fields } in entries {
        let id = id.0.to_string();
        names.entry(fields.kind).or_default().0.insert(id.clone(), fields.name.clone());
        primaries.0.extend(fields.addresses().next().map(|address| (address.clone(), id.clone())));
        aliases.0.extend(fields.aliases.iter().map(|alias| (alias.clone(), id.clone())));
        folded.0.insert(id, fold(&fields.name));
    }
    for (kind, names) in names {
        let text = "INSERT INTO directory_entries (tenant_id, id, kind, name, name_fold)
                    SELECT $tenant, CAST(key AS BIGINT), $2, value, '' FROM $pairs WHERE TRUE
                    ON CONFLICT (tenant_id, id) DO UPDATE SET kind = excluded.kind, name = excluded.name";
        tx.execute(sql!(text, names, kind)).await?;
    }
    for text in [
        // An upsert, because SQLite may plan an UPDATE ... FROM as one pass over the pairs for each entry.
        "INSERT INTO directory_entries (tenant_id, id, kind, name, name_fold)
         SELECT $tenant, CAST(key AS BIGINT), '', '', value FROM $pairs WHERE TRUE
         ON CONFLICT (tenant_id, id) DO UPDATE SET name_fold = excluded.name_fold",
        "DELETE FROM directory_addresses WHERE tenant_id = $tenant AND entry_id IN (SELECT CAST(key AS BIGINT) FROM $pairs)",
        "DELETE FROM directory_members WHERE tenant_id = $tenant AND group_id IN (SELECT CAST(key AS BIGINT) FROM $pairs)",
    ] {
        tx.execute(sql!(text, folded)).await?;
    }
    for (addresses, is_primary) in [(primaries, true), (aliases, false)] {
        let text = "INSERT INTO directory_addresses (tenant_id, address, entry_id, is_primary)
                    SELECT $tenant, key, CAST(value AS BIGINT), $2 FROM $pairs";
        tx.execute(sql!(text, addresses, is_primary)).await?;
    }
    for group in entries.iter().filter(|entry| !entry.fields.members.is_empty()) {
        let text = "INSERT INTO directory_members (tenant_id, group_id, member_id)
                    SELECT $tenant, $2, CAST(key AS BIGINT) FROM $pairs";
        tx.execute(sql!(text, keys(&group.fields.members), group.id)).await?;
    }
    Ok(())
}
