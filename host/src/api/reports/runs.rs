//! Reports that are written in the background: their history, their files, and sending one now.

use axum::{body::Body, response::Response, routing::post};
use postern_store::Id;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    exports::download,
    target::{QueryPath, QueryTarget},
};
use crate::{
    access::roles::Permission::Export,
    api::{
        Routes, State,
        caller::Caller,
        extract::{Json, Path, Query},
    },
    error::{Error, Result},
    exports::{
        Output, files,
        runs::{self, NewRun, Run, RunFilter, RunPage},
    },
    mailer,
    query::Plan,
    schedules,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_reports))
        .routes(routes!(download_report))
        .routes(routes!(send_result))
        // Proxies merge slashes.
        .route("/policies/policies_catalog/{id}/send_result", post(send_result))
}

/// The history of reports, newest first
#[utoipa::path(get, path = "/reports", params(RunFilter), responses((status = OK, body = RunPage)))]
async fn list_reports(caller: Caller, Query(filter): Query<RunFilter>) -> Result<Json<RunPage>> {
    Ok(Json(runs::page(caller.permit(Export)?, filter).await?))
}

/// A report's file, for whoever may run its query
#[utoipa::path(
    get, path = "/reports/{id}/file", params(("id" = Id, Path)),
    responses((status = OK, body = String, content_type = "application/octet-stream"))
)]
async fn download_report(caller: Caller, node: State, Path(id): Path<Id>) -> Result<Response> {
    let db = caller.permit(Export)?;
    let run = runs::find(db, id).await?;
    // A field that has since left the catalogue is no reason to withhold the file.
    if let Err(refusal @ Error::Refused { code: "forbidden", .. }) =
        Plan::new(&node, &caller.tenant, caller.permissions(), &run.selection)
    {
        return Err(refusal);
    }
    let file = files::find(db, run.file_id.ok_or_else(|| Error::not_found("report file"))?).await?;
    caller.actor.record_alone(db, "report.downloaded", &id.to_string(), json!({ "label": run.label })).await?;
    Ok(download(&file.name, &file.content_type, Body::from_stream(files::read(db.clone(), &file))))
}

/// Every row is sent, so `is_gqm`, `scroll_ttl` and `size` are accepted and change nothing.
#[derive(Deserialize, ToSchema)]
struct ResultMail {
    #[serde(flatten)]
    target: QueryTarget,
    #[serde(flatten)]
    output: Output,
    /// The signed-in account when left out. An API token has no address, and so must give some.
    #[serde(default)]
    email_list: Vec<String>,
}

/// Mail the rows of a policy or a query, once
#[utoipa::path(
    post, path = "/policies/policies_catalog//{id}/send_result", params(QueryPath), request_body = ResultMail,
    responses((status = OK, body = Run))
)]
async fn send_result(
    caller: Caller,
    node: State,
    Path(path): Path<QueryPath>,
    Json(request): Json<ResultMail>,
) -> Result<Json<Run>> {
    let db = caller.permit(Export)?;
    let (query, output) = (request.target.resolve(db, path).await?, request.output.checked()?);
    Plan::new(&node, &caller.tenant, caller.permissions(), &query.selection)?;
    let email_list = match schedules::check_recipients(&request.email_list)? {
        given if !given.is_empty() => given,
        _ if caller.owner.is_token => {
            return Err(Error::invalid("no_recipients", "Name the recipients in email_list."));
        }
        _ => vec![caller.owner.name.clone()],
    };
    mailer::require_relay(&db.deployment()).await?;
    let run = NewRun {
        query_id: query.id,
        task_id: None,
        due_at: None,
        label: &query.label,
        owner: &caller.owner,
        selection: &query.selection,
        email_list: &email_list,
        output: &output,
    };
    let mut tx = db.begin().await?;
    let id = runs::start(&mut tx, &node.key, run).await?;
    let details = json!({ "label": query.label, "to": email_list });
    caller.actor.record(&mut tx, "report.requested", &id.to_string(), details).await?;
    tx.commit().await?;
    Ok(Json(runs::find(db, id).await?))
}
