//! Who may set a flag: an operator always, and a tenant's admin unless it is locked.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use postern_store::{Json, TenantDb, TenantTx, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{Flags, catalogue};
use crate::{
    audit::{Actor, ActorKind},
    error::{Error, Result},
    tenants::TenantContext,
};

/// By the flags' names. A flag that is left out stays as it is.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FlagChanges {
    pub values: BTreeMap<String, bool>,
    /// Only an operator may send any.
    pub locks: BTreeMap<String, bool>,
}

pub async fn apply(db: &TenantDb, tenant: &TenantContext, actor: &Actor, changes: FlagChanges) -> Result<()> {
    check_names(tenant, changes.values.keys().chain(changes.locks.keys()))?;
    if actor.kind != ActorKind::Operator && !changes.locks.is_empty() {
        return Err(Error::refused(StatusCode::FORBIDDEN, "forbidden", "Only an operator may lock or unlock a flag."));
    }
    let mut tx = db.begin().await?;
    let mut flags = take_turn(&mut tx).await?;
    for (name, &is_on) in &changes.values {
        set_as(actor, &mut flags, name, is_on)?;
    }
    for (name, &is_locked) in &changes.locks {
        if is_locked {
            flags.locked.insert(name.clone());
        } else {
            flags.locked.remove(name);
        }
    }
    store(&mut tx, &flags).await?;
    actor.record(&mut tx, "flags.changed", "", json!(changes)).await?;
    Ok(tx.commit().await?)
}

/// A flag that `wanted` leaves out goes back to its default, unless it is locked.
pub async fn replace(tx: &mut TenantTx, actor: &Actor, wanted: &Flags) -> Result<()> {
    let mut flags = take_turn(tx).await?;
    let old = flags.clone();
    flags.features.retain(|name, _| old.is_locked(name));
    for (name, &is_on) in &wanted.features {
        set_as(actor, &mut flags, name, is_on)?;
    }
    for name in [Flags::MD5_STORAGE, Flags::SHA256_DISPLAY] {
        let is_on = wanted.is_on(name) && wanted.features.get(name) != Some(&false);
        set_as(actor, &mut flags, name, is_on)?;
    }
    store(tx, &flags).await
}

/// A flag that was set while its plugin was enabled is still known.
pub fn check_names<'a>(tenant: &TenantContext, mut names: impl Iterator<Item = &'a String>) -> Result<()> {
    let (known, set) = (catalogue::of(tenant), &tenant.config.flags);
    match names.find(|&name| !set.features.contains_key(name) && known.iter().all(|flag| flag.name != *name)) {
        Some(name) => Err(Error::invalid(
            "unknown_flag",
            format!("There is no flag {name:?}. A plugin's flags exist while it is enabled."),
        )),
        None => Ok(()),
    }
}

fn set_as(actor: &Actor, flags: &mut Flags, name: &str, is_on: bool) -> Result<()> {
    if actor.kind != ActorKind::Operator && flags.is_locked(name) && flags.is_on(name) != is_on {
        let detail = format!("The flag {name} is locked: only an operator can change it.");
        return Err(Error::refused(StatusCode::FORBIDDEN, "flag_locked", detail));
    }
    flags.set(name, is_on);
    Ok(())
}

/// Holds the tenant's row, so that a lock cannot be set between the check and the change.
async fn take_turn(tx: &mut TenantTx) -> Result<Flags> {
    let text = "UPDATE tenants SET revision = revision + 1 WHERE id = $tenant RETURNING flags";
    Ok(tx.scalar::<Json<Flags>>(sql!(text)).await?.0)
}

async fn store(tx: &mut TenantTx, flags: &Flags) -> Result<()> {
    tx.execute(sql!("UPDATE tenants SET flags = $1 WHERE id = $tenant", Json(flags))).await?;
    Ok(())
}
