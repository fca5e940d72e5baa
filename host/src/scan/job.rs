//! The job that takes a stored entity through the engines.

use std::sync::Arc;

use postern_store::{Id, Json, TenantDb, TenantTx, jobs::Priority, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Scan, Scanner, record, walk};
use crate::{
    audit::Actor,
    entities::{self, EntityType, Original},
    error::Result,
    items,
    jobs::{self, Job, JobKind},
    monitoring::metrics,
    node::Node,
    protection,
    safeguards::guesses,
    shadow_apps::Sightings,
    tenants::TenantContext,
};

#[derive(Serialize, Deserialize)]
pub struct ScanJob {
    /// Never an attachment: those are scanned with their message.
    pub entity: Id,
}

inventory::submit!(JobKind::of::<ScanJob>());

impl Job for ScanJob {
    const KIND: &'static str = "scan";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let tenant = node.tenant(db.tenant_id()).await?;
        let original = Original::find(&db, self.entity).await?;
        // Its last verdict stands.
        if original.is_expired {
            return Ok(db.begin().await?);
        }
        let (scan, attachments, sightings) = match &original.unread {
            Some(Json(why)) => (Scan::unread(why.clone()), Vec::new(), Sightings::default()),
            None => self.scan(&node, &db, &tenant, &original, &[]).await?,
        };
        let mut tx = db.begin().await?;
        // The content that has replaced it has a job of its own.
        if original.is_item && items::lock(&mut tx, self.entity).await?.is_some_and(|now| !original.is_still(&now)) {
            return Ok(tx);
        }
        if original.entity_type == EntityType::Email {
            items::links::follow(&mut tx, &tenant, self.entity, &scan.own.facts).await?;
        }
        metrics::count_scan(scan.verdict());
        record::store(&mut tx, self.entity, &attachments, scan).await?;
        sightings.store_for_email(&mut tx).await?;
        protection::on_verdict(&mut tx, &tenant, self.entity).await?;
        Ok(tx)
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        record::store_failure(tx, self.entity, error).await?;
        protection::decide_later(tx, self.entity).await
    }
}

impl ScanJob {
    /// Also gives the ids of its attachments, and the outside apps that it gives away. Passwords in the message's text
    /// are tried beside the `given` ones.
    pub async fn scan(
        &self,
        node: &Node,
        db: &TenantDb,
        tenant: &Arc<TenantContext>,
        original: &Original,
        given: &[String],
    ) -> Result<(Scan, Vec<Id>, Sightings)> {
        let subject = original.read(db, node.limits).await?;
        let attachments =
            if subject.attachments().is_empty() { Vec::new() } else { attachment_ids(db, self.entity).await? };
        let reach = node.reach(tenant.id);
        let scanner = Scanner { sandbox: &node.sandbox, tenant, reach: &reach, stored_as: Some(self.entity) };
        let mut scan = match crate::mailer::seal::scan_of_own(node, tenant.id, &subject) {
            Some(own) => own,
            None => walk::run(scanner, &subject, given).await,
        };
        if let Some(message) =
            subject.message().filter(|_| scan.has_locked_file() && tenant.policies.ask_for_passwords())
        {
            let passwords = guesses::beside(given, message);
            if passwords.len() > given.len() {
                scan = walk::run(scanner, &subject, &passwords).await;
            }
        }
        let sightings = match subject.message() {
            Some(message) => Sightings::in_email(scanner, self.entity, message, &scan).await,
            None => Sightings::default(),
        };
        Ok((scan, attachments, sightings))
    }
}

async fn attachment_ids(db: &TenantDb, email: Id) -> Result<Vec<Id>> {
    let text = "SELECT e.id FROM entities e JOIN files f ON f.tenant_id = e.tenant_id AND f.id = e.id
                WHERE e.tenant_id = $tenant AND e.parent_id = $1 ORDER BY f.position";
    Ok(db.column(sql!(text, email)).await?)
}

pub async fn rescan(db: &TenantDb, actor: &Actor, entity: &entities::Entity) -> Result<()> {
    entity.require_content()?;
    let job = ScanJob { entity: entity.parent_id.unwrap_or(entity.id) };
    let mut tx = db.begin().await?;
    jobs::enqueue(&mut tx, &job, Priority::Live).await?;
    actor.record(&mut tx, "entity.rescanned", &entity.id.to_string(), json!({})).await?;
    tx.commit().await?;
    Ok(())
}
