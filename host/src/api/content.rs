//! What a message says, read from its original bytes. Every read is audited.

use axum::{
    http::header,
    response::{Html, IntoResponse},
};
use postern_mail::{Message, preview};
use postern_store::Id;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    extract::{Json, Path},
    profiles::{ANY_APP, checked},
};
use crate::{
    access::{letters, roles::Permission},
    entities::{self, EntityType},
    error::{Error, Result},
    node::Node,
    scan::Subject,
};

/// The only path that the shell may frame.
pub const PREVIEW_PATH: &str = "/api/v1/preview/";

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(email_preview))
        .routes(routes!(email_headers))
        .routes(routes!(email_body))
        .routes(routes!(message_body))
}

/// An email's body as a sanitised page for a sandboxed frame
#[utoipa::path(
    get, path = "/preview/{id}",
    params(("id" = Id, Path), ("tenant" = Option<String>, Query, description = "In place of the X-Postern-Tenant header")),
    responses((status = OK, body = String, content_type = "text/html"))
)]
async fn email_preview(caller: Caller, node: State, Path(id): Path<Id>) -> Result<impl IntoResponse> {
    let message = read(&caller, &node, ANY_APP, id, "body").await?;
    let page = tokio::task::spawn_blocking(move || preview::page(&message)).await?;
    Ok(([(header::CONTENT_SECURITY_POLICY, preview::CONTENT_SECURITY_POLICY)], Html(page)))
}

#[derive(Serialize, ToSchema)]
struct HeaderLine {
    name: String,
    value: String,
}

#[derive(Serialize, ToSchema)]
struct HeaderList {
    headers: Vec<HeaderLine>,
}

/// An email's header lines, in order and unfolded
#[utoipa::path(
    get, path = "/mta/email_headers/{app}/{id}",
    params(("app" = String, Path, description = "The email's source, or `common` for any"), ("id" = Id, Path)),
    responses((status = OK, body = HeaderList))
)]
async fn email_headers(caller: Caller, node: State, Path((app, id)): Path<(String, Id)>) -> Result<Json<HeaderList>> {
    let lines = read(&caller, &node, &app, id, "headers").await?.headers.into_iter();
    Ok(Json(HeaderList { headers: lines.map(|line| HeaderLine { name: line.name, value: line.value }).collect() }))
}

#[derive(Serialize, ToSchema)]
struct EmailBody {
    /// The start of the text, without markup.
    text: String,
    /// The sanitised page that `/preview` serves.
    html: String,
}

/// An email's body as text and as sanitised HTML
#[utoipa::path(
    get, path = "/mta/email_body/{app}/{id}",
    params(("app" = String, Path, description = "The email's source, or `common` for any"), ("id" = Id, Path)),
    responses((status = OK, body = EmailBody))
)]
async fn email_body(caller: Caller, node: State, Path((app, id)): Path<(String, Id)>) -> Result<Json<EmailBody>> {
    let message = read(&caller, &node, &app, id, "body").await?;
    let render = move || EmailBody { text: preview::plain_text(&message).into_owned(), html: preview::page(&message) };
    Ok(Json(tokio::task::spawn_blocking(render).await?))
}

/// An email's body, whatever its source
#[utoipa::path(get, path = "/entity/mta_email/{id}/message_body", params(("id" = Id, Path)), responses((status = OK, body = EmailBody)))]
async fn message_body(caller: Caller, node: State, Path(id): Path<Id>) -> Result<Json<EmailBody>> {
    email_body(caller, node, Path((ANY_APP.into(), id))).await
}

async fn read(caller: &Caller, node: &Node, app: &str, id: Id, part: &str) -> Result<Message> {
    let db = caller.permit(Permission::ReadContent)?;
    let Subject::Email(message) =
        entities::read_subject(db, checked(db, app, EntityType::Email, id).await?, node.limits).await?
    else {
        return Err(Error::not_found("email"));
    };
    letters::void_links(&db.deployment(), &message).await?;
    caller.actor.record_alone(db, "content.read", &id.to_string(), json!({ "part": part })).await?;
    Ok(*message)
}
