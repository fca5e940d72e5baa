//! An app's connections.

use std::sync::Arc;

use axum::{http::StatusCode, response::Redirect};
use postern_plugin_sdk::host::http::encode;
use postern_store::Id;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes, State,
    apps::{AppPath, NextStep, plugin_id},
    caller::{Caller, Credential},
    extract::{Json, Path, Query},
};
use crate::{
    access::roles::Permission::{ManageApps, ReadApps},
    connections::{self, Configured, ConnectionForm, authorize},
    error::{Error, Result},
    node::Node,
    plugins::Plugin,
    sync::{
        self,
        hints::{self, Waiting},
    },
    tenants::Flags,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(add_connection))
        .routes(routes!(edit_connection, remove_connection))
        .routes(routes!(test_connection))
        .routes(routes!(sync_now))
        .routes(routes!(authorize_connection))
        .routes(routes!(oauth_callback))
        .routes(routes!(read_work))
        .routes(routes!(web_notifications))
}

#[derive(Serialize, ToSchema)]
struct SavedConnection {
    id: Id,
    /// What the test said.
    summary: String,
    /// Where to send the browser, if the connection must still be authorised.
    authorize_url: Option<String>,
}

/// Test and add a connection to an enabled connector, or set an enabled engine's settings
#[utoipa::path(post, path = "/apps/{app}/connections", params(AppPath), request_body = ConnectionForm, responses((status = OK, body = SavedConnection)))]
async fn add_connection(
    caller: Caller,
    node: State,
    Path(at): Path<AppPath>,
    Json(form): Json<ConnectionForm>,
) -> Result<Json<SavedConnection>> {
    let plugin = caller.tenant.plugin(&plugin_id(&node, caller.permit(ManageApps)?, &at.app).await?)?;
    save(&caller, &node, plugin, caller.tenant.engine_connections.get(plugin.id()).map(Arc::as_ref), form).await
}

/// Test and save changes to a connection
#[utoipa::path(put, path = "/connections/{id}", params(("id" = Id, Path)), request_body = ConnectionForm, responses((status = OK, body = SavedConnection)))]
async fn edit_connection(
    caller: Caller,
    node: State,
    Path(id): Path<Id>,
    Json(form): Json<ConnectionForm>,
) -> Result<Json<SavedConnection>> {
    let (plugin, existing) = open(&caller, &node, id).await?;
    save(&caller, &node, &plugin, Some(&existing), form).await
}

async fn save(
    caller: &Caller,
    node: &Node,
    plugin: &Arc<Plugin>,
    existing: Option<&Configured>,
    form: ConnectionForm,
) -> Result<Json<SavedConnection>> {
    let tested = connections::test_form(node, &caller.tenant, &caller.actor, plugin, existing, form).await?;
    let mut tx = caller.permit(ManageApps)?.begin().await?;
    tested.save(node, &mut tx, &caller.actor, plugin).await?;
    tx.commit().await?;
    let (summary, authorize_url) = match tested.report {
        Some(report) => (report.summary, None),
        None => {
            (String::new(), Some(authorize::begin(node, &caller.actor, plugin.manifest(), &tested.connection).await?))
        }
    };
    Ok(Json(SavedConnection { id: tested.connection.id, summary, authorize_url }))
}

async fn open(caller: &Caller, node: &Node, id: Id) -> Result<(Arc<Plugin>, Arc<Configured>)> {
    let db = caller.permit(ManageApps)?;
    let plugin = caller.tenant.plugin(&connections::app_of(db, id).await?)?;
    Ok((plugin.clone(), connections::load(db, &node.key, plugin.manifest(), id).await?))
}

/// Remove a connection with its secrets and cursors
#[utoipa::path(delete, path = "/connections/{id}", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn remove_connection(caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    let mut tx = caller.permit(ManageApps)?.begin().await?;
    connections::remove(&mut tx, &caller.actor, id).await?;
    tx.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct TestResult {
    summary: String,
}

/// Test a connection. One that works again starts syncing again
#[utoipa::path(post, path = "/connections/{id}/test", params(("id" = Id, Path)), responses((status = OK, body = TestResult)))]
async fn test_connection(caller: Caller, node: State, Path(id): Path<Id>) -> Result<Json<TestResult>> {
    let (plugin, connection) = open(&caller, &node, id).await?;
    Ok(Json(TestResult { summary: connections::retest(&node, &caller.tenant, &plugin, &connection).await?.summary }))
}

#[derive(Deserialize, ToSchema)]
struct SyncRequest {
    /// Forget the cursors and read the backfill period again. Nothing is added twice.
    #[serde(default)]
    reset: bool,
}

/// Sync a connection now
#[utoipa::path(post, path = "/connections/{id}/sync", params(("id" = Id, Path)), request_body = SyncRequest, responses((status = NO_CONTENT, description = "Queued")))]
async fn sync_now(
    caller: Caller,
    node: State,
    Path(id): Path<Id>,
    Json(request): Json<SyncRequest>,
) -> Result<StatusCode> {
    if !open(&caller, &node, id).await?.0.manifest().is_connector() {
        return Err(Error::invalid("not_a_connector", "Only a connector syncs."));
    }
    let mut tx = caller.permit(ManageApps)?.begin().await?;
    if request.reset {
        sync::forget_cursors(&mut tx, id).await?;
        caller.actor.record(&mut tx, "connection.reset", &id.to_string(), json!({})).await?;
    }
    sync::restart(&mut tx, id).await?;
    tx.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Begin authorising a connection in the browser
#[utoipa::path(post, path = "/connections/{id}/authorize", params(("id" = Id, Path)), responses((status = OK, body = NextStep)))]
async fn authorize_connection(caller: Caller, node: State, Path(id): Path<Id>) -> Result<Json<NextStep>> {
    let (plugin, connection) = open(&caller, &node, id).await?;
    Ok(Json(NextStep {
        authorize_url: Some(authorize::begin(&node, &caller.actor, plugin.manifest(), &connection).await?),
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Callback {
    state: String,
    code: Option<String>,
    error: Option<String>,
    /// How many of the brand's host names have been tried for a session.
    hop: Option<usize>,
}

/// Where a provider sends the browser back. It goes on to the app's page, with `oauth_error` if that failed
#[utoipa::path(get, path = "/oauth/callback", params(Callback), responses((status = SEE_OTHER)))]
async fn oauth_callback(
    credential: Result<Credential>,
    node: State,
    callback: Result<Query<Callback>>,
) -> Result<Redirect> {
    let (credential, callback) = match (credential, callback) {
        (Ok(credential), callback) => (credential, callback?.0),
        (Err(refusal), Ok(Query(callback))) => return at_next_host(&node, &callback).await?.ok_or(refusal),
        (Err(refusal), Err(_)) => return Err(refusal),
    };
    let state = authorize::read_state(&node, &callback.state)?;
    let caller = Caller::within(&node, credential, |id, _| id == state.tenant).await?;
    let app_id = connections::app_of(caller.permit(ManageApps)?, state.connection).await?;
    let failure = match callback.code {
        Some(code) => match authorize::finish(&node, &caller.tenant, &caller.actor, &state, &code).await {
            Err(Error::Refused { detail, .. }) => Some(detail),
            outcome => outcome.map(|()| None)?,
        },
        None => Some(format!(
            "The provider did not authorise it: {}.",
            callback.error.as_deref().unwrap_or("it gave no reason")
        )),
    };
    let query = failure.map(|detail| format!("?oauth_error={}", encode(&detail))).unwrap_or_default();
    Ok(Redirect::to(&format!("/t/{}/apps/{app_id}{query}", encode(&caller.tenant.name))))
}

/// The provider knows only the public URL, but the session may belong to a host name of the tenant's brand.
async fn at_next_host(node: &Node, callback: &Callback) -> Result<Option<Redirect>> {
    let Ok(state) = authorize::read_state(node, &callback.state) else { return Ok(None) };
    let (tenant, hop) = (node.tenant(state.tenant).await?, callback.hop.unwrap_or(0));
    let base_url = crate::settings::base_url(&node.store.deployment()).await?;
    let Some(base) = tenant.config.brand.urls(&base_url).nth(hop) else { return Ok(None) };
    let given =
        [("state", Some(&callback.state)), ("code", callback.code.as_ref()), ("error", callback.error.as_ref())];
    let query: String =
        given.into_iter().filter_map(|(name, value)| Some(format!("&{name}={}", encode(value?)))).collect();
    Ok(Some(Redirect::to(&format!("{base}/api/v1/oauth/callback?hop={}{query}", hop + 1))))
}

#[derive(Serialize, ToSchema)]
struct Work {
    /// Scans, actions and mail that are running, or due within 25 seconds.
    waiting: i64,
}

/// How much work is under way
#[utoipa::path(get, path = "/work", responses((status = OK, body = Work)))]
async fn read_work(caller: Caller) -> Result<Json<Work>> {
    Ok(Json(Work { waiting: sync::waiting_jobs(caller.permit(ReadApps)?).await? }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AboutItem {
    /// Only those about this file or message.
    entity_id: Option<Id>,
}

#[derive(Serialize, ToSchema)]
struct WebNotifications {
    /// Up to 100 changes that services have told of and that are not yet fetched, the failing ones first.
    rows: Vec<Waiting>,
    total_rows: usize,
    /// The caller's own in the portal, unless an entity is named.
    notifications: Vec<crate::notifications::Notification>,
}

/// What services have notified Postern of, and what Postern has notified the caller of
#[utoipa::path(get, path = "/sql_queries/troubleshoot/web_notifications", params(AboutItem), responses((status = OK, body = WebNotifications)))]
async fn web_notifications(caller: Caller, Query(about): Query<AboutItem>) -> Result<Json<WebNotifications>> {
    let db = caller.permit(ManageApps)?;
    caller.tenant.config.flags.require(Flags::TROUBLESHOOTING)?;
    if let Some(id) = about.entity_id {
        crate::entities::find(db, id).await?;
    }
    let rows = hints::list(db, about.entity_id).await?;
    let notifications = match about.entity_id {
        Some(_) => Vec::new(),
        None => crate::notifications::list(db, caller.owner.id, caller.permissions()).await?.notifications,
    };
    Ok(Json(WebNotifications { total_rows: rows.len(), rows, notifications }))
}
