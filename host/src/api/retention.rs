//! How long a tenant's data is kept, and its export.

use axum::{body::Body, http::header, response::IntoResponse};
use postern_store::Time;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::{Caller, Operator},
    downloads::attachment,
    extract::{Json, Path},
};
use crate::{
    access::roles::Permission::ManageTenant,
    backup::export,
    error::Result,
    retention::{self, Periods, Preview},
    tenants,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(read_retention, set_retention))
        .routes(routes!(preview_retention))
        .routes(routes!(export_tenant))
}

/// The tenant's retention periods
#[utoipa::path(get, path = "/retention", responses((status = OK, body = Periods)))]
async fn read_retention(caller: Caller) -> Result<Json<Periods>> {
    retention::read(caller.permit(ManageTenant)?).await.map(Json)
}

/// Replace the retention periods. What is past them is deleted within the hour
#[utoipa::path(put, path = "/retention", request_body = Periods, responses((status = OK, body = Periods)))]
async fn set_retention(caller: Caller, Json(periods): Json<Periods>) -> Result<Json<Periods>> {
    retention::write(caller.permit(ManageTenant)?, &caller.actor, periods).await?;
    Ok(Json(periods))
}

/// What these periods would delete now. Nothing is saved
#[utoipa::path(post, path = "/retention/preview", request_body = Periods, responses((status = OK, body = Preview)))]
async fn preview_retention(caller: Caller, Json(periods): Json<Periods>) -> Result<Json<Preview>> {
    retention::preview(caller.permit(ManageTenant)?, periods, Time::now()).await.map(Json)
}

/// All of a tenant's records, messages and files as a .tar.gz, without secrets. Audited
#[utoipa::path(
    get, path = "/operator/tenants/{name}/export", params(("name" = String, Path)),
    responses((status = OK, body = String, content_type = "application/gzip"))
)]
async fn export_tenant(Operator(actor): Operator, node: State, Path(name): Path<String>) -> Result<impl IntoResponse> {
    let tenant = tenants::find(&node.store.deployment(), &name).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/gzip".to_owned()),
        (header::CONTENT_DISPOSITION, attachment(&format!("{}-export.tar.gz", tenant.name))),
    ];
    Ok((headers, Body::from_stream(export::stream(node.0, &actor, tenant).await?)))
}
