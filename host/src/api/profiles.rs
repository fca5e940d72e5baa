//! The parts of email and file profiles. `{app}` is the entity's source, or `common` for any.

use postern_store::{Id, TenantDb};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    disclosure,
    extract::{Json, Path, Query},
};
use crate::{
    access::roles::Permission::ReadEntities,
    entities::{
        self, EntityType,
        email::{self, ConversationEntry, EmailProfile},
        file::{self, FileProfile},
    },
    error::{Error, Result},
    protection::{
        copies::{self, EmailCopy},
        profile::is_split,
    },
    scan::{
        Verdict,
        correction::Correction,
        record::{self, StoredResult},
    },
};

pub const ANY_APP: &str = "common";

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(email_profile))
        .routes(routes!(file_profile))
        .routes(routes!(email_recipients))
        .routes(routes!(splitted_emails))
        .routes(routes!(email_attachments))
        .routes(routes!(email_conversation))
        .routes(routes!(scan_details))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct InApp {
    /// The entity's source, or `common` for any.
    pub app: String,
}

impl InApp {
    pub fn only(&self) -> Option<&str> {
        Some(self.app.as_str()).filter(|app| *app != ANY_APP)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfEntity {
    pub entity_id: Id,
}

#[derive(Deserialize, IntoParams)]
struct OfEmail {
    #[serde(alias = "entity_id")]
    email_id: Id,
}

#[derive(Serialize, ToSchema)]
pub struct Rows<T> {
    rows: Vec<T>,
    total_rows: usize,
}

pub fn rows<T>(rows: Vec<T>) -> Json<Rows<T>> {
    Json(Rows { total_rows: rows.len(), rows })
}

/// Gives the id back if it names such an entity of that app.
pub async fn checked(db: &TenantDb, app: &str, entity_type: EntityType, id: Id) -> Result<Id> {
    let entity = entities::find(db, id).await?;
    let is_match = entity.entity_type == entity_type && (app == ANY_APP || app == entity.app_id);
    if is_match { Ok(id) } else { Err(Error::not_found("entity")) }
}

/// An email's profile
#[utoipa::path(get, path = "/sql_queries/{app}/entity/email", params(InApp, OfEntity), responses((status = OK, body = EmailProfile)))]
async fn email_profile(
    caller: Caller,
    node: State,
    Path(at): Path<InApp>,
    Query(of): Query<OfEntity>,
) -> Result<Json<EmailProfile>> {
    let db = caller.permit(ReadEntities)?;
    let mut profile = email::profile(db, checked(db, &at.app, EntityType::Email, of.entity_id).await?).await?;
    profile.training = crate::tenants::training::field(&node, &caller.tenant, profile.id).await?;
    Ok(Json(profile.shown_under(&caller.tenant.config.flags)))
}

/// A file's profile
#[utoipa::path(get, path = "/sql_queries/{app}/entity/file", params(InApp, OfEntity), responses((status = OK, body = FileProfile)))]
async fn file_profile(caller: Caller, Path(at): Path<InApp>, Query(of): Query<OfEntity>) -> Result<Json<FileProfile>> {
    let db = caller.permit(ReadEntities)?;
    file::profile(db, &caller.tenant.config.flags, checked(db, &at.app, EntityType::File, of.entity_id).await?)
        .await
        .map(Json)
}

/// An email's copies, one for each recipient
#[utoipa::path(get, path = "/sql_queries/{app}/email_recipients", params(InApp, OfEmail), responses((status = OK, body = inline(Rows<EmailCopy>))))]
async fn email_recipients(
    caller: Caller,
    Path(at): Path<InApp>,
    Query(of): Query<OfEmail>,
) -> Result<Json<Rows<EmailCopy>>> {
    let db = caller.permit(ReadEntities)?;
    copies::read(db, checked(db, &at.app, EntityType::Email, of.email_id).await?).await.map(rows)
}

/// An email's copies if they were treated differently, and otherwise none
#[utoipa::path(get, path = "/sql_queries/{app}/splitted_emails", params(InApp, OfEmail), responses((status = OK, body = inline(Rows<EmailCopy>))))]
async fn splitted_emails(
    caller: Caller,
    Path(at): Path<InApp>,
    Query(of): Query<OfEmail>,
) -> Result<Json<Rows<EmailCopy>>> {
    let db = caller.permit(ReadEntities)?;
    let copies = copies::read(db, checked(db, &at.app, EntityType::Email, of.email_id).await?).await?;
    Ok(rows(if is_split(&copies) { copies } else { Vec::new() }))
}

/// An email's attachments
#[utoipa::path(get, path = "/sql_queries/{app}/email_attachments", params(InApp, OfEmail), responses((status = OK, body = inline(Rows<FileProfile>))))]
async fn email_attachments(
    caller: Caller,
    Path(at): Path<InApp>,
    Query(of): Query<OfEmail>,
) -> Result<Json<Rows<FileProfile>>> {
    let db = caller.permit(ReadEntities)?;
    file::attachments(db, &caller.tenant.config.flags, checked(db, &at.app, EntityType::Email, of.email_id).await?)
        .await
        .map(rows)
}

/// The 200 emails of the same conversation that are nearest in time, oldest first
#[utoipa::path(get, path = "/sql_queries/{app}/email_conversation", params(InApp, OfEmail), responses((status = OK, body = inline(Rows<ConversationEntry>))))]
async fn email_conversation(
    caller: Caller,
    Path(at): Path<InApp>,
    Query(of): Query<OfEmail>,
) -> Result<Json<Rows<ConversationEntry>>> {
    let db = caller.permit(ReadEntities)?;
    email::conversation(db, checked(db, &at.app, EntityType::Email, of.email_id).await?).await.map(rows)
}

#[derive(Serialize, ToSchema)]
struct ScanDetails {
    entity_id: Id,
    verdict: Verdict,
    /// Set when an analyst has overruled the engines.
    correction: Option<Correction>,
    /// How many scans have been recorded. A rescan is done when this has grown.
    scans: i64,
    /// When retention deleted its content.
    content_expired_at: Option<postern_store::Time>,
    /// Of the entity and its attachments: the current ones first, and the worst first among them.
    results: Vec<StoredResult>,
}

/// What every engine said, and what did not finish
#[utoipa::path(get, path = "/sql_queries/common/scan_details", params(OfEntity), responses((status = OK, body = ScanDetails)))]
async fn scan_details(caller: Caller, Query(of): Query<OfEntity>) -> Result<Json<ScanDetails>> {
    let db = caller.permit(ReadEntities)?;
    let entity = entities::find(db, of.entity_id).await?;
    let results = record::relabelled(&caller.tenant, record::history(db, entity.id).await?);
    let results = disclosure::results(&caller, entity.id, results).await?;
    Ok(Json(ScanDetails {
        entity_id: entity.id,
        verdict: entity.verdict,
        scans: entity.scans,
        content_expired_at: entity.content_expired_at,
        correction: entity.correction.map(|stored| stored.0),
        results,
    }))
}
