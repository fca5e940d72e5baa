//! The profile's troubleshooting view, under its flag.

use utoipa_axum::routes;

use super::{
    Routes,
    caller::Caller,
    extract::{Json, Query},
    profiles::OfEntity,
};
use crate::{
    access::roles::Permission::{ReadContent, ReadEntities},
    entities::{self, troubleshooting::Troubleshooting},
    error::Result,
    flags::Flags,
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
    Troubleshooting::read(db, &caller.tenant, entity, caller.permit(ReadContent).is_ok()).await.map(Json)
}
