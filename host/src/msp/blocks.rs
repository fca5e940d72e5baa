//! An MSP's block list, which applies in the MSP and in each of its customers as exceptions that they cannot remove.

use postern_registry::{ExceptionList, ValueKind};
use postern_store::{DeploymentTx, Id, TenantDb, Time, sql, words};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::{
    address,
    audit::Actor,
    error::{Error, Result},
    exceptions::{self, Draft, Exception, Payload, Rule, Source},
    node::Node,
    tenants::TenantContext,
};

const MAX_ENTRIES: i64 = 5000;
const MAX_AT_ONCE: usize = 500;

words! {
    pub enum BlockKind {
        /// Mail from an address, or from a domain.
        Sender = "sender",
        /// Mail from a domain, and links to it.
        Domain = "domain",
        Url = "url",
        /// A file's MD5 or SHA-256.
        Hash = "hash",
    }
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct SharedBlock {
    id: Id,
    kind: BlockKind,
    value: String,
    comment: String,
    created_by: String,
    created_at: Time,
    /// The labels of the tools that apply it in this tenant. None does if they are disabled, or their flags off.
    #[row(skip)]
    applied_by: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct NewBlocks {
    kind: BlockKind,
    #[schema(example = json!(["spam@bad.example"]))]
    values: Vec<String>,
    /// Every customer can read it.
    #[serde(default)]
    comment: String,
}

impl SharedBlock {
    /// The entry as an exception of that kind, if it can be one.
    fn draft(&self, exception_type: &str, kind: ValueKind) -> Option<Draft> {
        let (plain, value) = (Draft::new(exception_type, ExceptionList::Block, &self.value), Some(self.value.clone()));
        let rule = match (self.kind, kind) {
            (BlockKind::Sender | BlockKind::Domain, ValueKind::Sender)
            | (BlockKind::Domain, ValueKind::Domain)
            | (BlockKind::Url, ValueKind::Url)
            | (BlockKind::Hash, ValueKind::Hash) => None,
            (BlockKind::Sender, ValueKind::Rule) => Some(Rule { sender: value, ..Rule::default() }),
            (BlockKind::Domain, ValueKind::Rule) => Some(Rule { domain: value, ..Rule::default() }),
            _ => return None,
        };
        Some(Draft { exception_payload: Payload { rule, ..Payload::default() }, ..plain })
    }

    /// One for each type of the tenant's tools that can hold it.
    fn exceptions(&self, tenant: &TenantContext) -> Vec<Exception> {
        let kinds = tenant.tools().flat_map(|(_, tool)| tool.exception_types.iter().map(move |kind| (tool, kind)));
        let checked = kinds.filter_map(|(tool, kind)| {
            exceptions::check(tenant, &tool.id, &self.draft(&kind.id, kind.value_kind)?, Source::Typed).ok()
        });
        checked.map(|(exception, _)| Exception { id: self.id, is_shared: true, ..exception }).collect()
    }
}

/// Newest first.
async fn entries_for(node: &Node, tenant: &TenantContext) -> Result<Vec<SharedBlock>> {
    let Some(msp) = tenant.terms.managed_by.or(tenant.terms.is_msp.then_some(tenant.id)) else { return Ok(Vec::new()) };
    Ok(node.store.tenant(msp).all(sql!("SELECT * FROM msp_blocks WHERE tenant_id = $tenant ORDER BY id DESC")).await?)
}

/// The list that applies in the tenant.
pub async fn list(node: &Node, tenant: &TenantContext) -> Result<Vec<SharedBlock>> {
    let mut entries = entries_for(node, tenant).await?;
    for entry in &mut entries {
        let tools = entry.exceptions(tenant).into_iter().filter_map(|exception| tenant.tool(&exception.tool).ok());
        entry.applied_by = tools.map(|tool| tool.label.clone()).collect();
        entry.applied_by.dedup();
    }
    Ok(entries)
}

/// Adds that list to the exceptions of a context that is being loaded.
pub async fn join_exceptions(node: &Node, tenant: &mut TenantContext) -> Result<()> {
    for entry in entries_for(node, tenant).await? {
        for exception in entry.exceptions(tenant) {
            tenant.exceptions.entry(exception.tool.clone()).or_default().push(exception);
        }
    }
    Ok(())
}

/// All of them, or none. Gives how many were not on the list yet.
pub async fn add(msp: &TenantDb, actor: &Actor, new: NewBlocks) -> Result<usize> {
    if !(1..=MAX_AT_ONCE).contains(&new.values.len()) {
        return Err(Error::invalid("invalid_value", format!("Add 1 to {MAX_AT_ONCE} values at once.")));
    }
    let kind = match new.kind {
        BlockKind::Sender => ValueKind::Sender,
        BlockKind::Domain => ValueKind::Domain,
        BlockKind::Url => ValueKind::Url,
        BlockKind::Hash => ValueKind::Hash,
    };
    let values = new.values.iter().map(|typed| exceptions::plain_value(kind, typed)).collect::<Result<Vec<_>>>()?;
    let comment = if new.comment.trim().is_empty() { String::new() } else { address::name("comment", &new.comment)? };

    let (mut tx, id) = (msp.deployment().begin().await?, msp.tenant_id());
    let customers = super::lock(&mut tx, id).await?;
    let (mut tx, mut added) = (tx.enter(id).await?, Vec::new());
    for value in values {
        let text = "INSERT INTO msp_blocks (tenant_id, id, kind, value, comment, created_by, created_at)
                    VALUES ($tenant, $1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING";
        if tx.execute(sql!(text, Id::generate(), new.kind, value, comment, actor.name, Time::now())).await? > 0 {
            added.push(value);
        }
    }
    if tx.scalar::<i64>(sql!("SELECT COUNT(*) FROM msp_blocks WHERE tenant_id = $tenant")).await? > MAX_ENTRIES {
        return Err(Error::too_large(format!("The shared block list holds at most {MAX_ENTRIES} entries.")));
    }
    let mut tx = tx.leave().await?;
    if !added.is_empty() {
        let details = json!({ "kind": new.kind, "values": added });
        tx = announce(tx, id, &customers, actor, "shared_block.added", details).await?;
    }
    tx.commit().await?;
    Ok(added.len())
}

pub async fn remove(msp: &TenantDb, actor: &Actor, entry: Id) -> Result<()> {
    let (mut tx, id) = (msp.deployment().begin().await?, msp.tenant_id());
    let customers = super::lock(&mut tx, id).await?;
    let mut tx = tx.enter(id).await?;
    let text = "DELETE FROM msp_blocks WHERE tenant_id = $tenant AND id = $1 RETURNING kind, value";
    let (kind, value): (BlockKind, String) =
        tx.optional(sql!(text, entry)).await?.ok_or_else(|| Error::not_found("entry"))?;
    let details = json!({ "kind": kind, "values": [value] });
    let tx = announce(tx.leave().await?, id, &customers, actor, "shared_block.removed", details).await?;
    Ok(tx.commit().await?)
}

/// Has every node reload the tenants in which the list applies, and records the change in each.
async fn announce(
    mut tx: DeploymentTx,
    msp: Id,
    customers: &[(Id, String)],
    actor: &Actor,
    action: &str,
    details: Value,
) -> Result<DeploymentTx> {
    tx.execute(sql!("UPDATE tenants SET revision = revision + 1 WHERE id = $1 OR managed_by = $1", msp)).await?;
    let outsider = super::as_seen_by_customers(actor);
    for (customer, _) in customers {
        tx = outsider.record_in(tx, *customer, action, "", details.clone()).await?;
    }
    actor.record_in(tx, msp, action, "", details).await
}
