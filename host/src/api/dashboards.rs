//! Dashboards, and the Summary Report's schedule.

use axum::http::StatusCode;
use postern_store::TenantDb;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    extract::{Json, Query},
};
use crate::{
    access::roles::Permission::{ManageQueries, ReadEntities},
    dashboards::{self, Dashboard, Period, PeriodForm, summary},
    error::{Error, Result},
    exports::runs::{self, Run},
    schedules::{self, Schedule, ScheduleForm},
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(read_dashboard))
        .routes(routes!(set_summary_schedule, remove_summary_schedule))
        .routes(routes!(run_summary_schedule))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AppFilter {
    /// One app's id; all apps when left out.
    saas_id: Option<String>,
}

/// A period's figures, each with the query that lists its rows
#[utoipa::path(get, path = "/dashboard", params(AppFilter, PeriodForm), responses((status = OK, body = Dashboard)))]
async fn read_dashboard(
    caller: Caller,
    Query(filter): Query<AppFilter>,
    Query(period): Query<PeriodForm>,
) -> Result<Json<Dashboard>> {
    let (db, app) = (caller.permit(ReadEntities)?, filter.saas_id.as_deref().filter(|app| !app.is_empty()));
    Ok(Json(dashboards::read(db, &caller.tenant, caller.permissions(), app, Period::parse(&period)?).await?))
}

fn permit_sending(caller: &Caller) -> Result<&TenantDb> {
    for permission in summary::NEEDS {
        caller.permit(permission)?;
    }
    caller.permit(ManageQueries)
}

/// Schedule the Summary Report, for the last whole day, seven days or calendar month. The caller becomes its owner
#[utoipa::path(put, path = "/summary/schedule", request_body = ScheduleForm, responses((status = OK, body = Schedule)))]
async fn set_summary_schedule(caller: Caller, node: State, Json(form): Json<ScheduleForm>) -> Result<Json<Schedule>> {
    let db = permit_sending(&caller)?;
    let mut tx = db.begin().await?;
    schedules::put(&mut tx, &node.key, &caller.actor, &caller.owner, summary::ID, form).await?;
    tx.commit().await?;
    Ok(Json(schedules::find(db, summary::ID).await?.ok_or_else(|| Error::not_found("schedule"))?))
}

/// Remove the Summary Report's schedule. Its history stays
#[utoipa::path(delete, path = "/summary/schedule", responses((status = NO_CONTENT)))]
async fn remove_summary_schedule(caller: Caller) -> Result<StatusCode> {
    let mut tx = caller.permit(ManageQueries)?.begin().await?;
    schedules::remove(&mut tx, &caller.actor, summary::ID).await?;
    tx.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Write and send the scheduled Summary Report now. The next due time stays
#[utoipa::path(post, path = "/summary/schedule/run", responses((status = OK, body = Run)))]
async fn run_summary_schedule(caller: Caller, node: State) -> Result<Json<Run>> {
    let db = permit_sending(&caller)?;
    let run = schedules::run_now(&node, db, &caller.actor, &caller.owner, summary::ID).await?;
    Ok(Json(runs::find(db, run).await?))
}
