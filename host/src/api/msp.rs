//! An MSP's queue, block list and technicians. The tenant that a request names is the MSP, unless a route says otherwise.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, request::Parts},
};
use postern_store::{Id, fold};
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
        self,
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

/// A customer that the caller has been granted, and that turns them away for now.
#[derive(Serialize, ToSchema)]
struct LeftOutTenant {
    tenant: String,
    /// As in the refusal that asking there gives.
    code: &'static str,
    detail: String,
}

/// The caller in each of the MSP's tenants, its own too, whose events they could read by asking there.
struct InEveryTenant {
    me: String,
    callers: Vec<Caller>,
    left_out: Vec<LeftOutTenant>,
}

impl FromRequestParts<Arc<Node>> for InEveryTenant {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        let at_home = Caller::from_request_parts(parts, node).await?;
        let customers: Vec<(Id, String)> = node.store.deployment().all(msp::customers_of(at_home.tenant.id)).await?;
        let (me, mut callers, mut left_out) = (at_home.actor.name.clone(), Vec::new(), Vec::new());
        for (customer, tenant) in customers {
            let credential = Credential::from_request_parts(parts, node).await?;
            match Caller::within(node, credential, move |id, _| id == customer).await {
                Err(Error::Refused { status: StatusCode::NOT_FOUND, .. }) => {}
                Err(Error::Refused { code, detail, .. }) => left_out.push(LeftOutTenant { tenant, code, detail }),
                caller => callers.push(caller?),
            }
        }
        callers.retain(|caller| caller.permit(ReadEvents).is_ok());
        match at_home.permit(ReadEvents).map(|_| ()) {
            Ok(()) => callers.insert(0, at_home),
            Err(refusal) if callers.is_empty() && left_out.is_empty() => return Err(refusal),
            Err(_) => {}
        }
        Ok(Self { me, callers, left_out })
    }
}

#[derive(Serialize, ToSchema)]
struct MspTenants {
    tenants: Vec<TenantOverview>,
    left_out: Vec<LeftOutTenant>,
}

/// The health of those of the MSP's tenants whose events the caller can read
#[utoipa::path(get, path = "/msp/tenants", responses((status = OK, body = MspTenants)))]
async fn msp_tenants(reach: InEveryTenant, node: State) -> Result<Json<MspTenants>> {
    let InEveryTenant { callers, left_out, .. } = reach;
    let mut tenants = Vec::new();
    for caller in callers {
        tenants.push(overview::read(&node, caller.tenant.id).await?);
    }
    Ok(Json(MspTenants { tenants, left_out }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OneTenant {
    /// Only the events of the tenant of this name.
    of_tenant: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SharedQueue {
    #[serde(flatten)]
    page: MergedPage,
    left_out: Vec<LeftOutTenant>,
}

/// A page of one queue over those tenants
#[utoipa::path(get, path = "/msp/events", params(Filter, OneTenant), responses((status = OK, body = SharedQueue)))]
async fn msp_events(
    reach: InEveryTenant,
    Query(filter): Query<Filter>,
    Query(only): Query<OneTenant>,
) -> Result<Json<SharedQueue>> {
    let InEveryTenant { me, callers, left_out } = reach;
    let mut tenants = Vec::new();
    for caller in &callers {
        if only.of_tenant.as_ref().is_none_or(|name| fold(name) == fold(&caller.tenant.name)) {
            tenants.push((caller.tenant.name.clone(), caller.permit(ReadEvents)?.clone()));
        }
    }
    if tenants.is_empty() && only.of_tenant.is_some() {
        return Err(Error::not_found("tenant"));
    }
    Ok(Json(SharedQueue { page: merged::page(&tenants, &filter, &me).await?, left_out }))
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

/// Replace the customers that a member of the MSP can work in. No API token may
#[utoipa::path(put, path = "/msp/technicians/{id}", params(("id" = Id, Path)), request_body = TechnicianGrants, responses((status = NO_CONTENT)))]
async fn replace_technician_grants(
    caller: Caller,
    Path(id): Path<Id>,
    Json(new): Json<TechnicianGrants>,
) -> Result<StatusCode> {
    if caller.owner.is_token {
        let detail = "A grant outlasts a token, so this needs a signed-in account.";
        return Err(Error::refused(StatusCode::FORBIDDEN, "forbidden", detail));
    }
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
