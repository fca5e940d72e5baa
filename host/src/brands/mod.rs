//! White-labelling. A brand is data: shipped as files, edited by the operator, and chosen by tenant or by host name.

pub mod apps;
mod definition;
pub mod editing;
mod image;
mod shipped;
mod worn;

pub use definition::{BrandDefinition, DashboardNames};
pub use image::Image;
use postern_store::{DeploymentDb, Json, TenantDb, TenantTx, sql};
pub use worn::{Brand, LOGO_PATH, OwnStyle};

use crate::error::{Error, Result};

/// The brand of every tenant and host name that has no other.
pub const DEFAULT_ID: &str = "default";

pub async fn find(db: &DeploymentDb, id: &str) -> Result<Option<BrandDefinition>> {
    let stored = db.column::<Json<BrandDefinition>>(sql!("SELECT definition FROM brands WHERE id = $1", id)).await?;
    Ok(stored.into_iter().map(|Json(definition)| definition).next().or_else(|| shipped::find(id)))
}

pub async fn load(db: &DeploymentDb, id: &str) -> Result<Brand> {
    Ok(find(db, id).await?.map_or_else(Brand::default, |definition| Brand::new(id, definition)))
}

/// For what is shown or sent before a tenant is known. `host` has no port.
pub async fn for_host(db: &DeploymentDb, host: &str) -> Result<Brand> {
    let id = db.column::<String>(sql!("SELECT brand_id FROM brand_hosts WHERE host = $1", host)).await?.pop();
    load(db, id.as_deref().unwrap_or(DEFAULT_ID)).await
}

/// Without the tenant's own style, which `tenant.config.brand` has.
pub async fn assigned_to(db: &TenantDb) -> Result<Brand> {
    let id = db.column::<String>(sql!("SELECT brand_id FROM tenants WHERE id = $tenant")).await?.pop();
    load(&db.deployment(), &id.ok_or_else(|| Error::not_found("tenant"))?).await
}

/// The same inside a transaction.
pub async fn assigned_within(tx: &mut TenantTx) -> Result<Brand> {
    let text =
        "SELECT t.brand_id, b.definition FROM tenants t LEFT JOIN brands b ON b.id = t.brand_id WHERE t.id = $tenant";
    let (id, stored): (String, Option<Json<BrandDefinition>>) = tx.one(sql!(text)).await?;
    let definition = stored.map(|Json(definition)| definition).or_else(|| shipped::find(&id));
    Ok(definition.map_or_else(Brand::default, |definition| Brand::new(&id, definition)))
}
