//! Reads that users compose. They can take any time, so the database itself is made to stop them.

use std::time::Instant;

use tokio::sync::oneshot;

use crate::{Cells, Error, Result, Statement, Store, backend::Connection};

/// Fewer than either pool has connections, so that slow searches leave some for everything else.
pub const SLOTS: usize = 5;

pub async fn run(store: &Store, tenant: i64, statement: Statement, deadline: Instant) -> Result<Vec<Cells>> {
    let (store, (abandoned, _waiting)) = (store.clone(), oneshot::channel());
    let searching = async {
        let slot = store.search_slots.clone().acquire_owned().await.map_err(|_| Error::Closed)?;
        // In a task of its own, so that the connection is tidied even when the caller stops waiting.
        let task = tokio::spawn(async move {
            let _slot = slot;
            fetch(store.backend.read(tenant).await?, statement, deadline, abandoned).await
        });
        task.await.map_err(|_| Error::Closed)?
    };
    match tokio::time::timeout_at(deadline.into(), searching).await {
        Ok(Err(error)) if error.is_interruption() => Err(Error::Deadline),
        Ok(outcome) => outcome,
        Err(_) => Err(Error::Deadline),
    }
}

async fn fetch(
    mut connection: Connection,
    statement: Statement,
    deadline: Instant,
    abandoned: oneshot::Sender<()>,
) -> Result<Vec<Cells>> {
    let rows = if let Connection::Sqlite { loan, .. } = &mut connection {
        loan.run_while(statement, move || !abandoned.is_closed() && Instant::now() < deadline).await?
    } else {
        // Zero would mean no limit. Compiling a large condition with JIT takes longer than running it.
        let millis = deadline.saturating_duration_since(Instant::now()).as_millis().max(1);
        connection.script(format!("SET LOCAL statement_timeout = {millis}; SET LOCAL jit = off")).await?;
        connection.fetch(statement).await?
    };
    connection.finish().await?;
    rows.into_iter().map(Cells::of).collect()
}
