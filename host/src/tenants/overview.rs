//! A tenant's health at a glance, for whoever looks after many.

use postern_store::{Id, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    domains,
    expiry::{self, Expiry},
    holdings::{self, Holdings},
    terms::{Plan, Terms},
};
use crate::{
    error::{Error, Result},
    node::Node,
};

#[derive(Serialize, ToSchema)]
pub struct TenantOverview {
    pub domains: Vec<String>,
    pub plan: Plan,
    pub suspended_at: Option<Time>,
    pub suspension_reason: String,
    /// What has ended, or soon will.
    pub expiries: Vec<Expiry>,
    pub holdings: Holdings,
    #[serde(flatten)]
    pub health: TenantHealth,
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct TenantHealth {
    pub id: Id,
    pub name: String,
    pub is_sample: bool,
    pub created_at: Time,
    pub members: i64,
    pub open_events: i64,
    /// Those of them whose severity is high or critical.
    pub grave_events: i64,
    /// Connections that have stopped or fallen silent.
    pub troubled_connections: i64,
    /// Deliveries that the next hop has put off.
    pub deferred_mail: i64,
    /// Jobs that have been given up.
    pub dead_jobs: i64,
    /// When its newest email was received.
    pub last_mail_at: Option<Time>,
}

/// Loads no plugin and opens no secret, so a tenant that is broken in those ways is still listed.
pub async fn read(node: &Node, tenant: Id) -> Result<TenantOverview> {
    let (db, terms) = (node.store.tenant(tenant), Terms::read(&node.store.deployment(), tenant).await?);
    let health = sql!(
        "SELECT id, name, is_sample, created_at, queue.*,
                (SELECT COUNT(*) FROM memberships WHERE tenant_id = $tenant) AS members,
                (SELECT COUNT(*) FROM gateway_deliveries WHERE tenant_id = $tenant AND state = 'queued' AND attempts > 0)
                    AS deferred_mail,
                (SELECT COUNT(*) FROM jobs WHERE tenant_id = $tenant AND run_at IS NULL) AS dead_jobs,
                (SELECT received_at FROM entities WHERE tenant_id = $tenant
                 AND id = (SELECT MAX(id) FROM emails WHERE tenant_id = $tenant)) AS last_mail_at
         FROM tenants CROSS JOIN (
             SELECT COUNT(*) AS open_events, COUNT(CASE WHEN severity >= 4 THEN 1 END) AS grave_events,
                    COUNT(CASE WHEN event_type = 'connection' THEN 1 END) AS troubled_connections
             FROM events WHERE tenant_id = $tenant AND state IN ('new', 'in_progress')) queue
         WHERE id = $tenant"
    );
    Ok(TenantOverview {
        domains: domains::list(&db).await?,
        plan: terms.plan(),
        suspended_at: terms.suspended_at,
        suspension_reason: terms.suspension_reason,
        expiries: expiry::near(node, tenant, Time::now()).await?,
        holdings: db.one(holdings::statement()).await?,
        health: db.optional(health).await?.ok_or_else(|| Error::not_found("tenant"))?,
    })
}

pub async fn all(node: &Node) -> Result<Vec<TenantOverview>> {
    let mut overviews = Vec::new();
    for tenant in super::list(&node.store.deployment()).await? {
        match read(node, tenant.id).await {
            // It has just been deleted.
            Err(Error::Refused { code: "not_found", .. }) => {}
            overview => overviews.push(overview?),
        }
    }
    Ok(overviews)
}
