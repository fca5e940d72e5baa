//! Installed packages, kept in the database so that every node has them.

use postern_registry::{Manifest, Package, PublicKey};
use postern_store::{DeploymentDb, Json, Time, sql};
use serde_json::json;

use super::{Plugin, lifecycle::Stage};
use crate::{
    app_store::HOST_APPS,
    audit::Actor,
    error::{Error, Result},
    node::Node,
    scan::HOST_TOOL,
    tenants,
};

#[derive(postern_store::Row)]
pub struct Installed {
    pub manifest: Json<Manifest>,
    /// Null for a development build.
    pub publisher: Json<Option<PublicKey>>,
    pub digest: String,
    pub installed_at: Time,
}

pub async fn list(db: &DeploymentDb) -> Result<Vec<Installed>> {
    Ok(db
        .all(sql!("SELECT manifest, publisher, digest, installed_at FROM packages ORDER BY plugin_id, installed_at"))
        .await?)
}

/// A plugin's id and its tools' ids share one space, since either can name an app.
pub fn names(manifest: &Manifest) -> impl Iterator<Item = &str> {
    [&manifest.id].into_iter().chain(manifest.tools.iter().map(|tool| &tool.id)).map(String::as_str)
}

pub fn is_reserved(node: &Node, name: &str) -> bool {
    let built_in = node.catalogue.all().iter().map(|plugin| plugin.manifest()).chain(HOST_APPS.iter());
    [HOST_TOOL, "common"].contains(&name) || built_in.flat_map(names).any(|taken| taken == name)
}

pub async fn check_names(node: &Node, package: &Package) -> Result<()> {
    let (db, manifest) = (node.store.deployment(), &package.manifest);
    for name in names(manifest).collect::<Vec<_>>() {
        if is_reserved(node, name) {
            return Err(Stage::Verify.failure(&manifest.id, format!("the id {name} is reserved for a built-in app")));
        }
        let owner = db.optional(sql!("SELECT plugin_id, publisher FROM claimed_ids WHERE id = $1", name)).await?;
        check_owner(package, name, owner)?;
    }
    Ok(())
}

fn check_owner(package: &Package, name: &str, owner: Option<(String, Json<PublicKey>)>) -> Result<()> {
    let refusal = |cause| Err(Stage::Verify.failure(&package.manifest.id, cause));
    match owner {
        Some((plugin_id, _)) if plugin_id != package.manifest.id => {
            refusal(format!("the id {name} belongs to the plugin {plugin_id}"))
        }
        Some((_, Json(key))) if package.publisher.as_ref().is_some_and(|signer| *signer != key) => {
            refusal(format!("the id {name} belongs to another publisher, with the key {key}"))
        }
        _ => Ok(()),
    }
}

/// The first signed package to use an id claims it for its key.
pub async fn store(db: &DeploymentDb, actor: &Actor, plugin: &Plugin, bytes: &[u8]) -> Result<()> {
    let (package, manifest) = (&plugin.package, plugin.manifest());
    let mut tx = db.begin().await?;
    for name in names(manifest).filter(|_| package.publisher.is_some()).collect::<Vec<_>>() {
        let text = "INSERT INTO claimed_ids (id, plugin_id, publisher) VALUES ($1, $2, $3)
                    ON CONFLICT (id) DO UPDATE SET id = $1 RETURNING plugin_id, publisher";
        check_owner(package, name, tx.optional(sql!(text, name, manifest.id, Json(&package.publisher))).await?)?;
    }
    let version = manifest.version.to_string();
    let digest: String = tx
        .scalar(sql!(
            "INSERT INTO packages (plugin_id, version, digest, publisher, manifest, installed_at, content) VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (plugin_id, version) DO UPDATE SET version = $2 RETURNING digest",
            manifest.id,
            version,
            package.digest,
            Json(&package.publisher),
            Json(manifest),
            Time::now(),
            bytes
        ))
        .await?;
    if digest != package.digest {
        let detail = format!(
            "{} {version} is installed with other content, and a version never changes. Raise the version.",
            manifest.id
        );
        return Err(Error::conflict("version_exists", detail));
    }
    actor
        .record_for_operators(
            &mut tx,
            "plugin.installed",
            &manifest.id,
            json!({ "version": version, "publisher": package.publisher }),
        )
        .await?;
    Ok(tx.commit().await?)
}

pub async fn remove_unused_dev_builds(node: &Node, plugin_id: &str) -> Result<()> {
    let db = node.store.deployment();
    // Listed before the pins are read, so that a build which arrives meanwhile is left alone.
    let mut unused: Vec<String> =
        db.column(sql!("SELECT version FROM packages WHERE plugin_id = $1 AND publisher = 'null'", plugin_id)).await?;
    for tenant in tenants::list(&db).await? {
        let text = "SELECT version FROM apps WHERE tenant_id = $tenant AND id = $1 AND version IS NOT NULL";
        let pinned: Vec<String> = node.store.tenant(tenant.id).column(sql!(text, plugin_id)).await?;
        unused.retain(|version| !pinned.contains(version));
    }
    for version in unused {
        db.execute(sql!("DELETE FROM packages WHERE plugin_id = $1 AND version = $2", plugin_id, version)).await?;
    }
    Ok(())
}
