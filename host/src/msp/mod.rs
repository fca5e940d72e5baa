//! Managed service providers: tenants that look after other tenants, their customers.

pub mod blocks;
pub mod technicians;

use postern_store::{DeploymentTx, Id, Statement, sql};

use crate::{
    audit::{Actor, ActorKind},
    error::{Error, Result},
};

/// Their ids and names.
fn customers_of(msp: Id) -> Statement {
    sql!("SELECT id, name FROM tenants WHERE managed_by = $1 ORDER BY name_fold", msp)
}

/// Gives the customers, which stay the same until `tx` ends.
async fn lock(tx: &mut DeploymentTx, msp: Id) -> Result<Vec<(Id, String)>> {
    if tx.execute(sql!("UPDATE tenants SET revision = revision WHERE id = $1 AND is_msp", msp)).await? == 0 {
        return Err(Error::conflict("not_an_msp", "This tenant is not an MSP. An operator can make it one."));
    }
    let text = "UPDATE tenants SET revision = revision WHERE managed_by = $1 RETURNING id, name";
    Ok(tx.all(sql!(text, msp)).await?)
}

/// Call with the tenant's row locked, before it is deleted or ceases to be an MSP.
pub async fn refuse_with_customers(tx: &mut DeploymentTx, tenant: Id) -> Result<()> {
    let customers: Vec<(Id, String)> = tx.all(customers_of(tenant)).await?;
    if customers.is_empty() {
        return Ok(());
    }
    let names = customers.into_iter().map(|(_, name)| name).collect::<Vec<_>>().join(", ");
    Err(Error::conflict("msp_has_customers", format!("This MSP still manages {names}. Take those from it first.")))
}

/// In a customer's log, an MSP's admin must not pass for the customer's own.
fn as_seen_by_customers(actor: &Actor) -> Actor {
    match actor.kind {
        ActorKind::Operator => actor.clone(),
        _ => Actor::new(ActorKind::Technician, &actor.name),
    }
}
