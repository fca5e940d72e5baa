//! Teaches a tenant's learning engines. Each message counts once, under its latest label.

use std::sync::Arc;

use postern_mail::Message;
use postern_plugin_sdk::LearnInput;
use postern_registry::{EntityType, Export};
use postern_store::{Id, TenantDb, TenantTx, sql};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    Scanner,
    input::{EmailView, email_input},
};
use crate::{
    entities,
    error::{Error, Result},
    jobs::{Job, JobKind},
    node::Node,
    plugins::Plugin,
    tenants::TenantContext,
};

const MAX_LINKS: usize = 5000;

pub fn learners(tenant: &TenantContext) -> Vec<&Arc<Plugin>> {
    tenant.plugins.iter().filter(|plugin| plugin.manifest().exports.contains(&Export::Learn)).collect()
}

/// Gives whether any engine learned something new.
pub async fn learn(node: &Node, tenant: &Arc<TenantContext>, message: &Message, is_spam: bool) -> Result<bool> {
    let (db, reach, sha256) =
        (node.store.tenant(tenant.id), node.reach(tenant.id), hex::encode(Sha256::digest(&message.raw)));
    let scanner = Scanner { sandbox: &node.sandbox, tenant, reach: &reach, stored_as: None };
    let mut is_new = false;
    for plugin in learners(tenant) {
        let id = plugin.id();
        let earlier = sql!(
            "DELETE FROM learned WHERE tenant_id = $tenant AND app_id = $1 AND sha256 = $2 AND is_spam <> $3",
            id,
            sha256,
            is_spam
        );
        // Marked first, so that the same message from two callers at once is learned once.
        let mark = sql!(
            "INSERT INTO learned (tenant_id, app_id, sha256, is_spam) VALUES ($tenant, $1, $2, $3) ON CONFLICT DO NOTHING",
            id,
            sha256,
            is_spam
        );
        let mut tx = db.begin().await?;
        let (was_other, is_marked) = (tx.execute(earlier).await? > 0, tx.execute(mark).await? > 0);
        tx.commit().await?;
        if was_other {
            scanner.teach(plugin, message, !is_spam, true).await?;
        }
        if is_marked && let Err(error) = scanner.teach(plugin, message, is_spam, false).await {
            db.execute(sql!(
                "DELETE FROM learned WHERE tenant_id = $tenant AND app_id = $1 AND sha256 = $2",
                id,
                sha256
            ))
            .await?;
            return Err(error);
        }
        is_new |= is_marked;
    }
    Ok(is_new)
}

impl Scanner<'_> {
    pub async fn teach(&self, plugin: &Arc<Plugin>, message: &Message, is_spam: bool, forget: bool) -> Result<()> {
        let view =
            EmailView { links: postern_mail::links::find(message, MAX_LINKS).links, ..EmailView::plain(message) };
        for tool in plugin
            .manifest()
            .tools
            .iter()
            .filter(|tool| tool.entity_types.contains(&EntityType::Email))
            .collect::<Vec<_>>()
        {
            let mut session = self.session(plugin);
            let tenant = self.tenant_input(&session).await;
            let input = LearnInput {
                tool: tool.id.clone(),
                tenant,
                email: email_input(&mut session, tool, &view),
                is_spam,
                forget,
            };
            let outcome = self.sandbox.call::<()>(&mut session, Export::Learn, &input).await;
            outcome.map_err(|error| {
                Error::invalid("learning_failed", format!("{} could not learn from it: {}", tool.label, error.cause()))
            })?;
        }
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
pub struct LearnJob {
    pub email: Id,
}

inventory::submit!(JobKind::of::<LearnJob>());

impl Job for LearnJob {
    const KIND: &'static str = "learn";

    /// Reads the label when it runs, so that jobs for two quick corrections agree.
    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let entity = entities::find(&db, self.email).await?;
        if entity.content_expired_at.is_some() {
            return Ok(db.begin().await?);
        }
        let is_spam = entity.corrected_verdict.and_then(super::correction::is_spam);
        if let (Some(message), Some(is_spam)) =
            (entities::read_subject(&db, self.email, node.limits).await?.message(), is_spam)
        {
            learn(&node, &node.tenant(db.tenant_id()).await?, message, is_spam).await?;
        }
        Ok(db.begin().await?)
    }

    /// The correction itself stands, and the dead job keeps the cause.
    async fn give_up(self, _: &mut TenantTx, _: &str) -> Result<()> {
        Ok(())
    }
}
