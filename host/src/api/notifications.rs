//! The caller's notifications. Any member may ask, and gets those whose permission they hold.

use axum::http::StatusCode;
use postern_store::Id;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, State, caller::Caller, extract::Json};
use crate::{
    error::Result,
    notifications::{self, NotificationList},
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_notifications)).routes(routes!(read_notifications))
}

/// The caller's notifications, and how many are unread
#[utoipa::path(get, path = "/notifications", responses((status = OK, body = NotificationList)))]
async fn list_notifications(caller: Caller, node: State) -> Result<Json<NotificationList>> {
    notifications::list(&node.store.tenant(caller.tenant.id), caller.owner.id, caller.permissions()).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NotificationsRead {
    /// All of them when left out.
    id: Option<Id>,
}

/// Mark notifications as read, for the caller alone
#[utoipa::path(post, path = "/notifications/read", request_body = NotificationsRead, responses((status = NO_CONTENT)))]
async fn read_notifications(caller: Caller, node: State, Json(read): Json<NotificationsRead>) -> Result<StatusCode> {
    notifications::mark_read(&node.store.tenant(caller.tenant.id), caller.owner.id, caller.permissions(), read.id)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
