//! Finds every sealed value by its mark, and encrypts it again.

use postern_store::{
    Id, Param, Statement, Store, sql,
    tables::{Column, Kind, Table},
};

use super::{
    Key,
    key::{MARK, Sealed},
};
use crate::{error::Result, tenants};

/// It holds mail and no secret, and is by far the largest.
const CONTENT_TABLE: &str = "blobs";

pub struct Found {
    bytes: Vec<u8>,
    place: Place,
}

enum Place {
    Column {
        table: Table,
        column: String,
        owner: Option<Id>,
    },
    /// In hex, inside the value.
    Setting(String),
}

pub async fn find_all(store: &Store) -> Result<Vec<Found>> {
    let db = store.deployment();
    let tenants: Vec<Id> = db.column(sql!("SELECT id FROM tenants")).await?;
    let mut found = Vec::new();
    for table in store.tables().await? {
        for Column { name: column, kind } in &table.columns {
            if *kind != Kind::Bytes || table.name == CONTENT_TABLE {
                continue;
            }
            for owner in table.owners(&tenants) {
                let text = format!(
                    "SELECT DISTINCT \"{column}\" FROM \"{}\" WHERE {} AND substr(\"{column}\", 1, {}) = $1",
                    table.name,
                    condition(&table, owner),
                    MARK.len()
                );
                let statement = Statement::composed(text, vec![MARK.to_value()]);
                let values: Vec<Vec<u8>> = match owner {
                    Some(tenant) => store.tenant(tenant).column(statement).await?,
                    None => db.column(statement).await?,
                };
                for bytes in values {
                    found.push(Found {
                        bytes,
                        place: Place::Column { table: table.clone(), column: column.clone(), owner },
                    });
                }
            }
        }
    }
    for (name, value) in db.all::<(String, String)>(sql!("SELECT name, value FROM settings")).await? {
        let words = value.split(|c: char| !c.is_ascii_hexdigit()).filter_map(|word| hex::decode(word).ok());
        let sealed = words.filter(|bytes| bytes.starts_with(MARK));
        found.extend(sealed.map(|bytes| Found { bytes, place: Place::Setting(name.clone()) }));
    }
    Ok(found)
}

fn condition(table: &Table, owner: Option<Id>) -> String {
    if owner.is_some() { "tenant_id = $tenant".into() } else { table.condition(None) }
}

impl Found {
    /// The fingerprint of the key that it is under.
    pub fn key(&self) -> Option<String> {
        Sealed::read(&self.bytes).map(|sealed| sealed.fingerprint)
    }

    /// Gives false if it needs no change or does not open. A value that has been replaced meanwhile stays.
    pub async fn reseal(&self, store: &Store, keys: &[Key], newest: Key) -> Result<bool> {
        let old = Sealed::read(&self.bytes).filter(|sealed| sealed.fingerprint != newest.fingerprint());
        let Some(new) = old.and_then(|old| Some(newest.seal(old.purpose, old.row, old.open(keys)?))) else {
            return Ok(false);
        };
        let (statement, owner) = match &self.place {
            Place::Setting(name) => {
                let text = "UPDATE settings SET value = replace(value, $2, $3) WHERE name = $1";
                (sql!(text, name, hex::encode(&self.bytes), hex::encode(new)), None)
            }
            Place::Column { table, column, owner } => {
                let (name, whose) = (&table.name, condition(table, *owner));
                let text = format!("UPDATE \"{name}\" SET \"{column}\" = $2 WHERE {whose} AND \"{column}\" = $1");
                (Statement::composed(text, vec![self.bytes[..].to_value(), new[..].to_value()]), *owner)
            }
        };
        let Some(tenant) = owner else { return Ok(store.deployment().execute(statement).await.map(|_| true)?) };
        let db = store.tenant(tenant);
        let mut tx = db.begin().await?;
        tx.execute(statement).await?;
        // Nodes cache some sealed values with their tenant.
        tenants::mark_changed(&mut tx).await?;
        tx.commit().await?;
        Ok(true)
    }
}
