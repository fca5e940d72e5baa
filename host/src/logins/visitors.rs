//! The users behind one place on the heat map.

use postern_store::{Id, TenantDb, Time};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{composed, heat_map};
use crate::{error::Result, tenants::TenantContext};

const MAX_LISTED: usize = 1000;

#[derive(Deserialize, IntoParams)]
pub struct AtPlace {
    /// As a row of the heat map gives them. The logins with no location when left out.
    coordinates: Option<String>,
    /// An app's id. All when left out.
    module: Option<String>,
    /// Both sets when left out.
    fail: Option<bool>,
    from: Option<Time>,
    to: Option<Time>,
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct PlaceUser {
    #[row(rename = "user_key")]
    user: String,
    /// Null for someone who is not in the directory.
    #[row(skip)]
    user_id: Option<Id>,
    #[row(skip)]
    name: Option<String>,
    successful: i64,
    failed: i64,
    last_at: Time,
    #[serde(skip)]
    total_rows: i64,
}

#[derive(Serialize, ToSchema)]
pub struct PlaceUsers {
    /// The 1,000 with the most logins.
    rows: Vec<PlaceUser>,
    total_rows: i64,
}

pub async fn at(db: &TenantDb, tenant: &TenantContext, place: AtPlace) -> Result<PlaceUsers> {
    let (from, to) = heat_map::period(place.from, place.to)?;
    let text = format!(
        "SELECT user_key, CAST(SUM(CASE WHEN is_success THEN count ELSE 0 END) AS BIGINT) AS successful,
                CAST(SUM(CASE WHEN is_success THEN 0 ELSE count END) AS BIGINT) AS failed, MAX(at) AS last_at,
                COUNT(*) OVER () AS total_rows
         FROM {} WHERE tenant_id = $tenant AND coordinates = $1 AND app_id = COALESCE($2, app_id)
         AND is_success = COALESCE($3, is_success) AND at BETWEEN $4 AND $5
         GROUP BY user_key ORDER BY SUM(count) DESC, user_key LIMIT $6",
        db.dialect().through_index("logins", "logins_place")
    );
    let (coordinates, is_success) = (place.coordinates.unwrap_or_default(), place.fail.map(|fail| !fail));
    let mut rows: Vec<PlaceUser> =
        db.all(composed!(text, coordinates, place.module, is_success, from, to, MAX_LISTED)).await?;
    for row in &mut rows {
        row.user_id = tenant.directory.id_of(&row.user);
        row.name = tenant.directory.name_of(&row.user).map(str::to_owned);
    }
    Ok(PlaceUsers { total_rows: rows.first().map_or(0, |row| row.total_rows), rows })
}
