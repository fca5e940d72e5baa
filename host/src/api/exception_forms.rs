//! What the form for a new exception asks: its choices, its values from one entity, and what it would have matched.

use postern_registry::{ExceptionList, ValueKind};
use postern_store::{Id, sql};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes,
    caller::Caller,
    disclosure,
    exceptions::ToolPath,
    extract::{Json, Path, Query},
    profiles::{ANY_APP, OfEntity, checked},
};
use crate::{
    access::roles::Permission::{ReadContent, ReadEntities, ReadExceptions},
    entities::EntityType,
    error::{Error, Result},
    exceptions::{
        self, Draft, LinkVariant, Rule, Source,
        preview::{self, ALL_TIME, DEFAULT_PERIOD, PERIODS, Preview},
        suggest::Suggestion,
    },
    scan::Verdict,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(exception_search))
        .routes(routes!(exception_count))
        .routes(routes!(combo_options))
        .routes(routes!(allow_options))
        .routes(routes!(block_options))
        .routes(routes!(exceptions_status))
}

#[derive(Deserialize, ToSchema)]
struct ExceptionSearch {
    #[serde(flatten)]
    draft: Draft,
    /// How far back to look: one of `combo_options`' periods, and 6M when left out.
    date_received: Option<String>,
    /// From 0.
    #[serde(default)]
    page: usize,
}

async fn search(caller: &Caller, tool: &str, request: ExceptionSearch) -> Result<Preview> {
    caller.permit(ReadExceptions)?;
    let (exception, kind) = exceptions::check(&caller.tenant, tool, &request.draft, Source::Scanned)?;
    // Which mail has a link tells what is in its body.
    let rule = request.draft.exception_payload.rule.as_ref();
    let link = rule.and_then(|rule| rule.link.as_ref());
    if let Some(link) = link.or((kind.value_kind == ValueKind::Url).then_some(&request.draft.exception_str)) {
        let details = serde_json::json!({ "link": link });
        caller.actor.record_alone(caller.permit(ReadContent)?, "content.searched", "email", details).await?;
    }
    preview::run(
        caller.permit(ReadEntities)?,
        &exception,
        kind.value_kind,
        request.date_received.as_deref().unwrap_or(DEFAULT_PERIOD),
        request.page,
    )
    .await
}

/// A page of the past mail that a draft would match
#[utoipa::path(post, path = "/{tool}/exception_search", params(ToolPath), request_body = ExceptionSearch, responses((status = OK, body = Preview)))]
async fn exception_search(
    caller: Caller,
    Path(at): Path<ToolPath>,
    Json(request): Json<ExceptionSearch>,
) -> Result<Json<Preview>> {
    search(&caller, &at.tool, request).await.map(Json)
}

/// The same, with its counts and no rows
#[utoipa::path(post, path = "/{tool}/exception_search2", params(ToolPath), request_body = ExceptionSearch, responses((status = OK, body = Preview)))]
async fn exception_count(
    caller: Caller,
    Path(at): Path<ToolPath>,
    Json(request): Json<ExceptionSearch>,
) -> Result<Json<Preview>> {
    Ok(Json(Preview { rows: Vec::new(), ..search(&caller, &at.tool, request).await? }))
}

#[derive(Serialize, ToSchema)]
struct ComboOptions {
    periods: Vec<&'static str>,
    default_period: &'static str,
    /// What a block-list entry can give.
    verdicts: Vec<Verdict>,
    variants: &'static [LinkVariant],
    /// The commonest among recent mail.
    sender_domains: Vec<String>,
}

/// The form's choices
#[utoipa::path(post, path = "/{tool}/combo_options", params(ToolPath), responses((status = OK, body = ComboOptions)))]
async fn combo_options(caller: Caller, Path(at): Path<ToolPath>) -> Result<Json<ComboOptions>> {
    let db = caller.permit(ReadExceptions)?;
    let mut verdicts: Vec<Verdict> = caller
        .tenant
        .tool(&at.tool)?
        .verdicts
        .values()
        .map(|&verdict| verdict.into())
        .filter(|verdict| *verdict >= Verdict::Spam)
        .collect();
    verdicts.sort_by(|a, b| b.cmp(a));
    verdicts.dedup();
    let text = "SELECT from_domain FROM (SELECT from_domain FROM emails WHERE tenant_id = $tenant ORDER BY id DESC LIMIT 5000) recent
                WHERE from_domain <> '' GROUP BY from_domain ORDER BY COUNT(*) DESC, from_domain LIMIT 50";
    let periods = PERIODS.iter().map(|(name, _)| *name).chain([ALL_TIME]).collect();
    Ok(Json(ComboOptions {
        periods,
        default_period: DEFAULT_PERIOD,
        verdicts,
        variants: LinkVariant::ALL,
        sender_domains: if caller.holds(ReadEntities) { db.column(sql!(text)).await? } else { Vec::new() },
    }))
}

#[derive(Serialize, ToSchema)]
struct FilledForm {
    /// The narrowest useful exception.
    draft: Draft,
    /// Every field that a rule could take from this entity.
    values: Rule,
    date_received: &'static str,
}

async fn filled(
    caller: &Caller,
    (tool, entity_type, id): (String, EntityType, Id),
    list: ExceptionList,
) -> Result<Json<FilledForm>> {
    let db = caller.permit(ReadExceptions).and(caller.permit(ReadEntities))?;
    let values = disclosure::values(caller, checked(db, ANY_APP, entity_type, id).await?).await?;
    let tool = caller.tenant.tool(&tool)?;
    let suggested = values
        .shown_suggestions(&caller.tenant, tool)
        .into_iter()
        .map(|suggestion| suggestion.draft)
        .find(|draft| draft.list == Some(list));
    let empty_rule = || {
        crate::exceptions::types(tool, &caller.tenant.config.flags)
            .into_iter()
            .find(|kind| kind.value_kind == ValueKind::Rule)
            .map(|kind| Draft::new(&kind.id, list, ""))
    };
    let draft = suggested.or_else(empty_rule).ok_or_else(|| {
        Error::invalid("unknown_exception_type", format!("{} has no such exception for this entity.", tool.label))
    })?;
    Ok(Json(FilledForm { draft, values: values.rule, date_received: DEFAULT_PERIOD }))
}

/// The allow-list form, filled in from one entity
#[utoipa::path(
    get, path = "/{tool}/exception/options/{type}/{id}", params(ToolPath, super::entities::EntityPath),
    responses((status = OK, body = FilledForm))
)]
async fn allow_options(caller: Caller, Path(at): Path<(String, EntityType, Id)>) -> Result<Json<FilledForm>> {
    filled(&caller, at, ExceptionList::Allow).await
}

/// The block-list form, filled in from one entity
#[utoipa::path(
    get, path = "/{tool}/blacklist/options/{type}/{id}", params(ToolPath, super::entities::EntityPath),
    responses((status = OK, body = FilledForm))
)]
async fn block_options(caller: Caller, Path(at): Path<(String, EntityType, Id)>) -> Result<Json<FilledForm>> {
    filled(&caller, at, ExceptionList::Block).await
}

#[derive(Serialize, ToSchema)]
struct ExceptionsStatus {
    rows: Vec<Suggestion>,
}

/// The exceptions that can be made from an entity in one click, and which of them exist
#[utoipa::path(get, path = "/sql_queries/common/sectool_exceptions_status", params(OfEntity), responses((status = OK, body = ExceptionsStatus)))]
async fn exceptions_status(caller: Caller, Query(of): Query<OfEntity>) -> Result<Json<ExceptionsStatus>> {
    caller.permit(ReadExceptions)?;
    let values = disclosure::values(&caller, of.entity_id).await?;
    Ok(Json(ExceptionsStatus {
        rows: caller.tenant.tools().flat_map(|(_, tool)| values.shown_suggestions(&caller.tenant, tool)).collect(),
    }))
}
