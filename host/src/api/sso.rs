//! Signing in through a tenant's identity provider.

use std::time::Duration;

use axum::{
    http::request::Parts,
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use postern_plugin_sdk::host::http::encode;
use postern_store::Id;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes, State,
    auth::{SetCookie, cookie},
    caller::{self, SESSION_COOKIE},
    extract::{Json, Path, Peer, Query},
};
use crate::{
    access::{
        sessions,
        sso::flow::{self, ProviderAnswer},
    },
    error::{Error, Result},
};

/// `SameSite=Lax`, like the session's, so the browser sends it when the provider redirects back.
const FLOW_COOKIE: &str = "postern_sso";

pub fn routes() -> Routes {
    Routes::new().routes(routes!(begin_sso)).routes(routes!(finish_sso))
}

#[derive(Deserialize, ToSchema)]
struct SsoRequest {
    /// A tenant's name, or an address in one of its domains.
    organisation: String,
    /// The path to open afterwards.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SsoRedirect {
    authorize_url: String,
    /// The origin that the provider returns to. A sign-in must begin there, or its cookie will be missing.
    portal_url: String,
}

/// Begin single sign-on
#[utoipa::path(post, path = "/auth/sso", security(()), request_body = SsoRequest, responses((status = OK, body = SsoRedirect)))]
async fn begin_sso(
    node: State,
    Peer(peer): Peer,
    Json(form): Json<SsoRequest>,
) -> Result<(SetCookie, Json<SsoRedirect>)> {
    let (authorize_url, pending, portal_url) = flow::begin(&node, &form.organisation, form.next, peer).await?;
    Ok((cookie(&node, FLOW_COOKIE, &pending, flow::LIFETIME).await?, Json(SsoRedirect { authorize_url, portal_url })))
}

/// Where a tenant's provider sends the browser back. A failure goes on to `/sso`, with its code in `error`
#[utoipa::path(
    get, path = "/auth/sso/callback/{id}", security(()),
    params(("id" = Id, Path, description = "The tenant's"), ProviderAnswer), responses((status = SEE_OTHER))
)]
async fn finish_sso(
    node: State,
    Peer(peer): Peer,
    Path(tenant): Path<Id>,
    Query(answer): Query<ProviderAnswer>,
    request: Parts,
) -> Result<Response> {
    // Only a code: text in the URL would let any link put its words on the sign-in page.
    let failure = |code: &str| Redirect::to(&format!("/sso?error={code}"));
    let pending = caller::cookie(&request, FLOW_COOKIE).and_then(|sealed| flow::resume(&node, tenant, sealed, &answer));
    let Some(pending) = pending else { return Ok(failure("expired").into_response()) };
    let [spent] = cookie(&node, FLOW_COOKIE, "", Duration::ZERO).await?;
    let token = match flow::finish(&node, tenant, &pending, answer, peer).await {
        Err(Error::Refused { code, .. }) => return Ok(([spent], failure(code)).into_response()),
        outcome => outcome?,
    };
    let [session] = cookie(&node, SESSION_COOKIE, &token, sessions::CONFINED_LIFETIME).await?;
    let home = format!("/t/{}", encode(&node.tenant(tenant).await?.name));
    Ok((AppendHeaders([session, spent]), Redirect::to(&pending.next.unwrap_or(home))).into_response())
}
