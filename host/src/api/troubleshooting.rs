//! The profile's troubleshooting view, under its flag.

use utoipa_axum::routes;

use super::{
    Routes,
    caller::Caller,
    disclosure,
    extract::{Json, Query},
    profiles::OfEntity,
};
use crate::{
    access::roles::Permission::{ReadContent, ReadEntities},
    entities::{self, troubleshooting::Troubleshooting},
    error::Result,
    flags::Flags,
    scan::record,
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(troubleshoot))
}

/// An entity's raw results with their times, the policy's decisions and its unfinished jobs
#[utoipa::path(get, path = "/troubleshooting", params(OfEntity), responses((status = OK, body = Troubleshooting)))]
async fn troubleshoot(caller: Caller, Query(of): Query<OfEntity>) -> Result<Json<Troubleshooting>> {
    let db = caller.permit(ReadEntities)?;
    let entity = entities::find(db, of.entity_id).await?;
    caller.tenant.config.flags.require(Flags::TROUBLESHOOTING)?;
    let results = record::every(db, of.entity_id).await?;
    let results = disclosure::results(&caller, of.entity_id, results).await?;
    let view = Troubleshooting::read(db, &caller.tenant, entity, results, caller.holds(ReadContent)).await?;
    if view.has_job_errors() {
        disclosure::record_reading(&caller, db, of.entity_id, "job_errors").await?;
    }
    Ok(Json(view))
}
