//! Shrinks SQLite's file after deletions. PostgreSQL's autovacuum makes the space reusable by itself.

use crate::{Dialect, Result, Store, sql};

/// The pages that one step moves. So many also stay free, for the next mail.
const STEP: i64 = 256;

impl Store {
    /// In short transactions, so that mail does not wait.
    pub async fn give_back_space(&self) -> Result<()> {
        if self.dialect() != Dialect::Sqlite {
            return Ok(());
        }
        let (db, mut before) = (self.deployment(), i64::MAX);
        loop {
            let mut tx = db.begin().await?;
            let free: i64 = tx.scalar(sql!("SELECT freelist_count FROM pragma_freelist_count")).await?;
            if free <= STEP || free >= before {
                return Ok(());
            }
            tx.connection.script(format!("PRAGMA incremental_vacuum({STEP})")).await?;
            tx.commit().await?;
            before = free;
        }
    }
}
