//! The job that shows OAuth grants to the tools that find apps.

use std::sync::Arc;

use postern_plugin_sdk::{Change, OAuthGrant, Party};
use postern_registry::{Manifest, TraceKind};
use postern_store::{Id, Json, TenantDb, TenantTx, jobs::Priority, sql};
use serde::{Deserialize, Serialize};

use super::{Sightings, sightings::finders};
use crate::{
    error::Result,
    jobs::{self, Job, JobKind},
    node::Node,
    scan::Scanner,
    tenants::TenantContext,
};

const GRANTS_PER_JOB: usize = 200;

#[derive(Serialize, Deserialize)]
struct GrantsJob {
    grants: Vec<Id>,
}

inventory::submit!(JobKind::of::<GrantsJob>());

/// Call once the grants among `changes` are stored.
pub async fn examine_grants(tx: &mut TenantTx, tenant: &TenantContext, app_id: &str, changes: &[Change]) -> Result<()> {
    let reported = Vec::from_iter(changes.iter().filter_map(|change| match change {
        Change::Grant(grant) => Some([&grant.provider_id]),
        _ => None,
    }));
    if reported.is_empty() || finders(tenant, TraceKind::OauthGrant).is_empty() {
        return Ok(());
    }
    let text = "SELECT id FROM oauth_grants
                WHERE tenant_id = $tenant AND app_id = $2 AND provider_id IN (SELECT value ->> 0 FROM $rows) ORDER BY id";
    let grants = tx.column(sql!(text, Json(reported), app_id)).await?;
    queue(tx, grants).await
}

/// So that a tool that is enabled or upgraded also sees the grants from before.
pub async fn examine_all_grants(tx: &mut TenantTx, enabled: &Manifest) -> Result<()> {
    if !enabled.tools.iter().any(|tool| tool.finds_apps.contains(&TraceKind::OauthGrant)) {
        return Ok(());
    }
    let grants = tx.column(sql!("SELECT id FROM oauth_grants WHERE tenant_id = $tenant ORDER BY id")).await?;
    queue(tx, grants).await
}

async fn queue(tx: &mut TenantTx, grants: Vec<Id>) -> Result<()> {
    for some in grants.chunks(GRANTS_PER_JOB) {
        jobs::enqueue(tx, &GrantsJob { grants: some.to_vec() }, Priority::Backfill).await?;
    }
    Ok(())
}

#[derive(postern_store::Row)]
struct StoredGrant {
    provider_id: String,
    client_id: String,
    app_name: String,
    publisher: Option<String>,
    user_key: Option<String>,
    scopes: String,
    granted_at: i64,
}

impl From<StoredGrant> for OAuthGrant {
    fn from(stored: StoredGrant) -> Self {
        Self {
            provider_id: stored.provider_id,
            client_id: stored.client_id,
            app_name: stored.app_name,
            publisher: stored.publisher,
            user: stored.user_key.map(|email| Party { email, ..Party::default() }),
            scopes: stored.scopes.split_whitespace().map(str::to_owned).collect(),
            granted_at: Some(stored.granted_at),
        }
    }
}

impl Job for GrantsJob {
    const KIND: &'static str = "examine_grants";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let (tenant, reach) = (node.tenant(db.tenant_id()).await?, node.reach(db.tenant_id()));
        let scanner = Scanner { sandbox: &node.sandbox, tenant: &tenant, reach: &reach, stored_as: None };
        let mut sightings = Sightings::default();
        for &id in &self.grants {
            let statement = sql!("SELECT * FROM oauth_grants WHERE tenant_id = $tenant AND id = $1", id);
            if let Some(stored) = db.optional::<StoredGrant>(statement).await? {
                sightings.add_grant(scanner, id, &stored.into()).await;
            }
        }
        // A tool that has failed or been disabled takes nothing back.
        let is_complete = !sightings.has_failed() && !finders(&tenant, TraceKind::OauthGrant).is_empty();
        let examined = if is_complete { &self.grants[..] } else { &[] };
        let mut tx = db.begin().await?;
        sightings.store_for_grants(&mut tx, examined).await?;
        Ok(tx)
    }

    /// The grants stay stored, and the dead job keeps the cause.
    async fn give_up(self, _: &mut TenantTx, _: &str) -> Result<()> {
        Ok(())
    }
}
