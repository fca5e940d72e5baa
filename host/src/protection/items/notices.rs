//! The mail that a rule's `notify` sends about an item.

use std::sync::Arc;

use postern_plugin_sdk::host::http::encode;
use postern_store::{Id, TenantDb, TenantTx, jobs::Priority};
use serde::{Deserialize, Serialize};

use super::{ItemAction, outcomes};
use crate::{
    audit::Actor,
    error::Result,
    items::{self, Item},
    jobs::{self, Job, JobKind},
    mailer::{self, Mail},
    node::Node,
    protection::decision::Decision,
    settings,
    tenants::TenantContext,
};

#[derive(Serialize, Deserialize)]
struct NoticeJob {
    item: Id,
    action: Option<ItemAction>,
    rules: Vec<String>,
    user: Option<String>,
    others: Vec<String>,
}

inventory::submit!(JobKind::of::<NoticeJob>());

pub(super) async fn queue(
    tx: &mut TenantTx,
    tenant: &TenantContext,
    item: &Item,
    decision: &Decision,
    action: Option<ItemAction>,
) -> Result<()> {
    let user = Some(item.owner_email.clone()).filter(|owner| decision.notifies_user && tenant.is_internal(owner));
    let others = std::collections::BTreeSet::from_iter(decision.notified.clone()).into_iter().collect();
    jobs::enqueue(tx, &NoticeJob { item: item.id, action, rules: decision.rules.clone(), user, others }, Priority::Live)
        .await
}

impl Job for NoticeJob {
    const KIND: &'static str = "item_notice";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let (item, tenant) = (items::find(&db, self.item).await?, node.tenant(db.tenant_id()).await?);
        let what = match self.action {
            Some(ItemAction::Quarantine) => "is being put in quarantine",
            Some(ItemAction::Vault) => "is being moved to a folder that only its owner can open",
            Some(ItemAction::Tombstone) => "is being replaced by a notice",
            Some(ItemAction::RemovePublicLink) => "is losing its public link",
            Some(_) => "is being closed to people outside the organisation",
            None => "deserves a look",
        };
        let app = tenant.plugin(&item.app_id).map_or(&item.app_id, |plugin| &plugin.manifest().label);
        let start = |to: &str| {
            Mail::new(to, format!("A {} in {app} was flagged", item.kind))
                .paragraph(format!("Under your organisation's policy, this {} {what}.", item.kind))
                .facts([("About", mailer::inert(&item.title)), ("Rules", self.rules.join(", "))])
        };
        let base_url = settings::base_url(&db.deployment()).await?;
        let link = format!("{base_url}/t/{}/{}s/{}", encode(&tenant.name), item.kind, item.id);
        let mut tx = db.begin().await?;
        if let Some(user) = &self.user {
            mailer::queue(&mut tx, start(user)).await?;
        }
        for other in &self.others {
            let facts = [("Owner", mailer::inert(&item.owner_email)), ("Verdict", item.verdict.label())];
            mailer::queue(&mut tx, start(other).facts(facts).button(format!("Open the {}", item.kind), &link)).await?;
        }
        Ok(tx)
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        outcomes::failed(tx, &Actor::system(), self.item, &format!("The notice was not sent: {error}")).await
    }
}
