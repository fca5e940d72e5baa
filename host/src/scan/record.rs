//! Stores scans and reads them back. Results are only ever added: the current ones are those of an entity's last
//! scan, and where an outside engine has answered more than once, its last answer.

use std::time::Duration;

use postern_store::{Id, TenantDb, TenantTx, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Scan, ScanResult, Scanned, Status, Verdict, links, remote::RemoteScanJob};
use crate::{
    access::letters, entities::EntityType, error::Result, exceptions, jobs, plugins, query, tenants::TenantContext,
};

#[derive(Clone, Serialize, ToSchema, postern_store::Row)]
pub struct StoredResult {
    /// The entity that was asked about, or one of its attachments.
    pub entity_id: Id,
    pub entity_type: EntityType,
    /// The file's name, for a file.
    pub entity_name: Option<String>,
    /// Counts that entity's scans from 1.
    pub scan: i64,
    /// Whether the same content had been scanned before.
    pub is_rescan: bool,
    /// Whether it counts towards the verdict.
    pub is_current: bool,
    pub created_at: Time,
    #[serde(flatten)]
    #[row(flatten)]
    pub result: ScanResult,
}

pub async fn store(tx: &mut TenantTx, root: Id, attachments: &[Id], mut scan: Scan) -> Result<()> {
    let verdict = scan.verdict();
    // A limit raised since the import can reveal attachments that have no entity; the message answers for them.
    for unlisted in scan.attachments.split_off(attachments.len().min(scan.attachments.len())) {
        let finished = unlisted.results.into_iter().filter(|result| result.verdict > Verdict::Clean);
        scan.own
            .results
            .extend(finished.map(|result| ScanResult { part: format!("attachment {}", result.part), ..result }));
    }
    let number = store_entity(tx, (root, root, None), verdict, scan.own).await?;
    for (position, (attachment, scanned)) in attachments.iter().zip(scan.attachments).enumerate() {
        let verdict = Verdict::of(scanned.results.iter().map(|result| result.verdict));
        store_entity(tx, (root, *attachment, Some(position)), verdict, scanned).await?;
    }
    if number > 1 {
        super::later::apply_all(tx, root, number).await?;
    }
    for (plugin_id, lines) in &scan.logs {
        plugins::log::append(tx, plugin_id, lines).await?;
    }
    Ok(())
}

/// Gives the scan's number.
async fn store_entity(
    tx: &mut TenantTx,
    (root, entity, position): (Id, Id, Option<usize>),
    verdict: Verdict,
    mut scanned: Scanned,
) -> Result<i64> {
    if letters::hide_tokens(&mut scanned.facts)? {
        // A link that the gateway wrote leads to the whole original.
        for link in &mut scanned.facts.links {
            link.written_as = None;
        }
    }
    for result in &mut scanned.results {
        letters::hide_tokens(&mut result.findings)?;
    }
    links::put_named_first(&mut scanned.facts.links, &scanned.results);
    let scan = begin_scan(tx, entity, verdict).await?;
    query::index::replace_scan(tx, entity, scan, &scanned).await?;
    for result in scanned.results {
        insert(tx, entity, scan, &result).await?;
        if result.status == Status::Pending {
            let job = RemoteScanJob {
                root,
                entity,
                position,
                scan,
                awaited: result,
                failures: 0,
                saved_state: Default::default(),
                pending_since: None,
            };
            jobs::enqueue_network(tx, &job, Duration::ZERO).await?;
        }
    }
    scanned.facts.store(tx, entity).await.map(|()| scan)
}

/// Records that scanning was given up, for the entity and its attachments. An earlier, worse verdict stands.
pub async fn store_failure(tx: &mut TenantTx, entity: Id, error: &str) -> Result<()> {
    let result = ScanResult::from_host(Status::Error, format!("Scanning failed at every attempt: {error}."));
    let text = "SELECT id, verdict FROM entities WHERE tenant_id = $tenant AND (id = $1 OR parent_id = $1)";
    for (id, earlier) in tx.all::<(Id, Verdict)>(sql!(text, entity)).await? {
        let scan = begin_scan(tx, id, earlier.max(Verdict::NotScanned)).await?;
        insert(tx, id, scan, &result).await?;
    }
    Ok(())
}

/// A person's correction stands, whatever the engines say later.
async fn begin_scan(tx: &mut TenantTx, entity: Id, verdict: Verdict) -> Result<i64> {
    let text = "UPDATE entities SET verdict = COALESCE(corrected_verdict, $2), scans = scans + 1 WHERE tenant_id = $tenant AND id = $1 RETURNING scans";
    Ok(tx.scalar(sql!(text, entity, verdict)).await?)
}

async fn insert(tx: &mut TenantTx, entity: Id, scan: i64, result: &ScanResult) -> Result<()> {
    tx.execute(sql!(
        "INSERT INTO results (tenant_id, entity_id, sequence, scan, tool, part, tool_label, plugin_id, plugin_version, status,
                              raw_result, verdict, engine_verdict, reason, findings, exceptions, created_at, is_post_delivery,
                              duration_ms)
         SELECT $tenant, $1, COALESCE(MAX(sequence), 0) + 1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17
         FROM results WHERE tenant_id = $tenant AND entity_id = $1",
        entity,
        scan,
        result.tool,
        result.part,
        result.tool_label,
        result.plugin_id,
        result.plugin_version,
        result.status,
        result.raw_result,
        result.verdict,
        result.engine_verdict,
        result.reason,
        result.findings,
        result.exceptions,
        Time::now(),
        result.is_post_delivery,
        result.duration_ms
    ))
    .await?;
    exceptions::count_hits(tx, &result.exceptions).await
}

macro_rules! family_results {
    () => {
        "SELECT r.*, e.entity_type, f.name AS entity_name, r.scan > e.first_scan AS is_rescan,
                r.scan = e.scans AND NOT (r.part = '' AND r.tool <> 'postern' AND EXISTS (
                    SELECT 1 FROM results later WHERE later.tenant_id = r.tenant_id AND later.entity_id = r.entity_id
                    AND later.sequence > r.sequence AND later.scan = r.scan AND later.tool = r.tool AND later.part = '')) AS is_current
         FROM entities e
         JOIN results r ON r.tenant_id = e.tenant_id AND r.entity_id = e.id
         LEFT JOIN files f ON f.tenant_id = e.tenant_id AND f.id = e.id
         WHERE e.tenant_id = $tenant
           AND e.id IN (SELECT $1 UNION ALL SELECT id FROM entities WHERE tenant_id = $tenant AND parent_id = $1)
         ORDER BY e.entity_type, f.position, r.sequence"
    };
}

/// Adds an outside engine's answer to its scan, and works the verdicts out again.
pub(super) async fn add_late(tx: &mut TenantTx, root: Id, entity: Id, scan: i64, result: &ScanResult) -> Result<()> {
    // Locks the root, so that two answers at once each see the other.
    tx.execute(sql!("UPDATE entities SET scans = scans WHERE tenant_id = $tenant AND id = $1", root)).await?;
    let mut result = result.clone();
    letters::hide_tokens(&mut result.findings)?;
    insert(tx, entity, scan, &result).await?;
    query::index::add_result(tx, entity, &result).await?;
    let current = current_in(tx, root).await?;
    for id in [entity, root] {
        let verdict = Verdict::of(
            current.iter().filter(|stored| id == root || stored.entity_id == id).map(|stored| stored.result.verdict),
        );
        tx.execute(sql!(
            "UPDATE entities SET verdict = COALESCE(corrected_verdict, $2) WHERE tenant_id = $tenant AND id = $1",
            id,
            verdict
        ))
        .await?;
    }
    Ok(())
}

/// As they were stored, with those that were skipped or have been answered since.
pub async fn every(db: &TenantDb, entity: Id) -> Result<Vec<StoredResult>> {
    Ok(db.all(sql!(family_results!(), entity)).await?)
}

/// Under the labels that their tools have now, which a change of brand alters.
pub fn relabelled(tenant: &TenantContext, mut results: Vec<StoredResult>) -> Vec<StoredResult> {
    let brand = &tenant.config.brand;
    for StoredResult { result, .. } in &mut results {
        let enabled = tenant.plugins.iter().find_map(|plugin| plugin.manifest().tool(&result.tool));
        let label =
            enabled.map(|tool| &*tool.label).or(brand.label_of(&result.tool)).or(brand.label_of(&result.plugin_id));
        if let Some(label) = label {
            result.tool_label = label.to_owned();
        }
    }
    results
}

/// Every result of the entity and its attachments: the current ones first, and the worst first among them.
pub async fn history(db: &TenantDb, entity: Id) -> Result<Vec<StoredResult>> {
    let mut results = every(db, entity).await?;
    results.retain(|stored| {
        stored.result.status != Status::Skipped && (stored.is_current || stored.result.status != Status::Pending)
    });
    results.sort_by_key(|stored| std::cmp::Reverse((stored.is_current, stored.scan, stored.result.verdict)));
    Ok(results)
}

pub async fn current(db: &TenantDb, entity: Id) -> Result<Vec<StoredResult>> {
    Ok(history(db, entity).await?.into_iter().filter(|stored| stored.is_current).collect())
}

/// The same inside a transaction, and in no particular order.
pub async fn current_in(tx: &mut TenantTx, entity: Id) -> Result<Vec<StoredResult>> {
    let mut current: Vec<StoredResult> = tx.all(sql!(family_results!(), entity)).await?;
    current.retain(|stored| stored.is_current && stored.result.status != Status::Skipped);
    Ok(current)
}
