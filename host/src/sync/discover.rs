//! Asks a connector for its streams, and starts a sync chain for each that has none.

use std::{sync::Arc, time::Duration};

use postern_plugin_sdk::{ErrorKind, Stream};
use postern_registry::Export;
use postern_store::{Id, TenantDb, TenantTx, sql};
use serde::{Deserialize, Serialize};

use super::{MAX_ID_BYTES, streams};
use crate::{
    connections::health,
    error::Result,
    jobs::{self, Job, JobKind},
    node::Node,
    plugins::CallError,
};

const INTERVAL: Duration = Duration::from_mins(15);
const MAX_STREAMS: usize = 50_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct DiscoverJob {
    pub connection: Id,
    pub chain: Id,
    pub failures: u32,
}

inventory::submit!(JobKind::of::<DiscoverJob>());

impl Job for DiscoverJob {
    const KIND: &'static str = "discover";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let text = "SELECT EXISTS (SELECT 1 FROM connections WHERE tenant_id = $tenant AND id = $1 AND chain = $2)";
        let is_current = db.scalar(sql!(text, self.connection, self.chain)).await?;
        let Some(mut session) =
            (if is_current { super::open_session(&node, &db, self.connection).await? } else { None })
        else {
            return Ok(db.begin().await?);
        };
        let input = session.connection.for_plugin();
        let outcome = node.sandbox.call(&mut session, Export::Discover, &input).await.and_then(check);

        let mut tx = db.begin().await?;
        let error = outcome.as_ref().err();
        let needs_person = error.is_some_and(|error| error.kind() == Some(ErrorKind::NeedsPerson));
        let (cause, is_over) = (error.map(CallError::cause), !error.is_some_and(super::is_passing));
        let text = "UPDATE connections SET error = $3, needs_person = $4, is_discovered = is_discovered OR $5
                    WHERE tenant_id = $tenant AND id = $1 AND chain = $2";
        if tx.execute(sql!(text, self.connection, self.chain, cause, needs_person, is_over)).await? == 0 {
            return Ok(tx);
        }
        super::write_log(
            &mut tx,
            &mut session,
            error.map(|error| format!("Listing what to sync failed: {}", error.cause())),
        )
        .await?;
        match outcome {
            Ok(found) => {
                streams::follow_only(&mut tx, self.connection, &found).await?;
                jobs::enqueue_network(&mut tx, &Self { failures: 0, ..self }, INTERVAL).await?;
            }
            Err(_) if needs_person => super::stop(&mut tx, self.connection).await?,
            Err(error) => {
                jobs::enqueue_network(
                    &mut tx,
                    &Self { failures: self.failures + 1, ..self },
                    super::back_off(&error, self.failures),
                )
                .await?
            }
        }
        health::review_soon(&mut tx, self.connection).await?;
        Ok(tx)
    }

    /// A fault of ours must not end the chain.
    async fn give_up(self, tx: &mut TenantTx, _: &str) -> Result<()> {
        jobs::enqueue_network(tx, &self, INTERVAL).await
    }
}

fn check(streams: Vec<Stream>) -> std::result::Result<Vec<Stream>, CallError> {
    if streams.len() > MAX_STREAMS || streams.iter().any(|stream| stream.id.len() > MAX_ID_BYTES) {
        return Err(CallError::nonsense(format!(
            "a connection has at most {MAX_STREAMS} streams, with ids of up to {MAX_ID_BYTES} bytes"
        )));
    }
    Ok(streams)
}
