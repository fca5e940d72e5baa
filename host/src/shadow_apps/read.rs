//! Apps and their users, counted from the emails and grants that gave them away. A revoked grant no longer counts.

use std::collections::{BTreeSet, HashMap};

use postern_plugin_sdk::RiskyScope;
use postern_store::{Id, Json, TenantDb, Time, sql};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ShadowAppStatus;
use crate::{
    error::{Error, Result},
    tenants::TenantContext,
};

const MAX_LISTED_USERS: usize = 1000;

/// The sightings of the apps with ids from `$1` to `$2`. An email's id carries its time.
macro_rules! with_sightings {
    ($select:literal) => {
        concat!(
            "WITH sightings AS (
                 SELECT shadow_app, user_key, email_id, CAST(NULL AS BIGINT) AS grant_id, email_id >> 21 AS at, is_sign_up
                 FROM shadow_app_emails WHERE tenant_id = $tenant AND shadow_app BETWEEN $1 AND $2
                 UNION ALL
                 SELECT s.shadow_app, g.user_key, NULL, g.id, g.granted_at, FALSE FROM shadow_app_grants s CROSS JOIN oauth_grants g
                 WHERE s.tenant_id = $tenant AND s.shadow_app BETWEEN $1 AND $2
                   AND g.tenant_id = s.tenant_id AND g.id = s.grant_id AND NOT g.is_revoked) ",
            $select
        )
    };
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct ShadowApp {
    id: Id,
    pub(super) name: String,
    category: Option<String>,
    domain: Option<String>,
    status: ShadowAppStatus,
    /// Whether it is `new` again, having gained risky access since it was decided.
    #[row(skip)]
    has_new_risks: bool,
    note: String,
    decided_by: Option<String>,
    decided_at: Option<Time>,
    #[serde(skip)]
    decided_risks: Json<BTreeSet<ShadowAppRisk>>,
    user_count: i64,
    /// Whether a grant holds for the whole organisation.
    is_for_everybody: bool,
    email_count: i64,
    grant_count: i64,
    /// These two are when an email was received or a grant was made.
    first_seen_at: Time,
    last_seen_at: Time,
    #[row(skip)]
    pub(super) risks: BTreeSet<ShadowAppRisk>,
}

/// A risky scope that one OAuth client holds.
#[derive(Clone, Serialize, Deserialize, ToSchema, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShadowAppRisk {
    scope: String,
    client_id: String,
    /// What the scope lets it do.
    reason: String,
}

#[derive(Serialize, ToSchema, postern_store::Row)]
struct ShadowAppUser {
    address: String,
    #[row(skip)]
    name: Option<String>,
    /// Whether an email told of a new account.
    has_signed_up: bool,
    email_count: i64,
    grant_count: i64,
    first_seen_at: Time,
    last_seen_at: Time,
}

#[derive(Serialize, ToSchema)]
pub struct ShadowAppDetails {
    app: ShadowApp,
    /// The 1,000 that were seen last.
    users: Vec<ShadowAppUser>,
}

pub async fn list(db: &TenantDb) -> Result<Vec<ShadowApp>> {
    let mut apps = select(db, Id(0), Id(i64::MAX)).await?;
    apps.sort_by_key(|app| (app.risks.is_empty(), !app.is_for_everybody, -app.user_count));
    Ok(apps)
}

pub(super) async fn find(db: &TenantDb, id: Id) -> Result<ShadowApp> {
    select(db, id, id).await?.pop().ok_or_else(|| Error::not_found("outside app"))
}

pub async fn details(db: &TenantDb, tenant: &TenantContext, id: Id) -> Result<ShadowAppDetails> {
    let app = find(db, id).await?;
    let text = with_sightings!(
        "SELECT user_key AS address, COUNT(CASE WHEN is_sign_up THEN 1 END) > 0 AS has_signed_up, COUNT(email_id) AS email_count,
                COUNT(grant_id) AS grant_count, MIN(at) AS first_seen_at, MAX(at) AS last_seen_at
         FROM sightings WHERE user_key IS NOT NULL GROUP BY 1 ORDER BY last_seen_at DESC, 1 LIMIT $3"
    );
    let mut users: Vec<ShadowAppUser> = db.all(sql!(text, id, id, MAX_LISTED_USERS)).await?;
    for user in &mut users {
        user.name = tenant.directory.name_of(&user.address).map(str::to_owned);
    }
    Ok(ShadowAppDetails { app, users })
}

/// By name. An app that nothing gives away any longer is left out.
async fn select(db: &TenantDb, first: Id, last: Id) -> Result<Vec<ShadowApp>> {
    let text = with_sightings!(
        "SELECT a.*, s.* FROM (
             SELECT shadow_app, COUNT(DISTINCT user_key) AS user_count, COUNT(user_key) < COUNT(*) AS is_for_everybody,
                    COUNT(DISTINCT email_id) AS email_count, COUNT(grant_id) AS grant_count,
                    MIN(at) AS first_seen_at, MAX(at) AS last_seen_at
             FROM sightings GROUP BY 1) s CROSS JOIN shadow_apps a
         WHERE a.tenant_id = $tenant AND a.id = s.shadow_app ORDER BY a.name_fold, a.id"
    );
    let mut apps: Vec<ShadowApp> = db.all(sql!(text, first, last)).await?;
    let mut risks = risks(db, first, last).await?;
    for app in &mut apps {
        app.risks = risks.remove(&app.id).unwrap_or_default();
        let was_decided = |risk: &ShadowAppRisk| {
            app.decided_risks.iter().any(|known| known.scope == risk.scope && known.client_id == risk.client_id)
        };
        if app.status != ShadowAppStatus::New && !app.risks.iter().all(was_decided) {
            (app.status, app.has_new_risks) = (ShadowAppStatus::New, true);
        }
    }
    Ok(apps)
}

async fn risks(db: &TenantDb, first: Id, last: Id) -> Result<HashMap<Id, BTreeSet<ShadowAppRisk>>> {
    let text =
        "SELECT DISTINCT s.shadow_app, g.client_id, s.risky_scopes FROM shadow_app_grants s CROSS JOIN oauth_grants g
                WHERE s.tenant_id = $tenant AND s.shadow_app BETWEEN $1 AND $2 AND s.risky_scopes <> '[]'
                  AND g.tenant_id = s.tenant_id AND g.id = s.grant_id AND NOT g.is_revoked";
    let mut by_app: HashMap<Id, BTreeSet<_>> = HashMap::new();
    for (app, client, Json(scopes)) in db.all::<(Id, String, Json<Vec<RiskyScope>>)>(sql!(text, first, last)).await? {
        let risk = |RiskyScope { scope, reason }| ShadowAppRisk { scope, client_id: client.clone(), reason };
        by_app.entry(app).or_default().extend(scopes.into_iter().map(risk));
    }
    Ok(by_app)
}
