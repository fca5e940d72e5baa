//! What the operator does with brands: list, save, remove and assign them.

use postern_store::{DeploymentDb, DeploymentTx, Id, Json, TenantDb, sql};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{BrandDefinition, DEFAULT_ID, apps, shipped};
use crate::{
    audit::Actor,
    error::{Error, Result},
    node::Node,
    plugins,
    tenants::{TenantContext, TenantSummary},
};

const MAX_ID_CHARS: usize = 40;

#[derive(Serialize, ToSchema)]
pub struct BrandRecord {
    pub id: String,
    pub definition: BrandDefinition,
    /// Whether it comes with the binary. Removing it then only undoes the operator's edits.
    pub is_shipped: bool,
    pub is_edited: bool,
    /// The names of the tenants that wear it.
    pub tenants: Vec<String>,
}

/// The default one first.
pub async fn list(db: &DeploymentDb) -> Result<Vec<BrandRecord>> {
    let stored: Vec<(String, Json<BrandDefinition>)> = db.all(sql!("SELECT id, definition FROM brands")).await?;
    let worn: Vec<(String, String)> = db.all(sql!("SELECT brand_id, name FROM tenants ORDER BY name_fold")).await?;
    let mut definitions = shipped::ALL.clone();
    definitions.extend(stored.iter().map(|(id, definition)| (id.clone(), definition.0.clone())));
    let mut records = Vec::from_iter(definitions.into_iter().map(|(id, definition)| BrandRecord {
        is_shipped: shipped::ALL.contains_key(&id),
        is_edited: stored.iter().any(|(edited, _)| *edited == id),
        tenants: worn.iter().filter(|(brand, _)| *brand == id).map(|(_, name)| name.clone()).collect(),
        definition,
        id,
    }));
    records.sort_by_key(|record| (record.id != DEFAULT_ID, record.definition.name.to_lowercase()));
    Ok(records)
}

/// The operator's change, and whether they have agreed to lose the enabled apps that it hides.
pub struct Editor<'a> {
    pub node: &'a Node,
    pub actor: &'a Actor,
    pub disables_apps: bool,
}

impl Editor<'_> {
    /// Creates it, or replaces it.
    pub async fn save(&self, id: &str, definition: BrandDefinition) -> Result<()> {
        let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        if !(1..=MAX_ID_CHARS).contains(&id.len()) || !id.bytes().all(is_plain) {
            let detail = format!("A brand's id is 1 to {MAX_ID_CHARS} small letters, digits and hyphens.");
            return Err(Error::invalid("invalid_name", detail));
        }
        let (db, definition) = (self.node.store.deployment(), definition.checked()?);
        let old = super::find(&db, id).await?.unwrap_or_default();
        apps::check_names(&apps::brandable(self.node).await?, &definition, &old)?;
        let losses = self.losses(wearers(&db, id).await?, &definition).await?;

        let mut tx = db.begin().await?;
        let text = "INSERT INTO brands (id, definition) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET definition = $2";
        tx.execute(sql!(text, id, Json(&definition))).await?;
        claim_hosts(&mut tx, id, &definition.hosts).await?;
        let details = json!(BrandDefinition { logo: None, mail_logo: None, ..definition });
        self.actor.record_for_operators(&mut tx, "brand.saved", id, details).await?;
        commit_for_all(tx).await?;
        self.disable(losses).await
    }

    /// A shipped brand becomes what it was.
    pub async fn remove(&self, id: &str) -> Result<()> {
        let db = self.node.store.deployment();
        super::find(&db, id).await?.ok_or_else(|| Error::not_found("brand"))?;
        let worn_by = wearers(&db, id).await?;
        let losses = match shipped::find(id) {
            Some(original) => self.losses(worn_by, &original).await?,
            None if worn_by.is_empty() => Vec::new(),
            None => {
                let detail = format!("{} tenants wear this brand. Give them another one first.", worn_by.len());
                return Err(Error::conflict("brand_in_use", detail));
            }
        };
        let mut tx = db.begin().await?;
        tx.execute(sql!("DELETE FROM brands WHERE id = $1", id)).await?;
        self.actor.record_for_operators(&mut tx, "brand.removed", id, json!({})).await?;
        commit_for_all(tx).await?;
        self.disable(losses).await
    }

    pub async fn assign(&self, tenant: &TenantSummary, id: &str) -> Result<()> {
        let db = self.node.store.deployment();
        let unknown = || Error::invalid("unknown_brand", format!("There is no brand {id:?}."));
        let definition = super::find(&db, id).await?.ok_or_else(unknown)?;
        let losses = self.losses(vec![tenant.id], &definition).await?;
        let mut tx = db.begin().await?;
        tx.execute(sql!("UPDATE tenants SET brand_id = $2, revision = revision + 1 WHERE id = $1", tenant.id, id))
            .await?;
        self.actor.record_for_operators(&mut tx, "brand.assigned", &tenant.name, json!({ "brand": id })).await?;
        let mut tx = tx.enter(tenant.id).await?;
        self.actor.record(&mut tx, "brand.assigned", &definition.name, json!({})).await?;
        tx.commit().await?;
        self.disable(losses).await
    }

    /// The enabled apps that these tenants would lose. A change of looks must not stop a scan or a sync unnoticed.
    async fn losses(&self, tenants: Vec<Id>, definition: &BrandDefinition) -> Result<Vec<(Id, String)>> {
        let (mut losses, mut named) = (Vec::new(), Vec::new());
        for id in tenants {
            let tenant = self.node.tenant(id).await?;
            refuse_stranding(&self.node.store.tenant(id), &tenant, definition).await?;
            for plugin in tenant.plugins.iter().filter(|plugin| definition.hidden_apps.contains(plugin.id())) {
                losses.push((id, plugin.id().to_owned()));
                named.push(format!("{} in {}", plugin.manifest().label, tenant.name));
            }
        }
        if losses.is_empty() || self.disables_apps {
            return Ok(losses);
        }
        let detail = format!("The brand hides apps that are enabled, and they would stop: {}.", named.join(", "));
        Err(Error::conflict("app_in_use", detail))
    }

    async fn disable(&self, losses: Vec<(Id, String)>) -> Result<()> {
        for (tenant, plugin_id) in losses {
            plugins::apps::disable(&self.node.store.tenant(tenant), self.actor, &plugin_id).await?;
        }
        Ok(())
    }
}

/// What a connector holds can be restored only through it, and a hidden one cannot be enabled again.
async fn refuse_stranding(db: &TenantDb, tenant: &TenantContext, definition: &BrandDefinition) -> Result<()> {
    for app in &definition.hidden_apps {
        if tenant.config.brand.hides(app) {
            continue;
        }
        let text = "SELECT (SELECT COUNT(*) FROM email_copies WHERE tenant_id = $tenant AND is_quarantine
                            AND connection_id IN (SELECT id FROM connections WHERE tenant_id = $tenant AND app_id = $1))
                         + (SELECT COUNT(*) FROM items WHERE tenant_id = $tenant AND app_id = $1 AND receipt IS NOT NULL
                            AND receipt_for <> 'vault' AND NOT is_deleted)";
        let held: i64 = db.scalar(sql!(text, app)).await?;
        if held > 0 {
            let detail = format!(
                "The brand hides {app}, through which alone {} can restore what it has in quarantine ({held}).",
                tenant.name
            );
            return Err(Error::conflict("holds_quarantined_mail", detail));
        }
    }
    Ok(())
}

async fn wearers(db: &DeploymentDb, id: &str) -> Result<Vec<Id>> {
    Ok(db.column(sql!("SELECT id FROM tenants WHERE brand_id = $1 ORDER BY name_fold", id)).await?)
}

async fn claim_hosts(tx: &mut DeploymentTx, id: &str, hosts: &[String]) -> Result<()> {
    tx.execute(sql!("DELETE FROM brand_hosts WHERE brand_id = $1", id)).await?;
    for host in hosts {
        let text = "INSERT INTO brand_hosts (host, brand_id) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        if tx.execute(sql!(text, host, id)).await? == 0 {
            return Err(Error::conflict("host_taken", format!("Another brand has the host name {host}.")));
        }
    }
    Ok(())
}

/// Makes every node reload every tenant, so that one which is given the brand at this moment is not missed.
async fn commit_for_all(mut tx: DeploymentTx) -> Result<()> {
    tx.execute(sql!("UPDATE tenants SET revision = revision + 1")).await?;
    Ok(tx.commit().await?)
}
