//! What the operator has agreed with a tenant. The tenant's own admins can read it, and change none of it.

use std::time::Duration;

use postern_store::{DeploymentDb, Id, Statement, Time, sql, words};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{TenantSummary, expiry};
use crate::{
    audit::Actor,
    error::{Error, Result},
    msp,
    node::Node,
};

const MAX_TRIAL_DAYS: u32 = 3650;

words! {
    pub enum DeploymentMode {
        Production = "production",
        /// A proof of concept: a trial with a last day.
        Poc = "poc",
    }
}

/// As it is stored.
#[derive(Debug, Clone, Default, postern_store::Row)]
pub struct Terms {
    pub is_msp: bool,
    pub managed_by: Option<Id>,
    pub msp_name: Option<String>,
    pub is_managed_service: bool,
    pub trial_ends_at: Option<Time>,
    pub suspended_at: Option<Time>,
    pub suspension_reason: String,
}

/// As it is read and written.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = TenantPlan)]
pub struct Plan {
    /// Whether its provider runs its protection, so that its own members and tokens cannot change policies or apps.
    #[serde(rename = "isManagedService")]
    pub is_managed_service: bool,
    #[serde(rename = "deploymentMode")]
    pub mode: DeploymentMode,
    /// The days that a proof of concept has left, rounded up: 0 once it has ended, and null in production.
    #[serde(rename = "pocExpiresInDays")]
    pub trial_days: Option<u32>,
    /// Whether it can manage other tenants.
    #[schema(example = true)]
    pub is_msp: bool,
    /// The name of the MSP that manages it.
    pub managed_by: Option<String>,
}

impl Terms {
    pub async fn read(db: &DeploymentDb, tenant: Id) -> Result<Self> {
        db.optional(Self::of(tenant)).await?.ok_or_else(|| Error::not_found("tenant"))
    }

    fn of(tenant: Id) -> Statement {
        sql!(
            "SELECT t.is_msp, t.managed_by, m.name AS msp_name, t.is_managed_service, t.trial_ends_at, t.suspended_at,
                    t.suspension_reason
             FROM tenants t LEFT JOIN tenants m ON m.id = t.managed_by WHERE t.id = $1",
            tenant
        )
    }

    pub fn plan(&self) -> Plan {
        Plan {
            is_managed_service: self.is_managed_service,
            mode: if self.trial_ends_at.is_some() { DeploymentMode::Poc } else { DeploymentMode::Production },
            trial_days: self.trial_ends_at.map(|end| expiry::days_left(end, Time::now())),
            is_msp: self.is_msp,
            managed_by: self.msp_name.clone(),
        }
    }

    fn trial_end_under(&self, plan: &Plan) -> Result<Option<Time>> {
        let invalid = |detail: String| Error::invalid("invalid_trial", detail);
        match (plan.mode, plan.trial_days) {
            (DeploymentMode::Production, None) => Ok(None),
            (DeploymentMode::Production, Some(_)) => Err(invalid("Only a proof of concept has trial days.".into())),
            // Saving what was read must not move the end.
            (_, Some(days)) if Some(days) == self.plan().trial_days => Ok(self.trial_ends_at),
            (_, Some(days @ 0..=MAX_TRIAL_DAYS)) => Ok(Some(Time::now() + Duration::from_hours(24) * days)),
            _ => Err(invalid(format!("A proof of concept needs 0 to {MAX_TRIAL_DAYS} trial days."))),
        }
    }
}

pub async fn update(node: &Node, actor: &Actor, tenant: Id, plan: &Plan) -> Result<()> {
    let db = node.store.deployment();
    let new_msp: Option<TenantSummary> = match plan.managed_by.as_deref().filter(|name| !name.trim().is_empty()) {
        Some(name) => Some(super::find(&db, name).await?),
        None => None,
    };
    let new_id = new_msp.as_ref().map(|msp| msp.id);
    if new_id.is_some_and(|id| plan.is_msp || id == tenant) {
        return Err(Error::invalid("nested_msp", "An MSP cannot itself be managed by one."));
    }
    let mut tx = db.begin().await?;
    // The MSP's row before the customer's, as every change to an MSP takes them.
    if let Some(msp) = &new_msp
        && tx.execute(sql!("UPDATE tenants SET revision = revision WHERE id = $1 AND is_msp", msp.id)).await? == 0
    {
        return Err(Error::conflict("not_an_msp", format!("{} is not an MSP, so it manages no tenants.", msp.name)));
    }
    let names =
        tx.column(sql!("UPDATE tenants SET revision = revision + 1 WHERE id = $1 RETURNING name", tenant)).await?;
    let name: &String = names.first().ok_or_else(|| Error::not_found("tenant"))?;
    let old: Terms = tx.one(Terms::of(tenant)).await?;
    if !plan.is_msp {
        msp::refuse_with_customers(&mut tx, tenant).await?;
    }
    tx.execute(sql!(
        "UPDATE tenants SET is_msp = $2, managed_by = $3, is_managed_service = $4, trial_ends_at = $5 WHERE id = $1",
        tenant,
        plan.is_msp,
        new_id,
        plan.is_managed_service,
        old.trial_end_under(plan)?
    ))
    .await?;
    if old.managed_by != new_id {
        tx.execute(sql!("DELETE FROM technician_grants WHERE customer_id = $1", tenant)).await?;
        for (msp, action) in [(old.managed_by, "msp.customer_removed"), (new_id, "msp.customer_added")] {
            if let Some(msp) = msp {
                tx = actor.record_in(tx, msp, action, name, json!({})).await?;
            }
        }
    }
    actor.record_for_operators(&mut tx, "tenant.plan_changed", name, json!(plan)).await?;
    Ok(actor.record_in(tx, tenant, "tenant.plan_changed", name, json!(plan)).await?.commit().await?)
}
