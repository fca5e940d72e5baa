//! A tenant's three periods.

use std::time::Duration;

use postern_store::{TenantDb, Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    audit::Actor,
    error::{Error, Result},
};

pub(super) const SELECT: &str = "SELECT * FROM retention_periods WHERE tenant_id = $tenant";
const MAX_DAYS: i64 = 36_500;
/// So that an admin cannot erase at once the record of what they did.
const MIN_AUDIT_DAYS: i64 = 30;

/// In days. Null keeps for ever.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema, postern_store::Row)]
#[schema(as = RetentionPeriods)]
#[serde(deny_unknown_fields)]
pub struct Periods {
    /// Original messages and files, and their searchable text. They also go with their metadata.
    pub content_days: Option<i64>,
    /// Profiles, results, events, logins and clicks.
    pub metadata_days: Option<i64>,
    pub audit_days: Option<i64>,
}

fn cutoff(now: Time, days: Option<i64>) -> Option<Time> {
    days.map(|days| now - Duration::from_hours(24 * days as u64))
}

impl Periods {
    pub(super) fn content_cutoff(self, now: Time) -> Option<Time> {
        cutoff(now, self.content_days.or(self.metadata_days))
    }

    pub(super) fn metadata_cutoff(self, now: Time) -> Option<Time> {
        cutoff(now, self.metadata_days)
    }

    pub(super) fn audit_cutoff(self, now: Time) -> Option<Time> {
        cutoff(now, self.audit_days)
    }

    /// Asked before each batch, so that correcting a period stops a long deletion.
    pub(super) async fn still_hold(self, db: &TenantDb) -> Result<bool> {
        Ok(read(db).await? == self)
    }

    pub(super) fn checked(self) -> Result<Self> {
        let refusal = |detail: String| Err(Error::invalid("invalid_period", detail));
        for (what, days, least) in [
            ("Content", self.content_days, 1),
            ("Metadata", self.metadata_days, 1),
            ("The audit log", self.audit_days, MIN_AUDIT_DAYS),
        ] {
            if days.is_some_and(|days| !(least..=MAX_DAYS).contains(&days)) {
                return refusal(format!("{what} can be kept for {least} to {MAX_DAYS} days, or for ever."));
            }
        }
        if self.content_days.zip(self.metadata_days).is_some_and(|(content, metadata)| content > metadata) {
            return refusal("Content cannot be kept for longer than its metadata.".into());
        }
        Ok(self)
    }
}

pub async fn read(db: &TenantDb) -> Result<Periods> {
    Ok(db.optional(sql!(SELECT)).await?.unwrap_or_default())
}

pub async fn write(db: &TenantDb, actor: &Actor, periods: Periods) -> Result<()> {
    let Periods { content_days, metadata_days, audit_days } = periods.checked()?;
    let mut tx = db.begin().await?;
    let before: Periods = tx.optional(sql!(SELECT)).await?.unwrap_or_default();
    let text = "INSERT INTO retention_periods (tenant_id, content_days, metadata_days, audit_days) VALUES ($tenant, $1, $2, $3)
                ON CONFLICT (tenant_id) DO UPDATE SET content_days = $1, metadata_days = $2, audit_days = $3";
    tx.execute(sql!(text, content_days, metadata_days, audit_days)).await?;
    actor.record(&mut tx, "retention.changed", "", json!({ "from": before, "to": periods })).await?;
    Ok(tx.commit().await?)
}
