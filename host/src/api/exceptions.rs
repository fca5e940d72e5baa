//! Exceptions: their types, the lists themselves, CSV, and making one from a file.

use axum::{
    body::Bytes,
    extract::rejection::BytesRejection,
    http::{StatusCode, header},
    response::IntoResponse,
};
use postern_registry::{ExceptionList, ValueKind};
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
    access::roles::Permission::{ManageExceptions, ReadEntities, ReadExceptions},
    error::{Error, Result},
    exceptions::{
        self, Draft, Exception, Source,
        csv::{self, CsvReport, Defaults},
        suggest::Values,
    },
};

const MAX_FILES: usize = 1000;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(exception_types))
        .routes(routes!(list_exceptions, create_exception))
        .routes(routes!(annotate_exception, remove_exception))
        .routes(routes!(export_exceptions))
        .routes(routes!(import_exceptions))
        .routes(routes!(allow_files))
        .routes(routes!(allow_hash))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ToolPath {
    /// An enabled tool's id.
    pub tool: String,
}

#[derive(Serialize, ToSchema)]
struct ToolExceptionTypes {
    tool: String,
    label: String,
    accepts_md5: bool,
    accepts_sha256: bool,
    types: Vec<ExceptionTypeInfo>,
}

#[derive(Serialize, ToSchema)]
struct ExceptionTypeInfo {
    id: String,
    label: String,
    lists: Vec<ExceptionList>,
    value_kind: ValueKind,
}

#[derive(Serialize, ToSchema)]
struct ExceptionTypeList {
    tools: Vec<ToolExceptionTypes>,
}

/// The enabled tools that have exceptions, with the types that the tenant's flags leave them
#[utoipa::path(get, path = "/exception_types", responses((status = OK, body = ExceptionTypeList)))]
async fn exception_types(caller: Caller) -> Result<Json<ExceptionTypeList>> {
    caller.permit(ReadExceptions)?;
    let flags = &caller.tenant.config.flags;
    let tools = caller.tenant.tools().map(|(_, tool)| {
        let (accepts_md5, accepts_sha256) = exceptions::accepted_hashes(flags, tool);
        let kinds = exceptions::types(tool, flags).into_iter().cloned();
        let types = kinds
            .map(|kind| ExceptionTypeInfo {
                id: kind.id,
                label: kind.label,
                lists: kind.lists,
                value_kind: kind.value_kind,
            })
            .collect();
        ToolExceptionTypes { tool: tool.id.clone(), label: tool.label.clone(), accepts_md5, accepts_sha256, types }
    });
    Ok(Json(ExceptionTypeList { tools: tools.filter(|tool| !tool.types.is_empty()).collect() }))
}

#[derive(Serialize, ToSchema)]
struct Exceptions {
    /// Newest first, expired ones too.
    exceptions: Vec<Exception>,
}

async fn of_tool(caller: &Caller, tool: &str) -> Result<Vec<Exception>> {
    let all = exceptions::list(caller.permit(ReadExceptions)?).await?;
    Ok(all.into_iter().filter(|one| one.tool == tool && !exceptions::is_turned_off(&caller.tenant, one)).collect())
}

/// List a tool's exceptions
#[utoipa::path(get, path = "/tools/{tool}/exceptions", params(ToolPath), responses((status = OK, body = Exceptions)))]
async fn list_exceptions(caller: Caller, Path(at): Path<ToolPath>) -> Result<Json<Exceptions>> {
    Ok(Json(Exceptions { exceptions: of_tool(&caller, &at.tool).await? }))
}

#[derive(Deserialize, ToSchema)]
struct NewException {
    #[serde(flatten)]
    draft: Draft,
    /// The file that a macro's hash, or a hash that is not shown, was picked from.
    entity_id: Option<Id>,
}

#[derive(Serialize, ToSchema)]
struct SavedExceptions {
    ids: Vec<Id>,
}

/// Add an exception. It applies to later scans and rescans
#[utoipa::path(post, path = "/tools/{tool}/exceptions", params(ToolPath), request_body = NewException, responses((status = OK, body = SavedExceptions)))]
async fn create_exception(
    caller: Caller,
    Path(at): Path<ToolPath>,
    Json(mut new): Json<NewException>,
) -> Result<Json<SavedExceptions>> {
    let db = caller.permit(ManageExceptions)?;
    let is_picked = match new.entity_id {
        Some(id) => {
            let values = Values::read(db, id).await?;
            values.fill_hidden_hash(&caller.tenant, caller.tenant.tool(&at.tool)?, &mut new.draft);
            values.macro_hashes.contains(&new.draft.exception_str)
        }
        None => false,
    };
    save(&caller, vec![(at.tool, new.draft)], if is_picked { Source::Scanned } else { Source::Typed }).await
}

async fn save(caller: &Caller, drafts: Vec<(String, Draft)>, source: Source) -> Result<Json<SavedExceptions>> {
    let (mut tx, mut ids) = (caller.permit(ManageExceptions)?.begin().await?, Vec::new());
    for (tool, draft) in &drafts {
        ids.push(exceptions::save(&mut tx, &caller.tenant, &caller.actor, tool, draft, source).await?.0);
    }
    tx.commit().await?;
    Ok(Json(SavedExceptions { ids }))
}

#[derive(Deserialize, ToSchema)]
struct Annotation {
    comment: String,
    expires_at: Option<Time>,
}

/// Change an exception's comment and expiry
#[utoipa::path(put, path = "/exceptions/{id}", params(("id" = Id, Path)), request_body = Annotation, responses((status = NO_CONTENT)))]
async fn annotate_exception(caller: Caller, Path(id): Path<Id>, Json(new): Json<Annotation>) -> Result<StatusCode> {
    exceptions::annotate(caller.permit(ManageExceptions)?, &caller.actor, id, &new.comment, new.expires_at).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove an exception
#[utoipa::path(delete, path = "/exceptions/{id}", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn remove_exception(caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    exceptions::remove(caller.permit(ManageExceptions)?, &caller.actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A tool's exceptions as CSV
#[utoipa::path(
    get, path = "/tools/{tool}/exceptions/export",
    params(ToolPath, ("tenant" = Option<String>, Query, description = "In place of the X-Postern-Tenant header")),
    responses((status = OK, body = String, content_type = "text/csv"))
)]
async fn export_exceptions(caller: Caller, Path(at): Path<ToolPath>) -> Result<impl IntoResponse> {
    let bytes = csv::export(&of_tool(&caller, &at.tool).await?)?;
    let disposition = super::downloads::attachment(&format!("{}-exceptions.csv", at.tool));
    Ok((
        [(header::CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()), (header::CONTENT_DISPOSITION, disposition)],
        bytes,
    ))
}

/// Add a CSV file's good rows to a tool's exceptions, and name its bad ones
#[utoipa::path(
    post, path = "/tools/{tool}/exceptions/import", params(ToolPath, Defaults),
    request_body(content = String, content_type = "application/octet-stream"), responses((status = OK, body = CsvReport))
)]
async fn import_exceptions(
    caller: Caller,
    node: State,
    Path(at): Path<ToolPath>,
    Query(defaults): Query<Defaults>,
    body: std::result::Result<Bytes, BytesRejection>,
) -> Result<Json<CsvReport>> {
    let db = caller.permit(ManageExceptions)?;
    caller.tenant.tool(&at.tool)?;
    let bytes =
        body.map_err(|_| Error::too_large(format!("The file can be at most {} MB.", node.limits.max_json_mb)))?;
    csv::import(db, &caller.tenant, &caller.actor, &at.tool, &bytes, &defaults).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
struct FilesToAllow {
    files: Vec<FileToAllow>,
    #[serde(default)]
    comment: String,
}

#[derive(Deserialize, ToSchema)]
struct FileToAllow {
    entity_id: Id,
    /// The tool's id.
    sec_type: String,
}

/// Allow files by their hashes, each for one tool
#[utoipa::path(post, path = "/sectool_exception", request_body = FilesToAllow, responses((status = OK, body = SavedExceptions)))]
async fn allow_files(caller: Caller, Json(request): Json<FilesToAllow>) -> Result<Json<SavedExceptions>> {
    caller.permit(ManageExceptions)?;
    if request.files.len() > MAX_FILES {
        return Err(Error::too_large(format!("At most {MAX_FILES} files can be allowed at once.")));
    }
    let mut drafts = Vec::new();
    for file in request.files {
        let draft = hash_draft(&caller, &file.sec_type, file.entity_id).await?;
        drafts.push((file.sec_type, Draft { comment: request.comment.clone(), ..draft }));
    }
    save(&caller, drafts, Source::Scanned).await
}

#[derive(Deserialize, ToSchema)]
struct HashToAllow {
    /// The tool's id.
    sec_entity_type: String,
    /// `hash` when left out.
    exception_type: Option<String>,
    /// When empty, the hash of `entity_id`.
    #[serde(default)]
    exception_str: String,
    entity_id: Option<Id>,
    /// Kept in the comment. The author is always whoever calls.
    created_by_email: Option<String>,
}

/// Allow one hash for one tool
#[utoipa::path(post, path = "/external_sectool/exception", request_body = HashToAllow, responses((status = OK, body = SavedExceptions)))]
async fn allow_hash(caller: Caller, Json(request): Json<HashToAllow>) -> Result<Json<SavedExceptions>> {
    caller.permit(ManageExceptions)?;
    let mut draft = match request.entity_id {
        Some(id) if request.exception_str.trim().is_empty() => {
            hash_draft(&caller, &request.sec_entity_type, id).await?
        }
        _ => Draft::new(
            request.exception_type.as_deref().unwrap_or("hash"),
            ExceptionList::Allow,
            &request.exception_str,
        ),
    };
    draft.comment = request.created_by_email.map(|email| format!("For {email}")).unwrap_or_default();
    save(&caller, vec![(request.sec_entity_type, draft)], Source::Typed).await
}

async fn hash_draft(caller: &Caller, tool: &str, file: Id) -> Result<Draft> {
    let values = Values::read(caller.permit(ReadEntities)?, file).await?;
    let tool = caller.tenant.tool(tool)?;
    let is_hash = |draft: &Draft| {
        tool.exception_types.iter().any(|kind| kind.id == draft.exception_type && kind.value_kind == ValueKind::Hash)
    };
    let mut drafts = values.suggestions(&caller.tenant, tool).into_iter().map(|suggestion| suggestion.draft);
    let draft = drafts.find(|draft| is_hash(draft) && draft.list == Some(ExceptionList::Allow));
    draft.ok_or_else(|| {
        Error::invalid("unknown_exception_type", format!("{} cannot allow this entity by its hash.", tool.label))
    })
}
