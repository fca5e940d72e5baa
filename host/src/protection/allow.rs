//! The "allow" of "Release and allow": the narrowest exceptions with which the same mail gets through.

use std::sync::Arc;

use postern_store::{Id, TenantDb, sql};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::copies;
use crate::{
    address, entities,
    error::Result,
    events,
    exceptions::{self, Source, release::AllowEntry},
    node::Node,
    scan::{
        self, ScanResult, Verdict,
        correction::{self, Confidence},
        record,
    },
    tasks::Step,
    tenants::{ContextCache, TenantContext},
};

#[derive(Default, Serialize, ToSchema)]
pub struct AllowPlan {
    pub exceptions: Vec<AllowEntry>,
    /// What would still stop or flag the same mail, each as a sentence.
    pub remaining: Vec<String>,
}

impl AllowPlan {
    fn add(&mut self, more: Vec<AllowEntry>) {
        for one in more {
            let is_same =
                |known: &AllowEntry| (&known.tool, &known.label, &known.value) == (&one.tool, &one.label, &one.value);
            if !self.exceptions.iter().any(is_same) {
                self.exceptions.push(one);
            }
        }
    }

    fn warn(&mut self, result: &ScanResult) {
        let (label, note) = (&result.tool_label, result.exceptions.first().map(|applied| &applied.note));
        let sentence = match (result.verdict, note.or(result.reason.as_ref())) {
            (Verdict::NotScanned, why) => {
                format!("{label} would still not scan it. {}", why.map_or("", String::as_str))
            }
            (verdict, Some(why)) => format!("{label} would still say “{}”. {why}", verdict.label()),
            (verdict, None) => {
                format!("{label} would still say “{}”, as none of its exceptions fits.", verdict.label())
            }
        };
        if !self.remaining.contains(&sentence) {
            self.remaining.push(sentence);
        }
    }
}

/// Chooses exceptions for every result that is not clean, and tries them on the email. Stores nothing.
pub async fn plan(node: &Node, db: &TenantDb, email: Id) -> Result<AllowPlan> {
    let tenant = node.tenant(db.tenant_id()).await?;
    let sender = address::canonical(&entities::email::profile(db, email).await?.from_address.to_lowercase());
    let mut fired = record::relabelled(&tenant, record::current(db, email).await?);
    fired.retain(|stored| stored.result.verdict > Verdict::Clean);
    let mut plan = AllowPlan::default();
    for stored in &fired {
        let found = exceptions::release::allowances(db, &tenant, email, stored, false).await?;
        // The trial asks no outside engine.
        if found.is_empty() && stored.result.verdict != Verdict::NotScanned {
            plan.warn(&stored.result);
        }
        plan.add(found);
    }

    let mut left = rehearse(node, db, email, &sender, &plan).await?;
    // A finding shows only one of the links that it is about.
    let count = plan.exceptions.len();
    for stored in fired.iter().filter(|stored| left.iter().any(|result| result.tool == stored.result.tool)) {
        plan.add(exceptions::release::allowances(db, &tenant, email, stored, true).await?);
    }
    if plan.exceptions.len() > count {
        left = rehearse(node, db, email, &sender, &plan).await?;
    }
    left.iter().for_each(|result| plan.warn(result));
    Ok(plan)
}

/// The results that are still not clean when the email is scanned with the plan's exceptions.
async fn rehearse(node: &Node, db: &TenantDb, email: Id, sender: &str, plan: &AllowPlan) -> Result<Vec<ScanResult>> {
    let mut tenant: TenantContext = ContextCache::read_afresh(node, db.tenant_id()).await?;
    for one in &plan.exceptions {
        let (new, _) = exceptions::check(&tenant, &one.tool, &one.draft, Source::Scanned)?;
        let own = tenant.exceptions.entry(one.tool.clone()).or_default();
        // Saving it would take the same value off the block list.
        own.retain(|old| old.is_shared || old.value != new.value);
        own.push(new);
    }
    let may_send_encrypted = exceptions::allows_passwords_from(&tenant, sender);
    let subject = entities::read_subject(db, email, node.limits).await?;
    let scan = scan::rehearse(node, &Arc::new(tenant), email, &subject).await;
    let counts =
        |result: &&ScanResult| result.verdict > Verdict::Clean && !(may_send_encrypted && result.is_encrypted());
    Ok(scan.results().filter(counts).cloned().collect())
}

/// Saves the exceptions, corrects the verdict and closes the event, unless this task has done so for the email.
pub(super) async fn once(step: &Step) -> Result<()> {
    let (db, actor, email) = (&step.db, &step.actor, step.item.entity);
    let text =
        "SELECT EXISTS (SELECT 1 FROM allowed_emails WHERE tenant_id = $tenant AND email_id = $1 AND task_id = $2)";
    if db.scalar(sql!(text, email, step.task)).await? {
        return Ok(());
    }
    let (plan, tenant) = (plan(&step.node, db, email).await?, step.node.tenant(db.tenant_id()).await?);
    let mut tx = db.begin().await?;
    copies::lock_email(&mut tx, email).await?;
    let text =
        "INSERT INTO allowed_emails (tenant_id, email_id, task_id) VALUES ($tenant, $1, $2) ON CONFLICT DO NOTHING";
    if tx.execute(sql!(text, email, step.task)).await? == 0 {
        return Ok(tx.commit().await?);
    }
    for one in &plan.exceptions {
        exceptions::save(&mut tx, &tenant, actor, &one.tool, &one.draft, Source::Scanned).await?;
    }
    events::settle(&mut tx, actor, email, events::State::FalsePositive, "Released and allowed.").await?;
    correction::correct_in(&mut tx, actor, &[email], Verdict::Clean, Confidence::Medium).await?;
    let added = plan.exceptions.iter().map(|one| format!("{}: {}.", one.tool_label, one.value));
    let note = added.chain(plan.remaining).collect::<Vec<_>>().join(" ");
    actor.record(&mut tx, "email.allowed", &email.to_string(), json!({ "note": note })).await?;
    Ok(tx.commit().await?)
}
