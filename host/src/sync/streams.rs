//! Which streams are followed. One that has gone keeps its row: it may come back, and restoring its mail needs it.

use std::time::Duration;

use postern_plugin_sdk::Stream;
use postern_store::{Id, Json, TenantTx, sql};

use super::stream::SyncJob;
use crate::{directory, error::Result, jobs};

/// Follows what discovery has found, with the streams that those have given, and ends the others.
pub async fn follow_only(tx: &mut TenantTx, connection: Id, found: &[Stream]) -> Result<()> {
    let text =
        "UPDATE streams SET is_present = FALSE WHERE tenant_id = $tenant AND connection_id = $1 AND parent_id IS NULL";
    tx.execute(sql!(text, connection)).await?;
    for stream in found {
        add(tx, connection, None, stream).await?;
    }
    end_absent(tx, connection).await?;
    start(tx, connection, None).await
}

/// Follows one that `parent` has given.
pub async fn follow(tx: &mut TenantTx, connection: Id, parent: &str, stream: &Stream) -> Result<()> {
    // One that needs a person waits for the next discovery, however often it is reported.
    if !add(tx, connection, Some(parent), stream).await? {
        start(tx, connection, Some(&stream.id)).await?;
    }
    Ok(())
}

pub async fn end(tx: &mut TenantTx, connection: Id, stream: &str) -> Result<()> {
    let text = "UPDATE streams SET is_present = FALSE
                WHERE tenant_id = $tenant AND connection_id = $1 AND id = $2 AND parent_id IS NOT NULL AND is_present";
    if tx.execute(sql!(text, connection, stream)).await? > 0 {
        end_absent(tx, connection).await?;
    }
    Ok(())
}

/// Gives whether it needs a person.
async fn add(tx: &mut TenantTx, connection: Id, parent: Option<&str>, stream: &Stream) -> Result<bool> {
    if let Some(owner) = &stream.owner {
        directory::add_if_unknown(tx, owner.clone().into()).await?;
    }
    let statement = sql!(
        "INSERT INTO streams (tenant_id, connection_id, id, label, definition, parent_id, is_present, cursor, synced_items, remaining_items)
         VALUES ($tenant, $1, $2, $3, $4, $5, TRUE, 'null', 0, 0)
         ON CONFLICT (tenant_id, connection_id, id) DO UPDATE SET label = $3, definition = $4, is_present = TRUE,
             parent_id = CASE WHEN streams.parent_id IS NOT NULL THEN $5 END
         RETURNING needs_person",
        connection,
        stream.id,
        stream.label,
        Json(stream),
        parent
    );
    Ok(tx.scalar(statement).await?)
}

/// Starts a chain for that stream, or for each, unless it has one.
async fn start(tx: &mut TenantTx, connection: Id, only: Option<&str>) -> Result<()> {
    let chain = Id::generate();
    let statement = match only {
        Some(stream) => sql!(
            "UPDATE streams SET chain = $2, poll_at = 0, is_at_end = FALSE
             WHERE tenant_id = $tenant AND connection_id = $1 AND id = $3 AND chain IS NULL RETURNING id",
            connection,
            chain,
            stream
        ),
        None => sql!(
            "UPDATE streams SET chain = $2, poll_at = 0, is_at_end = FALSE
             WHERE tenant_id = $tenant AND connection_id = $1 AND is_present AND chain IS NULL RETURNING id",
            connection,
            chain
        ),
    };
    for stream in tx.column(statement).await? {
        jobs::enqueue_network(tx, &SyncJob { connection, stream, chain, failures: 0, owed: None }, Duration::ZERO)
            .await?;
    }
    Ok(())
}

/// With all that they have given. A parent forgets its cursor, so that it gives them again if it comes back.
async fn end_absent(tx: &mut TenantTx, connection: Id) -> Result<()> {
    let parents = "UPDATE streams SET cursor = 'null' WHERE tenant_id = $tenant AND connection_id = $1 AND NOT is_present
                   AND id IN (SELECT parent_id FROM streams WHERE tenant_id = $tenant AND connection_id = $1 AND is_present)";
    let orphans = "UPDATE streams SET is_present = FALSE WHERE tenant_id = $tenant AND connection_id = $1 AND is_present
                   AND parent_id IN (SELECT id FROM streams WHERE tenant_id = $tenant AND connection_id = $1 AND NOT is_present)";
    while tx.execute(sql!(parents, connection)).await? > 0 {
        tx.execute(sql!(orphans, connection)).await?;
    }
    let text = "UPDATE streams SET chain = NULL, needs_person = FALSE
                WHERE tenant_id = $tenant AND connection_id = $1 AND NOT is_present AND (chain IS NOT NULL OR needs_person)";
    tx.execute(sql!(text, connection)).await?;
    Ok(())
}
