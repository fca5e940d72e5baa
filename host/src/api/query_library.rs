//! Saved queries and legacy policies.

use axum::{
    extract::{Multipart, multipart::MultipartRejection},
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use postern_store::{Id, TenantDb};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    extract::{Json, Path, Query},
};
use crate::{
    access::roles::Permission::{ManageQueries, ReadEntities},
    error::{Error, Result},
    node::Node,
    query::saved::{
        self, Author, CatalogOperator, Definition, SavedQuery,
        transfer::{self, QueryImport},
    },
    schedules::{self, Schedule},
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_queries, save_query))
        .route("/query/", get(list_queries).post(save_query))
        .routes(routes!(get_query, update_query, delete_query))
        .routes(routes!(export_queries))
        .routes(routes!(import_queries))
        .routes(routes!(operate_on_catalog))
}

pub fn author<'a>(node: &'a Node, caller: &'a Caller) -> Author<'a> {
    Author {
        node,
        tenant: &caller.tenant,
        actor: &caller.actor,
        owner: &caller.owner,
        permissions: caller.permissions(),
    }
}

#[derive(Deserialize, IntoParams)]
struct QueryFilter {
    /// All subtypes when left out.
    subtype: Option<String>,
    /// An entity type; all of them when left out.
    entity: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ListedQuery {
    #[serde(flatten)]
    query: SavedQuery,
    schedule: Option<Schedule>,
    /// The same as `creator`.
    #[serde(rename = "createdBy")]
    created_by: String,
}

impl ListedQuery {
    fn new(query: SavedQuery, schedule: Option<Schedule>) -> Self {
        Self { created_by: query.creator.clone(), query, schedule }
    }
}

async fn listed(db: &TenantDb, id: Id) -> Result<Json<ListedQuery>> {
    Ok(Json(ListedQuery::new(saved::find(db, id).await?, schedules::find(db, id).await?)))
}

#[derive(Serialize, ToSchema)]
struct SavedQueries {
    queries: Vec<ListedQuery>,
}

/// List the saved queries and legacy policies, by label
#[utoipa::path(get, path = "/query", params(QueryFilter), responses((status = OK, body = SavedQueries)))]
async fn list_queries(caller: Caller, Query(filter): Query<QueryFilter>) -> Result<Json<SavedQueries>> {
    let db = caller.permit(ReadEntities)?;
    let (mut queries, schedules) = (saved::list(db).await?, schedules::all(db).await?);
    let allows =
        |asked: &Option<String>, value: &str| asked.as_ref().is_none_or(|asked| asked.is_empty() || asked == value);
    queries.retain(|query| {
        allows(&filter.subtype, &query.subtype) && allows(&filter.entity, &query.selection.query_entity_type)
    });
    let with_schedule = |query: SavedQuery| {
        let schedule = schedules.iter().find(|schedule| schedule.query_id == query.id).cloned();
        ListedQuery::new(query, schedule)
    };
    Ok(Json(SavedQueries { queries: queries.into_iter().map(with_schedule).collect() }))
}

/// Save a query
#[utoipa::path(post, path = "/query", request_body = Definition, responses((status = OK, body = ListedQuery)))]
async fn save_query(caller: Caller, node: State, Json(definition): Json<Definition>) -> Result<Json<ListedQuery>> {
    let (db, author) = (caller.permit(ManageQueries)?, author(&node, &caller));
    let id = saved::create(db, &author, &definition.check(&author)?).await?;
    listed(db, id).await
}

/// Get a saved query
#[utoipa::path(get, path = "/query/{id}", params(("id" = Id, Path)), responses((status = OK, body = ListedQuery)))]
async fn get_query(caller: Caller, Path(id): Path<Id>) -> Result<Json<ListedQuery>> {
    listed(caller.permit(ReadEntities)?, id).await
}

/// Replace a saved query
#[utoipa::path(
    put, path = "/query/{id}", params(("id" = Id, Path)), request_body = Definition,
    responses((status = OK, body = ListedQuery))
)]
async fn update_query(
    caller: Caller,
    node: State,
    Path(id): Path<Id>,
    Json(definition): Json<Definition>,
) -> Result<Json<ListedQuery>> {
    let (db, author) = (caller.permit(ManageQueries)?, author(&node, &caller));
    saved::update(db, &author, id, &definition.check(&author)?).await?;
    listed(db, id).await
}

/// Delete a saved query at once, with its schedule
#[utoipa::path(delete, path = "/query/{id}", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn delete_query(caller: Caller, node: State, Path(id): Path<Id>) -> Result<StatusCode> {
    saved::remove(caller.permit(ManageQueries)?, &author(&node, &caller), id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct QueriesToExport {
    /// All of them when left out.
    #[serde(default)]
    ids: Vec<Id>,
}

/// Download definitions as a JSON file
#[utoipa::path(
    post, path = "/query/export", request_body = QueriesToExport,
    responses((status = OK, body = String, content_type = "application/json"))
)]
async fn export_queries(caller: Caller, node: State, Json(chosen): Json<QueriesToExport>) -> Result<impl IntoResponse> {
    let file = transfer::export(caller.permit(ReadEntities)?, &author(&node, &caller), &chosen.ids).await?;
    let disposition = super::downloads::attachment("queries.json");
    Ok(([(header::CONTENT_TYPE, "application/json".to_owned()), (header::CONTENT_DISPOSITION, disposition)], file))
}

#[derive(ToSchema)]
struct QueryFile {
    #[schema(value_type = String, format = Binary)]
    import: bytes::Bytes,
}

impl QueryFile {
    async fn receive(mut form: Multipart, max_mb: u64) -> Result<Self> {
        let broken = |error: axum::extract::multipart::MultipartError| match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Error::too_large(format!("A file of queries can be at most {max_mb} MB.")),
            status => Error::refused(status, "invalid_request", error.body_text()),
        };
        while let Some(field) = form.next_field().await.map_err(broken)? {
            if field.name() == Some("import") {
                return Ok(Self { import: field.bytes().await.map_err(broken)? });
            }
        }
        Err(Error::invalid("invalid_request", "The form has no field named import."))
    }
}

/// Add a file's queries and legacy policies, and name those that fail
#[utoipa::path(
    post, path = "/query/import", request_body(content = QueryFile, content_type = "multipart/form-data"),
    responses((status = OK, body = QueryImport))
)]
async fn import_queries(
    caller: Caller,
    node: State,
    form: std::result::Result<Multipart, MultipartRejection>,
) -> Result<Json<QueryImport>> {
    let db = caller.permit(ManageQueries)?;
    let form =
        form.map_err(|rejection| Error::refused(rejection.status(), "invalid_request", rejection.body_text()))?;
    let file = QueryFile::receive(form, node.limits.max_json_mb).await?;
    transfer::import(db, &author(&node, &caller), &file.import).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
struct CatalogOperation {
    operator: CatalogOperator,
    /// The ids of saved queries or legacy policies.
    policies_ids: Vec<Id>,
}

/// Pause, resume or mark for deletion several saved queries or legacy policies
#[utoipa::path(
    put, path = "/policies/policy_catalog/operation", request_body = CatalogOperation, responses((status = NO_CONTENT))
)]
async fn operate_on_catalog(caller: Caller, node: State, Json(asked): Json<CatalogOperation>) -> Result<StatusCode> {
    saved::operate(caller.permit(ManageQueries)?, &author(&node, &caller), asked.operator, &asked.policies_ids).await?;
    Ok(StatusCode::NO_CONTENT)
}
