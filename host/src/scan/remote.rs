//! The job that asks one outside engine about one entity, and asks again while it is pending or cannot be reached.

use std::{sync::Arc, time::Duration};

use postern_store::{Id, TenantDb, TenantTx, Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Facts, ScanResult, Scanner, Status, Subject,
    engine::{Question, status_of},
    input::{EmailView, FileView, View},
    record,
};
use crate::{
    entities,
    error::Result,
    exceptions::{Candidate, EmailFacts, FileFacts},
    jobs::{self, Job, JobKind},
    node::Node,
    plugins, protection,
    sync::back_off,
};

const MAX_PENDING: Duration = Duration::from_mins(30);
/// With the back-off between them, about six hours.
const MAX_FAILURES: u32 = 30;

#[derive(Serialize, Deserialize)]
pub struct RemoteScanJob {
    pub root: Id,
    pub entity: Id,
    /// Its place among the root's attachments, unless it is the root.
    pub position: Option<usize>,
    pub scan: i64,
    /// The `pending` result that this job replaces.
    pub awaited: ScanResult,
    pub failures: u32,
    pub saved_state: Value,
    pub pending_since: Option<Time>,
}

inventory::submit!(JobKind::of::<RemoteScanJob>());

impl Job for RemoteScanJob {
    const KIND: &'static str = "remote_scan";

    async fn run(mut self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let (tenant, reach) = (node.tenant(db.tenant_id()).await?, node.reach(db.tenant_id()));
        let entity = entities::find(&db, self.entity).await?;
        if entity.scans != self.scan || entity.first_scan > self.scan {
            return Ok(db.begin().await?);
        }
        let Some((plugin, tool)) = tenant.tools().find(|(_, tool)| tool.id == self.awaited.tool) else {
            let mut tx = db.begin().await?;
            self.give_up(&mut tx, "it was disabled before it answered").await?;
            return Ok(tx);
        };
        let subject = entities::read_subject(&db, self.root, node.limits).await?;
        let (root_facts, facts) = (Facts::read(&db, self.root).await?, Facts::read(&db, self.entity).await?);
        let carrier = subject
            .message()
            .map(|message| EmailFacts::new(message, root_facts.authentication.clone(), &root_facts.links));
        let email = subject.message().map(|message| EmailView {
            links: root_facts.links,
            authentication: root_facts.authentication,
            ..EmailView::plain(message)
        });
        let file = match (&subject, self.position) {
            (Subject::File(file), _) => Some(file),
            (_, position) => position.and_then(|position| subject.attachments().get(position)),
        };
        let view = match (file, &email) {
            (Some(file), _) => View::File(FileView { file, opened: None, is_attached: email.is_some(), depth: 0 }),
            (None, Some(email)) if self.position.is_none() => View::Email(email),
            _ => return Err(anyhow::anyhow!("the attachment is no longer found in its message").into()),
        };

        let scanner = Scanner { sandbox: &node.sandbox, tenant: &tenant, reach: &reach, stored_as: Some(self.root) };
        let answer = scanner
            .ask(Question {
                plugin,
                tool,
                view,
                budget: Default::default(),
                saved_state: self.saved_state.clone(),
                passwords: &[],
            })
            .await;
        let candidate =
            Candidate { email: carrier.as_ref(), file: file.map(|file| FileFacts::new(file, &facts)), containers: &[] };
        let mut result =
            Some(answer.judge(tool, &candidate).unwrap_or_else(|| self.awaited.ending(Status::Skipped, None)));

        let again = match &answer.outcome {
            Ok((_, output)) => match &output.pending {
                Some(pending) if *self.pending_since.get_or_insert_with(Time::now) + MAX_PENDING > Time::now() => {
                    (self.saved_state, result) = (pending.saved_state.clone(), None);
                    Some(Duration::from_secs(pending.retry_after_seconds.clamp(1, 600)))
                }
                _ => None,
            },
            Err(error)
                if matches!(status_of(error), Status::Unreachable | Status::Timeout | Status::WorkerLost)
                    && self.failures < MAX_FAILURES =>
            {
                // One visible "not scanned" is enough; the log has the rest.
                result = result.filter(|_| self.failures == 0);
                result
                    .iter_mut()
                    .flat_map(|result| &mut result.reason)
                    .for_each(|reason| reason.push_str(" It will be tried again."));
                self.failures += 1;
                Some(back_off(error, self.failures - 1))
            }
            Err(_) => None,
        };

        let mut tx = db.begin().await?;
        // Its content may have changed during the call.
        let text = "UPDATE entities SET scans = scans WHERE tenant_id = $tenant AND id = $1 AND first_scan <= $2";
        if tx.execute(sql!(text, self.root, self.scan)).await? == 0 {
            return Ok(tx);
        }
        if let Some(result) = &result {
            record::add_late(&mut tx, self.root, self.entity, self.scan, result).await?;
            protection::on_verdict(&mut tx, &tenant, self.root).await?;
        }
        if let Some(wait) = again {
            jobs::enqueue_network(&mut tx, &self, wait).await?;
        }
        plugins::log::append(&mut tx, plugin.id(), &answer.session.log).await?;
        Ok(tx)
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        let result =
            self.awaited.ending(Status::Error, Some(format!("{} did not finish: {error}.", self.awaited.tool_label)));
        record::add_late(tx, self.root, self.entity, self.scan, &result).await?;
        protection::decide_later(tx, self.root).await
    }
}
