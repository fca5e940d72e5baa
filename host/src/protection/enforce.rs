//! Applies policies, in the transaction that records a verdict or a newly found copy.

use std::collections::{BTreeSet, HashMap};

use postern_store::{Id, Json, TenantTx, fold, sql};
use serde_json::json;

use super::{
    Mode,
    copies::{self, EmailCopy},
    decision::{Case, Decision},
    follow_up::{self, Move},
    notices, outcomes,
    rules::Treatment,
};
use crate::{
    audit::Actor,
    directory::EntryKind,
    error::Result,
    events::{self, Handling},
    gateway::{self, DeliveryState, Marks},
    ingest::import,
    scan::{Verdict, record},
    tasks,
    tenants::TenantContext,
};

/// Decides every copy of the entity, and raises its event. Deciding twice changes nothing more.
pub async fn on_verdict(tx: &mut TenantTx, tenant: &TenantContext, entity: Id) -> Result<()> {
    tasks::notice(tx, entity).await?;
    match tx.optional(Case::select(entity)).await? {
        Some(case) => enforce(tx, tenant, case, None).await,
        None => match crate::items::lock(tx, entity).await? {
            Some(item) => super::items::enforce(tx, tenant, item).await,
            None => events::raise(tx, entity, Handling::default()).await,
        },
    }
}

/// Decides a copy that a connector has found, unless it had found it before.
pub async fn copy_found(
    tx: &mut TenantTx,
    tenant: &TenantContext,
    email: Id,
    copy: Id,
    is_backfill: bool,
) -> Result<()> {
    copies::lock_email(tx, email).await?;
    let text = "UPDATE email_copies SET state = 'delivered'
                WHERE tenant_id = $tenant AND email_id = $1 AND id = $2 AND state = 'gone'";
    tx.execute(sql!(text, email, copy)).await?;
    let text = "UPDATE email_copies SET is_backfill = $3
                WHERE tenant_id = $tenant AND email_id = $1 AND id = $2 AND COALESCE(policy_app, $4) = $4";
    if tx.execute(sql!(text, email, copy, is_backfill, gateway::APP_ID)).await? == 0 {
        return Ok(());
    }
    tasks::notice(tx, email).await?;
    let case = tx.one(Case::select(email)).await?;
    enforce(tx, tenant, case, Some(copy)).await
}

async fn enforce(tx: &mut TenantTx, tenant: &TenantContext, mut case: Case, only: Option<Id>) -> Result<()> {
    if case.scans == 0 {
        return Ok(());
    }
    let results = if case.needs_results() { record::current_in(tx, case.id).await? } else { Vec::new() };
    case.learn(tenant, results.iter().map(|stored| &stored.result));
    let reports = events::reporting::take(tx, tenant, case.id).await?;
    // No policy governs imported mail, which is in nobody's mailbox.
    let mut copies =
        if case.app_id == import::APP_ID { Vec::new() } else { copies::read_in(tx, case.id, None).await? };
    let was_only_reported = !reports.is_empty() && copies.iter().all(|copy| reports.contains(&copy.id));

    let mut round = Round::new(tenant, &case, &copies);
    for copy in copies.iter_mut().filter(|copy| only.is_none_or(|only| only == copy.id)) {
        if reports.contains(&copy.id) {
            round.keep_report(tx, copy).await?;
        } else {
            round.decide(tx, copy).await?;
        }
    }
    let is_open = round.finish(tx).await?;

    copies.retain(|copy| !reports.contains(&copy.id));
    let is_held = !copies.is_empty() && copies.iter().all(|copy| copy.is_quarantine);
    let was_ever_held = copies.iter().any(|copy| copy.quarantined_at.is_some());
    let is_uneventful = case.verdict == Verdict::Clean && case.scans == 1 && !was_ever_held;
    if !(is_open || is_uneventful || was_only_reported || case.verdict == Verdict::Pending) {
        let is_backfill = !copies.is_empty() && copies.iter().all(|copy| copy.is_backfill);
        events::raise(tx, case.id, Handling { is_held, is_backfill }).await?;
    }
    Ok(())
}

/// One pass over an email's copies.
struct Round<'a> {
    tenant: &'a TenantContext,
    case: &'a Case,
    /// The mailboxes to which a person has released it.
    released: BTreeSet<String>,
    /// Whether one of those is no user's, and so may pass it on to any other.
    is_released_to_list: bool,
    /// The rules of which other people than the user have been told.
    announced: BTreeSet<String>,
    deliveries: HashMap<Marks, Vec<Id>>,
    retry_in: Option<std::time::Duration>,
    is_open: bool,
}

/// A decision, with where it comes from.
struct Ruling<'a> {
    app_id: &'a str,
    policy: &'a str,
    mode: Mode,
    decision: Decision,
}

impl<'a> Round<'a> {
    fn new(tenant: &'a TenantContext, case: &'a Case, copies: &[EmailCopy]) -> Self {
        let released = || copies.iter().filter(|copy| copy.is_person_decided && !copy.is_quarantine);
        let is_user = |mailbox: &str| tenant.directory.kind_of(mailbox) == Some(EntryKind::User);
        let enforced = copies.iter().filter(|copy| copy.policy_mode == Some(Mode::Protect));
        Self {
            tenant,
            case,
            released: released().map(|copy| copy.mailbox.clone()).collect(),
            is_released_to_list: released().any(|copy| copy.is_inline && !copy.is_found && !is_user(&copy.mailbox)),
            announced: enforced.flat_map(|copy| copy.matched_rules.iter().cloned()).collect(),
            deliveries: HashMap::new(),
            retry_in: None,
            is_open: false,
        }
    }

    /// A report is relayed only if a real mailbox has the reporting address.
    async fn keep_report(&mut self, tx: &mut TenantTx, copy: &EmailCopy) -> Result<()> {
        if self.tenant.directory.primary_address(&copy.mailbox).is_some() {
            self.deliver(copy, Marks::default());
        } else if copy.delivery == Some(DeliveryState::Waiting) {
            gateway::hold(tx, copy.email_id, &[copy.id]).await?;
        }
        Ok(())
    }

    /// A copy that passed the gateway and was then found in its mailbox has two policies, and the stricter applies.
    fn rule<'b>(&self, copy: &'b EmailCopy) -> Ruling<'b>
    where
        'a: 'b,
    {
        let (tenant, case) = (self.tenant, self.case);
        let under = |app_id: &'b str, can_act: bool| {
            let stored =
                tenant.policies.first_fitting(&tenant.directory, app_id, case.user(&copy.mailbox), case.direction);
            let policy: &'b _ = stored.map_or_else(|| tenant.policies.default_for(app_id), |policy| &policy.terms);
            let mode = if can_act && !copy.is_backfill { policy.mode } else { Mode::Monitor };
            let decision = case.decide_after(policy, copy.alterations.password_status.is_some());
            Ruling { app_id, policy: &policy.name, mode, decision }
        };
        let inline = copy.delivery.map(|_| under(gateway::APP_ID, true));
        let in_mailbox = copy.connector.as_deref().map(|app_id| under(app_id, copy.connector_can_act));
        let strictness = |ruling: &Ruling| (ruling.mode, ruling.decision.treatment);
        in_mailbox.into_iter().chain(inline).max_by_key(strictness).unwrap_or_else(|| under(&case.app_id, false))
    }

    async fn decide(&mut self, tx: &mut TenantTx, copy: &mut EmailCopy) -> Result<()> {
        let is_inherited = self.released.contains(&copy.mailbox) || self.is_released_to_list && copy.delivery.is_none();
        if copy.is_person_decided || is_inherited && !copy.is_quarantine || copy.is_backfill && copy.is_inline {
            return self.leave(tx, copy).await;
        }
        let ruling = self.rule(copy);
        let (is_enforced, decision) = (ruling.mode == Mode::Protect, &ruling.decision);
        if copy.is_quarantine {
            let is_let_go = self.review(tx, copy, ruling).await?;
            copy.is_quarantine = !is_let_go;
            return Ok(());
        }
        if is_enforced && decision.is_open {
            (self.is_open, self.retry_in) = (true, self.retry_in.or(decision.retry_in));
            return Ok(());
        }
        self.record(tx, copy, &ruling).await?;

        let before = copy.policy_action.filter(|_| copy.policy_mode == Some(Mode::Protect)).unwrap_or_default();
        match decision.treatment {
            _ if !is_enforced => self.deliver(copy, Marks::default()),
            Treatment::Quarantine => {
                let cause = decision.cause;
                if copy.is_at_gateway() && !gateway::hold(tx, copy.email_id, &[copy.id]).await?.is_empty() {
                    outcomes::quarantined(tx, &Actor::system(), copy, cause).await?;
                    copy.is_quarantine = true;
                } else if copy.connector_can_act || copy.is_at_gateway() {
                    follow_up::queue(tx, copy.key(), Move::Quarantine { cause }).await?;
                } else if let Some(why) = &copy.obstacle {
                    outcomes::policy_failed(tx, copy, why).await?;
                }
            }
            // Once only, so that a user who takes it out of junk keeps it.
            Treatment::Junk if ruling.app_id != gateway::APP_ID && before < Treatment::Junk => {
                follow_up::queue(tx, copy.key(), Move::Junk).await?;
            }
            _ => self.deliver(copy, self.marks_for(copy, decision)),
        }
        Ok(())
    }

    /// For a copy that stays as it is. The gateway may still have taken the same message for it again.
    async fn leave(&mut self, tx: &mut TenantTx, copy: &EmailCopy) -> Result<()> {
        if !copy.is_quarantine {
            self.deliver(copy, Marks::default());
        } else if copy.delivery == Some(DeliveryState::Waiting) {
            gateway::hold(tx, copy.email_id, &[copy.id]).await?;
        }
        Ok(())
    }

    /// What a policy held only because it was not scanned is let go once it has been, and found harmless enough.
    /// Gives whether that happens.
    async fn review(&mut self, tx: &mut TenantTx, copy: &EmailCopy, ruling: Ruling<'_>) -> Result<bool> {
        let Decision { treatment, cause, .. } = ruling.decision;
        if treatment == Treatment::Quarantine {
            let text = "UPDATE email_copies SET held_for = $3 WHERE tenant_id = $tenant AND email_id = $1 AND id = $2";
            tx.execute(sql!(text, copy.email_id, copy.id, cause.max(copy.held_for))).await?;
        } else if copy.held_for == Some(Verdict::NotScanned) && self.case.is_fully_scanned() {
            self.record(tx, copy, &ruling).await?;
            if copy.has_receipt {
                follow_up::queue(tx, copy.key(), Move::Restore).await?;
            } else {
                self.deliveries.entry(self.marks_for(copy, &ruling.decision)).or_default().push(copy.id);
                outcomes::restored(tx, &Actor::system(), copy).await?;
            }
            return Ok(true);
        }
        self.leave(tx, copy).await.map(|()| false)
    }

    /// What a policy adds, and what it alters for the organisation's own people.
    fn marks_for(&self, copy: &EmailCopy, decision: &Decision) -> Marks {
        let mut marks = decision.marks.clone();
        if !copy.is_internal && !marks.safeguards.asks_for_passwords {
            marks.safeguards = Default::default();
        }
        let graymail =
            self.tenant.gateway.settings.graymail.as_ref().filter(|_| self.case.verdict == Verdict::Graymail);
        marks
            .headers
            .extend(graymail.filter(|_| copy.is_internal).map(|header| (header.name.clone(), header.value.clone())));
        marks
    }

    fn deliver(&mut self, copy: &EmailCopy, marks: Marks) {
        if copy.delivery == Some(DeliveryState::Waiting) {
            self.deliveries.entry(marks).or_default().push(copy.id);
        }
    }

    /// Stores the ruling and, if it is new, tells of it.
    async fn record(&mut self, tx: &mut TenantTx, copy: &EmailCopy, ruling: &Ruling<'_>) -> Result<()> {
        let Ruling { mode, decision, .. } = ruling;
        tx.execute(sql!(
            "UPDATE email_copies SET policy_app = $3, policy_mode = $4, policy_action = $5, matched_rules = $6, is_inline = $7
             WHERE tenant_id = $tenant AND email_id = $1 AND id = $2",
            copy.email_id,
            copy.id,
            copy.connector.as_deref().unwrap_or(ruling.app_id),
            mode,
            decision.treatment,
            Json(&decision.rules),
            copy.delivery.is_some()
        ))
        .await?;
        if decision.rules.is_empty() || (copy.policy_mode, &*copy.matched_rules) == (Some(*mode), &decision.rules) {
            return Ok(());
        }
        for rule in &decision.rules {
            let text = "INSERT INTO fired_rules (tenant_id, email_id, name, name_fold) VALUES ($tenant, $1, $2, $3) ON CONFLICT DO NOTHING";
            tx.execute(sql!(text, copy.email_id, rule, fold(rule))).await?;
        }
        let details = json!({
            "mailbox": copy.mailbox, "policy": ruling.policy, "mode": mode, "action": decision.treatment, "rules": decision.rules,
        });
        Actor::system().record(tx, "copy.judged", &copy.email_id.to_string(), details).await?;
        if *mode == Mode::Protect {
            let is_announced = decision.rules.iter().all(|rule| self.announced.contains(rule));
            self.announced.extend(decision.rules.iter().cloned());
            let user = self.case.user(&copy.mailbox);
            // Outgoing mail has one user for all of its copies.
            let tells_user =
                decision.notifies_user && self.tenant.is_internal(user) && !(is_announced && user != copy.mailbox);
            let others = if is_announced { &[][..] } else { &decision.notified };
            notices::queue(tx, copy.key(), decision, tells_user.then_some(user), others).await?;
        }
        Ok(())
    }

    /// Gives whether a copy still waits for a result.
    async fn finish(self, tx: &mut TenantTx) -> Result<bool> {
        for (marks, copies) in &self.deliveries {
            gateway::deliver(tx, self.case.id, copies, marks).await?;
        }
        if let Some(wait) = self.retry_in {
            follow_up::scan_again(tx, self.case.id, self.case.scans, wait).await?;
        }
        Ok(self.is_open)
    }
}
