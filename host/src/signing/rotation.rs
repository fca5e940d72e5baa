//! Replacing the key while every node runs.
//!
//! The new key reaches the other nodes through the database, encrypted under the old one, before anything uses it.
//! Retiring the old key erases that handover, and from then on the old key opens nothing in the database.

use std::time::Duration;

use anyhow::{Context, ensure};
use postern_store::{Id, Time, sql};
use serde_json::json;

use super::{
    Key, POLL_INTERVAL, file,
    register::{self, Record},
    resealing,
};
use crate::{audit::Actor, node::Node};

/// How long the nodes get to learn of a key before any of them uses it.
pub const NOTICE: Duration = POLL_INTERVAL.saturating_mul(5);

/// Gives the new key's fingerprint, and the number of values encrypted again.
pub async fn rotate(node: &Node, actor: &Actor, notice: Duration) -> anyhow::Result<(String, usize)> {
    node.key.refresh(&node.store).await?;
    let (last, new) = (node.key.held().pop().context("there is no key")?, Key::random());
    // On disk before anything can depend on it.
    file::update(&node.key.0.path, &[new], &[])?;

    let db = node.store.deployment();
    let mut tx = db.begin().await?;
    let text = "INSERT INTO secret_keys (generation, fingerprint, active_from, handover) VALUES ($1, $2, $3, $4)
                ON CONFLICT DO NOTHING";
    let handover = hex::encode(last.key.seal("key handover", Id(0), new.0.to_vec()));
    let added =
        tx.execute(sql!(text, last.record.generation + 1, new.fingerprint(), Time::now() + notice, handover)).await?;
    ensure!(added == 1, "somebody else has just rotated the key");
    actor.record_for_operators(&mut tx, "key.rotated", &new.fingerprint(), json!({})).await?;
    tx.commit().await?;

    node.key.refresh(&node.store).await?;
    tokio::time::sleep(notice).await;
    Ok((new.fingerprint(), reseal(node, new).await?))
}

async fn reseal(node: &Node, newest: Key) -> anyhow::Result<usize> {
    let (keys, mut count) = (node.key.keys(), 0);
    for found in resealing::find_all(&node.store).await? {
        count += usize::from(found.reseal(&node.store, &keys, newest).await?);
    }
    Ok(count)
}

/// Ends every key but the newest, and gives how many that were.
pub async fn retire(node: &Node, actor: &Actor) -> anyhow::Result<u64> {
    node.key.refresh(&node.store).await?;
    let (db, newest) = (node.store.deployment(), node.key.held().pop().context("there is no key")?);
    ensure!(node.key.current() == newest.key, "the new key is not in use yet. Try again in a few seconds");
    node.key.save(&register::read(&db).await?)?;
    // A rotation may have been cut short, or a request under way may have stored an old value again.
    reseal(node, newest.key).await?;

    let mut tx = db.begin().await?;
    let text = "UPDATE secret_keys SET retired_at = $2 WHERE generation < $1 AND retired_at IS NULL";
    let retired = tx.execute(sql!(text, newest.record.generation, Time::now())).await?;
    tx.execute(sql!("UPDATE secret_keys SET handover = NULL WHERE generation <= $1", newest.record.generation)).await?;
    if retired > 0 {
        let details = json!({ "retired": retired });
        actor.record_for_operators(&mut tx, "key.retired", &newest.record.fingerprint, details).await?;
    }
    tx.commit().await?;
    node.key.refresh(&node.store).await?;
    Ok(retired)
}

/// Every key that there has been, the oldest first, with the number of stored values under it.
pub async fn status(node: &Node) -> anyhow::Result<Vec<(Record, usize)>> {
    let values: Vec<_> = resealing::find_all(&node.store).await?.iter().filter_map(resealing::Found::key).collect();
    let counted = |record: Record| {
        let count = values.iter().filter(|key| **key == record.fingerprint).count();
        (record, count)
    };
    Ok(register::read(&node.store.deployment()).await?.into_iter().map(counted).collect())
}
