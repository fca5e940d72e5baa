//! Which version of which plugin a tenant runs, and what it has approved.

use std::sync::Arc;

use postern_registry::Manifest;
use postern_store::{Json, TenantDb, TenantTx, sql};
use serde_json::json;

use super::{Catalogue, Plugin, permissions};
use crate::{
    audit::Actor,
    connections,
    error::{Result, found},
    node::Node,
    sync, tenants,
};

#[derive(postern_store::Row)]
pub struct Pin {
    pub id: String,
    /// Null for a built-in plugin, which follows the binary.
    pub version: Option<String>,
    pub previous_version: Option<String>,
    pub is_enabled: bool,
    pub approved: Json<Vec<String>>,
}

/// Built-in engines start enabled if they need nothing from the network or the admin.
pub fn is_on_by_default(manifest: &Manifest) -> bool {
    !(manifest.is_connector() || manifest.capabilities.uses_network() || manifest.display_only)
        && manifest.credentials.is_empty()
}

pub async fn enable_defaults(tx: &mut TenantTx, catalogue: &Catalogue) -> Result<()> {
    for plugin in catalogue.defaults() {
        pin(tx, &plugin).await?;
    }
    Ok(())
}

pub async fn pins(db: &TenantDb) -> Result<Vec<Pin>> {
    Ok(db.all(sql!("SELECT * FROM apps WHERE tenant_id = $tenant")).await?)
}

pub async fn approved(db: &TenantDb, id: &str) -> Result<Vec<String>> {
    Ok(pins(db).await?.into_iter().filter(|pin| pin.id == id).flat_map(|pin| pin.approved.0).collect())
}

/// In the order of the security stack.
pub async fn enabled(node: &Node, db: &TenantDb) -> Result<Vec<Arc<Plugin>>> {
    let mut plugins = Vec::new();
    for pin in pins(db).await?.into_iter().filter(|pin| pin.is_enabled) {
        plugins.extend(node.catalogue.load(&node.store, &pin.id, pin.version.as_deref()).await?);
    }
    plugins.sort_by_key(|plugin| (plugin.manifest().stack_order(), plugin.id().to_owned()));
    Ok(plugins)
}

/// Pins this version, with all that it asks for. Its connections carry on from their cursors.
pub async fn enable(tx: &mut TenantTx, actor: &Actor, plugin: &Plugin) -> Result<()> {
    pin(tx, plugin).await?;
    for connection in connections::ids(tx, plugin.id()).await?.into_iter().filter(|_| plugin.manifest().is_connector())
    {
        sync::restart(tx, connection).await?;
    }
    crate::shadow_apps::examine_all_grants(tx, plugin.manifest()).await?;
    tenants::mark_changed(tx).await?;
    let details = json!({ "version": plugin.manifest().version, "permissions": permission_ids(plugin) });
    actor.record(tx, "app.enabled", plugin.id(), details).await
}

async fn pin(tx: &mut TenantTx, plugin: &Plugin) -> Result<()> {
    tx.execute(sql!(
        "INSERT INTO apps (tenant_id, id, version, is_enabled, approved) VALUES ($tenant, $1, $2, TRUE, $3)
         ON CONFLICT (tenant_id, id) DO UPDATE SET version = $2, is_enabled = TRUE, approved = $3,
             previous_version = CASE WHEN apps.version = $2 THEN apps.previous_version ELSE apps.version END",
        plugin.id(),
        (!plugin.is_built_in).then(|| plugin.manifest().version.to_string()),
        Json(permission_ids(plugin))
    ))
    .await?;
    Ok(())
}

fn permission_ids(plugin: &Plugin) -> Vec<String> {
    permissions::of(plugin.manifest()).into_iter().map(|permission| permission.id).collect()
}

/// Stops it, and keeps everything.
pub async fn disable(db: &TenantDb, actor: &Actor, id: &str) -> Result<()> {
    let mut tx = db.begin().await?;
    found(
        tx.execute(sql!("UPDATE apps SET is_enabled = FALSE WHERE tenant_id = $tenant AND id = $1", id)).await?,
        "installed app",
    )?;
    for connection in connections::ids(&mut tx, id).await? {
        sync::stop(&mut tx, connection).await?;
    }
    tenants::mark_changed(&mut tx).await?;
    actor.record(&mut tx, "app.disabled", id, json!({})).await?;
    Ok(tx.commit().await?)
}

/// Removes its connections, state and log. Its results, and what it brought in, stay readable.
pub async fn uninstall(db: &TenantDb, actor: &Actor, id: &str) -> Result<()> {
    let mut tx = db.begin().await?;
    for connection in connections::ids(&mut tx, id).await? {
        connections::remove(&mut tx, actor, connection).await?;
    }
    found(tx.execute(sql!("DELETE FROM apps WHERE tenant_id = $tenant AND id = $1", id)).await?, "installed app")?;
    tx.execute(sql!("DELETE FROM app_state WHERE tenant_id = $tenant AND app_id = $1", id)).await?;
    tx.execute(sql!("DELETE FROM learned WHERE tenant_id = $tenant AND app_id = $1", id)).await?;
    tx.execute(sql!("DELETE FROM app_log WHERE tenant_id = $tenant AND app_id = $1", id)).await?;
    tenants::mark_changed(&mut tx).await?;
    actor.record(&mut tx, "app.uninstalled", id, json!({})).await?;
    Ok(tx.commit().await?)
}
