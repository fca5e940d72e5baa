//! Tenants: creating, finding and deleting them, and what each has configured.

pub mod checklist;
mod config;
mod context;
pub mod domains;
pub mod expiry;
mod holdings;
pub mod overview;
pub mod suspension;
pub mod terms;
pub mod training;

pub use config::{TenantConfig, update};
pub use context::{ContextCache, TenantContext};
use postern_store::{DeploymentDb, Id, Json, TenantTx, Time, blobs, fold, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    access::{api_tokens, invitations, roles},
    audit::Actor,
    brands::{self, OwnStyle},
    error::{Error, Result, found},
    node::Node,
    plugins, settings,
};
pub use crate::{brands::Brand, flags::Flags};

const MAX_NAME_CHARS: usize = 63;
const DELETE_ATTEMPTS: usize = 5;

#[derive(Debug, Clone, Serialize, ToSchema, postern_store::Row)]
pub struct TenantSummary {
    pub id: Id,
    pub name: String,
    pub is_sample: bool,
    pub created_at: Time,
}

#[derive(Deserialize, ToSchema)]
pub struct NewTenant {
    pub name: String,
    pub domains: Vec<String>,
    /// The address of its first admin, if that is someone other than the operator.
    pub admin: Option<String>,
    /// The default brand when left out.
    pub brand_id: Option<String>,
    /// Whether to issue an admin's API token too.
    #[serde(default)]
    pub with_api_token: bool,
    #[serde(skip)]
    pub is_sample: bool,
}

#[derive(Serialize, ToSchema)]
pub struct CreatedTenant {
    #[serde(skip)]
    pub id: Id,
    pub tenant: String,
    pub setup_url: Option<String>,
    pub api_token: Option<String>,
}

pub async fn create(node: &Node, actor: &Actor, new: NewTenant) -> Result<CreatedTenant> {
    let (tx, created) = begin_creating(node, actor, new).await?;
    tx.commit().await?;
    Ok(created)
}

/// Leaves the transaction open, so that a tenant is set up whole or not at all.
pub async fn begin_creating(node: &Node, actor: &Actor, new: NewTenant) -> Result<(TenantTx, CreatedTenant)> {
    let (id, name) = (Id::generate(), checked_name(&new.name)?);
    let (db, brand_id) = (node.store.deployment(), new.brand_id.as_deref().unwrap_or(brands::DEFAULT_ID));
    if brands::find(&db, brand_id).await?.is_none() {
        return Err(Error::invalid("unknown_brand", format!("There is no brand {brand_id:?}.")));
    }
    let public_url = settings::base_url(&db).await?;
    let base_url = brands::load(&db, brand_id).await?.url(&public_url);
    let mut tx = db.begin().await?;
    let added = tx
        .execute(sql!(
            "INSERT INTO tenants (id, name, name_fold, is_sample, flags, brand, revision, created_at, brand_id)
             VALUES ($1, $2, $3, $4, $5, $6, 1, $7, $8) ON CONFLICT DO NOTHING",
            id,
            name,
            fold(&name),
            new.is_sample,
            Json(Flags::default()),
            Json(OwnStyle::default()),
            Time::now(),
            brand_id
        ))
        .await?;
    if added == 0 {
        return Err(Error::conflict("tenant_exists", format!("A tenant named {name} already exists.")));
    }
    actor.record_for_operators(&mut tx, "tenant.created", &name, json!({ "domains": new.domains })).await?;

    let mut tx = tx.enter(id).await?;
    actor.record(&mut tx, "tenant.created", &name, json!({ "domains": new.domains })).await?;
    config::replace_domains(&mut tx, &new.domains).await?;
    crate::events::settings::create(&mut tx, new.domains.first()).await?;
    crate::safeguards::tickets::add_key(&mut tx).await?;
    plugins::apps::enable_defaults(&mut tx, &node.catalogue).await?;
    let mut created = CreatedTenant { id, tenant: name, setup_url: None, api_token: None };
    if let Some(admin) = &new.admin {
        let token = invitations::invite_member(&mut tx, actor, admin, roles::ADMIN).await?;
        created.setup_url = Some(invitations::url(&base_url, &token));
    }
    if new.with_api_token {
        created.api_token = Some(api_tokens::issue(&mut tx, actor, "First token", roles::ADMIN).await?.token);
    }
    Ok((tx, created))
}

pub async fn list(db: &DeploymentDb) -> Result<Vec<TenantSummary>> {
    Ok(db.all(sql!("SELECT * FROM tenants ORDER BY is_sample, name_fold")).await?)
}

pub async fn find(db: &DeploymentDb, name: &str) -> Result<TenantSummary> {
    let tenant = db.optional(sql!("SELECT * FROM tenants WHERE name_fold = $1", fold(name.trim()))).await?;
    tenant.ok_or_else(|| Error::not_found(format_args!("tenant as {name:?}")))
}

/// Deletes the tenant with every row and blob of its own. Only with `is_forced` may that lose held or undelivered mail.
pub async fn delete(node: &Node, actor: &Actor, tenant: &TenantSummary, is_forced: bool) -> Result<()> {
    for attempt in 1.. {
        match delete_rows(node, actor, tenant, is_forced).await {
            // A running job locks its own rows first and the tenant's last.
            Err(Error::Store(error)) if error.is_deadlock() && attempt < DELETE_ATTEMPTS => {}
            outcome => {
                outcome?;
                break;
            }
        }
    }
    blobs::remove_tenant(&node.store, tenant.id).await?;
    Ok(())
}

async fn delete_rows(node: &Node, actor: &Actor, tenant: &TenantSummary, is_forced: bool) -> Result<()> {
    let mut tx = node.store.deployment().begin_large().await?;
    // Changing a key takes the one lock on PostgreSQL that keeps new mail from arriving between the count and the end.
    tx.execute(sql!("UPDATE tenants SET name_fold = '/' || name_fold WHERE id = $1", tenant.id)).await?;
    crate::msp::refuse_with_customers(&mut tx, tenant.id).await?;
    crate::retention::leftovers::note(&mut tx, tenant.id).await?;
    let mut tx = tx.enter(tenant.id).await?;
    let lost = holdings::check(&mut tx, &tenant.name, is_forced || tenant.is_sample).await?;
    let mut tx = tx.leave().await?;
    tx.execute(sql!(
        "DELETE FROM accounts WHERE NOT is_operator AND id IN (SELECT account_id FROM memberships WHERE tenant_id = $1)
         AND id NOT IN (SELECT account_id FROM memberships WHERE tenant_id <> $1)",
        tenant.id
    ))
    .await?;
    found(tx.execute(sql!("DELETE FROM tenants WHERE id = $1", tenant.id)).await?, "tenant")?;
    actor.record_for_operators(&mut tx, "tenant.deleted", &tenant.name, json!(lost)).await?;
    Ok(tx.commit().await?)
}

/// Call with every change to what a [`TenantContext`] holds, so that all nodes reload it.
pub async fn mark_changed(tx: &mut TenantTx) -> Result<()> {
    tx.execute(sql!("UPDATE tenants SET revision = revision + 1 WHERE id = $tenant")).await?;
    Ok(())
}

/// A name also goes into URLs and headers, where it is percent-encoded.
fn checked_name(typed: &str) -> Result<String> {
    let name = typed.trim();
    let is_allowed = |c: char| c.is_alphanumeric() || " -_.&'".contains(c);
    if name.chars().count() <= MAX_NAME_CHARS && name.starts_with(char::is_alphanumeric) && name.chars().all(is_allowed)
    {
        return Ok(name.to_owned());
    }
    let rule = format!(
        "start with a letter or digit, and hold at most {MAX_NAME_CHARS} letters, digits, spaces and - _ . & '"
    );
    Err(Error::invalid("invalid_name", format!("A tenant's name must {rule}")))
}
