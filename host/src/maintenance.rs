//! Hourly housekeeping. Every step is safe to run on several nodes at once.

use std::{sync::Arc, time::Duration};

use postern_store::{Time, blobs, sql};

use crate::{access::sessions, error::Result, node::Node, tenants};

const INTERVAL: Duration = Duration::from_secs(3600);
/// Far longer than any transaction takes to refer to a blob that it has staged.
const ORPHAN_GRACE: Duration = Duration::from_secs(24 * 3600);

pub async fn run_forever(node: Arc<Node>) {
    loop {
        if let Err(error) = run_once(&node).await {
            tracing::warn!("housekeeping failed: {error}");
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

async fn run_once(node: &Node) -> Result<()> {
    let (db, now) = (node.store.deployment(), Time::now());
    db.execute(sql!("DELETE FROM sessions WHERE last_used_at < $1", now - sessions::IDLE_LIMIT)).await?;
    db.execute(sql!("DELETE FROM invitations WHERE expires_at < $1", now)).await?;
    db.execute(sql!("DELETE FROM sign_in_attempts WHERE expires_at < $1", now)).await?;
    for tenant in tenants::list(&db).await? {
        tenants::expiry::warn_of_due(node, &tenant, now).await?;
        blobs::sweep(&node.store.tenant(tenant.id), ORPHAN_GRACE).await?;
        crate::dashboards::tallies::merge(&node.store.tenant(tenant.id)).await?;
        crate::notifications::sweep(&node.store.tenant(tenant.id), now).await?;
        crate::webhooks::deliveries::sweep(&node.store.tenant(tenant.id), now).await?;
        crate::tasks::sweep(&node.store.tenant(tenant.id), now).await?;
        crate::exports::runs::sweep(&node.store.tenant(tenant.id), now).await?;
        crate::query::saved::purge_marked(&node.store.tenant(tenant.id)).await?;
        // One tenant's failure must not keep the others' data past its time.
        if let Err(error) = crate::retention::run(&node.store, tenant.id, now).await {
            tracing::warn!("retention failed for the tenant {}: {error}", tenant.name);
        }
    }
    Ok(node.store.give_back_space().await?)
}
