//! Each app's policies, and what one would have done.

use axum::http::StatusCode;
use postern_store::Id;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{
    access::roles::Permission::{ManagePolicies, Quarantine, ReadEntities, ReadPolicies},
    api::{
        Routes,
        caller::Caller,
        extract::{Json, Path},
    },
    error::Result,
    protection::{
        Policy,
        policies::{self, PolicyDraft},
        preview::{self, PolicyPreview},
        sources::{self, PolicySource},
    },
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_policies, add_policy))
        .routes(routes!(edit_policy, remove_policy))
        .routes(routes!(order_policies))
        .routes(routes!(preview_policy))
        .routes(routes!(apply_policy))
}

#[derive(Serialize, ToSchema)]
struct AppPolicies {
    #[serde(flatten)]
    source: PolicySource,
    /// The first whose scope fits a copy governs it.
    policies: Vec<Policy>,
    /// What governs the rest.
    default_policy: PolicyDraft,
}

#[derive(Serialize, ToSchema)]
struct PolicyList {
    apps: Vec<AppPolicies>,
}

/// The apps that take policies, each with its policies and what it cannot do
#[utoipa::path(get, path = "/protection/policies", responses((status = OK, body = PolicyList)))]
async fn list_policies(caller: Caller) -> Result<Json<PolicyList>> {
    let all = &caller.tenant.policies;
    let with_policies = |source: PolicySource| AppPolicies {
        policies: all.stored.iter().filter(|policy| policy.terms.app_id == source.app_id).cloned().collect(),
        default_policy: PolicyDraft {
            app_id: source.app_id.clone(),
            ..if source.has_mail { all.default_for(&source.app_id).clone() } else { all.default_for_items() }
        },
        source,
    };
    let sources = sources::list(caller.permit(ReadPolicies)?, &caller.tenant).await?;
    Ok(Json(PolicyList { apps: sources.into_iter().map(with_policies).collect() }))
}

/// Add a policy, for mail from now on
#[utoipa::path(post, path = "/protection/policies", request_body = PolicyDraft, responses((status = OK, body = Policy)))]
async fn add_policy(caller: Caller, Json(draft): Json<PolicyDraft>) -> Result<Json<Policy>> {
    policies::save(caller.permit(ManagePolicies)?, &caller.tenant, &caller.actor, None, draft).await.map(Json)
}

/// Replace a policy
#[utoipa::path(put, path = "/protection/policies/{id}", params(("id" = Id, Path)), request_body = PolicyDraft, responses((status = OK, body = Policy)))]
async fn edit_policy(caller: Caller, Path(id): Path<Id>, Json(draft): Json<PolicyDraft>) -> Result<Json<Policy>> {
    policies::save(caller.permit(ManagePolicies)?, &caller.tenant, &caller.actor, Some(id), draft).await.map(Json)
}

/// Remove a policy; what it has quarantined stays there
#[utoipa::path(delete, path = "/protection/policies/{id}", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn remove_policy(caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    policies::remove(caller.permit(ManagePolicies)?, &caller.actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct PolicyPlace {
    /// Among its app's policies, from 0.
    position: usize,
}

/// Move a policy within its app's order
#[utoipa::path(put, path = "/protection/policies/{id}/position", params(("id" = Id, Path)), request_body = PolicyPlace, responses((status = NO_CONTENT)))]
async fn order_policies(caller: Caller, Path(id): Path<Id>, Json(place): Json<PolicyPlace>) -> Result<StatusCode> {
    policies::move_to(caller.permit(ManagePolicies)?, &caller.tenant.policies, &caller.actor, id, place.position)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct PreviewRequest {
    policy: PolicyDraft,
    /// The stored policy that it would replace.
    replaces: Option<Id>,
    /// How far back to look.
    days: u32,
}

/// What a policy would have done to recent mail in protect mode; nothing is changed
#[utoipa::path(post, path = "/protection/preview", request_body = PreviewRequest, responses((status = OK, body = PolicyPreview)))]
async fn preview_policy(caller: Caller, Json(request): Json<PreviewRequest>) -> Result<Json<PolicyPreview>> {
    caller.permit(ReadEntities)?;
    preview::run(caller.permit(ReadPolicies)?, &caller.tenant, request.replaces, request.policy, request.days)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
struct PastPeriod {
    days: u32,
}

#[derive(Serialize, ToSchema)]
struct StartedTasks {
    task_ids: Vec<Id>,
}

/// Quarantine and junk past mail, backfill included, as a policy would have
#[utoipa::path(post, path = "/protection/policies/{id}/apply", params(("id" = Id, Path)), request_body = PastPeriod, responses((status = OK, body = StartedTasks)))]
async fn apply_policy(
    caller: Caller,

    Path(id): Path<Id>,
    Json(period): Json<PastPeriod>,
) -> Result<Json<StartedTasks>> {
    caller.permit(ManagePolicies)?;
    let task_ids = preview::apply(caller.permit(Quarantine)?, &caller.tenant, &caller.actor, id, period.days).await?;
    Ok(Json(StartedTasks { task_ids }))
}
