//! Each app's log: its newest lines, kept for the tenant's admins.

use postern_plugin_sdk::{LogLevel, LogLine};
use postern_store::{Id, TenantDb, TenantTx, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Result;

const KEPT_LINES: usize = 500;

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct LogEntry {
    pub id: Id,
    pub at: Time,
    /// `info`, `warn` or `error`.
    pub level: String,
    pub message: String,
}

pub async fn append(tx: &mut TenantTx, app_id: &str, lines: &[LogLine]) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    for line in lines {
        let level = match line.level {
            LogLevel::Info => "info",
            LogLevel::Warn => "warn",
            LogLevel::Error => "error",
        };
        let text =
            "INSERT INTO app_log (tenant_id, app_id, id, at, level, message) VALUES ($tenant, $1, $2, $3, $4, $5)";
        tx.execute(sql!(text, app_id, Id::generate(), Time::now(), level, line.message)).await?;
    }
    tx.execute(sql!(
        "DELETE FROM app_log WHERE tenant_id = $tenant AND app_id = $1 AND id <= (
             SELECT id FROM app_log WHERE tenant_id = $tenant AND app_id = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)",
        app_id,
        KEPT_LINES
    ))
    .await?;
    Ok(())
}

/// Newest first.
pub async fn read(db: &TenantDb, app_id: &str) -> Result<Vec<LogEntry>> {
    Ok(db.all(sql!("SELECT * FROM app_log WHERE tenant_id = $tenant AND app_id = $1 ORDER BY id DESC", app_id)).await?)
}

pub async fn failing_lately(db: &TenantDb) -> Result<Vec<String>> {
    let text = "SELECT DISTINCT app_id FROM app_log WHERE tenant_id = $tenant AND level = 'error' AND at > $1";
    Ok(db.column(sql!(text, Time::now() - std::time::Duration::from_mins(15))).await?)
}
