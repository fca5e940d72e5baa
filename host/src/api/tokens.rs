//! A tenant's API tokens.

use axum::http::StatusCode;
use postern_store::Id;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes,
    caller::Caller,
    extract::{Json, Path},
};
use crate::{
    access::{
        api_tokens::{self, ApiToken, IssuedToken, NewToken},
        roles::Permission::ManageTokens,
    },
    error::Result,
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_tokens, create_token)).routes(routes!(revoke_token))
}

#[derive(Serialize, ToSchema)]
struct TokenList {
    tokens: Vec<ApiToken>,
}

/// List the API tokens, without their secrets
#[utoipa::path(get, path = "/tokens", responses((status = OK, body = TokenList)))]
async fn list_tokens(caller: Caller) -> Result<Json<TokenList>> {
    Ok(Json(TokenList { tokens: api_tokens::list(caller.permit(ManageTokens)?).await? }))
}

/// Issue an API token with permissions that the caller holds
#[utoipa::path(post, path = "/tokens", request_body = NewToken, responses((status = OK, body = IssuedToken)))]
async fn create_token(caller: Caller, Json(new): Json<NewToken>) -> Result<Json<IssuedToken>> {
    api_tokens::issue_within(caller.permit(ManageTokens)?, &caller.actor, caller.permissions(), new).await.map(Json)
}

/// Revoke an API token
#[utoipa::path(delete, path = "/tokens/{id}", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn revoke_token(caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    api_tokens::revoke(caller.permit(ManageTokens)?, &caller.actor, caller.permissions(), id).await?;
    Ok(StatusCode::NO_CONTENT)
}
