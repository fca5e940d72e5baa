//! How a tenant's members sign in: its identity provider, and what it requires.
//!
//! Whoever names the provider can sign in as any member and give any role, so changes take every permission.

use axum::http::StatusCode;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, State, caller::Caller, extract::Json};
use crate::{
    access::{
        requirements::{self, Requirements},
        roles::Permission,
        sso::{
            flow,
            oidc::{Challenge, Client},
            provider::{self, Provider, ProviderForm},
        },
    },
    error::Result,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(sign_in_settings))
        .routes(routes!(set_sign_in_requirements))
        .routes(routes!(set_sso_provider, remove_sso_provider))
        .routes(routes!(test_sso_provider))
}

#[derive(Serialize, ToSchema)]
struct SignInSettings {
    requirements: Requirements,
    provider: Option<Provider>,
    /// To register with the provider.
    redirect_uri: String,
}

/// The tenant's identity provider, without its secret, and what the tenant requires
#[utoipa::path(get, path = "/sign-in-settings", responses((status = OK, body = SignInSettings)))]
async fn sign_in_settings(caller: Caller) -> Result<Json<SignInSettings>> {
    let db = caller.permit(Permission::ManageMembers)?;
    Ok(Json(SignInSettings {
        requirements: requirements::load(db).await?,
        provider: provider::load(db).await?,
        redirect_uri: flow::redirect_uri(db).await?,
    }))
}

/// Require two-step sign-in or single sign-on. Needs every permission
#[utoipa::path(put, path = "/sign-in-settings/requirements", request_body = Requirements, responses((status = NO_CONTENT)))]
async fn set_sign_in_requirements(caller: Caller, Json(new): Json<Requirements>) -> Result<StatusCode> {
    requirements::save(caller.permit_all()?, &caller.actor, &caller.owner, new).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Set the identity provider. Needs every permission
#[utoipa::path(put, path = "/sign-in-settings/provider", request_body = ProviderForm, responses((status = NO_CONTENT)))]
async fn set_sso_provider(caller: Caller, node: State, Json(form): Json<ProviderForm>) -> Result<StatusCode> {
    provider::save(&node, caller.permit_all()?, &caller.actor, form).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove the identity provider, and end its sessions. Needs every permission
#[utoipa::path(delete, path = "/sign-in-settings/provider", responses((status = NO_CONTENT)))]
async fn remove_sso_provider(caller: Caller) -> Result<StatusCode> {
    provider::remove(caller.permit_all()?, &caller.actor).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct SsoTest {
    /// Null if nothing is wrong.
    problem: Option<String>,
}

/// Try a provider's settings without saving them. Needs every permission
#[utoipa::path(post, path = "/sign-in-settings/provider/test", request_body = ProviderForm, responses((status = OK, body = SsoTest)))]
async fn test_sso_provider(caller: Caller, node: State, Json(form): Json<ProviderForm>) -> Result<Json<SsoTest>> {
    let db = caller.permit_all()?;
    let ProviderForm { provider, client_secret } = provider::checked(&node, db, form).await?;
    let challenge = Challenge::new(flow::redirect_uri(db).await?);
    let outcome = async { Client::discover(&node, &provider).await?.test(&client_secret, &challenge).await }.await;
    let problem = outcome.err().map(|error| error.to_string());
    caller.actor.record_alone(db, "sso.tested", &provider.issuer, json!({ "problem": problem })).await?;
    Ok(Json(SsoTest { problem }))
}
