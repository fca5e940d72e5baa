//! Holds changed entities against the running queries, and starts a task for what matches for the first time.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    time::Duration,
};

use postern_store::{Id, Json, TenantDb, TenantTx, Time, jobs::Priority, sql};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    ActionRequest, Item, NewTask, create,
    freeze::IDS_PER_QUERY,
    running::{self, Running},
};
use crate::{
    audit::Actor,
    error::{Error, Result},
    jobs::{self, Job, JobKind},
    node::Node,
    query::{Plan, saved},
};

/// What changes within this time shares one task.
const GATHERING_TIME: Duration = Duration::from_secs(1);
const CHANGES_AT_ONCE: usize = 500;

/// Call it in the transaction that gives an entity a verdict or a copy.
pub async fn notice(tx: &mut TenantTx, entity: Id) -> Result<()> {
    let change = Id::generate();
    let text = "INSERT INTO changed_entities (tenant_id, id, entity_id) SELECT $tenant, $1, $2
                WHERE EXISTS (SELECT 1 FROM running_queries WHERE tenant_id = $tenant AND error IS NULL)";
    if tx.execute(sql!(text, change, entity)).await? == 0 {
        return Ok(());
    }
    jobs::enqueue_after(tx, &MatchJob { change }, Priority::Live, GATHERING_TIME).await
}

/// Takes its own change and those after it, whose jobs then find nothing to do.
#[derive(Serialize, Deserialize)]
struct MatchJob {
    change: Id,
}

inventory::submit!(JobKind::of::<MatchJob>());

struct Matches {
    actor: Actor,
    label: String,
    actions: Vec<ActionRequest>,
    items: Vec<Item>,
}

impl Job for MatchJob {
    const KIND: &'static str = "match_running_queries";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let text = "SELECT id, entity_id FROM changed_entities WHERE tenant_id = $tenant AND id >= $1
                        AND EXISTS (SELECT 1 FROM changed_entities WHERE tenant_id = $tenant AND id = $1)
                    ORDER BY id LIMIT $2";
        let changes: Vec<(Id, Id)> = db.all(sql!(text, self.change, CHANGES_AT_ONCE)).await?;
        if changes.is_empty() {
            return Ok(db.begin().await?);
        }
        let changes: BTreeMap<i64, String> = changes.iter().map(|(id, entity)| (id.0, entity.0.to_string())).collect();
        let text = "SELECT id, created_at FROM entities
                    WHERE tenant_id = $tenant AND id IN (SELECT CAST(value AS BIGINT) FROM $pairs) AND verdict <> 'pending'
                    UNION SELECT id, created_at FROM entities
                    WHERE tenant_id = $tenant AND parent_id IN (SELECT CAST(value AS BIGINT) FROM $pairs) AND verdict <> 'pending'";
        let entities: Vec<(Id, Time)> = db.all(sql!(text, Json(&changes))).await?;
        let mut findings = Vec::new();
        for query in running::active(&db).await? {
            match find_matches(&node, &db, &query, &entities).await {
                Ok(matches) => findings.push((query.query_id, Ok(matches))),
                Err(Error::Refused { code, detail, .. }) if code != "query_timeout" => {
                    findings.push((query.query_id, Err(detail)));
                }
                Err(fault) => return Err(fault),
            }
        }

        let mut tx = db.begin().await?;
        let text =
            "DELETE FROM changed_entities WHERE tenant_id = $tenant AND id IN (SELECT CAST(key AS BIGINT) FROM $pairs)";
        tx.execute(sql!(text, Json(&changes))).await?;
        for (query, finding) in findings {
            match finding {
                Ok(matches) => act(&mut tx, query, matches).await?,
                Err(cause) => running::stop_for(&mut tx, query, &cause).await?,
            }
        }
        Ok(tx)
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        let text = "DELETE FROM changed_entities WHERE tenant_id = $tenant AND id = $1 RETURNING entity_id";
        let Some(entity) = tx.column::<Id>(sql!(text, self.change)).await?.pop() else { return Ok(()) };
        Actor::system()
            .record(tx, "query.not_applied", &entity.to_string(), serde_json::json!({ "cause": error }))
            .await
    }
}

async fn find_matches(node: &Node, db: &TenantDb, running: &Running, entities: &[(Id, Time)]) -> Result<Matches> {
    let query = saved::find(db, running.query_id).await?;
    let (_, role) = running.owner.rights(db, &[]).await?;
    let tenant = node.tenant(db.tenant_id()).await?;
    let plan = Plan::new(node, &tenant, &role.permissions, &query.selection)?.ids_only();
    let needed = running::check(&plan, &query.report_actions)?;
    let (actor, _) = running.owner.rights(db, &needed).await?;
    let new: Vec<Id> = entities.iter().filter(|(_, stored)| *stored >= running.since).map(|(id, _)| *id).collect();
    let mut items = Vec::new();
    for batch in new.chunks(IDS_PER_QUERY) {
        let mut pages = plan.only(batch).pages();
        while let Some(rows) = pages.next().await? {
            items.extend(rows.iter().map(|row| Item { entity: row.entity_id, copy: row.copy_id }));
        }
    }
    let actions = query.report_actions.iter().map(running::request_of).collect();
    Ok(Matches { actor, label: format!("New matches of {}", query.label), actions, items })
}

async fn act(tx: &mut TenantTx, query: Id, matches: Matches) -> Result<()> {
    for action in matches.actions {
        let kind = action.kind()?;
        let mut items = create::items_for(tx, kind, matches.items.clone()).await?;
        if kind.on_copies {
            // Backfill is never moved without confirmation, and what a person has decided stands.
            let emails: BTreeMap<i64, &str> = items.iter().map(|item| (item.entity.0, "")).collect();
            let text = "SELECT email_id, id FROM email_copies
                        WHERE tenant_id = $tenant AND (is_backfill OR is_person_decided)
                            AND email_id IN (SELECT CAST(key AS BIGINT) FROM $pairs)";
            let exempt: Vec<(Id, Id)> = tx.all(sql!(text, Json(emails))).await?;
            let exempt: HashSet<Item> = exempt.into_iter().map(|(email, copy)| Item::copy(email, copy)).collect();
            items.retain(|item| !exempt.contains(item));
        }
        let items = first_seen(tx, query, &action, items).await?;
        if !items.is_empty() {
            let label = matches.label.clone();
            create::create(tx, NewTask { action, actor: &matches.actor, label, items, start_at: None }).await?;
        }
    }
    Ok(())
}

/// Records the items, and gives those that were not recorded before. None, if the query has been stopped meanwhile.
async fn first_seen(tx: &mut TenantTx, query: Id, action: &ActionRequest, items: Vec<Item>) -> Result<Vec<Item>> {
    let digest = Sha256::digest(serde_json::to_vec(action)?);
    let key = digest.iter().take(7).fold(0i64, |key, &byte| key << 8 | i64::from(byte));
    let mut fresh = Vec::new();
    for item in items {
        let text = "INSERT INTO running_matches (tenant_id, query_id, action, entity_id, copy_id)
                    SELECT tenant_id, query_id, $2, $3, $4 FROM running_queries WHERE tenant_id = $tenant AND query_id = $1
                    ON CONFLICT DO NOTHING";
        if tx.execute(sql!(text, query, key, item.entity, item.copy.unwrap_or(Id(0)))).await? == 1 {
            fresh.push(item);
        }
    }
    Ok(fresh)
}
