//! Exports that stream to the caller as they are written.

use std::time::Duration;

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use postern_store::Time;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::target::{QueryPath, QueryTarget};
use crate::{
    access::roles::Permission::{Export, ReadDirectory},
    api::{
        Routes, State,
        caller::Caller,
        downloads::attachment,
        extract::{Json, Path},
    },
    app_store::AppStore,
    error::{Error, Result},
    exports::{self, Document, Output, RowPages, active_users},
    query::Plan,
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(export_results)).routes(routes!(export_active_users))
}

pub fn download(name: &str, content_type: &str, body: Body) -> Response {
    ([(header::CONTENT_TYPE, content_type.to_owned()), (header::CONTENT_DISPOSITION, attachment(name))], body)
        .into_response()
}

async fn send(document: Document, pages: RowPages) -> Result<Response> {
    let (name, content_type) = (document.file_name(), document.output.content_type());
    Ok(download(&name, content_type, Body::from_stream(exports::stream(document, pages).await?)))
}

#[derive(Deserialize, ToSchema)]
struct ResultsExport {
    #[serde(flatten)]
    target: QueryTarget,
    #[serde(flatten)]
    output: Output,
}

/// Every row of a query, as a file
#[utoipa::path(
    post, path = "/query/{id}/export-results", params(QueryPath), request_body = ResultsExport,
    responses((status = OK, body = String, content_type = "application/octet-stream"))
)]
async fn export_results(
    caller: Caller,
    node: State,
    Path(path): Path<QueryPath>,
    Json(request): Json<ResultsExport>,
) -> Result<Response> {
    let db = caller.permit(Export)?;
    let (query, output) = (request.target.resolve(db, path).await?, request.output.checked()?);
    let plan = Plan::new(&node, &caller.tenant, caller.permissions(), &query.selection)?;
    let details = json!({
        "query_id": query.id,
        "format": output.format,
        "is_encrypted": output.password.is_some(),
        "columns": plan.columns().iter().map(|column| column.id.clone()).collect::<Vec<_>>(),
        "condition": query.selection.condition,
    });
    caller.actor.record_alone(db, "query.exported", &query.label, details).await?;
    let document = Document::new(&node, &query.label, plan.columns(), output);
    send(document.of_brand(&caller.tenant.config.brand), exports::pages_of(&plan)).await
}

#[derive(Deserialize, ToSchema)]
struct ActiveUsersExport {
    /// One app's id; all apps when left out.
    #[serde(alias = "saas_id")]
    saas: Option<String>,
    /// Counts only the mail of so many last days; all mail when left out.
    days: Option<u16>,
    #[serde(flatten)]
    output: Output,
}

/// The tenant's people who sent or received mail through an app, with their counts, as a file
#[utoipa::path(
    post, path = "/query/export/active-users", request_body = ActiveUsersExport,
    responses((status = OK, body = String, content_type = "application/octet-stream"))
)]
async fn export_active_users(caller: Caller, node: State, Json(request): Json<ActiveUsersExport>) -> Result<Response> {
    caller.permit(ReadDirectory)?;
    let (db, output) = (caller.permit(Export)?, request.output.checked()?);
    let app = request.saas.as_deref().filter(|app| !app.is_empty());
    if let Some(app) = app {
        let unknown = |_| Error::invalid("unknown_app", format!("There is no app {app:?}."));
        AppStore::read(&node, db, false).await?.find(app).map_err(unknown)?;
    }
    let since = request.days.map_or(Time(0), |days| Time::now() - Duration::from_secs(u64::from(days) * 24 * 3600));
    let rows = active_users::rows(db, &caller.tenant, app, since).await?;
    let details = json!({ "app": app, "format": output.format, "rows": rows.len() });
    caller.actor.record_alone(db, "query.exported", "Active users", details).await?;
    let document = Document::new(&node, "Active users", active_users::columns(), output);
    send(document.of_brand(&caller.tenant.config.brand), stream::iter([Ok(rows)]).boxed()).await
}
