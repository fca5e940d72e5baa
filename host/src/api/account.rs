//! An account's own affairs: a forgotten password, two-step sign-in, and its sessions.

use std::time::Duration;

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes, State,
    auth::{SessionInfo, SetCookie, cookie, start_session},
    brands::HostName,
    caller::{AnySession, SESSION_COOKIE, SignedIn},
    extract::{Json, Peer},
};
use crate::{
    access::{
        accounts,
        resets::{self, PasswordReset, ResetOffer},
        sessions,
        totp::{self, TotpEnrolment, TotpStatus},
    },
    error::Result,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(request_reset))
        .routes(routes!(inspect_reset))
        .routes(routes!(complete_reset))
        .routes(routes!(totp_status, enrol_totp))
        .routes(routes!(confirm_totp))
        .routes(routes!(disable_totp))
        .routes(routes!(renew_recovery_codes))
        .routes(routes!(sign_out_everywhere))
}

#[derive(Deserialize, ToSchema)]
struct ResetRequest {
    email: String,
}

/// Have a link mailed that sets a new password. The answer is the same whether or not the account exists
#[utoipa::path(post, path = "/auth/reset", security(()), request_body = ResetRequest, responses((status = NO_CONTENT)))]
async fn request_reset(node: State, Peer(peer): Peer, Json(form): Json<ResetRequest>) -> Result<StatusCode> {
    resets::request(node.0, &form.email, peer).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct ResetToken {
    token: String,
}

/// See whose password a link sets, without using it
#[utoipa::path(post, path = "/auth/reset/inspect", security(()), request_body = ResetToken, responses((status = OK, body = ResetOffer)))]
async fn inspect_reset(node: State, Json(form): Json<ResetToken>) -> Result<Json<ResetOffer>> {
    resets::inspect(&node.store.deployment(), &form.token).await.map(Json)
}

/// Set a new password, which ends every session and starts a new one
#[utoipa::path(post, path = "/auth/reset/complete", security(()), request_body = PasswordReset, responses((status = OK, body = SessionInfo)))]
async fn complete_reset(
    node: State,
    Peer(peer): Peer,
    Json(form): Json<PasswordReset>,
) -> Result<(SetCookie, Json<SessionInfo>)> {
    let account = resets::complete(&node, form).await?;
    start_session(&node, account, peer).await
}

/// Whether the account has two-step sign-in
#[utoipa::path(get, path = "/auth/totp", responses((status = OK, body = TotpStatus)))]
async fn totp_status(SignedIn(session): SignedIn, node: State) -> Result<Json<TotpStatus>> {
    totp::status(&node.store.deployment(), &session.account).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
struct PasswordProof {
    password: String,
}

/// Get a key for an authenticator app
#[utoipa::path(post, path = "/auth/totp", request_body = PasswordProof, responses((status = OK, body = TotpEnrolment)))]
async fn enrol_totp(
    SignedIn(session): SignedIn,
    node: State,
    Peer(peer): Peer,
    host: HostName,
    Json(form): Json<PasswordProof>,
) -> Result<Json<TotpEnrolment>> {
    accounts::confirm_password(&node.store.deployment(), &session.account, &form.password, peer).await?;
    let brand = host.brand(&node).await?;
    totp::enrol(&node, &session.account, &brand).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
struct TotpCode {
    code: String,
}

#[derive(Serialize, ToSchema)]
struct RecoveryCodes {
    /// Shown only this once.
    recovery_codes: Vec<String>,
}

/// Turn two-step sign-in on with the app's first code, which ends the other sessions
#[utoipa::path(post, path = "/auth/totp/confirm", request_body = TotpCode, responses((status = OK, body = RecoveryCodes)))]
async fn confirm_totp(
    SignedIn(session): SignedIn,
    node: State,
    Json(form): Json<TotpCode>,
) -> Result<Json<RecoveryCodes>> {
    Ok(Json(RecoveryCodes { recovery_codes: totp::confirm(&node, &session, &form.code).await? }))
}

/// Turn two-step sign-in off
#[utoipa::path(post, path = "/auth/totp/disable", request_body = PasswordProof, responses((status = NO_CONTENT)))]
async fn disable_totp(
    SignedIn(session): SignedIn,
    node: State,
    Peer(peer): Peer,
    Json(form): Json<PasswordProof>,
) -> Result<StatusCode> {
    let db = node.store.deployment();
    accounts::confirm_password(&db, &session.account, &form.password, peer).await?;
    let mut tx = db.begin().await?;
    totp::remove(&mut tx, &session.account).await?;
    tx.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Replace the recovery codes
#[utoipa::path(post, path = "/auth/totp/recovery-codes", request_body = PasswordProof, responses((status = OK, body = RecoveryCodes)))]
async fn renew_recovery_codes(
    SignedIn(session): SignedIn,
    node: State,
    Peer(peer): Peer,
    Json(form): Json<PasswordProof>,
) -> Result<Json<RecoveryCodes>> {
    let db = node.store.deployment();
    accounts::confirm_password(&db, &session.account, &form.password, peer).await?;
    Ok(Json(RecoveryCodes { recovery_codes: totp::renew_recovery_codes(&db, &session.account).await? }))
}

/// End every session of the account; after single sign-on, those that came through the same provider
#[utoipa::path(post, path = "/auth/sign-out-everywhere", responses((status = NO_CONTENT)))]
async fn sign_out_everywhere(AnySession(session): AnySession, node: State) -> Result<(StatusCode, SetCookie)> {
    sessions::end_all(&node.store.deployment(), &session).await?;
    Ok((StatusCode::NO_CONTENT, cookie(&node, SESSION_COOKIE, "", Duration::ZERO).await?))
}
