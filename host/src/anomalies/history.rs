//! What an engine is shown: a batch of activity, and the logins around it.

use std::collections::{BTreeMap, BTreeSet};

use postern_plugin_sdk::{ActivityInput, Login, NewForwarding, Origin, time::DAY};
use postern_store::{Id, Json, TenantDb, sql};
use serde::{Deserialize, Serialize};

use crate::{error::Result, geoip::Position, logins::composed, tenants::TenantContext};

const BATCH: usize = 200;
/// Of each outcome: how many logins to show on either side of the new ones, and how many among them.
const NEIGHBOURS: usize = 100;
const BETWEEN: usize = 1000;
const MAX_ORIGINS: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub struct Batch {
    pub logins: Vec<Id>,
    pub forwardings: Vec<Id>,
}

/// For `$rows`.
pub fn as_rows(ids: &[Id]) -> Json<Vec<[i64; 1]>> {
    Json(ids.iter().map(|id| [id.0]).collect())
}

#[derive(postern_store::Row)]
struct StoredLogin {
    id: Id,
    app_id: String,
    at: i64,
    user_key: String,
    is_success: bool,
    failure_reason: Option<String>,
    ip_address: Option<String>,
    city: Option<String>,
    region: Option<String>,
    country: Option<String>,
    coordinates: String,
    application: Option<String>,
    user_agent: Option<String>,
    count: i64,
}

impl StoredLogin {
    fn into_wire(self, is_new: bool) -> Login {
        let position = Position::parse(&self.coordinates);
        Login {
            id: self.id.to_string(),
            is_new,
            app: self.app_id,
            at: self.at,
            user: self.user_key,
            is_success: self.is_success,
            failure_reason: self.failure_reason,
            ip_address: self.ip_address,
            city: self.city,
            region: self.region,
            country: self.country,
            latitude: position.map(Position::latitude),
            longitude: position.map(Position::longitude),
            application: self.application,
            user_agent: self.user_agent,
            count: u32::try_from(self.count).ok().filter(|count| *count > 1),
        }
    }
}

/// Whose logins: a column with its index, and a value.
type Subject<'a> = ((&'static str, &'static str), &'a str);

const BY_USER: (&str, &str) = ("user_key", "logins_user");
const BY_ADDRESS: (&str, &str) = ("ip_address", "logins_address");

impl Batch {
    /// The oldest that engines have not seen.
    pub async fn next(db: &TenantDb) -> Result<Self> {
        let oldest = |table: &str| {
            let table = db.dialect().through_index(table, &format!("{table}_unjudged"));
            let text = format!(
                "SELECT id FROM {table} WHERE tenant_id = $tenant AND unjudged_since IS NOT NULL ORDER BY at LIMIT $1"
            );
            composed!(text, BATCH)
        };
        Ok(Self { logins: db.column(oldest("logins")).await?, forwardings: db.column(oldest("forwardings")).await? })
    }

    pub fn is_empty(&self) -> bool {
        self.logins.is_empty() && self.forwardings.is_empty()
    }

    /// The parts of the input that are the same for every tool.
    pub async fn read(&self, db: &TenantDb, tenant: &TenantContext) -> Result<ActivityInput> {
        let text = "SELECT * FROM logins WHERE tenant_id = $tenant AND id IN (SELECT CAST(value ->> 0 AS BIGINT) FROM $rows) ORDER BY at";
        let new: Vec<StoredLogin> = db.all(sql!(text, as_rows(&self.logins))).await?;
        let (mut logins, mut origins) = (BTreeMap::new(), Vec::new());
        for (subject, from, to) in spans(&new) {
            if subject.0 == BY_ADDRESS && !has_failed(db, subject.1, from, to).await? {
                continue;
            }
            for login in around(db, subject, from, to).await? {
                logins.insert((login.at, login.id), login.into_wire(false));
            }
        }
        let users =
            BTreeSet::from_iter(new.iter().filter(|login| login.is_success).map(|login| login.user_key.clone()));
        for user in users {
            origins.extend(origins_of(db, user).await?);
        }
        logins.extend(new.into_iter().map(|login| ((login.at, login.id), login.into_wire(true))));

        let text = "SELECT id, app_id, at, user_key, destination, ip_address FROM forwardings
                    WHERE tenant_id = $tenant AND id IN (SELECT CAST(value ->> 0 AS BIGINT) FROM $rows) ORDER BY at";
        let rows: Vec<(Id, String, i64, String, String, Option<String>)> =
            db.all(sql!(text, as_rows(&self.forwardings))).await?;
        let forwardings = rows.into_iter().map(|(id, app, at, user, to, ip_address)| {
            let is_internal = !to.is_empty() && tenant.is_internal(&to);
            NewForwarding { id: id.to_string(), app, at, user, to, is_internal, ip_address }
        });
        let (logins, forwardings) = (logins.into_values().collect(), forwardings.collect());
        Ok(ActivityInput { logins, forwardings, origins, ..ActivityInput::default() })
    }
}

/// The times of each user's logins and of each address's, joined where they are close. `logins` are in order.
fn spans(logins: &[StoredLogin]) -> Vec<(Subject<'_>, i64, i64)> {
    let mut spans = BTreeMap::<Subject, Vec<(i64, i64)>>::new();
    for login in logins {
        let address = login.ip_address.as_deref().map(|address| (BY_ADDRESS, address));
        for subject in address.into_iter().chain([(BY_USER, login.user_key.as_str())]) {
            let own = spans.entry(subject).or_default();
            match own.last_mut() {
                Some((_, to)) if login.at - *to <= DAY => *to = login.at,
                _ => own.push((login.at, login.at)),
            }
        }
    }
    spans.into_iter().flat_map(|(subject, own)| own.into_iter().map(move |(from, to)| (subject, from, to))).collect()
}

/// What else an address has done matters only if it has been refused.
async fn has_failed(db: &TenantDb, address: &str, from: i64, to: i64) -> Result<bool> {
    let text = format!(
        "SELECT EXISTS (SELECT 1 FROM {} WHERE tenant_id = $tenant AND ip_address = $1 AND at BETWEEN $2 AND $3 AND NOT is_success)",
        db.dialect().through_index("logins", BY_ADDRESS.1)
    );
    Ok(db.scalar(composed!(text, address, from - DAY, to + DAY)).await?)
}

/// Each outcome has limits of its own, so that a flood of failures hides no success.
async fn around(db: &TenantDb, ((column, index), value): Subject<'_>, from: i64, to: i64) -> Result<Vec<StoredLogin>> {
    let (table, mut parts) = (db.dialect().through_index("logins", index), Vec::new());
    for outcome in ["is_success", "NOT is_success"] {
        for rest in [
            format!("at >= $2 - {DAY} AND at < $2 ORDER BY at DESC LIMIT {NEIGHBOURS}"),
            format!("at BETWEEN $2 AND $3 ORDER BY at LIMIT {BETWEEN}"),
            format!("at > $3 AND at <= $3 + {DAY} ORDER BY at LIMIT {NEIGHBOURS}"),
        ] {
            parts.push(format!(
                "SELECT * FROM (SELECT * FROM {table} WHERE tenant_id = $tenant AND {column} = $1 AND {outcome} AND {rest}) part"
            ));
        }
    }
    Ok(db.all(composed!(parts.join(" UNION ALL "), value, from, to)).await?)
}

/// Past the limit, it keeps each country's earliest and then the most recently used.
async fn origins_of(db: &TenantDb, user: String) -> Result<Vec<Origin>> {
    let text = format!(
        "SELECT country, ip_address, MIN(COALESCE(first_at, at)) FROM {} WHERE tenant_id = $tenant AND user_key = $1 AND is_success
         GROUP BY country, ip_address
         ORDER BY ROW_NUMBER() OVER (PARTITION BY country ORDER BY MIN(COALESCE(first_at, at))) > 1, MAX(at) DESC LIMIT $2",
        db.dialect().through_index("logins", BY_USER.1)
    );
    let rows: Vec<(Option<String>, Option<String>, i64)> = db.all(composed!(text, user, MAX_ORIGINS)).await?;
    let origin = |(country, ip_address, first_at)| Origin { user: user.clone(), country, ip_address, first_at };
    Ok(rows.into_iter().map(origin).collect())
}
