//! What a policy would have done to recent mail and items, and doing that on request.

use std::{collections::BTreeMap, time::Duration};

use postern_store::{Id, TenantDb, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Mode, copies,
    decision::{Case, Decision},
    items::ItemAction,
    policies::{Policies, PolicyDraft},
    rules::Treatment,
};
use crate::{
    audit::Actor,
    entities::EntityType,
    error::{Error, Result},
    gateway, items,
    scan::{Verdict, record},
    tasks::{self, ActionRequest, Item, NewTask},
    tenants::TenantContext,
};

const MAX_DAYS: u32 = 365;
/// Somebody is waiting for the answer.
const MAX_EMAILS: usize = 2000;
const MAX_EXAMPLES: usize = 100;

#[derive(Default, Serialize, ToSchema)]
pub struct PolicyPreview {
    /// How many copies would have had each treatment.
    pub counts: BTreeMap<Treatment, usize>,
    /// The newest copies that would not simply have been delivered, the strictest first.
    pub examples: Vec<PreviewedCopy>,
    /// How many copies that it would have quarantined or junked are still within reach, and undecided by a person.
    pub applicable: usize,
    /// Whether there were too many emails to examine. Those that are not clean go first, and the newest among them.
    pub is_partial: bool,
    #[serde(skip)]
    moves: Vec<(Treatment, Item)>,
}

#[derive(Serialize, ToSchema)]
pub struct PreviewedCopy {
    pub entity_id: Id,
    pub entity_type: EntityType,
    pub copy_id: Option<Id>,
    /// For an item: its name, its owner and its folder.
    pub subject: String,
    pub from: String,
    pub mailbox: String,
    pub verdict: Verdict,
    pub received_at: Time,
    pub action: Treatment,
    pub rules: Vec<String>,
}

/// For the draft in the place of the policy `existing`, or in the place that a new one gets. Changes nothing.
pub async fn run(
    db: &TenantDb,
    tenant: &TenantContext,
    existing: Option<Id>,
    draft: PolicyDraft,
    days: u32,
) -> Result<PolicyPreview> {
    if !(1..=MAX_DAYS).contains(&days) {
        return Err(Error::invalid("invalid_period", format!("The period is 1 to {MAX_DAYS} days.")));
    }
    existing.map(|id| tenant.policies.find(id)).transpose()?;
    let draft = draft.checked(db, tenant).await?;
    let since = Time::now() - Duration::from_hours(24) * days;
    let text = "SELECT i.id FROM items i JOIN entities e ON e.tenant_id = i.tenant_id AND e.id = i.id
                WHERE i.tenant_id = $tenant AND i.app_id = $1 AND i.read_at >= $2 AND NOT i.is_deleted AND e.verdict <> 'pending'
                ORDER BY e.verdict = 'clean', i.exposure IN ('private', 'internal'), i.id DESC LIMIT $3";
    let item_ids: Vec<Id> = db.column(sql!(text, draft.app_id, since, MAX_EMAILS)).await?;
    let statement = sql!(
        "SELECT m.id, m.subject, m.from_address FROM emails m JOIN entities e ON e.tenant_id = m.tenant_id AND e.id = m.id
         WHERE m.tenant_id = $tenant AND m.id >= $1 AND e.scans > 0 AND (e.app_id = $2 OR EXISTS (
             SELECT 1 FROM email_copies c LEFT JOIN connections n ON n.tenant_id = c.tenant_id AND n.id = c.connection_id
             WHERE c.tenant_id = $tenant AND c.email_id = m.id AND (n.app_id = $2 OR c.is_inline AND $2 = $4)))
         ORDER BY e.verdict = 'clean', m.id DESC LIMIT $3",
        Id::first_at(since),
        draft.app_id,
        MAX_EMAILS,
        gateway::APP_ID
    );
    let emails: Vec<(Id, String, String)> = db.all(statement).await?;
    let (policies, id) = tenant.policies.with(existing, draft);
    let mut preview =
        PolicyPreview { is_partial: emails.len().max(item_ids.len()) == MAX_EMAILS, ..PolicyPreview::default() };
    for email in emails {
        preview.examine(db, tenant, (&policies, id), email).await?;
    }
    for item in item_ids {
        preview.examine_item(db, tenant, (&policies, id), item).await?;
    }
    preview.examples.sort_by_key(|example| std::cmp::Reverse(example.action));
    preview.examples.truncate(MAX_EXAMPLES);
    preview.applicable = preview.moves.len();
    Ok(preview)
}

impl PolicyPreview {
    async fn examine_item(
        &mut self,
        db: &TenantDb,
        tenant: &TenantContext,
        (policies, id): (&Policies, Id),
        item: Id,
    ) -> Result<()> {
        let (item, mut case): (_, Case) = (items::find(db, item).await?, db.one(Case::select_item(item)).await?);
        let governing = policies.first_fitting(&tenant.directory, &item.app_id, &case.sender, case.direction);
        let Some(policy) = governing.filter(|policy| policy.id == id) else { return Ok(()) };
        let results = if case.needs_results() { record::current(db, item.id).await? } else { Vec::new() };
        case.learn(tenant, results.iter().map(|stored| &stored.result));
        let Decision { treatment: action, rules, .. } = case.decide(&policy.terms);
        let count = self.counts.entry(action).or_default();
        *count += 1;
        if ItemAction::called_for(action, &item).is_some_and(|wanted| wanted.is_possible(&item))
            && !item.is_person_decided
        {
            self.moves.push((action, Item::entity(item.id)));
        }
        if action != Treatment::Deliver && *count <= MAX_EXAMPLES {
            self.examples.push(PreviewedCopy {
                entity_id: item.id,
                entity_type: item.kind,
                copy_id: None,
                subject: item.title,
                from: item.owner_email,
                mailbox: item.folder_name.unwrap_or_default(),
                verdict: case.verdict,
                received_at: item.updated_at.unwrap_or(item.id.time()),
                action,
                rules,
            });
        }
        Ok(())
    }

    async fn examine(
        &mut self,
        db: &TenantDb,
        tenant: &TenantContext,
        (policies, id): (&Policies, Id),
        (email, subject, from): (Id, String, String),
    ) -> Result<()> {
        let (policy, mut case): (_, Case) = (&policies.find(id)?.terms, db.one(Case::select(email)).await?);
        let results = if case.needs_results() { record::current(db, email).await? } else { Vec::new() };
        case.learn(tenant, results.iter().map(|stored| &stored.result));
        let (decision, is_inline) = (case.decide(policy), policy.app_id == gateway::APP_ID);
        // A failure that is still there after all this time is one that the retries would have ended in holding.
        let action = if decision.retry_in.is_some() { Treatment::Quarantine } else { decision.treatment };
        for copy in copies::read(db, email).await? {
            let is_of_app = match &copy.connector {
                Some(connector) => *connector == policy.app_id || is_inline && copy.delivery.is_some(),
                None => is_inline && !copy.is_found,
            };
            let governing =
                policies.first_fitting(&tenant.directory, &policy.app_id, case.user(&copy.mailbox), case.direction);
            let is_report = tenant.report_address.as_ref() == Some(&copy.mailbox);
            if !is_of_app || is_report || governing.is_none_or(|policy| policy.id != id) {
                continue;
            }
            let count = self.counts.entry(action).or_default();
            *count += 1;
            let is_junked = (copy.policy_mode, copy.policy_action) == (Some(Mode::Protect), Some(Treatment::Junk));
            let can_move = action == Treatment::Quarantine || action == Treatment::Junk && !is_inline && !is_junked;
            if can_move && copy.can_quarantine && copy.state == super::CopyState::Delivered && !copy.is_person_decided {
                self.moves.push((action, Item::copy(email, copy.id)));
            }
            if action != Treatment::Deliver && *count <= MAX_EXAMPLES {
                self.examples.push(PreviewedCopy {
                    entity_id: email,
                    entity_type: EntityType::Email,
                    copy_id: Some(copy.id),
                    subject: subject.clone(),
                    from: from.clone(),
                    mailbox: copy.mailbox,
                    verdict: case.verdict,
                    received_at: email.time(),
                    action,
                    rules: decision.rules.clone(),
                });
            }
        }
        Ok(())
    }
}

/// Starts a task for each kind of move that the preview calls applicable.
pub async fn apply(db: &TenantDb, tenant: &TenantContext, actor: &Actor, id: Id, days: u32) -> Result<Vec<Id>> {
    let policy = &tenant.policies.find(id)?.terms;
    let preview = run(db, tenant, Some(id), policy.clone(), days).await?;
    let (mut tx, mut started) = (db.begin().await?, Vec::new());
    for &treatment in Treatment::ALL.iter().rev() {
        // Each move's task has the id of its treatment.
        let action = ActionRequest { action_id: treatment.to_string(), action_params: Default::default() };
        let items: Vec<_> =
            preview.moves.iter().filter(|(wanted, _)| *wanted == treatment).map(|(_, item)| *item).collect();
        if !items.is_empty() {
            let label = format!(
                "{} under the policy “{}”",
                if items[0].copy.is_some() { "Past mail" } else { "Past items" },
                policy.name
            );
            started.push(tasks::create(&mut tx, NewTask { action, actor, label, items, start_at: None }).await?);
        }
    }
    tx.commit().await?;
    Ok(started)
}
