//! A query's actions: once over its rows, or from now on over its new matches.

use axum::http::StatusCode;
use postern_store::{Id, Time};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::target::{QueryPath, QueryTarget};
use crate::{
    access::roles::Permission::{ManageQueries, ReadEntities},
    api::{
        Routes, State,
        caller::Caller,
        extract::{Json, Path},
        query_library::author,
    },
    error::{Error, Result},
    exports::{
        Output,
        action::Export,
        runs::{self, NewRun},
    },
    query::{
        Plan, Selection,
        saved::{self, QueryStatus, ReportAction},
    },
    tasks::{
        self, Action, ActionKind, ActionRequest, NewTask, Task,
        freeze::{self, PickedRow},
        running::{self, Running},
    },
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(act_on_query)).routes(routes!(read_running, start_running, stop_running))
}

#[derive(Deserialize, ToSchema)]
struct QueryAction {
    #[serde(flatten)]
    target: QueryTarget,
    #[serde(flatten)]
    action: ActionRequest,
    /// Only these rows, whether or not they still match.
    picked: Option<Vec<PickedRow>>,
    /// Counts the items, and starts nothing.
    #[serde(default)]
    count_only: bool,
    /// When to start. The items are frozen now all the same.
    date_trigger: Option<Time>,
}

#[derive(Serialize, ToSchema)]
struct QueryActionReply {
    count: usize,
    /// Whether `count` is of recipients' copies, or of entities.
    counts_copies: bool,
    /// Null with `count_only`.
    task: Option<Task>,
}

/// Freeze a query's rows and start a task over them, or only count them
#[utoipa::path(
    post, path = "/query/{id}/action", params(QueryPath), request_body = QueryAction,
    responses((status = OK, body = QueryActionReply))
)]
async fn act_on_query(
    caller: Caller,
    node: State,
    Path(path): Path<QueryPath>,
    Json(request): Json<QueryAction>,
) -> Result<Json<QueryActionReply>> {
    let query = request.target.resolve(caller.permit(ReadEntities)?, path).await?;
    let kind = request.action.kind()?;
    let db = caller.permit_action(kind)?;
    let unconditional = Selection { condition: None, ..query.selection.clone() };
    let selection = if request.picked.is_some() { &unconditional } else { &query.selection };
    let plan = Plan::new(&node, &caller.tenant, caller.permissions(), selection)?;
    freeze::check_applies(kind, &plan)?;
    if plan.reads_content() {
        let details = json!({ "condition": selection.condition });
        caller.actor.record_alone(db, "content.searched", plan.entity_type(), details).await?;
    }
    let counts_copies = plan.has_copies() && (kind.on_copies || kind.on_rows);
    let plan = if kind.on_rows && !request.count_only { plan } else { plan.ids_only() };
    let items = match &request.picked {
        Some(rows) => freeze::picked(&plan, kind, rows, node.limits.max_task_items).await?,
        None => freeze::matches(&plan, kind, node.limits.max_task_items).await?,
    };
    let count = items.len();
    if request.count_only {
        return Ok(Json(QueryActionReply { count, counts_copies, task: None }));
    }

    let output = (kind.id == Export::ID).then(|| export_output(&request.action)).transpose()?;
    if output.is_some() && items.is_empty() {
        return Err(Error::invalid("no_rows", "No row matches, so there is nothing to export."));
    }
    let mut tx = db.begin().await?;
    let (label, start_at) = (query.label.clone(), request.date_trigger);
    let task = tasks::create(&mut tx, NewTask { action: request.action, actor: &caller.actor, label, items, start_at })
        .await?;
    if let Some(output) = &output {
        let run = NewRun {
            query_id: query.id,
            task_id: Some(task),
            due_at: None,
            label: &query.label,
            owner: &caller.owner,
            selection: &unconditional,
            email_list: &[],
            output,
        };
        runs::start(&mut tx, &node.key, run).await?;
    }
    tx.commit().await?;
    Ok(Json(QueryActionReply { count, counts_copies, task: Some(tasks::find(db, task).await?) }))
}

fn export_output(action: &ActionRequest) -> Result<Output> {
    let given = serde_json::from_value::<Option<Output>>(action.action_params.clone());
    let wrong = |error| Error::invalid("invalid_action", format!("The parameters of export are wrong: {error}."));
    given.map_err(wrong)?.unwrap_or_default().checked()
}

#[derive(Serialize, ToSchema)]
struct RunningState {
    is_running: bool,
    report_actions: Vec<ReportAction>,
    /// The ids of the actions that it can be given.
    offered_actions: Vec<&'static str>,
    /// Null unless it runs, or has stopped by itself.
    started: Option<Running>,
}

/// Whether a saved query applies its actions to new matches, since when, and for whom
#[utoipa::path(get, path = "/query/{id}/running", params(("id" = Id, Path)), responses((status = OK, body = RunningState)))]
async fn read_running(caller: Caller, node: State, Path(id): Path<Id>) -> Result<Json<RunningState>> {
    let db = caller.permit(ReadEntities)?;
    let query = saved::find(db, id).await?;
    let started = running::find(db, id).await?;
    // A query whose field has left the catalogue must still show why it stopped.
    let plain =
        Selection { condition: None, columns: Vec::new(), sort_by: Vec::new(), saas_id: None, ..query.selection.0 };
    let entity_type = Plan::new(&node, &caller.tenant, caller.permissions(), &plain)?.entity_type();
    let offered =
        ActionKind::all().into_iter().filter(|kind| !kind.on_rows && kind.entity_types.contains(&entity_type));
    Ok(Json(RunningState {
        is_running: query.status == QueryStatus::Running,
        report_actions: query.report_actions.0,
        offered_actions: offered.map(|kind| kind.id).collect(),
        started,
    }))
}

#[derive(Deserialize, ToSchema)]
struct RunningActions {
    #[schema(example = json!([{ "action_id": "tag", "data": { "tags": ["watch"] } }]))]
    report_actions: Vec<ReportAction>,
}

/// Apply these actions to a saved query's new matches, with the caller's rights
#[utoipa::path(
    put, path = "/query/{id}/running", params(("id" = Id, Path)), request_body = RunningActions,
    responses((status = NO_CONTENT))
)]
async fn start_running(
    caller: Caller,
    node: State,
    Path(id): Path<Id>,
    Json(RunningActions { report_actions }): Json<RunningActions>,
) -> Result<StatusCode> {
    running::set(caller.permit(ManageQueries)?, &author(&node, &caller), &caller.owner, id, Some(&report_actions))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop applying a query's actions. Tasks that it has started carry on
#[utoipa::path(delete, path = "/query/{id}/running", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn stop_running(caller: Caller, node: State, Path(id): Path<Id>) -> Result<StatusCode> {
    running::set(caller.permit(ManageQueries)?, &author(&node, &caller), &caller.owner, id, None).await?;
    Ok(StatusCode::NO_CONTENT)
}
