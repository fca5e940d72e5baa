//! A tenant's configured uses of a plugin. A connector can have many; an engine has at most one.

pub mod authorize;
mod configured;
mod form;
pub mod health;
pub mod status;

use std::{sync::Arc, time::Duration};

pub use configured::{Configured, link_hosts, load, load_engines};
pub use form::ConnectionForm;
use postern_plugin_sdk::{Ability, ConnectionReport};
use postern_registry::{Export, Grant};
use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql};
use serde_json::json;

use crate::{
    audit::Actor,
    error::{Error, Result, found},
    node::Node,
    plugins::{Plugin, capabilities::Session},
    sync,
    tenants::{self, TenantContext},
};

const DEFAULT_BACKFILL_DAYS: u32 = 30;
const MAX_WARNINGS: usize = 20;

/// A form that has been checked and tested, and is ready for [`Tested::save`].
pub struct Tested {
    pub connection: Arc<Configured>,
    label: String,
    backfill_days: u32,
    /// `None` while the admin has still to authorise it.
    pub report: Option<ConnectionReport>,
}

/// Checks a form against the manifest and tries it. Nothing is stored yet.
pub async fn test_form(
    node: &Node,
    tenant: &Arc<TenantContext>,
    actor: &Actor,
    plugin: &Arc<Plugin>,
    existing: Option<&Configured>,
    form: ConnectionForm,
) -> Result<Tested> {
    let manifest = plugin.manifest();
    let connection = Arc::new(form.check(manifest, tenant.id, existing, actor)?);
    let oauth = connection.credential_id.as_deref().and_then(|id| manifest.credential(id)?.oauth.as_ref());
    let is_authorised = existing.is_some_and(|old| old.has_tokens && old.has_same_credential(&connection, manifest));
    let report = match oauth {
        Some(oauth) if oauth.grant == Grant::AuthorizationCode && !is_authorised => None,
        _ => Some(test(node, tenant, plugin, &connection).await?),
    };
    let label = form.label.filter(|label| !label.trim().is_empty()).unwrap_or_else(|| manifest.label.clone());
    let backfill_days = form.backfill_days.unwrap_or(DEFAULT_BACKFILL_DAYS);
    Ok(Tested { connection, label: crate::address::name("connection's name", &label)?, backfill_days, report })
}

pub async fn test(
    node: &Node,
    tenant: &Arc<TenantContext>,
    plugin: &Arc<Plugin>,
    connection: &Arc<Configured>,
) -> Result<ConnectionReport> {
    if !plugin.manifest().exports.contains(&Export::TestConnection) {
        return Ok(ConnectionReport::default());
    }
    let mut session = Session::new(plugin.clone(), tenant.clone(), connection.clone(), node.dry_reach(tenant.id));
    let report = node.sandbox.call(&mut session, Export::TestConnection, &connection.for_plugin()).await;
    report.map_err(|error| {
        Error::invalid(
            "connection_failed",
            format!("The connection test failed: {}.", error.cause().trim_end_matches('.')),
        )
    })
}

/// Tests a stored connection and records the outcome. One that works again starts syncing again.
pub async fn retest(
    node: &Node,
    tenant: &Arc<TenantContext>,
    plugin: &Arc<Plugin>,
    connection: &Arc<Configured>,
) -> Result<ConnectionReport> {
    let outcome = test(node, tenant, plugin, connection).await;
    let mut tx = node.store.tenant(tenant.id).begin().await?;
    match &outcome {
        Ok(report) => record_success(&mut tx, plugin, connection.id, report).await?,
        Err(error) => {
            let text = "UPDATE connections SET error = $2 WHERE tenant_id = $tenant AND id = $1";
            tx.execute(sql!(text, connection.id, error.to_string())).await?;
        }
    }
    tx.commit().await?;
    outcome
}

async fn record_success(tx: &mut TenantTx, plugin: &Plugin, id: Id, report: &ConnectionReport) -> Result<()> {
    let actions = &report.actions & &plugin.manifest().actions;
    let sentence = |text: &String| text.chars().take(500).collect::<String>();
    let warnings: Vec<_> = report.warnings.iter().take(MAX_WARNINGS).map(sentence).collect();
    tx.execute(sql!(
        "UPDATE connections SET summary = $2, can_quarantine = $3, actions = $4, warnings = $5, error = NULL,
                needs_person = FALSE, needs_authorization = FALSE
         WHERE tenant_id = $tenant AND id = $1",
        id,
        sentence(&report.summary),
        actions.contains(&Ability::Quarantine),
        Json(&actions),
        Json(warnings)
    ))
    .await?;
    if plugin.manifest().is_connector() {
        sync::restart(tx, id).await?;
    }
    Ok(())
}

impl Tested {
    pub async fn save(&self, node: &Node, tx: &mut TenantTx, actor: &Actor, plugin: &Plugin) -> Result<()> {
        let connection = &self.connection;
        let since = Time::now() - Duration::from_hours(24 * u64::from(self.backfill_days));
        let text = "SELECT backfill_days FROM connections WHERE tenant_id = $tenant AND id = $1";
        let old_days: Option<i64> = tx.column(sql!(text, connection.id)).await?.pop();
        tx.execute(sql!(
            "INSERT INTO connections (tenant_id, id, app_id, label, settings, credential_id, secrets, backfill_days, backfill_since,
                                      summary, can_quarantine, needs_person, needs_authorization)
             VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, '', FALSE, FALSE, TRUE)
             ON CONFLICT (tenant_id, id) DO UPDATE SET label = $3, settings = $4, credential_id = $5, secrets = $6,
                 backfill_days = $7, needs_authorization = TRUE,
                 backfill_since = CASE WHEN connections.backfill_days = $7 THEN connections.backfill_since ELSE $8 END",
            connection.id,
            plugin.id(),
            self.label,
            Json(&connection.settings),
            connection.credential_id,
            connection.sealed_secrets(&node.key).as_slice(),
            i64::from(self.backfill_days),
            (since.0 > 0).then_some(since)
        ))
        .await?;
        if old_days.is_some_and(|old| old < self.backfill_days.into()) {
            sync::forget_cursors(tx, connection.id).await?;
        }
        match &self.report {
            Some(report) => record_success(tx, plugin, connection.id, report).await?,
            None => {
                // Tokens that were issued for other settings must not follow the new ones.
                tx.execute(sql!(
                    "UPDATE connections SET tokens = NULL WHERE tenant_id = $tenant AND id = $1",
                    connection.id
                ))
                .await?;
                sync::stop(tx, connection.id).await?;
            }
        }
        tenants::mark_changed(tx).await?;
        let details =
            json!({ "app": plugin.id(), "settings": connection.settings, "credential": connection.credential_id });
        actor.record(tx, "connection.saved", &self.label, details).await
    }
}

pub async fn app_of(db: &TenantDb, id: Id) -> Result<String> {
    let app_id =
        db.column(sql!("SELECT app_id FROM connections WHERE tenant_id = $tenant AND id = $1", id)).await?.pop();
    app_id.ok_or_else(|| Error::not_found("connection"))
}

pub async fn ids(tx: &mut TenantTx, app_id: &str) -> Result<Vec<Id>> {
    Ok(tx.column(sql!("SELECT id FROM connections WHERE tenant_id = $tenant AND app_id = $1", app_id)).await?)
}

/// Removes it with its secrets and cursors. What it brought in stays.
pub async fn remove(tx: &mut TenantTx, actor: &Actor, id: Id) -> Result<()> {
    let text = "SELECT (SELECT COUNT(*) FROM email_copies WHERE tenant_id = $tenant AND connection_id = $1 AND is_quarantine)
                     + (SELECT COUNT(*) FROM items WHERE tenant_id = $tenant AND connection_id = $1 AND receipt IS NOT NULL
                        AND receipt_for <> 'vault' AND NOT is_deleted)";
    let held: i64 = tx.scalar(sql!(text, id)).await?;
    if held > 0 {
        let detail = format!(
            "What is in quarantine ({held}) can be restored only through this connection. Restore it first, or disable the app."
        );
        return Err(Error::conflict("holds_quarantined_mail", detail));
    }
    found(tx.execute(sql!("DELETE FROM connections WHERE tenant_id = $tenant AND id = $1", id)).await?, "connection")?;
    health::forget(tx, id).await?;
    tenants::mark_changed(tx).await?;
    actor.record(tx, "connection.removed", &id.to_string(), json!({})).await
}
