//! A tenant's reporting address, and who is alerted to what.

use postern_store::{Json, TenantDb, TenantTx, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    address,
    audit::Actor,
    error::{Error, Result},
    tenants::{self, TenantContext},
};

const MAX_RECIPIENTS: usize = 20;
const MAX_PAUSE_MINUTES: u64 = 24 * 60;

#[derive(Debug, Serialize, Deserialize, ToSchema, postern_store::Row)]
#[serde(deny_unknown_fields)]
pub struct EventSettings {
    /// Where people forward what they suspect. Null turns that off.
    pub report_address: Option<String>,
    #[schema(value_type = AlertSettings)]
    pub alerts: Json<AlertSettings>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AlertSettings {
    /// Without any, alerts are off.
    #[schema(example = json!(["soc@example.com"]))]
    pub recipients: Vec<String>,
    /// From 1 to 5.
    pub min_severity: i64,
    /// Whether every report is worth an alert, whatever its severity.
    pub on_reports: bool,
    /// Whether what a policy has already quarantined is worth one.
    pub on_remediated: bool,
    /// The least time between two alerts. What happens in between goes into the next.
    pub pause_minutes: u64,
}

impl Default for AlertSettings {
    fn default() -> Self {
        Self { recipients: Vec::new(), min_severity: 4, on_reports: true, on_remediated: false, pause_minutes: 10 }
    }
}

const READ: &str = "SELECT report_address, alerts FROM event_settings WHERE tenant_id = $tenant";

/// For a new tenant.
pub async fn create(tx: &mut TenantTx, first_domain: Option<&String>) -> Result<()> {
    let address = first_domain.map(|domain| address::email(&format!("report-phishing@{}", address::domain(domain)?)));
    let text = "INSERT INTO event_settings (tenant_id, report_address, alerts) VALUES ($tenant, $1, $2)";
    tx.execute(sql!(text, address.transpose()?, Json(AlertSettings::default()))).await?;
    Ok(())
}

pub async fn read(db: &TenantDb) -> Result<EventSettings> {
    Ok(db.one(sql!(READ)).await?)
}

pub(super) async fn alerts(tx: &mut TenantTx) -> Result<AlertSettings> {
    Ok(tx.one::<EventSettings>(sql!(READ)).await?.alerts.0)
}

pub async fn save(db: &TenantDb, tenant: &TenantContext, actor: &Actor, typed: EventSettings) -> Result<EventSettings> {
    let report_address = typed.report_address.as_deref().map(address::email).transpose()?;
    if let Some(foreign) = report_address.as_ref().filter(|address| !tenant.is_internal(address)) {
        let detail = format!("{foreign} is neither at one of this tenant's domains nor in its directory.");
        return Err(Error::invalid("foreign_address", detail));
    }
    let alerts = checked(typed.alerts.0)?;
    if report_address.as_ref().is_some_and(|address| alerts.recipients.contains(address)) {
        let detail = "Alerts cannot go to the reporting address: each would count as a report.";
        return Err(Error::invalid("invalid_alerts", detail));
    }
    let settings = EventSettings { report_address, alerts: Json(alerts) };
    let mut tx = db.begin().await?;
    tenants::mark_changed(&mut tx).await?;
    let text = "UPDATE event_settings SET report_address = $1, alerts = $2 WHERE tenant_id = $tenant";
    tx.execute(sql!(text, settings.report_address, settings.alerts)).await?;
    actor.record(&mut tx, "event_settings.changed", &tenant.name, json!(settings)).await?;
    tx.commit().await?;
    Ok(settings)
}

fn checked(typed: AlertSettings) -> Result<AlertSettings> {
    let refuse = |detail: String| Err(Error::invalid("invalid_alerts", detail));
    if typed.recipients.len() > MAX_RECIPIENTS {
        return refuse(format!("Alerts go to at most {MAX_RECIPIENTS} addresses."));
    }
    if !(1..=5).contains(&typed.min_severity) {
        return refuse(format!("A severity is from 1 to 5, not {}.", typed.min_severity));
    }
    if typed.pause_minutes > MAX_PAUSE_MINUTES {
        return refuse(format!("The pause between alerts is at most {MAX_PAUSE_MINUTES} minutes."));
    }
    let mut recipients = typed.recipients.iter().map(|typed| address::email(typed)).collect::<Result<Vec<_>>>()?;
    recipients.sort();
    recipients.dedup();
    Ok(AlertSettings { recipients, ..typed })
}
