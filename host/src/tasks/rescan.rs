//! The action that takes entities through the engines again.

use postern_store::TenantTx;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Action, ActionKind, Outcome, Step};
use crate::{access::roles::Permission, entities, error::Result, jobs::Job, scan::job::ScanJob};

#[derive(Serialize, Deserialize)]
struct Rescan {}

inventory::submit!(ActionKind::of::<Rescan>());

impl Action for Rescan {
    const ID: &'static str = "rescan";
    const LABEL: &'static str = "Rescan";
    const PERMISSION: Permission = Permission::Rescan;
    const ENTITY_TYPES: &'static [&'static str] = &["email", "file", "message"];

    /// Scans here, and queues nothing, so that done means scanned.
    async fn apply(&self, step: &Step) -> Result<(TenantTx, Outcome)> {
        let entity = entities::find(&step.db, step.item.entity).await?;
        entity.require_content()?;
        let scan = ScanJob { entity: entity.parent_id.unwrap_or(entity.id) };
        let mut tx = scan.run(step.node.clone(), step.db.clone()).await?;
        step.actor.record(&mut tx, "entity.rescanned", &entity.id.to_string(), json!({ "task": step.task })).await?;
        Ok((tx, Outcome::Done))
    }
}
