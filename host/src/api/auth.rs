//! Signing in and out, set-up links and passwords.
//!
//! The routes that need no session take only JSON, which a page on another site cannot send without CORS.

use std::{net::IpAddr, time::Duration};

use axum::http::{HeaderName, StatusCode, header};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::{AnySession, SESSION_COOKIE, SignedIn},
    extract::{Json, Peer},
};
use crate::{
    access::{
        accounts::{self, Account},
        invitations::{self, Acceptance, Invitation},
        members::{self, Access},
        sessions::{self, Session},
        sso, totp,
    },
    error::Result,
    node::Node,
    settings,
};

pub(super) type SetCookie = [(HeaderName, String); 1];

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(sign_in))
        .routes(routes!(sign_out))
        .routes(routes!(current_session))
        .routes(routes!(change_password))
        .routes(routes!(inspect_invitation))
        .routes(routes!(accept_invitation))
}

#[derive(Serialize, ToSchema)]
pub(super) struct SessionInfo {
    account: Account,
    csrf_token: String,
    tenants: Vec<Access>,
    /// Such a session opens one tenant, and cannot change the account.
    is_sso: bool,
}

#[derive(Deserialize, ToSchema)]
struct SignIn {
    email: String,
    password: String,
    /// From the authenticator app, or a recovery code. The refusal `code_required` asks for it.
    code: Option<String>,
}

/// Start a session
#[utoipa::path(post, path = "/auth/sign-in", security(()), request_body = SignIn, responses((status = OK, body = SessionInfo)))]
async fn sign_in(node: State, Peer(peer): Peer, Json(form): Json<SignIn>) -> Result<(SetCookie, Json<SessionInfo>)> {
    let account = accounts::authenticate(&node.store.deployment(), &form.email, &form.password, peer).await?;
    totp::check(&node, &account, form.code.as_deref()).await?;
    start_session(&node, account, peer).await
}

/// End the session
#[utoipa::path(post, path = "/auth/sign-out", responses((status = NO_CONTENT)))]
async fn sign_out(AnySession(session): AnySession, node: State) -> Result<(StatusCode, SetCookie)> {
    sessions::end(&node.store.deployment(), &session).await?;
    Ok((StatusCode::NO_CONTENT, cookie(&node, SESSION_COOKIE, "", Duration::ZERO).await?))
}

/// The signed-in account, and the tenants that it can open
#[utoipa::path(get, path = "/auth/session", responses((status = OK, body = SessionInfo)))]
async fn current_session(AnySession(session): AnySession, node: State) -> Result<Json<SessionInfo>> {
    describe(&node, session).await
}

#[derive(Deserialize, ToSchema)]
struct PasswordChange {
    current_password: String,
    new_password: String,
}

/// Change the password, which ends every session and starts a new one
#[utoipa::path(post, path = "/auth/password", request_body = PasswordChange, responses((status = OK, body = SessionInfo)))]
async fn change_password(
    SignedIn(session): SignedIn,
    node: State,
    Peer(peer): Peer,
    Json(form): Json<PasswordChange>,
) -> Result<(SetCookie, Json<SessionInfo>)> {
    let (db, account) = (node.store.deployment(), session.account);
    accounts::confirm_password(&db, &account, &form.current_password, peer).await?;
    accounts::change_password(&db, &account, &form.new_password).await?;
    start_session(&node, account, peer).await
}

#[derive(Deserialize, ToSchema)]
struct InvitationToken {
    token: String,
}

/// See what a set-up link offers, without using it
#[utoipa::path(post, path = "/auth/invitation", security(()), request_body = InvitationToken, responses((status = OK, body = Invitation)))]
async fn inspect_invitation(node: State, Json(form): Json<InvitationToken>) -> Result<Json<Invitation>> {
    let mut invitation = invitations::inspect(&node.store.deployment(), &form.token).await?;
    if let Some(tenant) = invitation.tenant_id {
        invitation.has_sso = sso::provider::load(&node.store.tenant(tenant)).await?.is_some();
    }
    Ok(Json(invitation))
}

/// Use a set-up link, and start a session
#[utoipa::path(post, path = "/auth/invitation/accept", security(()), request_body = Acceptance, responses((status = OK, body = SessionInfo)))]
async fn accept_invitation(
    node: State,
    Peer(peer): Peer,
    Json(form): Json<Acceptance>,
) -> Result<(SetCookie, Json<SessionInfo>)> {
    let account = invitations::accept(&node, form, peer).await?;
    start_session(&node, account, peer).await
}

pub(super) async fn start_session(
    node: &Node,
    account: Account,
    peer: IpAddr,
) -> Result<(SetCookie, Json<SessionInfo>)> {
    let (token, session) = sessions::start(&node.store.deployment(), account, peer).await?;
    Ok((cookie(node, SESSION_COOKIE, &token, sessions::LIFETIME).await?, describe(node, session).await?))
}

async fn describe(node: &Node, session: Session) -> Result<Json<SessionInfo>> {
    let mut tenants = members::access_of(&node.store.deployment(), &session.account).await?;
    tenants.retain(|access| session.may_open(access.tenant_id));
    let is_sso = session.provider_tenant.is_some();
    Ok(Json(SessionInfo { account: session.account, csrf_token: session.csrf_token, tenants, is_sso }))
}

pub(super) async fn cookie(node: &Node, name: &str, token: &str, lifetime: Duration) -> Result<SetCookie> {
    let secure =
        if settings::base_url(&node.store.deployment()).await?.starts_with("https:") { "; Secure" } else { "" };
    let attributes = format!("Path=/; Max-Age={}; HttpOnly; SameSite=Lax{secure}", lifetime.as_secs());
    Ok([(header::SET_COOKIE, format!("{name}={token}; {attributes}"))])
}
