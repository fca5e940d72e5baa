//! A tenant as the operator runs it, and the deployment config that results.

use axum::http::StatusCode;
use postern_store::Time;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::{Caller, Operator},
    extract::{Json, Path},
};
use crate::{
    access::roles::Permission::{ManagePolicies, ReadPolicies},
    error::Result,
    gateway::settings::GraymailHeader,
    tenants::{
        self, Brand,
        domains::{self, SharedDomain},
        expiry::{self, Expiry},
        overview::{self, TenantOverview},
        suspension,
        terms::{self, Plan},
        training::{self, TrainingConfig},
    },
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(tenant_details))
        .routes(routes!(set_suspension))
        .routes(routes!(replace_tenant_domains))
        .routes(routes!(read_deployment_config, update_deployment_config))
        .routes(routes!(update_training_config))
}

#[derive(Serialize, ToSchema)]
struct TenantDetails {
    #[serde(flatten)]
    overview: TenantOverview,
    shared_domains: Vec<SharedDomain>,
}

/// A tenant's health, plan and domains
#[utoipa::path(get, path = "/tenants/{name}", params(("name" = String, Path)), responses((status = OK, body = TenantDetails)))]
async fn tenant_details(_: Operator, node: State, Path(name): Path<String>) -> Result<Json<TenantDetails>> {
    let db = node.store.deployment();
    let tenant = tenants::find(&db, &name).await?;
    let overview = overview::read(&node, tenant.id).await?;
    Ok(Json(TenantDetails { overview, shared_domains: domains::shared(&db, tenant.id).await? }))
}

#[derive(Deserialize, ToSchema)]
struct Suspension {
    is_suspended: bool,
    /// Shown to the tenant's staff, and not to its end users.
    #[serde(default)]
    reason: String,
}

/// Suspend or resume a tenant. Its mail flows either way
#[utoipa::path(put, path = "/tenants/{name}/suspension", params(("name" = String, Path)), request_body = Suspension, responses((status = NO_CONTENT)))]
async fn set_suspension(
    Operator(actor): Operator,
    node: State,
    Path(name): Path<String>,
    Json(wanted): Json<Suspension>,
) -> Result<StatusCode> {
    let tenant = tenants::find(&node.store.deployment(), &name).await?;
    if wanted.is_suspended {
        suspension::suspend(&node, &actor, &tenant, &wanted.reason).await?;
    } else {
        suspension::resume(&node, &actor, &tenant).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct TenantDomains {
    domains: Vec<String>,
}

/// Replace a tenant's domains
#[utoipa::path(put, path = "/tenants/{name}/domains", params(("name" = String, Path)), request_body = TenantDomains, responses((status = NO_CONTENT)))]
async fn replace_tenant_domains(
    Operator(actor): Operator,
    node: State,
    Path(name): Path<String>,
    Json(new): Json<TenantDomains>,
) -> Result<StatusCode> {
    let tenant = tenants::find(&node.store.deployment(), &name).await?;
    domains::replace(&node.store.tenant(tenant.id), &actor, &new.domains).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct DeploymentConfig {
    brand_name: String,
    brand: Brand,
    #[serde(flatten)]
    plan: Plan,
    /// The header that graymail gets. It is set with the gateway.
    graymail_config: Option<GraymailHeader>,
    training_config: TrainingConfig,
    /// The trial and the licences that have ended, or will within 30 days.
    expiries: Vec<Expiry>,
}

/// The tenant's deployment config
#[utoipa::path(get, path = "/deployment_config", responses((status = OK, body = DeploymentConfig)))]
async fn read_deployment_config(caller: Caller, node: State) -> Result<Json<DeploymentConfig>> {
    caller.permit(ReadPolicies)?;
    let tenant = &caller.tenant;
    Ok(Json(DeploymentConfig {
        brand_name: tenant.config.brand.name.clone(),
        brand: tenant.config.brand.clone(),
        plan: tenant.terms.plan(),
        graymail_config: tenant.gateway.settings.graymail.clone(),
        training_config: tenant.training.clone(),
        expiries: expiry::near(&node, tenant.id, Time::now()).await?,
    }))
}

/// Replace the operator's part of the tenant's deployment config
#[utoipa::path(put, path = "/deployment_config", request_body = Plan, responses((status = NO_CONTENT)))]
async fn update_deployment_config(
    Operator(actor): Operator,
    caller: Caller,
    node: State,
    Json(plan): Json<Plan>,
) -> Result<StatusCode> {
    terms::update(&node, &actor, caller.tenant.id, &plan).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Replace the description of the tenant's phishing simulations
#[utoipa::path(put, path = "/deployment_config/training", request_body = TrainingConfig, responses((status = NO_CONTENT)))]
async fn update_training_config(caller: Caller, Json(config): Json<TrainingConfig>) -> Result<StatusCode> {
    training::update(caller.permit(ManagePolicies)?, &caller.actor, config).await?;
    Ok(StatusCode::NO_CONTENT)
}
