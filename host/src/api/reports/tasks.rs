//! Tasks: their progress, their items' outcomes, cancelling and undoing.

use postern_store::Id;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use crate::{
    access::roles::Permission::ReadEntities,
    api::{
        Routes,
        caller::Caller,
        extract::{Json, Path, Query},
    },
    error::Result,
    tasks::{
        self, ActionKind, Task,
        items::{self, ItemFilter, TaskItemPage},
    },
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_actions))
        .routes(routes!(list_tasks))
        .routes(routes!(read_task))
        .routes(routes!(list_task_items))
        .routes(routes!(cancel_task))
        .routes(routes!(undo_task))
}

#[derive(Serialize, ToSchema)]
struct ActionList {
    actions: Vec<ActionKind>,
}

/// The actions that the caller may start
#[utoipa::path(get, path = "/actions", responses((status = OK, body = ActionList)))]
async fn list_actions(caller: Caller) -> Result<Json<ActionList>> {
    caller.permit(ReadEntities)?;
    let permitted = ActionKind::all().into_iter().filter(|kind| caller.permit_action(kind).is_ok());
    Ok(Json(ActionList { actions: permitted.copied().collect() }))
}

#[derive(Deserialize, IntoParams)]
struct TaskCursor {
    /// The previous page's `next`.
    before: Option<Id>,
}

#[derive(Serialize, ToSchema)]
struct TaskPage {
    tasks: Vec<Task>,
    next: Option<Id>,
}

/// List the tasks, newest first
#[utoipa::path(get, path = "/tasks", params(TaskCursor), responses((status = OK, body = TaskPage)))]
async fn list_tasks(caller: Caller, Query(cursor): Query<TaskCursor>) -> Result<Json<TaskPage>> {
    let mut tasks = tasks::list(caller.permit(ReadEntities)?, cursor.before).await?;
    let next = (tasks.len() > tasks::PAGE_ROWS).then(|| tasks[tasks::PAGE_ROWS - 1].id);
    tasks.truncate(tasks::PAGE_ROWS);
    Ok(Json(TaskPage { tasks, next }))
}

/// A task and its progress
#[utoipa::path(get, path = "/tasks/{id}", params(("id" = Id, Path)), responses((status = OK, body = Task)))]
async fn read_task(caller: Caller, Path(id): Path<Id>) -> Result<Json<Task>> {
    Ok(Json(tasks::find(caller.permit(ReadEntities)?, id).await?))
}

/// A task's items, each with its outcome
#[utoipa::path(
    get, path = "/tasks/{id}/items", params(("id" = Id, Path), ItemFilter), responses((status = OK, body = TaskItemPage))
)]
async fn list_task_items(
    caller: Caller,
    Path(id): Path<Id>,
    Query(filter): Query<ItemFilter>,
) -> Result<Json<TaskItemPage>> {
    let db = caller.permit(ReadEntities)?;
    Ok(Json(items::page(db, tasks::find(db, id).await?.id, filter).await?))
}

/// Skip the items that have not begun
#[utoipa::path(post, path = "/tasks/{id}/cancel", params(("id" = Id, Path)), responses((status = OK, body = Task)))]
async fn cancel_task(caller: Caller, Path(id): Path<Id>) -> Result<Json<Task>> {
    let task = tasks::find(caller.permit(ReadEntities)?, id).await?;
    let db = caller.permit_action(task.kind()?)?;
    tasks::cancel(db, &caller.actor, id).await?;
    Ok(Json(tasks::find(db, id).await?))
}

/// Reverse what a task changed, as a new task. Asking again gives the same one
#[utoipa::path(post, path = "/tasks/{id}/undo", params(("id" = Id, Path)), responses((status = OK, body = Task)))]
async fn undo_task(caller: Caller, Path(id): Path<Id>) -> Result<Json<Task>> {
    let task = tasks::find(caller.permit(ReadEntities)?, id).await?;
    let db = caller.permit_action(task.reverse()?.kind()?)?;
    let reverse = tasks::undo(db, &caller.actor, &task).await?;
    Ok(Json(tasks::find(db, reverse).await?))
}
