//! The end of a trial or a licence. It is announced, and stops nothing.

use postern_store::{Id, TenantDb, TenantTx, Time, sql};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::TenantSummary;
use crate::{
    access::{
        members,
        roles::{self, Permission},
    },
    app_store::licenses::{self, LicenseType},
    audit::Actor,
    error::Result,
    mailer::{self, Mail},
    msp::technicians,
    node::Node,
    notifications::{self, Notice},
};

/// How many days before an end each warning is due. At 0 it has ended.
const WARNING_DAYS: [u32; 4] = [0, 1, 7, 30];
const DAY_MS: u64 = 24 * 3600 * 1000;

#[derive(Serialize, ToSchema)]
pub struct Expiry {
    /// Whose licence it is; null for the trial.
    pub app_id: Option<String>,
    pub ends_at: Time,
    /// Rounded up, so 0 once it has ended.
    pub days_left: u32,
    /// "The trial ends in 7 days".
    pub summary: String,
}

pub(super) fn days_left(end: Time, now: Time) -> u32 {
    u64::try_from(end.0 - now.0).map_or(0, |left| left.div_ceil(DAY_MS) as u32)
}

fn latest_warning(days_left: u32) -> Option<u32> {
    WARNING_DAYS.into_iter().find(|days| days_left <= *days)
}

/// What has ended or is due a warning, earliest first.
pub async fn near(node: &Node, tenant: Id, now: Time) -> Result<Vec<Expiry>> {
    let db = node.store.tenant(tenant);
    let trial: Vec<Option<Time>> = db.column(sql!("SELECT trial_ends_at FROM tenants WHERE id = $tenant")).await?;
    let mut licenses = licenses::all(&db).await?;
    licenses.retain(|_, license| license.license_type != LicenseType::ContactSupport);
    let licensed = licenses.into_iter().map(|(app, license)| (Some(app), license.expiry));
    let describe = |(app_id, ends_at): (Option<String>, Option<Time>)| {
        let (ends_at, days_left) = (ends_at?, days_left(ends_at?, now));
        let what = app_id.as_ref().map_or("The trial".to_owned(), |app| {
            let built_in = node.catalogue.all().iter().find(|plugin| plugin.id() == app);
            format!("The licence for {}", built_in.map_or(app, |plugin| &plugin.manifest().label))
        });
        let summary = match days_left {
            0 => format!("{what} has ended"),
            1 => format!("{what} ends within a day"),
            days => format!("{what} ends in {days} days"),
        };
        latest_warning(days_left).map(|_| Expiry { app_id, ends_at, days_left, summary })
    };
    let mut all: Vec<Expiry> = licensed.chain(trial.into_iter().map(|end| (None, end))).filter_map(describe).collect();
    all.sort_by_key(|expiry| (expiry.ends_at, expiry.app_id.clone()));
    Ok(all)
}

/// Gives each warning that is due, once, however many nodes ask. Of several that were missed, only the latest is given.
pub async fn warn_of_due(node: &Node, tenant: &TenantSummary, now: Time) -> Result<()> {
    let db = node.store.tenant(tenant.id);
    for expiry in near(node, tenant.id, now).await? {
        let recipients = recipients(&db).await?;
        let mut tx = db.begin().await?;
        let claim = sql!(
            "INSERT INTO expiry_warnings (tenant_id, app_id, ends_at, days_before) VALUES ($tenant, $1, $2, $3)
             ON CONFLICT DO NOTHING",
            expiry.app_id.as_deref().unwrap_or_default(),
            expiry.ends_at,
            latest_warning(expiry.days_left).map(i64::from)
        );
        if tx.execute(claim).await? > 0 {
            warn(&mut tx, tenant, &expiry, &recipients).await?;
        }
        tx.commit().await?;
    }
    Ok(())
}

async fn warn(tx: &mut TenantTx, tenant: &TenantSummary, expiry: &Expiry, recipients: &[String]) -> Result<()> {
    let last_day = expiry.ends_at.to_string()[..10].to_owned();
    for recipient in recipients {
        let mail = Mail::new(recipient, format!("{}: {}", tenant.name, expiry.summary))
            .heading(&expiry.summary)
            .facts([("Organisation", &tenant.name), ("Last day (UTC)", &last_day)])
            .paragraph(
                "Mail is scanned and delivered after that day as before it, and held mail can still be released.",
            )
            .paragraph("To extend it, ask the portal's operator.");
        mailer::queue(tx, mail).await?;
    }
    let notice = Notice {
        kind: "expiry",
        key: &expiry.summary,
        permission: Permission::ReadPolicies,
        is_urgent: expiry.days_left <= 1,
        title: &expiry.summary,
        detail: "Scanning goes on. To extend it, ask the portal's operator.",
        path: "settings/plan",
    };
    notifications::post(tx, notice).await?;
    let details = json!({ "summary": expiry.summary, "to": recipients });
    Actor::system().record(tx, "expiry.warned", expiry.app_id.as_deref().unwrap_or_default(), details).await
}

/// The tenant's admins, technicians among them. The operators stand in when it has none.
async fn recipients(db: &TenantDb) -> Result<Vec<String>> {
    let (members, technicians) = (members::list(db).await?, technicians::with_access_to(db).await?);
    let own = members.into_iter().map(|member| (member.role_id, member.email));
    let all = own.chain(technicians.into_iter().map(|technician| (technician.role_id, technician.email)));
    let admins: Vec<String> = all.filter(|(role, _)| role == roles::ADMIN.role_id).map(|(_, email)| email).collect();
    if !admins.is_empty() {
        return Ok(admins);
    }
    Ok(db.deployment().column(sql!("SELECT email FROM accounts WHERE is_operator ORDER BY email")).await?)
}
