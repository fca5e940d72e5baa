//! The directory in memory, for the pipeline. It takes addresses in the form that [`crate::address::email`] gives.

use std::collections::{HashMap, HashSet};

use postern_plugin_sdk::Person;
use postern_store::{Id, TenantDb, sql};

use super::{DirectoryEntry, EntryFields, EntryKind};
use crate::{error::Result, sender::history::domain_of};

#[derive(Default)]
pub struct Directory {
    pub people: Vec<Person>,
    entries: HashMap<Id, EntryFields>,
    by_address: HashMap<String, Id>,
    /// The groups of which each entry is a direct member.
    groups_of: HashMap<Id, Vec<Id>>,
    domains: HashSet<String>,
}

impl Directory {
    pub fn new(entries: Vec<impl Into<DirectoryEntry>>) -> Self {
        let mut directory = Self::default();
        for DirectoryEntry { id, fields } in entries.into_iter().map(Into::into) {
            for address in fields.addresses() {
                directory.by_address.insert(address.clone(), id);
            }
            for member in &fields.members {
                directory.groups_of.entry(*member).or_default().push(id);
            }
            if fields.kind == EntryKind::User {
                let addresses = fields.addresses().cloned().collect();
                directory.people.push(Person { name: fields.name.clone(), addresses });
            }
            directory.entries.insert(id, fields);
        }
        directory
    }

    pub async fn read(db: &TenantDb) -> Result<Self> {
        // A drive or a chat may know only some of a domain's people, and mail for the others must not be refused.
        let text = "SELECT a.address FROM directory_entries e CROSS JOIN directory_addresses a
                    WHERE e.tenant_id = $tenant AND NOT e.is_synced AND a.tenant_id = $tenant AND a.entry_id = e.id";
        let listed: Vec<String> = db.column(sql!(text)).await?;
        let domains = listed.iter().map(|address| domain_of(address).to_owned()).collect();
        Ok(Self { domains, ..Self::new(super::list(db).await?) })
    }

    fn entry(&self, address: &str) -> Option<&EntryFields> {
        self.entries.get(self.by_address.get(address)?)
    }

    pub fn id_of(&self, address: &str) -> Option<Id> {
        self.by_address.get(address).copied()
    }

    pub fn primary_address(&self, address: &str) -> Option<&str> {
        self.entry(address).map(|entry| entry.email.as_str())
    }

    /// Every address of the same mailbox, the primary one first.
    pub fn addresses_of(&self, address: &str) -> Vec<String> {
        self.entry(address).map_or_else(|| vec![address.to_owned()], |entry| entry.addresses().cloned().collect())
    }

    pub fn name_of(&self, address: &str) -> Option<&str> {
        self.entry(address).map(|entry| entry.name.as_str())
    }

    pub fn kind_of(&self, address: &str) -> Option<EntryKind> {
        self.entry(address).map(|entry| entry.kind)
    }

    pub fn group_name(&self, group: Id) -> Option<&str> {
        self.entries.get(&group).filter(|entry| entry.kind == EntryKind::Group).map(|entry| entry.name.as_str())
    }

    pub fn knows_domain(&self, domain: &str) -> bool {
        self.domains.contains(domain)
    }

    /// Directly or through other groups, which may form a circle. A group's own address counts as in it.
    pub fn is_in_group(&self, address: &str, group: Id) -> bool {
        let (mut waiting, mut seen) = (Vec::from_iter(self.by_address.get(address).copied()), HashSet::new());
        while let Some(id) = waiting.pop() {
            if id == group {
                return true;
            }
            if seen.insert(id) {
                waiting.extend(self.groups_of.get(&id).into_iter().flatten());
            }
        }
        false
    }
}
