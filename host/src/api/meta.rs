//! What anyone may ask about the server itself.

use std::sync::LazyLock;

use axum::{
    http::{StatusCode, header},
    response::IntoResponse,
};
use postern_store::sql;
use utoipa_axum::routes;

use super::{Routes, State};
use crate::error::{Error, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(health)).routes(routes!(openapi_document))
}

/// 200 once the server is ready and its database answers
#[utoipa::path(get, path = "/healthz", security(()), responses((status = OK, body = str)))]
async fn health(node: State) -> Result<&'static str> {
    let answered = node.store.deployment().scalar::<bool>(sql!("SELECT TRUE")).await;
    answered
        .map(|_| "ok\n")
        .map_err(|_| Error::refused(StatusCode::SERVICE_UNAVAILABLE, "unavailable", "The database does not answer."))
}

/// This document
#[utoipa::path(get, path = "/api/v1/openapi.json", security(()), responses((status = OK, body = Object)))]
async fn openapi_document() -> impl IntoResponse {
    static DOCUMENT: LazyLock<String> =
        LazyLock::new(|| super::document().to_json().expect("the document is plain data"));
    ([(header::CONTENT_TYPE, "application/json")], DOCUMENT.as_str())
}
