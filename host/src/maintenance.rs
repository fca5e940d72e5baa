//! Hourly housekeeping. Every step is safe to run on several nodes at once.

use std::{fmt::Display, sync::Arc, time::Duration};

use postern_store::{Time, blobs, sql};

use crate::{access::sessions, error::Result, node::Node, retention, tenants};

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
    let (store, db, now) = (&node.store, node.store.deployment(), Time::now());
    let idle_since = now - sessions::IDLE_LIMIT;
    report("sessions", db.execute(sql!("DELETE FROM sessions WHERE last_used_at < $1", idle_since)).await);
    report("invitations", db.execute(sql!("DELETE FROM invitations WHERE expires_at < $1", now)).await);
    report("sign-in attempts", db.execute(sql!("DELETE FROM sign_in_attempts WHERE expires_at < $1", now)).await);
    report("deleted tenants", retention::leftovers::remove(store, now - ORPHAN_GRACE).await);
    for tenant in tenants::list(&db).await? {
        let db = store.tenant(tenant.id);
        let of_tenant = |step: &str| format!("{step} of the tenant {}", tenant.name);
        report(&of_tenant("expiry warnings"), tenants::expiry::warn_of_due(node, &tenant, now).await);
        report(&of_tenant("blobs"), blobs::sweep(&db, ORPHAN_GRACE).await);
        report(&of_tenant("tallies"), crate::dashboards::tallies::merge(&db).await);
        report(&of_tenant("notifications"), crate::notifications::sweep(&db, now).await);
        report(&of_tenant("webhooks"), crate::webhooks::deliveries::sweep(&db, now).await);
        report(&of_tenant("tasks"), crate::tasks::sweep(&db, now).await);
        report(&of_tenant("reports"), crate::exports::runs::sweep(&db, now).await);
        report(&of_tenant("queries"), crate::query::saved::purge_marked(&db).await);
        report(&of_tenant("retention"), retention::run(store, tenant.id, now).await);
    }
    Ok(store.give_back_space().await?)
}

/// A step that fails stops no other.
fn report<T, E: Display>(step: &str, outcome: std::result::Result<T, E>) {
    if let Err(error) = outcome {
        tracing::warn!("housekeeping failed for the {step}: {error}");
    }
}
