//! Who did what. An entry is written in the transaction of the change that it records.

use postern_store::{DeploymentTx, Id, Json, Statement, TenantDb, TenantTx, Time, fold, sql, words};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::{access::owner::Owner, audit_search, error::Result};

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
    /// The account or token whose permissions a task that they start goes on needing.
    pub owner: Option<Owner>,
}

impl Actor {
    pub fn new(kind: ActorKind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into(), owner: None }
    }

    pub fn on_behalf_of(self, owner: &Owner) -> Self {
        Self { owner: Some(owner.clone()), ..self }
    }

    pub fn command_line() -> Self {
        Self::new(ActorKind::CommandLine, std::env::var("USER").unwrap_or_else(|_| "unknown".into()))
    }

    pub fn system() -> Self {
        Self::new(ActorKind::System, "system")
    }

    pub async fn record(&self, tx: &mut TenantTx, action: &str, target: &str, details: Value) -> Result<()> {
        let text = "INSERT INTO audit_log (tenant_id, id, at, actor_kind, actor, action, target, details, actor_fold, about_fold)
                    VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9)";
        tx.execute(self.entry(text, action, target, &details)).await?;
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
        let text = "INSERT INTO operator_audit_log (id, at, actor_kind, actor, action, target, details, actor_fold, about_fold)
                    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)";
        tx.execute(self.entry(text, action, target, &details)).await?;
        Ok(())
    }

    fn entry(&self, text: &'static str, action: &str, target: &str, details: &Value) -> Statement {
        let (name, about) = (fold(&self.name), audit_search::searchable(target, details));
        sql!(text, Id::generate(), Time::now(), self.kind, self.name, action, target, Json(details), name, about)
    }
}

#[derive(Serialize, ToSchema, postern_store::Row)]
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
