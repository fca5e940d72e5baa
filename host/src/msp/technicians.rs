//! Technicians: members of an MSP who have been granted a role in some of its customers.

use std::collections::HashMap;

use postern_store::{Id, TenantDb, Time, fold, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    access::{
        members::{self, Member},
        roles,
    },
    audit::Actor,
    error::{Error, Result},
};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct TechnicianGrant {
    /// The customer's name.
    pub tenant: String,
    /// `admin` or `analyst`.
    pub role_id: String,
}

#[derive(Serialize, ToSchema)]
pub struct Technician {
    #[serde(flatten)]
    member: Member,
    grants: Vec<TechnicianGrant>,
}

#[derive(Serialize, ToSchema)]
pub struct Staff {
    /// Every member of the MSP, with or without grants.
    technicians: Vec<Technician>,
    /// The names of the tenants that can be granted.
    customers: Vec<String>,
}

pub async fn staff(msp: &TenantDb) -> Result<Staff> {
    let text = "SELECT account_id, name, role_id FROM technician_grants JOIN tenants ON id = customer_id
                WHERE tenant_id = $tenant ORDER BY name_fold";
    let mut grants: HashMap<Id, Vec<TechnicianGrant>> = HashMap::new();
    for (account, tenant, role_id) in msp.all::<(Id, String, String)>(sql!(text)).await? {
        grants.entry(account).or_default().push(TechnicianGrant { tenant, role_id });
    }
    let customers: Vec<(Id, String)> = msp.deployment().all(super::customers_of(msp.tenant_id())).await?;
    let members = members::list(msp).await?.into_iter();
    let technicians =
        members.map(|member| Technician { grants: grants.remove(&member.id).unwrap_or_default(), member });
    Ok(Staff { technicians: technicians.collect(), customers: customers.into_iter().map(|(_, name)| name).collect() })
}

/// Gives a member exactly these grants. Each change is recorded in the MSP and in the customer.
pub async fn replace_grants(msp: &TenantDb, actor: &Actor, account: Id, grants: &[TechnicianGrant]) -> Result<()> {
    let (mut tx, msp) = (msp.deployment().begin().await?, msp.tenant_id());
    let customers = super::lock(&mut tx, msp).await?;
    let text = "SELECT email FROM memberships JOIN accounts ON id = account_id WHERE tenant_id = $1 AND id = $2";
    let email: String = tx.column(sql!(text, msp, account)).await?.pop().ok_or_else(|| Error::not_found("member"))?;
    let mut wanted = HashMap::new();
    for grant in grants {
        wanted.insert(checked(grant, &customers)?, grant.role_id.clone());
    }
    let text = "SELECT customer_id, role_id FROM technician_grants WHERE tenant_id = $1 AND account_id = $2";
    let held: HashMap<Id, String> = tx.all::<(Id, String)>(sql!(text, msp, account)).await?.into_iter().collect();
    for (customer, name) in customers {
        let (from, to) = (held.get(&customer), wanted.get(&customer));
        if from == to {
            continue;
        }
        tx.execute(match to {
            Some(role) => sql!(
                "INSERT INTO technician_grants (tenant_id, account_id, customer_id, role_id, created_at)
                 VALUES ($1, $2, $3, $4, $5) ON CONFLICT (tenant_id, account_id, customer_id) DO UPDATE SET role_id = $4",
                msp,
                account,
                customer,
                role,
                Time::now()
            ),
            None => sql!("DELETE FROM technician_grants WHERE account_id = $1 AND customer_id = $2", account, customer),
        })
        .await?;
        let action = if to.is_some() { "technician.granted" } else { "technician.revoked" };
        let details = json!({ "tenant": name, "from": from, "to": to });
        tx = actor.record_in(tx, msp, action, &email, details.clone()).await?;
        tx = super::as_seen_by_customers(actor).record_in(tx, customer, action, &email, details).await?;
    }
    Ok(tx.commit().await?)
}

/// Gives the customer's id.
fn checked(TechnicianGrant { tenant, role_id }: &TechnicianGrant, customers: &[(Id, String)]) -> Result<Id> {
    if role_id != roles::ADMIN.role_id && role_id != roles::ANALYST.role_id {
        return Err(Error::invalid(
            "unknown_role",
            format!("A technician is an admin or an analyst, not {role_id:?}."),
        ));
    }
    let customer = customers.iter().find(|(_, name)| fold(name) == fold(tenant.trim()));
    let unknown = || Error::invalid("unknown_customer", format!("This MSP manages no tenant named {tenant:?}."));
    customer.map(|(id, _)| *id).ok_or_else(unknown)
}

/// A technician as a customer sees one.
#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct TechnicianAccess {
    pub email: String,
    pub name: String,
    pub role_id: String,
    pub granted_at: Time,
}

/// Without those who are the customer's members too, as they come in as members.
pub async fn with_access_to(customer: &TenantDb) -> Result<Vec<TechnicianAccess>> {
    let text = "SELECT email, name, role_id, g.created_at AS granted_at FROM technician_grants g JOIN accounts a ON a.id = account_id
                WHERE customer_id = $1 AND a.id NOT IN (SELECT account_id FROM memberships WHERE tenant_id = $1) ORDER BY email";
    Ok(customer.deployment().all(sql!(text, customer.tenant_id())).await?)
}
