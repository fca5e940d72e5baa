//! The `import` app: stores what the command line, an upload or the sample brings.

use std::{sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt};
use postern_store::{TenantDb, Time, jobs::Priority, sql};

use super::{
    Arrival, Stored,
    reading::{self, Found, Place, Source},
};
use crate::{
    entities::EntityType,
    error::{Error, Result},
    node::Node,
    scan::{Subject, Verdict},
    tenants::TenantContext,
};

pub const APP_ID: &str = "import";

/// Enough at once to share commits.
const CONCURRENCY: usize = 32;
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub struct Imported {
    pub stored: Stored,
    pub entity_type: EntityType,
    /// The subject, or the file's name.
    pub title: String,
}

/// Stores every message and file, and yields an outcome for each in order. One failure stops nothing else.
pub fn run(
    node: Arc<Node>,
    tenant: Arc<TenantContext>,
    sources: Vec<Source>,
) -> impl Stream<Item = (Place, Result<Imported>)> + Send {
    let is_bulk = sources.len() > 1;
    reading::read(sources, node.limits.sizes())
        .map(move |found| {
            let place = found.place.clone();
            // Someone who brings one message is waiting for it.
            let priority = if is_bulk || place.position.is_some() { Priority::Backfill } else { Priority::Live };
            let task = tokio::spawn(store(node.clone(), tenant.clone(), found, priority));
            async move { (place, task.await.unwrap_or_else(|panic| Err(panic.into()))) }
        })
        .buffered(CONCURRENCY)
}

async fn store(node: Arc<Node>, tenant: Arc<TenantContext>, found: Found, priority: Priority) -> Result<Imported> {
    let Found { name, folder_name, content, budget: _budget, .. } = found;
    let content = content.map_err(|error| Error::invalid("unreadable", error))?;
    let subject = Subject::parse_unblocking(name, content, node.limits).await?;
    let received_at = subject
        .message()
        .and_then(|message| message.received_at.or(message.sent_at))
        .map(|seconds| Time(seconds * 1000));
    let arrival = Arrival {
        app_id: APP_ID,
        delivery: None,
        folder_name: folder_name.as_deref(),
        received_at,
        priority,
        subject: &subject,
    };
    let stored = super::store(&node, &tenant, arrival).await?;
    Ok(match subject {
        Subject::Email(message) => Imported { stored, entity_type: EntityType::Email, title: message.subject },
        Subject::File(file) => Imported { stored, entity_type: EntityType::File, title: file.name },
    })
}

/// Returns when everything imported so far has its verdict, telling `on_progress` how many still wait.
pub async fn wait_for_verdicts(db: &TenantDb, mut on_progress: impl FnMut(u64)) -> Result<()> {
    let imported_by = Time::now();
    loop {
        let text = "SELECT COUNT(*) FROM entities
                    WHERE tenant_id = $tenant AND verdict = $1 AND app_id = $2 AND parent_id IS NULL AND created_at <= $3";
        let waiting: i64 = db.scalar(sql!(text, Verdict::Pending, APP_ID, imported_by)).await?;
        on_progress(waiting as u64);
        if waiting == 0 {
            return Ok(());
        }
        tokio::time::sleep(POLL_INTERVAL * (1 + waiting as u32 / 5000)).await;
    }
}
