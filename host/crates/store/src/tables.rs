//! The tables as the database itself describes them, so that what copies or searches all of them needs no list.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{DeploymentTx, Dialect, Error, Id, Result, Store, sql};

const TENANT_COLUMN: &str = "tenant_id";

/// Table, column, type, place in the primary key, and whether it can name another row of its table.
const SQLITE_COLUMNS: &str = r#"
    SELECT t.name, c.name, lower(c.type), c.pk, NOT c."notnull" AND EXISTS (
        SELECT 1 FROM pragma_foreign_key_list(t.name) f WHERE f."table" = t.name AND f."from" = c.name)
    FROM pragma_table_list t, pragma_table_info(t.name) c
    WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid"#;
const POSTGRES_COLUMNS: &str = "
    SELECT t.relname::text, c.attname::text, c.atttypid::regtype::text, COALESCE(array_position(k.conkey, c.attnum), 0)::bigint,
           NOT c.attnotnull AND EXISTS (
               SELECT 1 FROM pg_constraint f WHERE f.conrelid = t.oid AND f.confrelid = t.oid AND c.attnum = ANY (f.conkey))
    FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace AND n.nspname = current_schema()
    JOIN pg_attribute c ON c.attrelid = t.oid AND c.attnum > 0 AND NOT c.attisdropped
    LEFT JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype = 'p'
    WHERE t.relkind = 'r' ORDER BY t.relname, c.attnum";
/// A table, and one that it refers to.
const SQLITE_REFERENCES: &str =
    r#"SELECT t.name, f."table" FROM sqlite_schema t, pragma_foreign_key_list(t.name) f WHERE t.type = 'table'"#;
const POSTGRES_REFERENCES: &str = "
    SELECT t.relname::text, p.relname::text FROM pg_constraint f
    JOIN pg_namespace n ON n.oid = f.connamespace AND n.nspname = current_schema()
    JOIN pg_class t ON t.oid = f.conrelid JOIN pg_class p ON p.oid = f.confrelid";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Integer,
    Text,
    Boolean,
    Bytes,
}

/// One value of a row, the same from either database.
#[derive(Debug, Clone, PartialEq)]
pub enum Datum {
    Null,
    Integer(i64),
    Text(String),
    Boolean(bool),
    Bytes(Vec<u8>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
}

#[derive(Debug, Clone, Default)]
pub struct Table {
    pub name: String,
    pub columns: Vec<Column>,
    key: BTreeMap<i64, String>,
    own_references: Vec<String>,
    /// A condition on the rows that count, in a table of the deployment.
    pub only: Option<&'static str>,
}

impl Table {
    pub fn has_column(&self, name: &str) -> bool {
        self.columns.iter().any(|column| column.name == name)
    }

    pub fn belongs_to_tenants(&self) -> bool {
        self.has_column(TENANT_COLUMN)
    }

    /// Whose its rows can be. `None` is the deployment, which row-level security shows no tenant's rows.
    pub fn owners(&self, tenants: &[Id]) -> Vec<Option<Id>> {
        let tenants = if self.belongs_to_tenants() { tenants } else { &[] };
        [None].into_iter().chain(tenants.iter().copied().map(Some)).collect()
    }

    /// `FROM` and `WHERE` for that owner's rows.
    pub fn rows_of(&self, owner: Option<Id>) -> String {
        format!("FROM \"{}\" WHERE {}", self.name, self.condition(owner))
    }

    pub fn condition(&self, owner: Option<Id>) -> String {
        match owner {
            Some(tenant) => format!("{TENANT_COLUMN} = {}", tenant.0),
            None if self.belongs_to_tenants() => format!("{TENANT_COLUMN} IS NULL"),
            None => self.only.unwrap_or("TRUE").into(),
        }
    }

    pub(crate) fn column_list(&self) -> String {
        self.columns.iter().map(|column| format!("\"{}\"", column.name)).collect::<Vec<_>>().join(", ")
    }

    /// Rows that refer to another of the table come last, as an attachment's id can be smaller than its email's.
    pub(crate) fn order_by(&self) -> String {
        let referring = self.own_references.iter().map(|column| format!("\"{column}\" IS NOT NULL"));
        let terms: Vec<_> = referring.chain(self.key.values().map(|column| format!("\"{column}\""))).collect();
        if terms.is_empty() { String::new() } else { format!("ORDER BY {}", terms.join(", ")) }
    }
}

impl Store {
    /// Every table, each after those that it refers to. SQLite's trigram index is none.
    pub async fn tables(&self) -> Result<Vec<Table>> {
        read(&mut DeploymentTx::reading(self).await?, self.dialect()).await
    }
}

pub(crate) async fn read(tx: &mut DeploymentTx, dialect: Dialect) -> Result<Vec<Table>> {
    let (columns, references) = match dialect {
        Dialect::Sqlite => (SQLITE_COLUMNS, SQLITE_REFERENCES),
        Dialect::Postgres => (POSTGRES_COLUMNS, POSTGRES_REFERENCES),
    };
    let columns: Vec<(String, String, String, i64, bool)> = tx.all(sql!(columns)).await?;
    let mut unplaced: BTreeMap<String, Table> = BTreeMap::new();
    for (table, name, kind, place_in_key, is_own_reference) in columns {
        let kind = match kind.as_str() {
            "bigint" => Kind::Integer,
            "text" => Kind::Text,
            "boolean" => Kind::Boolean,
            "blob" | "bytea" => Kind::Bytes,
            other => return Err(Error::Schema(format!("{table}.{name} has the type {other}"))),
        };
        let table = unplaced.entry(table.clone()).or_insert_with(|| Table { name: table, ..Table::default() });
        table.key.extend((place_in_key > 0).then(|| (place_in_key, name.clone())));
        table.own_references.extend(is_own_reference.then(|| name.clone()));
        table.columns.push(Column { name, kind });
    }

    let references: Vec<(String, String)> = tx.all(sql!(references)).await?;
    let mut ordered = Vec::new();
    while !unplaced.is_empty() {
        let waits = |name: &String| {
            references.iter().any(|(table, parent)| table == name && parent != name && unplaced.contains_key(parent))
        };
        let ready: Vec<String> = unplaced.keys().filter(|name| !waits(name)).cloned().collect();
        if ready.is_empty() {
            return Err(Error::Schema("its foreign keys form a cycle".into()));
        }
        ordered.extend(ready.iter().filter_map(|name| unplaced.remove(name)));
    }
    Ok(ordered)
}
