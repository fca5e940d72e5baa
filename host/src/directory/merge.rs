//! Adds what a service says of a user or a group to the directory, and keeps what an admin or another service has said.

use std::collections::BTreeMap;

use postern_store::{Id, Json, TenantTx, sql};

use super::{DirectoryEntry, EntryFields, EntryKind, MAX_ALIASES, rows};
use crate::{address, error::Result, tenants};

/// As one service has it.
#[derive(Default, PartialEq)]
pub struct Named {
    pub name: String,
    pub addresses: Vec<String>,
}

impl Named {
    pub fn new(name: &str, addresses: &[String]) -> Self {
        let mut valid = Vec::new();
        for address in addresses.iter().take(MAX_ALIASES).filter_map(|typed| address::email(typed).ok()) {
            if !valid.contains(&address) {
                valid.push(address);
            }
        }
        let name = address::name("name", name).ok().or_else(|| valid.first().cloned());
        Self { name: name.unwrap_or_default(), addresses: valid }
    }
}

/// `before` is what the same service said last, and `linked` the entry that it went into. Gives the entry, if any.
pub async fn merge(
    tx: &mut TenantTx,
    kind: EntryKind,
    linked: Option<Id>,
    before: &Named,
    now: &Named,
) -> Result<Option<Id>> {
    let keys: BTreeMap<_, _> = now.addresses.iter().map(|address| (address, "")).collect();
    let text = "SELECT address, entry_id FROM directory_addresses WHERE tenant_id = $tenant AND address IN (SELECT key FROM $pairs)";
    let holders: BTreeMap<String, Id> = tx.all(sql!(text, Json(keys))).await?.into_iter().collect();

    let candidates =
        Vec::from_iter(linked.into_iter().chain(now.addresses.iter().filter_map(|one| holders.get(one).copied())));
    let mut found = None;
    for id in candidates {
        found = rows::read(tx, id).await?.filter(|entry| entry.fields.kind == kind);
        if found.is_some() {
            break;
        }
    }
    let old = found.as_ref().map(|entry| entry.fields.clone());
    let mut entry = found
        .unwrap_or_else(|| DirectoryEntry { id: Id::generate(), fields: EntryFields { kind, ..Default::default() } });
    let fields = &mut entry.fields;
    if [before.name.as_str(), &fields.email, ""].contains(&fields.name.as_str()) {
        fields.name.clone_from(&now.name);
    }
    fields.aliases.retain(|alias| now.addresses.contains(alias) || !before.addresses.contains(alias));
    for address in now.addresses.iter().filter(|address| !holders.contains_key(*address)) {
        if fields.email.is_empty() { fields.email.clone_from(address) } else { fields.aliases.push(address.clone()) }
    }
    if fields.name.is_empty() || kind == EntryKind::User && fields.email.is_empty() {
        return Ok(None);
    }
    if old.as_ref() != Some(&entry.fields) {
        tenants::mark_changed(tx).await?;
        rows::write(tx, std::slice::from_ref(&entry)).await?;
    }
    if old.is_none() {
        let text = "UPDATE directory_entries SET is_synced = TRUE WHERE tenant_id = $tenant AND id = $1";
        tx.execute(sql!(text, entry.id)).await?;
    }
    Ok(Some(entry.id))
}
