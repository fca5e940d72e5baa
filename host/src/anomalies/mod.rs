//! Has engines judge logins and forwardings, and keeps what they find.

mod history;
mod job;
mod record;

use std::time::Duration;

use postern_plugin_sdk::Finding;
use postern_store::{Id, Json, TenantDb, TenantTx, jobs::Priority, sql};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{error::Result, events::Event, jobs, scan::FindingSchema, tenants::TenantContext};

const ENTITY_TYPE: &str = "anomaly";
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A tenant has one chain of jobs, which ends when nothing is left. Needs [`crate::logins::take_turn`].
pub async fn start_judging(tx: &mut TenantTx) -> Result<()> {
    let text = "UPDATE login_state SET is_judging = TRUE WHERE tenant_id = $tenant AND NOT is_judging";
    if tx.execute(sql!(text)).await? > 0 {
        jobs::enqueue(tx, &job::JudgeJob {}, Priority::Live).await?;
    }
    Ok(())
}

/// Needs a running job runner.
pub async fn wait_until_judged(db: &TenantDb) -> Result<()> {
    while db.scalar(sql!("SELECT COUNT(*) > 0 FROM login_state WHERE tenant_id = $tenant AND is_judging")).await? {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    Ok(())
}

pub async fn count(db: &TenantDb) -> Result<i64> {
    Ok(db.scalar(sql!("SELECT COUNT(*) FROM anomalies WHERE tenant_id = $tenant")).await?)
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct AnomalyDetails {
    tool: String,
    tool_label: String,
    #[schema(value_type = FindingSchema)]
    finding: Json<Finding>,
    /// The newest 100 of the logins that it cites.
    #[schema(value_type = Vec<Id>)]
    login_ids: Json<Vec<Id>>,
    /// The directory entry of the user whom it is about.
    #[row(skip)]
    user_id: Option<Id>,
}

pub async fn details(db: &TenantDb, tenant: &TenantContext, event: &Event) -> Result<Option<AnomalyDetails>> {
    if event.entity_type != ENTITY_TYPE {
        return Ok(None);
    }
    let found: Option<AnomalyDetails> =
        db.optional(sql!("SELECT * FROM anomalies WHERE tenant_id = $tenant AND id = $1", event.entity_id)).await?;
    Ok(found.map(|details| AnomalyDetails { user_id: tenant.directory.id_of(&event.party), ..details }))
}
