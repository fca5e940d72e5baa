//! Saved queries, and the legacy policies that list beside them.

mod definition;
pub mod transfer;

use std::time::Duration;

pub use definition::{Author, Checked, Definition, QuerySeverity, ReportAction};
use postern_store::{Id, Json, TenantDb, TenantTx, Time, fold, sql, words};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::Selection;
use crate::{
    access::roles::Permission,
    error::{Error, Result, found},
    schedules,
    tasks::running,
};

pub const DEFAULT_SUBTYPE: &str = "custom";
const MAX_SAVED: i64 = 1000;
const MARKED_KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

words! {
    pub enum QueryType {
        Query = "query",
        Policy = "policy",
    }
}

words! {
    pub enum QueryStatus {
        /// An imported status that means nothing here. It acts like `saved`.
        Unknown = "unknown",
        Saved = "saved",
        /// Its actions apply to new matches.
        Running = "running",
        Stopped = "stopped",
        Paused = "paused",
    }
}

words! {
    pub enum CatalogOperator {
        /// Stops and hides it. It is deleted after 30 days.
        MarkForDeletion = "mark_for_deletion",
        Unmark = "unmark",
        Pause = "pause",
        Resume = "resume",
    }
}

#[derive(Debug, Clone, Serialize, ToSchema, postern_store::Row)]
pub struct SavedQuery {
    pub id: Id,
    #[serde(rename = "type")]
    pub query_type: QueryType,
    pub subtype: String,
    pub label: String,
    pub description: String,
    pub severity: QuerySeverity,
    /// The severity from 1 to 5.
    #[row(skip)]
    pub severity_level: usize,
    pub status: QueryStatus,
    pub creator: String,
    /// The id that a legacy policy had where it came from.
    pub policy_id: Option<String>,
    #[serde(flatten)]
    #[schema(value_type = Selection)]
    pub selection: Json<Selection>,
    #[schema(value_type = Vec<ReportAction>)]
    pub report_actions: Json<Vec<ReportAction>>,
    pub created_at: Time,
    pub updated_at: Time,
}

impl SavedQuery {
    fn completed(self) -> Self {
        Self { severity_level: self.severity as usize + 1, ..self }
    }
}

/// By label.
pub async fn list(db: &TenantDb) -> Result<Vec<SavedQuery>> {
    let text = "SELECT * FROM queries WHERE tenant_id = $tenant AND deleted_at IS NULL ORDER BY label_fold, id";
    Ok(db.all(sql!(text)).await?.into_iter().map(SavedQuery::completed).collect())
}

pub async fn find(db: &TenantDb, id: Id) -> Result<SavedQuery> {
    let text = "SELECT * FROM queries WHERE tenant_id = $tenant AND id = $1 AND deleted_at IS NULL";
    db.optional(sql!(text, id)).await?.map(SavedQuery::completed).ok_or_else(|| Error::not_found("saved query"))
}

pub async fn create(db: &TenantDb, author: &Author<'_>, query: &Checked) -> Result<Id> {
    let (id, mut tx) = (Id::generate(), db.begin().await?);
    let count: i64 =
        tx.scalar(sql!("SELECT COUNT(*) FROM queries WHERE tenant_id = $tenant AND deleted_at IS NULL")).await?;
    if count >= MAX_SAVED {
        return Err(Error::conflict("too_many_queries", format!("A tenant can save at most {MAX_SAVED} queries.")));
    }
    let origin = &query.origin;
    tx.execute(sql!(
        "INSERT INTO queries (tenant_id, id, query_type, subtype, label, label_fold, description, severity, status, creator,
                              policy_id, selection, report_actions, created_at, updated_at)
         VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, '[]', $12, $13)",
        id,
        origin.query_type,
        query.subtype.as_deref().unwrap_or(DEFAULT_SUBTYPE),
        query.label,
        fold(&query.label),
        query.description,
        query.severity,
        QueryStatus::Saved,
        origin.creator,
        origin.policy_id,
        Json(&query.selection),
        origin.created_at,
        origin.updated_at
    ))
    .await?;
    finish(tx, author, id, query, "query.saved").await?;
    Ok(id)
}

pub async fn update(db: &TenantDb, author: &Author<'_>, id: Id, query: &Checked) -> Result<()> {
    let mut tx = db.begin().await?;
    let statement = sql!(
        "UPDATE queries SET subtype = COALESCE($2, subtype), label = $3, label_fold = $4, description = $5, severity = $6,
                            selection = $7, updated_at = $8
         WHERE tenant_id = $tenant AND id = $1 AND deleted_at IS NULL",
        id,
        query.subtype,
        query.label,
        fold(&query.label),
        query.description,
        query.severity,
        Json(&query.selection),
        Time::now()
    );
    found(tx.execute(statement).await?, "saved query")?;
    // Its schedule would export the new rows with someone else's permission.
    let is_scheduled = sql!("SELECT EXISTS (SELECT 1 FROM schedules WHERE tenant_id = $tenant AND query_id = $1)", id);
    if !author.permissions.contains(&Permission::Export) && tx.scalar::<bool>(is_scheduled).await? {
        return Err(super::catalogue::forbidden("Changing a scheduled query", Permission::Export));
    }
    finish(tx, author, id, query, "query.updated").await
}

/// Applies what a definition may leave as it is, and commits.
async fn finish(mut tx: TenantTx, author: &Author<'_>, id: Id, query: &Checked, action: &str) -> Result<()> {
    let now: QueryStatus =
        tx.scalar(sql!("SELECT status FROM queries WHERE tenant_id = $tenant AND id = $1", id)).await?;
    let status = query.status.unwrap_or(now);
    set_status(&mut tx, id, status, query.report_actions.as_deref()).await?;
    running::follow(&mut tx, author, author.owner, id).await?;
    if let Some(schedule) = query.schedule.clone() {
        schedules::put(&mut tx, &author.node.key, author.actor, author.owner, id, schedule).await?;
    }
    let details = json!({ "id": id, "status": status, "condition": query.selection.condition });
    author.actor.record(&mut tx, action, &query.label, details).await?;
    Ok(tx.commit().await?)
}

/// Leaves the actions as they are when none are given.
pub async fn set_status(
    tx: &mut TenantTx,
    id: Id,
    status: QueryStatus,
    actions: Option<&[ReportAction]>,
) -> Result<()> {
    let text = "UPDATE queries SET status = $2, report_actions = COALESCE($3, report_actions)
                WHERE tenant_id = $tenant AND id = $1 AND deleted_at IS NULL";
    found(tx.execute(sql!(text, id, status, actions.map(Json))).await?, "saved query")
}

pub async fn remove(db: &TenantDb, author: &Author<'_>, id: Id) -> Result<()> {
    let mut tx = db.begin().await?;
    let labels =
        tx.column(sql!("DELETE FROM queries WHERE tenant_id = $tenant AND id = $1 RETURNING label", id)).await?;
    let label: &String = labels.first().ok_or_else(|| Error::not_found("saved query"))?;
    author.actor.record(&mut tx, "query.deleted", label, json!({ "id": id })).await?;
    Ok(tx.commit().await?)
}

/// On all of them, or on none.
pub async fn operate(db: &TenantDb, author: &Author<'_>, operator: CatalogOperator, ids: &[Id]) -> Result<()> {
    if ids.len() as i64 > MAX_SAVED {
        return Err(Error::invalid("too_many_queries", format!("Name at most {MAX_SAVED} at once.")));
    }
    let mut tx = db.begin().await?;
    for &id in ids {
        let row =
            tx.optional(sql!("SELECT label, status FROM queries WHERE tenant_id = $tenant AND id = $1", id)).await?;
        let (label, was): (String, QueryStatus) = row.ok_or_else(|| Error::not_found("saved query"))?;
        let deleted_at = (operator == CatalogOperator::MarkForDeletion).then(Time::now);
        let mark = sql!("UPDATE queries SET deleted_at = $2 WHERE tenant_id = $tenant AND id = $1", id, deleted_at);
        match operator {
            CatalogOperator::Pause => set_status(&mut tx, id, QueryStatus::Paused, None).await?,
            CatalogOperator::Resume => set_status(&mut tx, id, QueryStatus::Running, None).await?,
            CatalogOperator::MarkForDeletion | CatalogOperator::Unmark => {
                if was == QueryStatus::Running && deleted_at.is_some() {
                    set_status(&mut tx, id, QueryStatus::Stopped, None).await?;
                }
                tx.execute(mark).await?;
            }
        }
        running::follow(&mut tx, author, author.owner, id).await?;
        author.actor.record(&mut tx, &format!("query.{operator}"), &label, json!({ "id": id })).await?;
    }
    Ok(tx.commit().await?)
}

pub async fn purge_marked(db: &TenantDb) -> Result<()> {
    db.execute(sql!("DELETE FROM queries WHERE tenant_id = $tenant AND deleted_at < $1", Time::now() - MARKED_KEPT))
        .await?;
    Ok(())
}
