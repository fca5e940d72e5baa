//! Policies and actions for files and chat messages.

mod action;
mod hand;
mod moves;
mod notices;
pub mod outcomes;
pub(super) mod tasks;

use std::sync::Arc;

pub use action::ItemAction;
pub use moves::{ItemActionResult, at_once};
use postern_store::{Id, Json, TenantDb, TenantTx, jobs::Priority, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Mode, decision::Case, follow_up, rules::Treatment};
use crate::{
    audit::Actor,
    error::{Error, Result},
    events,
    items::{self, Item},
    jobs::{self, Job, JobKind},
    node::Node,
    scan::{Verdict, record},
    tasks::Outcome,
    tenants::TenantContext,
};

/// Judges a locked item by its results and its exposure, and raises its event. Judging twice changes nothing more.
pub(super) async fn enforce(tx: &mut TenantTx, tenant: &TenantContext, item: Item) -> Result<()> {
    if item.verdict == Verdict::Pending {
        return Ok(());
    }
    items::links::tell_emails(tx, &item, None).await?;
    if item.is_restoring && item.is_busy() {
        return Ok(());
    }
    if item.is_out_of_use() {
        return events::items::raise(tx, &item, None).await;
    }
    let mut case: Case = tx.one(Case::select_item(item.id)).await?;
    let results = if case.needs_results() { record::current_in(tx, item.id).await? } else { Vec::new() };
    case.learn(tenant, results.iter().map(|stored| &stored.result));
    let (stored, default) = (
        tenant.policies.first_fitting(&tenant.directory, &item.app_id, &case.sender, case.direction),
        tenant.policies.default_for_items(),
    );
    let policy = stored.map_or(&default, |policy| &policy.terms);
    let decision = case.decide(policy);
    let wanted = ItemAction::called_for(decision.treatment, &item);
    let mode = if item.is_backfill || item.abilities.is_empty() { Mode::Monitor } else { policy.mode };

    let is_new = item.is_changed || (item.policy_mode, &*item.matched_rules) != (Some(mode), &decision.rules);
    tx.execute(sql!(
        "UPDATE items SET policy_mode = $2, policy_action = $3, matched_rules = $4, is_changed = FALSE,
                action_error = CASE WHEN NOT $5 THEN action_error END
         WHERE tenant_id = $tenant AND id = $1",
        item.id,
        mode,
        decision.treatment,
        Json(&decision.rules),
        is_new
    ))
    .await?;
    let is_telling = decision.notifies_user || !decision.notified.is_empty();
    let only_tells = is_telling && decision.treatment == Treatment::Deliver;
    let objection = decision.rules.first().filter(|_| (wanted.is_some() || only_tells) && !item.is_person_decided);
    if is_new && objection.is_some() {
        let details =
            json!({ "policy": policy.name, "mode": mode, "action": decision.treatment, "rules": decision.rules });
        Actor::system().record(tx, "item.judged", &item.id.to_string(), details).await?;
        if let Some(action) = wanted.filter(|_| mode == Mode::Protect) {
            jobs::enqueue(tx, &PolicyJob { item: item.id, action, tries: 0 }, Priority::Action).await?;
        }
        // A notice needs no connection that can act.
        if is_telling && policy.mode == Mode::Protect && !item.is_backfill {
            notices::queue(tx, tenant, &item, &decision, wanted.filter(|_| mode == Mode::Protect)).await?;
        }
    }
    events::items::raise(tx, &item, objection.map(String::as_str)).await
}

#[derive(Serialize, Deserialize)]
struct PolicyJob {
    item: Id,
    action: ItemAction,
    tries: u32,
}

inventory::submit!(JobKind::of::<PolicyJob>());

impl Job for PolicyJob {
    const KIND: &'static str = "policy_item";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let (mut tx, outcome) = match moves::take(&node, &db, &Actor::system(), self.item, self.action, None).await {
            Err(Error::Refused { code: "busy", detail, .. }) => (db.begin().await?, Outcome::Retry(detail)),
            Err(Error::Refused { detail, .. }) => (db.begin().await?, Outcome::Failed(detail)),
            taken => taken.map(|taken| (taken.tx, taken.outcome))?,
        };
        if let Some(wait) = follow_up::next_try(&outcome, self.tries) {
            jobs::enqueue_after(&mut tx, &Self { tries: self.tries + 1, ..self }, Priority::Action, wait).await?;
        }
        if let Outcome::Failed(why) | Outcome::Retry(why) = &outcome {
            self.give_up(&mut tx, why).await?;
        }
        Ok(tx)
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        outcomes::failed(tx, &Actor::system(), self.item, error).await
    }
}
