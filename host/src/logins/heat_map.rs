//! One app's successful or failed logins, counted by place.

use std::{io::Write, sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::ZlibEncoder};
use postern_registry::Export;
use postern_store::{Id, TenantDb, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::composed;
use crate::{
    cache::Cache,
    error::{Error, Result},
    gateway,
    geoip::{Credit, Position},
    ingest,
    node::Node,
    plugins::Plugin,
    tenants::TenantContext,
};

const PAGE_ROWS: usize = 5000;
const LIFETIME: Duration = Duration::from_mins(5);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Set {
    pub app_id: String,
    pub is_failed: bool,
    /// In milliseconds, both included.
    pub period: (i64, i64),
}

/// Open at an end that is left out.
pub fn period(from: Option<Time>, to: Option<Time>) -> Result<(i64, i64)> {
    let (from, to) = (from.map_or(i64::MIN, |time| time.0), to.map_or(i64::MAX, |time| time.0));
    if from > to { Err(Error::invalid("invalid_period", "The period ends before it begins.")) } else { Ok((from, to)) }
}

#[derive(Serialize, postern_store::Row)]
struct Row {
    city: Option<String>,
    country: Option<String>,
    region: Option<String>,
    #[row(skip)]
    lat: Option<f64>,
    #[row(skip)]
    lon: Option<f64>,
    users: i64,
    count: i64,
    /// What queries and the drill-down know the place by.
    coordinates: String,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct HeatMapPage {
    /// Base64 of a zlib-compressed JSON array of `{city, country, region, lat, lon, users, count, coordinates}`, the
    /// busiest first. Logins with no location form one row, whose `lat` and `lon` are null.
    rows: String,
    total_rows: usize,
    /// When it was counted.
    time_stamp: Time,
    /// Whether this is the set of failed logins.
    failed: bool,
}

struct Counted {
    revision: i64,
    at: Time,
    total_rows: usize,
    /// Compressed.
    pages: Vec<String>,
}

/// A count is kept for five minutes, or until the tenant's logins change.
#[derive(Default)]
pub struct HeatMaps(Cache<(Id, Set), Arc<Counted>, 200>);

impl HeatMaps {
    pub async fn page(&self, db: &TenantDb, set: Set, page: usize, now: Time) -> Result<HeatMapPage> {
        let (revision, key) = (super::revision(db).await?, (db.tenant_id(), set.clone()));
        let counted = match self.0.get(&key).filter(|kept| kept.revision == revision && kept.at + LIFETIME > now) {
            Some(kept) => kept,
            None => {
                let rows = count(db, &set).await?;
                let pages = rows.chunks(PAGE_ROWS).map(compress).collect::<Result<_>>()?;
                let counted = Arc::new(Counted { revision, at: now, total_rows: rows.len(), pages });
                self.0.insert(key, counted.clone());
                counted
            }
        };
        let rows = counted.pages.get(page).map_or_else(|| compress(&[]), |rows| Ok(rows.clone()))?;
        Ok(HeatMapPage { rows, total_rows: counted.total_rows, time_stamp: counted.at, failed: set.is_failed })
    }
}

/// A total that lies within the period is taken whole. Only one that crosses an end of it is counted again.
async fn count(db: &TenantDb, set: &Set) -> Result<Vec<Row>> {
    let text = format!(
        "SELECT * FROM (
             SELECT coordinates, MAX(city) AS city, MAX(region) AS region, MAX(country) AS country,
                    COUNT(NULLIF(logins, 0)) AS users, CAST(SUM(logins) AS BIGINT) AS count
             FROM (SELECT coordinates, city, region, country, CASE WHEN first_at >= $3 AND last_at <= $4 THEN count ELSE (
                       SELECT SUM(logins.count) FROM {} WHERE logins.tenant_id = $tenant AND logins.coordinates = t.coordinates
                       AND logins.user_key = t.user_key AND logins.app_id = $1 AND logins.is_success = $2 AND at BETWEEN $3 AND $4
                   ) END AS logins
                   FROM login_totals t WHERE tenant_id = $tenant AND app_id = $1 AND is_success = $2 AND last_at >= $3 AND first_at <= $4
                   LIMIT $5 OFFSET 0) of_each_user
             GROUP BY coordinates) places
         WHERE users > 0 ORDER BY count DESC, coordinates",
        db.dialect().through_index("logins", "logins_place")
    );
    // The limit only keeps both planners from copying the inner count into each aggregate.
    let statement = composed!(text, set.app_id, !set.is_failed, set.period.0, set.period.1, i64::MAX);
    let mut rows: Vec<Row> = db.all(statement).await?;
    for row in &mut rows {
        match Position::parse(&row.coordinates) {
            Some(position) => (row.lat, row.lon) = (Some(position.latitude()), Some(position.longitude())),
            None => (row.city, row.region, row.country) = (None, None, None),
        }
    }
    Ok(rows)
}

fn compress(rows: &[Row]) -> Result<String> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&serde_json::to_vec(rows)?)?;
    Ok(BASE64_STANDARD.encode(encoder.finish()?))
}

#[derive(Serialize, ToSchema)]
pub struct LoginSource {
    app_id: String,
    label: String,
    /// Whether it has logins, or is enabled and reads them.
    is_on_map: bool,
    /// Whether its connector knows the service's own export.
    reads_exports: bool,
}

#[derive(Serialize, ToSchema)]
pub struct LoginSources {
    /// Those on the map, and those that an export can be imported for.
    apps: Vec<LoginSource>,
    /// Whether a database is installed that locates addresses.
    has_locator: bool,
    credits: Vec<Credit>,
}

/// The version that the tenant has enabled, or else the built-in one.
pub fn connector<'a>(node: &'a Node, tenant: &'a TenantContext, id: &str) -> Option<&'a Arc<Plugin>> {
    let is_offered =
        |plugin: &Plugin| (tenant.is_sample || !plugin.manifest().is_sample) && !tenant.config.brand.hides(plugin.id());
    let mut all = tenant.plugins.iter().chain(node.catalogue.all());
    all.find(|plugin| plugin.id() == id && plugin.manifest().is_connector() && is_offered(plugin))
}

/// An app's logins outlast its being enabled.
async fn apps_with_logins(db: &TenantDb) -> Result<Vec<String>> {
    let text = "WITH RECURSIVE found (id) AS (
                    SELECT MIN(app_id) FROM login_totals WHERE tenant_id = $tenant
                    UNION ALL SELECT (SELECT MIN(app_id) FROM login_totals WHERE tenant_id = $tenant AND app_id > found.id)
                    FROM found WHERE id IS NOT NULL)
                SELECT id FROM found WHERE id IS NOT NULL";
    Ok(db.column(sql!(text)).await?)
}

pub async fn check_app(node: &Node, db: &TenantDb, tenant: &TenantContext, id: &str) -> Result<()> {
    let is_known = [ingest::import::APP_ID, gateway::APP_ID].contains(&id)
        || connector(node, tenant, id).is_some()
        || apps_with_logins(db).await?.iter().any(|app| app == id);
    if is_known { Ok(()) } else { Err(Error::not_found("app")) }
}

pub async fn sources(node: &Node, db: &TenantDb, tenant: &TenantContext) -> Result<LoginSources> {
    let with_logins = apps_with_logins(db).await?;
    let plugins = tenant.plugins.iter().chain(node.catalogue.all()).map(|plugin| plugin.id());
    let mut ids = Vec::from_iter(plugins.chain(with_logins.iter().map(String::as_str)).chain([ingest::import::APP_ID]));
    ids.retain(|id| !tenant.config.brand.hides(id));
    ids.sort_unstable();
    ids.dedup();
    let mut apps = Vec::new();
    for id in ids {
        let (manifest, is_import) =
            (connector(node, tenant, id).map(|plugin| plugin.manifest()), id == ingest::import::APP_ID);
        let reads_logins = manifest.is_some_and(|manifest| manifest.sign_in_label.is_some());
        let label = manifest.map(|manifest| manifest.sign_in_label.as_ref().unwrap_or(&manifest.label).as_str());
        let source = LoginSource {
            app_id: id.to_owned(),
            label: tenant
                .config
                .brand
                .label_of(id)
                .or(label)
                .unwrap_or(if is_import { "Imported" } else { id })
                .to_owned(),
            is_on_map: with_logins.iter().any(|app| app == id) || reads_logins && tenant.plugin(id).is_ok(),
            reads_exports: manifest.is_some_and(|manifest| manifest.exports.contains(&Export::ParseImport)),
        };
        if source.is_on_map || source.reads_exports || reads_logins || is_import {
            apps.push(source);
        }
    }
    apps.sort_by(|one, other| one.label.cmp(&other.label));
    let locator = node.geoip.latest(&node.store).await;
    Ok(LoginSources { apps, has_locator: !locator.is_empty(), credits: locator.credits() })
}
