//! Why an entity stands as it does: what each engine said and how long it took, which said nothing, what the policy
//! decided, and which jobs have not finished. Evidence and jobs' errors can quote its content.

use postern_registry::{EntityType as Scans, Tool};
use postern_store::{Id, TenantDb, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Entity, EntityType};
use crate::{
    error::Result,
    items,
    protection::{Mode, copies, rules::Treatment},
    scan::record::{self, StoredResult},
    tenants::TenantContext,
};

const MAX_JOBS: usize = 100;

#[derive(Serialize, ToSchema)]
pub struct Troubleshooting {
    entity_id: Id,
    app_id: String,
    provider_id: Option<String>,
    received_at: Time,
    stored_at: Time,
    /// Of the entity and its attachments, the newest scan first. Superseded and skipped ones too.
    results: Vec<TimedResult>,
    /// The enabled tools that have no result in the last scan.
    silent_tools: Vec<SilentTool>,
    /// One for each copy of an email, or one for a file or message in a service.
    decisions: Vec<PolicyOutcome>,
    /// The dead ones first.
    jobs: Vec<UnfinishedJob>,
}

#[derive(Serialize, ToSchema)]
struct TimedResult {
    #[serde(flatten)]
    stored: StoredResult,
    /// Of the call that gave it, with any wait for a worker. Null if it came from no call.
    duration_ms: Option<i64>,
}

#[derive(Serialize, ToSchema)]
struct SilentTool {
    tool: String,
    label: String,
    why: String,
}

#[derive(Serialize, ToSchema)]
struct PolicyOutcome {
    /// The recipient, or the owner.
    user: String,
    /// Null where no policy applied.
    mode: Option<Mode>,
    action: Option<Treatment>,
    rules: Vec<String>,
    /// Why the action could not be taken.
    error: Option<String>,
    /// Policies leave it alone if a person has decided, or if it is from before its source was followed.
    is_person_decided: bool,
    is_backfill: bool,
}

#[derive(Serialize, ToSchema, postern_store::Row)]
struct UnfinishedJob {
    id: Id,
    kind: String,
    attempts: i64,
    /// When it may next be taken. Null once it has been given up.
    run_at: Option<Time>,
    /// Null for a caller who may not read content, since it can quote a link or a header.
    last_error: Option<String>,
}

impl Troubleshooting {
    pub fn has_job_errors(&self) -> bool {
        self.jobs.iter().any(|job| job.last_error.is_some())
    }

    /// `results` are all of the entity's, as the caller may see them.
    pub async fn read(
        db: &TenantDb,
        tenant: &TenantContext,
        entity: Entity,
        results: Vec<StoredResult>,
        may_read_content: bool,
    ) -> Result<Self> {
        let text = "SELECT provider_id, blob_sha256, received_at, created_at FROM entities WHERE tenant_id = $tenant AND id = $1";
        let (provider_id, sha256, received_at, stored_at): (Option<String>, Option<String>, Time, Time) =
            db.one(sql!(text, entity.id)).await?;
        // What came without an id goes by its hash, which is no help here and which a flag may hide.
        let provider_id = provider_id.filter(|id| sha256.is_none_or(|hash| !id.contains(&hash)));
        let mut results = record::relabelled(tenant, results);
        results.sort_by_key(|stored| std::cmp::Reverse(stored.scan));
        // Work on an attachment is queued under its email.
        let root = entity.parent_id.unwrap_or(entity.id);
        let mut jobs = jobs_about(db, root).await?;
        if !may_read_content {
            jobs.iter_mut().for_each(|job| job.last_error = None);
        }
        let decisions = decisions(db, root).await?;
        Ok(Self {
            entity_id: entity.id,
            provider_id,
            received_at,
            stored_at,
            silent_tools: silent_tools(tenant, &entity, &results),
            results: results
                .into_iter()
                .map(|stored| TimedResult { duration_ms: stored.result.duration_ms, stored })
                .collect(),
            decisions,
            jobs,
            app_id: entity.app_id,
        })
    }
}

fn silent_tools(tenant: &TenantContext, entity: &Entity, results: &[StoredResult]) -> Vec<SilentTool> {
    let kind = if entity.entity_type == EntityType::Email { Scans::Email } else { Scans::File };
    let why = |tool: &Tool| match &tool.flag {
        Some(flag) if !tenant.config.flags.is_on(flag) => format!("The flag {flag} is off."),
        _ if tool.alters.is_some() => "It runs only at the gateway, where a policy asks for it.".into(),
        _ if entity.scans == 0 => "The first scan has not finished.".into(),
        _ if tool.entity_types.contains(&kind) => "It had nothing to judge, or was enabled after the scan.".into(),
        _ if kind == Scans::Email => "It scans files, and found none to judge.".into(),
        _ => "It scans only email.".into(),
    };
    let has_spoken = |tool: &Tool| results.iter().any(|stored| stored.is_current && stored.result.tool == tool.id);
    let tools = tenant.plugins.iter().flat_map(|plugin| &plugin.manifest().tools);
    let silent = tools.filter(|tool| tool.scans() && !has_spoken(tool));
    silent.map(|tool| SilentTool { tool: tool.id.clone(), label: tool.label.clone(), why: why(tool) }).collect()
}

async fn decisions(db: &TenantDb, id: Id) -> Result<Vec<PolicyOutcome>> {
    if let Some(item) = items::optional(db, id).await? {
        return Ok(vec![PolicyOutcome {
            user: item.owner_email,
            mode: item.policy_mode,
            action: item.policy_action,
            rules: item.matched_rules.0,
            error: item.action_error,
            is_person_decided: item.is_person_decided,
            is_backfill: item.is_backfill,
        }]);
    }
    let outcomes = copies::read(db, id).await?.into_iter().map(|copy| PolicyOutcome {
        user: copy.recipient,
        mode: copy.policy_mode,
        action: copy.policy_action,
        rules: copy.matched_rules.0,
        error: copy.action_error,
        is_person_decided: copy.is_person_decided,
        is_backfill: copy.is_backfill,
    });
    Ok(outcomes.collect())
}

/// A job of any kind names its entity somewhere in its payload, which itself may hold content and is not shown.
async fn jobs_about(db: &TenantDb, id: Id) -> Result<Vec<UnfinishedJob>> {
    let text = "SELECT id, kind, attempts, run_at, last_error FROM jobs WHERE tenant_id = $tenant AND payload LIKE $1
                ORDER BY run_at IS NOT NULL, id LIMIT $2";
    Ok(db.all(sql!(text, format!("%\"{id}\"%"), MAX_JOBS)).await?)
}
