//! The evidence behind a verdict, from several sides.

use std::collections::HashMap;

use postern_plugin_sdk::{Finding, Link, LinkSource};
use postern_store::{Id, TenantDb};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes,
    caller::Caller,
    disclosure,
    extract::{Json, Query},
    profiles::OfEntity,
};
use crate::{
    access::roles::Permission::{ReadContent, ReadEntities},
    entities::{
        self, EntityType,
        file::{self, FileProfile},
    },
    error::{Error, Result},
    safeguards::clicks,
    scan::{
        Facts, FindingSchema, Verdict,
        links::{key, keys_named_by},
        record::{self, StoredResult},
        summary::{self, ToolStatus, ToolSummary},
    },
};

const MAX_FILES: usize = 200;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(sec_entities))
        .routes(routes!(widget_list))
        .routes(routes!(findings))
        .routes(routes!(links))
        .routes(routes!(attachments_preview))
        .routes(routes!(attachments_indications))
}

async fn current(caller: &Caller, db: &TenantDb, id: Id) -> Result<Vec<StoredResult>> {
    Ok(record::relabelled(&caller.tenant, record::current(db, entities::find(db, id).await?.id).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct StackFilter {
    /// True for an email's attachments only; false for the entity without them. Both when left out.
    is_attachment: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct SecurityStack {
    /// The worst first.
    tools: Vec<ToolSummary>,
    /// What is pending or was not scanned, each with its reason.
    unfinished: Vec<StoredResult>,
}

/// One status for each tool that looked at an entity
#[utoipa::path(get, path = "/apps/sec_entities", params(OfEntity, StackFilter), responses((status = OK, body = SecurityStack)))]
async fn sec_entities(
    caller: Caller,
    Query(of): Query<OfEntity>,
    Query(filter): Query<StackFilter>,
) -> Result<Json<SecurityStack>> {
    let db = caller.permit(ReadEntities)?;
    let is_email = entities::find(db, of.entity_id).await?.entity_type == EntityType::Email;
    let mut results = record::relabelled(&caller.tenant, record::current(db, of.entity_id).await?);
    results.retain(|stored| {
        filter.is_attachment.is_none_or(|wanted| !is_email || wanted == (stored.entity_id != of.entity_id))
    });
    let mut tools = summary::by_tool(&results);
    if is_email && clicks::none_got_through(db, of.entity_id).await? {
        let is_about_links = |one: &ToolSummary| caller.tenant.tool(&one.tool).is_ok_and(|tool| tool.judges_clicks);
        for tool in tools.iter_mut().filter(|one| one.status == ToolStatus::Found && is_about_links(one)) {
            tool.status = ToolStatus::FoundNoClick;
        }
    }
    results.retain(|stored| !summary::is_finished(stored));
    Ok(Json(SecurityStack { tools, unfinished: disclosure::results(&caller, of.entity_id, results).await? }))
}

#[derive(Serialize, ToSchema)]
struct PlacedFinding {
    tool: String,
    tool_label: String,
    entity_id: Id,
    entity_name: Option<String>,
    /// The path inside that entity, if it is about a packed file.
    part: String,
    #[serde(flatten)]
    #[schema(value_type = FindingSchema)]
    finding: Finding,
}

/// The most severe first.
fn placed(results: Vec<StoredResult>) -> Vec<PlacedFinding> {
    let mut all = Vec::new();
    for StoredResult { entity_id, entity_name, result, .. } in results {
        let place = |finding| {
            let (tool, tool_label, part) = (result.tool.clone(), result.tool_label.clone(), result.part.clone());
            PlacedFinding { tool, tool_label, entity_id, entity_name: entity_name.clone(), part, finding }
        };
        all.extend(result.findings.iter().cloned().map(place));
    }
    all.sort_by_key(|placed| std::cmp::Reverse(placed.finding.severity));
    all
}

#[derive(Serialize, ToSchema)]
struct WidgetList {
    /// The tools that have findings.
    widgets: Vec<Widget>,
    /// SPF, DKIM and DMARC, as the SDK's `Authentication`.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    authentication: Option<postern_plugin_sdk::Authentication>,
    link_count: usize,
}

#[derive(Serialize, ToSchema)]
struct Widget {
    tool: String,
    label: String,
    verdict: Verdict,
    finding_count: usize,
}

/// Which groups of evidence an entity has
#[utoipa::path(get, path = "/sp_findings/get_sp_widget_list", params(OfEntity), responses((status = OK, body = WidgetList)))]
async fn widget_list(caller: Caller, Query(of): Query<OfEntity>) -> Result<Json<WidgetList>> {
    let db = caller.permit(ReadEntities)?;
    let (results, facts) = (current(&caller, db, of.entity_id).await?, Facts::read(db, of.entity_id).await?);
    let widgets = summary::by_tool(&results).into_iter().map(|summary| {
        let finding_count = results
            .iter()
            .filter(|stored| stored.result.tool == summary.tool)
            .map(|stored| stored.result.findings.len())
            .sum();
        Widget { tool: summary.tool, label: summary.label, verdict: summary.verdict, finding_count }
    });
    let widgets = widgets.filter(|widget| widget.finding_count > 0).collect();
    Ok(Json(WidgetList { widgets, authentication: facts.authentication, link_count: facts.links.len() }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OfTool {
    tool: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct FindingList {
    findings: Vec<PlacedFinding>,
}

/// An entity's current findings, the most severe first. Their evidence needs `content.read`
#[utoipa::path(get, path = "/sp_findings/get_sp_findings", params(OfEntity, OfTool), responses((status = OK, body = FindingList)))]
async fn findings(caller: Caller, Query(of): Query<OfEntity>, Query(only): Query<OfTool>) -> Result<Json<FindingList>> {
    let results = current(&caller, caller.permit(ReadEntities)?, of.entity_id).await?;
    let mut findings = placed(disclosure::results(&caller, of.entity_id, results).await?);
    findings.retain(|placed| only.tool.as_ref().is_none_or(|tool| *tool == placed.tool));
    Ok(Json(FindingList { findings }))
}

#[derive(Serialize, ToSchema)]
pub struct LinkRow {
    url: String,
    text: String,
    /// `text`, `html`, `document` or `qr_code`.
    #[schema(value_type = String)]
    source: LinkSource,
    /// The attachment that it is in.
    file: Option<String>,
    /// The sentences of the findings whose evidence names it.
    findings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct LinkList {
    /// Up to 500.
    links: Vec<LinkRow>,
}

/// An entity's links, with what was found about each
#[utoipa::path(get, path = "/sp_findings/get_sp_link_bulk", params(OfEntity), responses((status = OK, body = LinkList)))]
async fn links(caller: Caller, Query(of): Query<OfEntity>) -> Result<Json<LinkList>> {
    let kept = Facts::read(caller.permit(ReadContent)?, of.entity_id).await?.links;
    Ok(Json(LinkList { links: link_rows(&caller, &of, kept).await? }))
}

/// Puts each link beside its findings, and audits the reading.
pub async fn link_rows(caller: &Caller, of: &OfEntity, found: Vec<Link>) -> Result<Vec<LinkRow>> {
    let db = caller.permit(ReadContent)?;
    let mut summaries = HashMap::<String, Vec<String>>::new();
    for PlacedFinding { finding, .. } in placed(current(caller, db, of.entity_id).await?) {
        for named in keys_named_by(&finding) {
            summaries.entry(named).or_default().push(finding.summary.clone());
        }
    }
    let rows = found.into_iter().map(|link| LinkRow {
        findings: summaries.get(&key(&link.url)).cloned().unwrap_or_default(),
        url: link.url,
        text: link.text,
        source: link.source,
        file: link.file,
    });
    let links = rows.collect();
    caller
        .actor
        .record_alone(db, "content.read", &of.entity_id.to_string(), serde_json::json!({ "part": "links" }))
        .await?;
    Ok(links)
}

#[derive(Serialize, ToSchema)]
struct AttachmentPreview {
    file: FileProfile,
    /// Its type by its content.
    kind: Option<String>,
    /// The paths of up to 500 files inside it.
    contents: Vec<String>,
    macro_hashes: Vec<String>,
    link_count: usize,
}

#[derive(Serialize, ToSchema)]
struct AttachmentPreviews {
    attachments: Vec<AttachmentPreview>,
}

/// What unpacking found in an email's first 200 attachments, or in one file
#[utoipa::path(get, path = "/sp_findings/get_sp_attachments_preview", params(OfEntity), responses((status = OK, body = AttachmentPreviews)))]
async fn attachments_preview(caller: Caller, Query(of): Query<OfEntity>) -> Result<Json<AttachmentPreviews>> {
    let (db, flags) = (caller.permit(ReadContent)?, &caller.tenant.config.flags);
    let files = match entities::find(db, of.entity_id).await?.entity_type {
        EntityType::Email => file::attachments(db, flags, of.entity_id).await?,
        EntityType::File => vec![file::profile(db, flags, of.entity_id).await?],
        EntityType::Message => Vec::new(),
    };
    let mut attachments = Vec::new();
    for file in files.into_iter().take(MAX_FILES) {
        let Facts { kind, contents, macro_hashes, links, .. } = Facts::read(db, file.entity_id).await?;
        attachments.push(AttachmentPreview { file, kind, contents, macro_hashes, link_count: links.len() });
    }
    if !attachments.is_empty() {
        disclosure::record_reading(&caller, db, of.entity_id, "attachments").await?;
    }
    Ok(Json(AttachmentPreviews { attachments }))
}

#[derive(Deserialize, ToSchema)]
struct OfFiles {
    /// Up to 200 files, or emails for all of their attachments.
    entity_ids: Vec<Id>,
}

/// The findings about files
#[utoipa::path(post, path = "/sp_findings/get_sp_attachments_indications", request_body = OfFiles, responses((status = OK, body = FindingList)))]
async fn attachments_indications(caller: Caller, Json(of): Json<OfFiles>) -> Result<Json<FindingList>> {
    let db = caller.permit(ReadEntities)?;
    if of.entity_ids.len() > MAX_FILES {
        return Err(Error::too_large(format!("At most {MAX_FILES} entities can be asked about at once.")));
    }
    let mut results = Vec::new();
    for id in of.entity_ids {
        let mut of_files = current(&caller, db, id).await?;
        of_files.retain(|stored| stored.entity_type == EntityType::File);
        results.extend(disclosure::results(&caller, id, of_files).await?);
    }
    Ok(Json(FindingList { findings: placed(results) }))
}
