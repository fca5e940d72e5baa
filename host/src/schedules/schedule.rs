//! A query's schedule: what is stored, and what is shown of it.

use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{Cadence, timer};
use crate::{
    access::owner::Owner,
    address,
    audit::Actor,
    dashboards::summary,
    error::{Error, Result},
    exports::{ExportFormat, Output, check_password},
    signing::SecretKey,
};

const SEALED_AS: &str = "schedule passwords";
const MAX_RECIPIENTS: usize = 50;

#[derive(Clone, Deserialize, ToSchema)]
pub struct ScheduleForm {
    #[serde(flatten)]
    pub cadence: Cadence,
    /// Without any, the reports are only kept for download.
    #[serde(default)]
    pub email_list: Vec<String>,
    #[serde(default)]
    pub format: ExportFormat,
    /// Never returned. Left out, the stored one is kept; empty, it is removed.
    pub password: Option<String>,
}

#[derive(Clone, Serialize, ToSchema, postern_store::Row)]
pub struct Schedule {
    pub query_id: Id,
    /// Whether it is the Summary Report's. `query_id` then names no saved query.
    pub is_summary: bool,
    /// The query's.
    pub label: String,
    #[serde(flatten)]
    #[schema(value_type = Cadence)]
    pub cadence: Json<Cadence>,
    /// "Every Monday at 08:00"
    #[row(skip)]
    pub text: String,
    #[schema(value_type = Vec<String>)]
    pub email_list: Json<Vec<String>>,
    pub format: ExportFormat,
    pub has_password: bool,
    #[serde(skip)]
    password: Option<Vec<u8>>,
    /// Whoever set it last. Each run has their rights of that moment.
    #[schema(value_type = Owner)]
    pub owner: Json<Owner>,
    pub next_run_at: Time,
}

impl Schedule {
    pub(super) fn output(&self, key: &SecretKey) -> Result<Output> {
        let password = self.password.as_ref().map(|sealed| key.unseal(SEALED_AS, self.query_id, sealed)).transpose();
        let lost = |error| Error::conflict("password_lost", format!("Set the schedule's password again: {error}."));
        Ok(Output { format: self.format, password: password.map_err(lost)? })
    }
}

pub fn check_recipients(typed: &[String]) -> Result<Vec<String>> {
    if typed.len() > MAX_RECIPIENTS {
        return Err(Error::invalid("invalid_email", format!("A report can go to at most {MAX_RECIPIENTS} addresses.")));
    }
    let mut addresses = typed.iter().map(|typed| address::email(typed)).collect::<Result<Vec<_>>>()?;
    addresses.sort();
    addresses.dedup();
    Ok(addresses)
}

/// The caller has checked that the query exists, and that `owner` may export it.
pub async fn put(
    tx: &mut TenantTx,
    key: &SecretKey,
    actor: &Actor,
    owner: &Owner,
    query: Id,
    form: ScheduleForm,
) -> Result<()> {
    let (cadence, email_list) = (form.cadence.checked()?, check_recipients(&form.email_list)?);
    let keeps_password = form.password.is_none();
    let password = check_password(form.password)?.map(|typed| key.seal(SEALED_AS, query, &typed));
    let next = cadence.next_after(Time::now())?;
    // With the same times, a run that is due this moment must still take place.
    let kept: Time = tx
        .scalar(sql!(
            "INSERT INTO schedules (tenant_id, query_id, owner, cadence, email_list, format, password, next_run_at, saved_query)
             VALUES ($tenant, $1, $2, $3, $4, $5, $6, 0, $8)
             ON CONFLICT (tenant_id, query_id) DO UPDATE SET owner = $2, cadence = $3, email_list = $4, format = $5,
                 password = CASE WHEN $7 THEN schedules.password ELSE $6 END,
                 next_run_at = CASE WHEN schedules.cadence = $3 THEN schedules.next_run_at ELSE 0 END
             RETURNING next_run_at",
            query,
            Json(owner),
            Json(&cadence),
            Json(&email_list),
            form.format,
            password.as_deref(),
            keeps_password,
            (query != summary::ID).then_some(query)
        ))
        .await?;
    if kept == Time(0) {
        timer::set_next_run(tx, query, next).await?;
    }
    let details = json!({ "when": cadence.text(), "zone": cadence.time_zone, "to": email_list, "format": form.format });
    actor.record(tx, "schedule.set", &query.to_string(), details).await
}

/// Whether there was one.
pub async fn remove(tx: &mut TenantTx, actor: &Actor, query: Id) -> Result<bool> {
    let removed =
        tx.execute(sql!("DELETE FROM schedules WHERE tenant_id = $tenant AND query_id = $1", query)).await? > 0;
    if removed {
        actor.record(tx, "schedule.removed", &query.to_string(), json!({})).await?;
    }
    Ok(removed)
}

pub async fn find(db: &TenantDb, query: Id) -> Result<Option<Schedule>> {
    Ok(select(db, Some(query)).await?.pop())
}

/// The next one due first.
pub async fn all(db: &TenantDb) -> Result<Vec<Schedule>> {
    select(db, None).await
}

async fn select(db: &TenantDb, query: Option<Id>) -> Result<Vec<Schedule>> {
    let text =
        "SELECT s.*, COALESCE(q.label, $2) AS label, q.id IS NULL AS is_summary, s.password IS NOT NULL AS has_password
                FROM schedules s LEFT JOIN queries q ON q.tenant_id = s.tenant_id AND q.id = s.query_id
                WHERE s.tenant_id = $tenant AND q.deleted_at IS NULL AND ($1 IS NULL OR s.query_id = $1)
                ORDER BY s.next_run_at, s.query_id";
    let schedules: Vec<Schedule> = db.all(sql!(text, query, summary::LABEL)).await?;
    Ok(schedules.into_iter().map(|schedule| Schedule { text: schedule.cadence.text(), ..schedule }).collect())
}
