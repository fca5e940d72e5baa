//! Fills a database with another's rows and objects, in one transaction.
//!
//! Triggers are off meanwhile, since the tallies that they keep are among the rows. Foreign keys stay on.

use bytes::Bytes;
use object_store::ObjectStoreExt;

use crate::{
    DeploymentTx, Dialect, Id, Result, Statement, Store, Value,
    blobs::{delete_object, object_path},
    sql,
    tables::{self, Datum, Kind, Table},
};

/// SQLite's time to prepare a statement grows with the square of this.
const VALUES_AT_ONCE: usize = 900;
/// Those that fill the trigram index stay: it is no table, and so is built anew.
const SQLITE_TRIGGERS: &str = "
    SELECT s.name, s.sql FROM sqlite_schema s WHERE s.type = 'trigger'
    AND NOT EXISTS (SELECT 1 FROM pragma_table_list t WHERE t.type = 'virtual' AND instr(s.sql, t.name) > 0) ORDER BY s.rowid";

pub struct Loading {
    pub tx: DeploymentTx,
    store: Store,
    /// Turns the triggers on again.
    epilogue: String,
    added_objects: Vec<(Id, Id)>,
}

impl Loading {
    /// Keeps every other writer out until it ends.
    pub async fn begin(store: &Store) -> Result<(Self, Vec<Table>)> {
        let mut tx = store.deployment().begin_large().await?;
        let tables = tables::read(&mut tx, store.dialect()).await?;
        let (mut prologue, mut epilogue) = (String::new(), String::new());
        if store.dialect() == Dialect::Sqlite {
            for (name, definition) in tx.all::<(String, String)>(sql!(SQLITE_TRIGGERS)).await? {
                prologue += &format!("DROP TRIGGER \"{name}\";");
                epilogue += &format!("{definition};");
            }
        } else {
            for Table { name, .. } in &tables {
                prologue += &format!("ALTER TABLE \"{name}\" DISABLE TRIGGER USER;");
                epilogue += &format!("ALTER TABLE \"{name}\" ENABLE TRIGGER USER;");
            }
        }
        tx.connection.script(prologue).await?;
        Ok((Self { tx, store: store.clone(), epilogue, added_objects: Vec::new() }, tables))
    }

    async fn enter(&mut self, owner: Option<Id>) -> Result<()> {
        self.tx.connection.enter_tenant(owner.map_or(0, |tenant| tenant.0)).await
    }

    /// Removes the rows that are no tenant's.
    pub async fn clear(&mut self, table: &Table) -> Result<()> {
        self.enter(None).await?;
        self.tx.connection.script(format!("DELETE {}", table.rows_of(None))).await
    }

    pub async fn insert(&mut self, table: &Table, owner: Option<Id>, rows: Vec<Vec<Datum>>) -> Result<()> {
        self.enter(owner).await?;
        for statement in insertions(table, rows) {
            self.tx.connection.execute(statement).await?;
        }
        Ok(())
    }

    /// Without statistics, PostgreSQL may check each foreign key to the table by reading all of it.
    pub async fn analyse(&mut self, table: &Table) -> Result<()> {
        if self.store.dialect() == Dialect::Postgres {
            self.tx.connection.script(format!("ANALYZE \"{}\"", table.name)).await?;
        }
        Ok(())
    }

    pub async fn count(&mut self, table: &Table, owner: Option<Id>) -> Result<u64> {
        self.enter(owner).await?;
        let statement = Statement::composed(format!("SELECT COUNT(*) {}", table.rows_of(owner)), Vec::new());
        Ok(self.tx.scalar::<i64>(statement).await? as u64)
    }

    /// One that is there already may be the source's own, in a shared bucket, so a failure must not remove it.
    pub async fn put_object(&mut self, tenant: Id, id: Id, bytes: Bytes) -> Result<()> {
        let (objects, path) = (self.store.objects.clone(), object_path(tenant, id));
        match objects.head(&path).await {
            Ok(found) if found.size == bytes.len() as u64 => return Ok(()),
            Ok(_) => {}
            Err(object_store::Error::NotFound { .. }) => self.added_objects.push((tenant, id)),
            Err(error) => return Err(error.into()),
        }
        objects.put(&path, bytes.into()).await?;
        Ok(())
    }

    pub async fn commit(mut self) -> Result<()> {
        self.tx.connection.script(self.epilogue).await?;
        self.tx.commit().await
    }

    /// Rolls back, and removes the objects that it has added.
    pub async fn abandon(self) -> Result<()> {
        drop(self.tx);
        for (tenant, id) in self.added_objects {
            delete_object(&self.store, &object_path(tenant, id)).await?;
        }
        Ok(())
    }
}

fn insertions(table: &Table, rows: Vec<Vec<Datum>>) -> Vec<Statement> {
    let (mut rows, mut statements) = (rows.into_iter().peekable(), Vec::new());
    while rows.peek().is_some() {
        let (mut tuples, mut values) = (Vec::new(), Vec::new());
        for row in rows.by_ref().take((VALUES_AT_ONCE / table.columns.len()).max(1)) {
            let places: Vec<_> = (1..=row.len()).map(|place| format!("${}", values.len() + place)).collect();
            tuples.push(format!("({})", places.join(", ")));
            values.extend(row.into_iter().zip(&table.columns).map(|(datum, column)| bound(datum, column.kind)));
        }
        let text = format!("INSERT INTO \"{}\" ({}) VALUES {}", table.name, table.column_list(), tuples.join(", "));
        statements.push(Statement::composed(text, values));
    }
    statements
}

fn bound(datum: Datum, kind: Kind) -> Value {
    match (datum, kind) {
        (Datum::Integer(number), _) => number.into(),
        // SQLite can hold a NUL that came through JSON, and PostgreSQL cannot.
        (Datum::Text(text), _) => text.replace('\0', "").into(),
        (Datum::Boolean(flag), _) => flag.into(),
        (Datum::Bytes(bytes), _) => bytes.into(),
        (Datum::Null, Kind::Integer) => Value::BigInt(None),
        (Datum::Null, Kind::Text) => Value::String(None),
        (Datum::Null, Kind::Boolean) => Value::Bool(None),
        (Datum::Null, Kind::Bytes) => Value::Bytes(None),
    }
}
