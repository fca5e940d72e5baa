//! Who did what. An entry is written in the transaction of the change that it records.

use postern_store::{DeploymentDb, DeploymentTx, Id, Json, TenantDb, TenantTx, Time, sql, words};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::error::Result;

const PAGE_ROWS: usize = 100;

words! {
    pub enum ActorKind {
        Operator = "operator",
        Admin = "admin",
        Analyst = "analyst",
        /// A member of the MSP that manages the tenant.
        Technician = "technician",
        EndUser = "end_user",
        ApiToken = "api_token",
        CommandLine = "command_line",
        /// Someone who is not, or not yet, signed in to a tenant.
        Visitor = "visitor",
        /// The service that holds the mail.
        Provider = "provider",
        System = "system",
    }
}

#[derive(Debug, Clone)]
pub struct Actor {
    pub kind: ActorKind,
    /// An account's address or a token's name.
    pub name: String,
}

impl Actor {
    pub fn new(kind: ActorKind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into() }
    }

    pub fn command_line() -> Self {
        Self::new(ActorKind::CommandLine, std::env::var("USER").unwrap_or_else(|_| "unknown".into()))
    }

    pub fn system() -> Self {
        Self::new(ActorKind::System, "system")
    }

    pub async fn record(&self, tx: &mut TenantTx, action: &str, target: &str, details: Value) -> Result<()> {
        let text = "INSERT INTO audit_log (tenant_id, id, at, actor_kind, actor, action, target, details)
                    VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7)";
        tx.execute(sql!(text, Id::generate(), Time::now(), self.kind, self.name, action, target, Json(details)))
            .await?;
        Ok(())
    }

    /// For what changes nothing else, such as reading content.
    pub async fn record_alone(&self, db: &TenantDb, action: &str, target: &str, details: Value) -> Result<()> {
        let mut tx = db.begin().await?;
        self.record(&mut tx, action, target, details).await?;
        Ok(tx.commit().await?)
    }

    /// For a change that concerns several tenants: records it in one of them, and hands the transaction back.
    pub async fn record_in(
        &self,
        tx: DeploymentTx,
        tenant: Id,
        action: &str,
        target: &str,
        details: Value,
    ) -> Result<DeploymentTx> {
        let mut tx = tx.enter(tenant).await?;
        self.record(&mut tx, action, target, details).await?;
        Ok(tx.leave().await?)
    }

    /// For what belongs to no tenant, or must outlive one.
    pub async fn record_for_operators(
        &self,
        tx: &mut DeploymentTx,
        action: &str,
        target: &str,
        details: Value,
    ) -> Result<()> {
        let text = "INSERT INTO operator_audit_log (id, at, actor_kind, actor, action, target, details)
                    VALUES ($1, $2, $3, $4, $5, $6, $7)";
        tx.execute(sql!(text, Id::generate(), Time::now(), self.kind, self.name, action, target, Json(details)))
            .await?;
        Ok(())
    }
}

#[derive(Serialize, ToSchema, sqlx_macros::FromRow)]
pub struct AuditEntry {
    pub id: Id,
    pub at: Time,
    pub actor_kind: ActorKind,
    pub actor: String,
    pub action: String,
    pub target: String,
    #[schema(value_type = HashMap<String, Value>)]
    pub details: Json<Value>,
}

#[derive(Deserialize, IntoParams)]
pub struct AuditCursor {
    /// The previous page's `next`.
    pub before: Option<Id>,
}

/// Newest first.
#[derive(Serialize, ToSchema)]
pub struct AuditPage {
    pub entries: Vec<AuditEntry>,
    pub next: Option<Id>,
}

impl From<Vec<AuditEntry>> for AuditPage {
    fn from(mut entries: Vec<AuditEntry>) -> Self {
        let next = (entries.len() > PAGE_ROWS).then(|| entries[PAGE_ROWS - 1].id);
        entries.truncate(PAGE_ROWS);
        Self { entries, next }
    }
}

pub async fn page(db: &TenantDb, cursor: AuditCursor) -> Result<AuditPage> {
    let text = "SELECT * FROM audit_log WHERE tenant_id = $tenant AND id < $1 ORDER BY id DESC LIMIT $2";
    Ok(db.all(sql!(text, cursor.before.unwrap_or(Id(i64::MAX)), PAGE_ROWS + 1)).await?.into())
}

pub async fn operators_page(db: &DeploymentDb, cursor: AuditCursor) -> Result<AuditPage> {
    let text = "SELECT * FROM operator_audit_log WHERE id < $1 ORDER BY id DESC LIMIT $2";
    Ok(db.all(sql!(text, cursor.before.unwrap_or(Id(i64::MAX)), PAGE_ROWS + 1)).await?.into())
}
