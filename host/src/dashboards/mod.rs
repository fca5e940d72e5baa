//! A period's figures, each with the query that lists its rows.

mod events;
mod figure;
mod mail;
mod period;
pub mod summary;
pub mod tallies;
mod trends;

pub use period::{Period, PeriodForm};
use postern_store::TenantDb;
use serde::Serialize;
use utoipa::ToSchema;

use self::{
    events::EventFigures,
    figure::{Figure, Scope},
    trends::{Coverage, Trend},
};
use crate::{access::roles::Permission, error::Result, tenants::TenantContext};

#[derive(Serialize, ToSchema)]
pub struct Dashboard {
    period: Period,
    /// One for each kind of thing that the apps bring in.
    trends: Vec<Trend>,
    /// Null for a caller who may not read events.
    events: Option<EventFigures>,
    /// The copies of the period's mail that are in quarantine now.
    quarantined: Figure,
    /// The mailboxes that were sent the most phishing, malware and suspicious mail.
    targets: Vec<Figure>,
    /// The domains that such mail claimed to come from.
    senders: Vec<Figure>,
    coverage: Vec<Coverage>,
}

/// For one app, or for all.
pub async fn read(
    db: &TenantDb,
    tenant: &TenantContext,
    permissions: &[Permission],
    app: Option<&str>,
    period: Period,
) -> Result<Dashboard> {
    let scope = Scope { db, tenant, app, period: &period };
    let events = async {
        if permissions.contains(&Permission::ReadEvents) { events::read(scope).await.map(Some) } else { Ok(None) }
    };
    let ((trends, coverage), events, quarantined, targets, senders) = tokio::try_join!(
        trends::read(scope),
        events,
        mail::quarantined(scope),
        mail::targets(scope),
        mail::senders(scope)
    )?;
    Ok(Dashboard { period, trends, events, quarantined, targets, senders, coverage })
}
