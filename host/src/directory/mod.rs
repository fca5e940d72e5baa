//! A tenant's people and groups, each with a primary address and aliases.

pub mod accounts;
pub mod import;
mod lookup;
mod merge;
mod rows;

pub use lookup::Directory;
use postern_plugin_sdk::Person;
use postern_store::{Id, TenantDb, TenantTx, sql, words};
pub use rows::list;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    address,
    audit::Actor,
    error::{Error, Result},
    tenants,
};

/// As many as Exchange Online allows.
const MAX_ALIASES: usize = 300;

words! {
    #[derive(Default)]
    pub enum EntryKind {
        #[default]
        User = "user",
        Group = "group",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EntryFields {
    #[serde(default)]
    pub kind: EntryKind,
    pub name: String,
    /// Empty for a group that receives no mail.
    #[schema(example = "sam@example.com")]
    pub email: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    /// A group's direct members, which may be groups.
    #[serde(default)]
    pub members: Vec<Id>,
}

impl EntryFields {
    /// The primary one first.
    fn addresses(&self) -> impl Iterator<Item = &String> {
        [&self.email].into_iter().chain(&self.aliases).filter(|address| !address.is_empty())
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct DirectoryEntry {
    pub id: Id,
    #[serde(flatten)]
    pub fields: EntryFields,
}

impl From<Person> for EntryFields {
    fn from(person: Person) -> Self {
        let mut addresses = person.addresses.into_iter();
        let email = addresses.next().unwrap_or_default();
        Self { name: person.name, email, aliases: addresses.collect(), ..Self::default() }
    }
}

impl From<Person> for DirectoryEntry {
    fn from(person: Person) -> Self {
        Self { id: Id::generate(), fields: person.into() }
    }
}

/// Adds an entry, or replaces the one with `existing` as its id.
pub async fn save(db: &TenantDb, actor: &Actor, existing: Option<Id>, typed: EntryFields) -> Result<DirectoryEntry> {
    let entry = DirectoryEntry { id: existing.unwrap_or_else(Id::generate), fields: normalise(typed)? };
    if entry.fields.members.contains(&entry.id) {
        return Err(Error::invalid("invalid_member", "A group cannot be its own member."));
    }
    let mut tx = db.begin().await?;
    // First, because it locks out every other change to the directory.
    tenants::mark_changed(&mut tx).await?;
    if !rows::all_exist(&mut tx, &[existing.as_slice(), &entry.fields.members].concat()).await? {
        return Err(Error::not_found("directory entry"));
    }
    if let Some(address) = rows::taken_address(&mut tx, &entry).await? {
        return Err(Error::conflict("address_taken", format!("{address} already belongs to another directory entry.")));
    }
    rows::write(&mut tx, std::slice::from_ref(&entry)).await?;
    actor
        .record(
            &mut tx,
            "directory.saved",
            entry.fields.addresses().next().unwrap_or(&entry.fields.name),
            json!(entry.fields),
        )
        .await?;
    tx.commit().await?;
    Ok(entry)
}

/// Adds someone whom a connector has found, unless an address of theirs is malformed or already taken.
pub async fn add_if_unknown(tx: &mut TenantTx, found: EntryFields) -> Result<()> {
    let name = if found.name.trim().is_empty() { found.email.clone() } else { found.name };
    let Ok(fields) = normalise(EntryFields { name, ..found }) else { return Ok(()) };
    let entry = DirectoryEntry { id: Id::generate(), fields };
    if rows::taken_address(tx, &entry).await?.is_none() {
        tenants::mark_changed(tx).await?;
        rows::write(tx, &[entry]).await?;
    }
    Ok(())
}

pub async fn remove(db: &TenantDb, actor: &Actor, id: Id) -> Result<()> {
    let mut tx = db.begin().await?;
    tenants::mark_changed(&mut tx).await?;
    let names = tx
        .column(sql!("DELETE FROM directory_entries WHERE tenant_id = $tenant AND id = $1 RETURNING name", id))
        .await?;
    let name: &String = names.first().ok_or_else(|| Error::not_found("directory entry"))?;
    actor.record(&mut tx, "directory.removed", name, json!({})).await?;
    Ok(tx.commit().await?)
}

fn check_alias_count(count: usize) -> Result<()> {
    if count > MAX_ALIASES {
        return Err(Error::invalid("too_many_aliases", format!("An entry can have at most {MAX_ALIASES} aliases.")));
    }
    Ok(())
}

fn normalise(typed: EntryFields) -> Result<EntryFields> {
    let EntryFields { kind, name, email, aliases, mut members } = typed;
    check_alias_count(aliases.len())?;
    if kind == EntryKind::User && !members.is_empty() {
        return Err(Error::invalid("invalid_member", "Only a group can have members."));
    }
    let receives_no_mail = kind == EntryKind::Group && email.trim().is_empty() && aliases.is_empty();
    let email = if receives_no_mail { String::new() } else { address::email(&email)? };
    let mut aliases = aliases.iter().map(|alias| address::email(alias)).collect::<Result<Vec<_>>>()?;
    aliases.retain(|alias| *alias != email);
    aliases.sort();
    aliases.dedup();
    members.sort();
    members.dedup();
    Ok(EntryFields { kind, name: address::name("name", &name)?, email, aliases, members })
}
