//! The heat map, the import of sign-in exports, and a user's timeline.

use axum::body::Body;
use postern_store::{Id, Time};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    extract::{Json, Path, Query},
};
use crate::{
    access::roles::Permission::{Import, ReadDirectory, ReadEntities, ReadEvents},
    entities::timeline::{self, TimelineFilter, UserTimeline},
    error::{Error, Result},
    limits::MB,
    logins::{
        heat_map::{self, HeatMapPage, LoginSources, Set},
        import::{self, DateOrder, Options, Report},
        visitors::{self, AtPlace, PlaceUsers},
    },
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_cache_query))
        .routes(routes!(login_sources))
        .routes(routes!(users_at_place))
        .routes(routes!(import_logins))
        .routes(routes!(user_timeline))
}

#[derive(Deserialize, IntoParams)]
struct WantedSet {
    /// An app's id.
    module: String,
    /// The successful logins when left out.
    fail: Option<bool>,
    /// A time, or a day in UTC. Both ends are included. All time when left out.
    from: Option<String>,
    to: Option<String>,
    /// From 0, with 5,000 rows each.
    page: Option<u32>,
}

/// A day stands for its time `clock`.
fn end(typed: Option<String>, clock: &str) -> Result<Option<Time>> {
    let Some(typed) = typed.filter(|typed| !typed.is_empty()) else { return Ok(None) };
    let time = typed.parse::<jiff::Timestamp>().or_else(|_| format!("{typed}T{clock}Z").parse());
    let detail = format!("{typed:?} is not a time such as 2026-01-31T09:00:00Z, or a day such as 2026-01-31.");
    time.map(|time| Some(Time(time.as_millisecond()))).map_err(|_| Error::invalid("invalid_period", detail))
}

/// One app's successful or failed logins, counted by place
#[utoipa::path(get, path = "/get_cache_query", params(WantedSet), responses((status = OK, body = HeatMapPage)))]
async fn get_cache_query(caller: Caller, node: State, Query(wanted): Query<WantedSet>) -> Result<Json<HeatMapPage>> {
    let db = caller.permit(ReadEntities)?;
    heat_map::check_app(&node, db, &caller.tenant, &wanted.module).await?;
    let period = heat_map::period(end(wanted.from, "00:00:00")?, end(wanted.to, "23:59:59.999")?)?;
    let set = Set { app_id: wanted.module, is_failed: wanted.fail.unwrap_or(false), period };
    node.heat_maps.page(db, set, wanted.page.unwrap_or(0) as usize, Time::now()).await.map(Json)
}

/// The apps that have logins or can be given some, and what locates them
#[utoipa::path(get, path = "/logins/sources", responses((status = OK, body = LoginSources)))]
async fn login_sources(caller: Caller, node: State) -> Result<Json<LoginSources>> {
    heat_map::sources(&node, caller.permit(ReadEntities)?, &caller.tenant).await.map(Json)
}

/// The users behind one place of the heat map
#[utoipa::path(get, path = "/logins/users", params(AtPlace), responses((status = OK, body = PlaceUsers)))]
async fn users_at_place(caller: Caller, Query(place): Query<AtPlace>) -> Result<Json<PlaceUsers>> {
    visitors::at(caller.permit(ReadEntities)?, &caller.tenant, place).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
struct ImportRequest {
    /// The connector whose logins these are, which need not be enabled; or `import`.
    app: String,
    /// A JSON object from fields to headings, such as `{"time":"When"}`. The fields are time, date, user, result, reason,
    /// ip_address, city, region, country, latitude, longitude, application and user_agent.
    columns: Option<String>,
    /// The results that mean success, separated by commas.
    success: Option<String>,
    /// For a table without results.
    all_successful: Option<bool>,
    #[param(inline)]
    date_order: Option<DateOrder>,
    /// Of times that name none. UTC when left out.
    time_zone: Option<String>,
    /// Store nothing, and give a refusal as part of the report.
    preview: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct ImportRefusal {
    code: &'static str,
    detail: String,
}

#[derive(Serialize, ToSchema)]
struct ImportedLogins {
    #[serde(flatten)]
    report: Report,
    /// Only in a preview.
    refusal: Option<ImportRefusal>,
}

/// Add the good records of a sign-in export, and name its bad ones
#[utoipa::path(
    post, path = "/logins/import", params(ImportRequest),
    request_body(content = String, content_type = "application/octet-stream"), responses((status = OK, body = ImportedLogins))
)]
async fn import_logins(
    caller: Caller,
    node: State,
    Query(request): Query<ImportRequest>,
    body: Body,
) -> Result<Json<ImportedLogins>> {
    caller.permit(Import)?;
    let columns = request.columns.as_deref().map(serde_json::from_str).transpose();
    let options = Options {
        columns: columns
            .map_err(|error| Error::invalid("invalid_request", format!("columns: {error}")))?
            .unwrap_or_default(),
        success: request.success.iter().flat_map(|list| list.split(',')).map(str::to_owned).collect(),
        all_successful: request.all_successful.unwrap_or(false),
        date_order: request.date_order,
        time_zone: request.time_zone,
    };
    let limit = node.limits.max_file_mb;
    let bytes = axum::body::to_bytes(body, (limit * MB) as usize).await;
    let bytes =
        bytes.map_err(|_| Error::too_large(format!("The upload broke off, or is over the limit of {limit} MB.")))?;
    let (mut report, mut refusal, is_preview) = (Report::default(), None, request.preview.unwrap_or(false));
    match import::read(&node, &caller.tenant, &request.app, bytes, &options, &mut report).await {
        Ok(_) if is_preview => {}
        Ok(changes) => import::store(&node, &caller.tenant, &caller.actor, &request.app, &changes, &mut report).await?,
        Err(Error::Refused { code, detail, .. }) if is_preview => refusal = Some(ImportRefusal { code, detail }),
        Err(error) => return Err(error),
    }
    Ok(Json(ImportedLogins { report, refusal }))
}

/// A page of a user's logins, mail, files and events
#[utoipa::path(
    get, path = "/directory/{id}/timeline", params(("id" = Id, Path), TimelineFilter),
    responses((status = OK, body = UserTimeline))
)]
async fn user_timeline(
    caller: Caller,
    Path(id): Path<Id>,
    Query(filter): Query<TimelineFilter>,
) -> Result<Json<UserTimeline>> {
    caller.permit(ReadDirectory)?;
    let shows_events = caller.permit(ReadEvents).is_ok();
    timeline::of_user(caller.permit(ReadEntities)?, &caller.tenant, id, filter, shows_events).await.map(Json)
}
