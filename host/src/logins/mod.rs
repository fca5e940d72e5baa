//! Logins: the heat map, the import of exports, and what follows when they change.

pub mod heat_map;
pub mod import;
pub mod visitors;

use postern_store::{TenantDb, TenantTx, fold, sql};

use crate::{anomalies, error::Result, geoip::Locator};

const ADDRESSES_AT_ONCE: usize = 200;

/// Makes those who write logins take turns, as they share rows of `login_totals`. Gives the revision.
pub async fn take_turn(tx: &mut TenantTx) -> Result<i64> {
    let text = "INSERT INTO login_state (tenant_id, revision, is_judging) VALUES ($tenant, 0, FALSE)
                ON CONFLICT (tenant_id) DO UPDATE SET revision = login_state.revision RETURNING revision";
    Ok(tx.scalar(sql!(text)).await?)
}

pub async fn revision(db: &TenantDb) -> Result<i64> {
    Ok(db.column(sql!("SELECT revision FROM login_state WHERE tenant_id = $tenant")).await?.pop().unwrap_or(0))
}

/// Ends the cached heat maps, and has what is new judged. Needs the turn.
pub async fn mark_changed(tx: &mut TenantTx) -> Result<()> {
    tx.execute(sql!("UPDATE login_state SET revision = revision + 1 WHERE tenant_id = $tenant")).await?;
    anomalies::start_judging(tx).await
}

/// Locates the stored logins that have no place, and has them judged again. Gives how many it located.
pub async fn locate_stored(db: &TenantDb, locator: &Locator) -> Result<u64> {
    let unlocated = "SELECT DISTINCT ip_address FROM logins WHERE tenant_id = $tenant AND coordinates = '' AND ip_address IS NOT NULL";
    let addresses: Vec<String> = db.column(sql!(unlocated)).await?;
    let places = Vec::from_iter(addresses.iter().filter_map(|address| Some((address, locator.locate(address)?))));
    let update = format!(
        "UPDATE {} SET city = $2, city_fold = $3, region = $4, region_fold = $5, country = $6, latitude = $7,
                       longitude = $8, coordinates = $9, unjudged_since = $10
         WHERE tenant_id = $tenant AND ip_address = $1 AND coordinates = ''",
        db.dialect().through_index("logins", "logins_address")
    );
    let mut located = 0;
    for chunk in places.chunks(ADDRESSES_AT_ONCE) {
        let mut tx = db.begin().await?;
        let revision = take_turn(&mut tx).await? + 1;
        for (address, place) in chunk {
            let statement = composed!(
                update.clone(),
                address,
                place.city,
                place.city.as_deref().map(fold),
                place.region,
                place.region.as_deref().map(fold),
                place.country,
                place.position.north,
                place.position.east,
                place.position.to_string(),
                revision
            );
            located += tx.execute(statement).await?;
        }
        mark_changed(&mut tx).await?;
        tx.commit().await?;
    }
    Ok(located)
}

/// `sql!` for a text that names an index.
macro_rules! composed {
    ($text:expr $(, $argument:expr)*) => {
        postern_store::Statement::composed($text, vec![$(postern_store::Param::to_value(&$argument)),*])
    };
}
pub(crate) use composed;
