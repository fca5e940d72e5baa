//! Brings the schema up to date, in one transaction. A released migration is never edited; add the next one.

use crate::{Dialect, Error, Result, Store, Time, sql};

struct Migration {
    schema: &'static str,
    sqlite: &'static str,
    postgres: &'static str,
}

macro_rules! migration {
    ($folder:literal: $($topic:literal),+) => {
        Migration {
            schema: concat!($(include_str!(concat!("../migrations/", $folder, "/", $topic, ".sql"))),+),
            sqlite: include_str!(concat!("../migrations/", $folder, "/sqlite.sql")),
            postgres: include_str!(concat!("../migrations/", $folder, "/postgres.sql")),
        }
    };
}

const MIGRATIONS: &[Migration] = &[migration!(
    "0001": "schema", "roles", "notifying", "scanning", "queries", "tasks", "reports", "gateway", "protection", "events",
    "end_users", "connectors", "logins", "dashboards", "console", "sign_in", "brands", "retention"
)];

pub(crate) async fn run(store: &Store) -> Result<()> {
    let dialect = store.dialect();
    let mut tx = store.deployment().begin_large().await?;
    if let Some(lock) = dialect.migration_lock() {
        tx.execute(sql!(lock)).await?;
    }
    tx.execute(sql!("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY, applied_at BIGINT NOT NULL)"))
        .await?;
    let found: i64 = tx.scalar(sql!("SELECT COUNT(*) FROM migrations")).await?;
    let Some(pending) = MIGRATIONS.get(found as usize..) else {
        return Err(Error::NewerSchema { found, known: MIGRATIONS.len() as i64 });
    };
    for (version, migration) in (found + 1..).zip(pending) {
        let own_part = if dialect == Dialect::Sqlite { migration.sqlite } else { migration.postgres };
        tx.connection.script(dialect.translate_schema(migration.schema) + own_part).await?;
        tx.execute(sql!("INSERT INTO migrations (version, applied_at) VALUES ($1, $2)", version, Time::now())).await?;
    }
    tx.commit().await
}
