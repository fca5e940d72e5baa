//! The jobs that show activity to engines. A tool that fails gets its batch again, and holds up no other.

use std::{collections::BTreeMap, sync::Arc};

use postern_plugin_sdk::{self as wire, ActivityInput, Anomaly, LogLevel, LogLine};
use postern_registry::{Export, Tool};
use postern_store::{Id, TenantDb, TenantTx, Time, jobs::Priority, sql};
use serde::{Deserialize, Serialize};

use super::{
    history::{Batch, as_rows},
    record::{self, Sighting},
};
use crate::{
    error::Result,
    exceptions::activity::Exemptions,
    jobs::{self, Job, JobKind},
    logins,
    node::Node,
    plugins::{CallError, Plugin, capabilities::Session, log},
    tenants::TenantContext,
};

struct Judgement<'a> {
    plugin: &'a Arc<Plugin>,
    tool: &'a Tool,
    log: Vec<LogLine>,
    /// How much new activity each exception kept from the tool.
    hits: BTreeMap<Id, i64>,
    outcome: std::result::Result<Vec<Sighting>, CallError>,
}

fn judges(tenant: &TenantContext) -> Vec<(&Arc<Plugin>, &Tool)> {
    tenant.tools().filter(|(_, tool)| tool.judges_activity()).collect()
}

/// Takes out what the tool's exceptions cover, and gives their hits.
fn withhold(input: &mut ActivityInput, exemptions: &Exemptions) -> BTreeMap<Id, i64> {
    let mut hits = BTreeMap::new();
    let mut stays = |user: &str, address: &Option<String>, country: Option<&str>, is_new: bool| {
        let exception = exemptions.find(user, address.as_deref(), country);
        if let Some(id) = exception.filter(|_| is_new) {
            *hits.entry(id).or_default() += 1;
        }
        exception.is_none()
    };
    input.logins.retain(|login| stays(&login.user, &login.ip_address, login.country.as_deref(), login.is_new));
    input.forwardings.retain(|forwarding| stays(&forwarding.user, &forwarding.ip_address, None, true));
    input.origins.retain(|origin| stays(&origin.user, &origin.ip_address, origin.country.as_deref(), false));
    hits
}

impl<'a> Judgement<'a> {
    async fn ask(
        node: &Node,
        tenant: &Arc<TenantContext>,
        (plugin, tool): (&'a Arc<Plugin>, &'a Tool),
        mut input: ActivityInput,
    ) -> Self {
        let hits = withhold(&mut input, &Exemptions::of(tenant, tool));
        let mut session =
            Session::new(plugin.clone(), tenant.clone(), tenant.engine_connection(plugin), node.reach(tenant.id));
        input.tool.clone_from(&tool.id);
        input.settings = session.connection.for_plugin().settings;
        input.tenant =
            wire::Tenant { domains: tenant.config.domains.clone(), revision: tenant.revision, partners_revision: 0 };
        let answer = node.sandbox.call::<Vec<Anomaly>>(&mut session, Export::JudgeActivity, &input).await;
        let outcome = answer.and_then(|anomalies| record::check(&input, anomalies));
        Self { plugin, tool, log: session.log, hits, outcome }
    }

    /// Gives the tool's error, if it had one.
    async fn write(self, tx: &mut TenantTx) -> Result<Option<CallError>> {
        log::append(tx, self.plugin.id(), &self.log).await?;
        let sightings = match self.outcome {
            Ok(sightings) => sightings,
            Err(error) => return Ok(Some(error)),
        };
        for sighting in sightings {
            sighting.keep(tx, self.tool).await?;
        }
        for (id, hits) in self.hits {
            let text = "UPDATE exceptions SET hits = hits + $2, last_hit_at = $3 WHERE tenant_id = $tenant AND id = $1";
            tx.execute(sql!(text, id, hits, Time::now())).await?;
        }
        Ok(None)
    }
}

async fn log_error(tx: &mut TenantTx, plugin: &str, message: String) -> Result<()> {
    log::append(tx, plugin, &[LogLine { level: LogLevel::Error, message }]).await
}

#[derive(Serialize, Deserialize)]
pub(super) struct JudgeJob {}

inventory::submit!(JobKind::of::<JudgeJob>());

impl Job for JudgeJob {
    const KIND: &'static str = "judge_activity";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        // Read first: whatever changes from here on stays unjudged, for the next job.
        let revision = logins::revision(&db).await?;
        let (tenant, batch) = (node.tenant(db.tenant_id()).await?, Batch::next(&db).await?);
        let (tools, mut judgements) = (judges(&tenant), Vec::new());
        if !tools.is_empty() && !batch.is_empty() {
            let input = batch.read(&db, &tenant).await?;
            for tool in tools {
                judgements.push(Judgement::ask(&node, &tenant, tool, input.clone()).await);
            }
        }

        let mut tx = db.begin().await?;
        let is_changed = logins::take_turn(&mut tx).await? != revision;
        for judgement in judgements {
            let (plugin, tool) = (judgement.plugin.id().to_owned(), judgement.tool);
            if let Some(error) = judgement.write(&mut tx).await? {
                let message = format!("{} will be shown some logins again: {}", tool.label, error.cause());
                log_error(&mut tx, &plugin, message).await?;
                let again = RejudgeJob { plugin, tool: tool.id.clone(), batch: batch.clone() };
                jobs::enqueue(&mut tx, &again, Priority::Backfill).await?;
            }
        }
        for (table, ids) in [("logins", &batch.logins), ("forwardings", &batch.forwardings)] {
            let text = format!(
                "UPDATE {table} SET unjudged_since = NULL
                 WHERE tenant_id = $tenant AND id IN (SELECT CAST(value ->> 0 AS BIGINT) FROM $rows) AND unjudged_since + 0 <= $2"
            );
            tx.execute(logins::composed!(text, as_rows(ids), revision)).await?;
        }
        if is_changed || !batch.is_empty() {
            jobs::enqueue(&mut tx, &self, Priority::Live).await?;
        } else {
            end_chain(&mut tx).await?;
        }
        Ok(tx)
    }

    /// What is unjudged stays so, and the next login starts a new chain.
    async fn give_up(self, tx: &mut TenantTx, _error: &str) -> Result<()> {
        end_chain(tx).await
    }
}

async fn end_chain(tx: &mut TenantTx) -> Result<()> {
    tx.execute(sql!("UPDATE login_state SET is_judging = FALSE WHERE tenant_id = $tenant")).await?;
    Ok(())
}

#[derive(Serialize, Deserialize)]
struct RejudgeJob {
    plugin: String,
    tool: String,
    batch: Batch,
}

inventory::submit!(JobKind::of::<RejudgeJob>());

impl Job for RejudgeJob {
    const KIND: &'static str = "rejudge_activity";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let tenant = node.tenant(db.tenant_id()).await?;
        let found = judges(&tenant).into_iter().find(|(_, tool)| tool.id == self.tool);
        let Some(tool) = found else { return Ok(db.begin().await?) };
        let input = self.batch.read(&db, &tenant).await?;
        let judgement = Judgement::ask(&node, &tenant, tool, input).await;
        let mut tx = db.begin().await?;
        logins::take_turn(&mut tx).await?;
        match judgement.write(&mut tx).await? {
            Some(error) => Err(anyhow::anyhow!(error.cause()).into()),
            None => Ok(tx),
        }
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        let (logins, forwardings) = (self.batch.logins.len(), self.batch.forwardings.len());
        log_error(tx, &self.plugin, format!("{logins} logins and {forwardings} forwardings were not judged: {error}"))
            .await
    }
}
