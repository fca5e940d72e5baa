//! An MSP's queue, block list and technicians. The tenant that a request names is the MSP, unless a route says otherwise.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, request::Parts},
};
use postern_store::{Id, fold, sql};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::{Caller, Credential},
    extract::{Json, Path, Query},
};
use crate::{
    access::roles::Permission::{ManageMembers, ReadEvents, ReadExceptions},
    error::{Error, Result},
    events::{
        merged::{self, MergedPage},
        queue::Filter,
    },
    msp::{
        blocks::{self, NewBlocks, SharedBlock},
        technicians::{self, Staff, TechnicianAccess, TechnicianGrant},
    },
    node::Node,
    tenants::overview::{self, TenantOverview},
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(msp_tenants))
        .routes(routes!(msp_events))
        .routes(routes!(list_shared_blocks, add_shared_blocks))
        .routes(routes!(remove_shared_block))
        .routes(routes!(list_msp_staff))
        .routes(routes!(replace_technician_grants))
        .routes(routes!(list_visiting_technicians))
}

/// The caller in each of the MSP's tenants, its own too, whose events they could read by asking there. Never empty.
struct InEveryTenant(Vec<Caller>);

impl FromRequestParts<Arc<Node>> for InEveryTenant {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        let at_home = Caller::from_request_parts(parts, node).await?;
        let text = "SELECT id FROM tenants WHERE managed_by = $1 ORDER BY name_fold";
        let customers: Vec<Id> = node.store.deployment().column(sql!(text, at_home.tenant.id)).await?;
        let mut callers = Vec::new();
        for customer in customers {
            match Caller::within(node, Credential::from_request_parts(parts, node).await?, move |id, _| id == customer)
                .await
            {
                Err(Error::Refused { .. }) => {}
                caller => callers.push(caller?),
            }
        }
        callers.retain(|caller| caller.permit(ReadEvents).is_ok());
        match at_home.permit(ReadEvents).map(|_| ()) {
            Ok(()) => callers.insert(0, at_home),
            Err(refusal) if callers.is_empty() => return Err(refusal),
            Err(_) => {}
        }
        Ok(Self(callers))
    }
}

#[derive(Serialize, ToSchema)]
struct MspTenants {
    tenants: Vec<TenantOverview>,
}

/// The health of those of the MSP's tenants whose events the caller can read
#[utoipa::path(get, path = "/msp/tenants", responses((status = OK, body = MspTenants)))]
async fn msp_tenants(InEveryTenant(callers): InEveryTenant, node: State) -> Result<Json<MspTenants>> {
    let mut tenants = Vec::new();
    for caller in callers {
        tenants.push(overview::read(&node, caller.tenant.id).await?);
    }
    Ok(Json(MspTenants { tenants }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OneTenant {
    /// Only the events of the tenant of this name.
    of_tenant: Option<String>,
}

/// A page of one queue over those tenants
#[utoipa::path(get, path = "/msp/events", params(Filter, OneTenant), responses((status = OK, body = MergedPage)))]
async fn msp_events(
    InEveryTenant(callers): InEveryTenant,
    Query(filter): Query<Filter>,
    Query(only): Query<OneTenant>,
) -> Result<Json<MergedPage>> {
    let mut tenants = Vec::new();
    for caller in &callers {
        if only.of_tenant.as_ref().is_none_or(|name| fold(name) == fold(&caller.tenant.name)) {
            tenants.push((caller.tenant.name.clone(), caller.permit(ReadEvents)?.clone()));
        }
    }
    if tenants.is_empty() {
        return Err(Error::not_found("tenant"));
    }
    merged::page(&tenants, &filter, &callers[0].actor.name).await.map(Json)
}

#[derive(Serialize, ToSchema)]
struct SharedBlocks {
    /// The MSP whose list it is, unless that is this tenant.
    managed_by: Option<String>,
    /// Newest first.
    entries: Vec<SharedBlock>,
}

/// The shared block list that applies in a tenant, be it the MSP or a customer
#[utoipa::path(get, path = "/msp/blocks", responses((status = OK, body = SharedBlocks)))]
async fn list_shared_blocks(caller: Caller, node: State) -> Result<Json<SharedBlocks>> {
    caller.permit(ReadExceptions)?;
    let entries = blocks::list(&node, &caller.tenant).await?;
    Ok(Json(SharedBlocks { managed_by: caller.tenant.terms.msp_name.clone(), entries }))
}

#[derive(Serialize, ToSchema)]
struct AddedBlocks {
    /// How many were not on the list yet.
    added: usize,
}

/// Block values in all of the MSP's tenants. It applies to later scans and rescans
#[utoipa::path(post, path = "/msp/blocks", request_body = NewBlocks, responses((status = OK, body = AddedBlocks)))]
async fn add_shared_blocks(caller: Caller, Json(new): Json<NewBlocks>) -> Result<Json<AddedBlocks>> {
    Ok(Json(AddedBlocks { added: blocks::add(caller.permit_all()?, &caller.actor, new).await? }))
}

/// Take an entry off the shared block list
#[utoipa::path(delete, path = "/msp/blocks/{id}", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn remove_shared_block(caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    blocks::remove(caller.permit_all()?, &caller.actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The MSP's members, with the customers that each has been granted
#[utoipa::path(get, path = "/msp/technicians", responses((status = OK, body = Staff)))]
async fn list_msp_staff(caller: Caller) -> Result<Json<Staff>> {
    technicians::staff(caller.permit_all()?).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
struct TechnicianGrants {
    #[schema(example = json!([]))]
    grants: Vec<TechnicianGrant>,
}

/// Replace the customers that a member of the MSP can work in
#[utoipa::path(put, path = "/msp/technicians/{id}", params(("id" = Id, Path)), request_body = TechnicianGrants, responses((status = NO_CONTENT)))]
async fn replace_technician_grants(
    caller: Caller,
    Path(id): Path<Id>,
    Json(new): Json<TechnicianGrants>,
) -> Result<StatusCode> {
    technicians::replace_grants(caller.permit_all()?, &caller.actor, id, &new.grants).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct VisitingTechnicians {
    managed_by: Option<String>,
    technicians: Vec<TechnicianAccess>,
}

/// In a customer: its MSP, and the technicians who have access
#[utoipa::path(get, path = "/technicians", responses((status = OK, body = VisitingTechnicians)))]
async fn list_visiting_technicians(caller: Caller) -> Result<Json<VisitingTechnicians>> {
    let technicians = technicians::with_access_to(caller.permit(ManageMembers)?).await?;
    Ok(Json(VisitingTechnicians { managed_by: caller.tenant.terms.msp_name.clone(), technicians }))
}
