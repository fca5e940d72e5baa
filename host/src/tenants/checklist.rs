//! The operator's first steps. Each is read from the data, so none can be ticked without being done.

use postern_store::{DeploymentDb, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{access::roles, error::Result};

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct Checklist {
    /// The first tenant that is not the sample.
    pub real_tenant: Option<String>,
    /// Whether a real tenant has an analyst, joined or invited.
    pub has_analyst: bool,
    /// Null once it is deleted.
    pub sample_tenant: Option<String>,
}

pub async fn read(db: &DeploymentDb) -> Result<Checklist> {
    let statement = sql!(
        "SELECT (SELECT name FROM tenants WHERE NOT is_sample ORDER BY id LIMIT 1) AS real_tenant,
                (SELECT name FROM tenants WHERE is_sample LIMIT 1) AS sample_tenant,
                EXISTS (SELECT 1 FROM tenants WHERE NOT is_sample AND id IN (
                    SELECT tenant_id FROM memberships WHERE role_id = $1
                    UNION SELECT tenant_id FROM invitations WHERE role_id = $1 AND expires_at > $2)) AS has_analyst",
        roles::ANALYST.role_id,
        Time::now()
    );
    Ok(db.one(statement).await?)
}
