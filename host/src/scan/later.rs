//! Results that come from elsewhere than a scan of the email: its provider's later verdict, a file that it links
//! to, or the gateway's alterations. They only ever make the verdict worse, and they outlast rescans.

use std::{sync::Arc, time::Duration};

use postern_plugin_sdk::{LaterResult, LogLevel, LogLine, ScanOutput};
use postern_store::{Id, Json, TenantDb, TenantTx, fold, jobs::Priority, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{HOST_TOOL, ScanResult, Verdict, check_output, record};
use crate::{
    audit::{Actor, ActorKind},
    error::Result,
    jobs::{self, Job, JobKind},
    node::Node,
    plugins::{self, capabilities::Session},
    protection::{self, copies},
};

/// The email may be synced and scanned only after the word about it has come.
const WAITS: [Duration; 4] =
    [Duration::from_secs(3), Duration::from_mins(1), Duration::from_mins(10), Duration::from_hours(2)];

#[derive(Serialize, Deserialize)]
struct PostDeliveryJob {
    app_id: String,
    message_id: String,
    sender: String,
    recipient: String,
    result: ScanResult,
    tries: usize,
}

inventory::submit!(JobKind::of::<PostDeliveryJob>());

/// Takes a connector's word, unless that tool is turned off.
pub async fn report(tx: &mut TenantTx, session: &mut Session, said: &LaterResult) -> Result<()> {
    let tenant = session.tenant.clone();
    let Some((engine, tool)) = tenant.tools().find(|(_, tool)| tool.id == said.tool) else { return Ok(()) };
    let refusal = match check_output(tool, ScanOutput::new(&said.result, said.findings.clone())) {
        _ if !session.plugin.manifest().reports_to.contains(&tool.id) => "`reports_to` lacks it".to_owned(),
        Ok((Some(verdict), output)) => {
            let job = PostDeliveryJob {
                app_id: session.plugin.id().to_owned(),
                message_id: fold(said.message_id.trim().trim_matches(['<', '>'])),
                sender: fold(&said.sender),
                recipient: fold(&said.recipient),
                result: ScanResult { is_post_delivery: true, ..ScanResult::finished(engine, tool, verdict, &output) },
                tries: 0,
            };
            return jobs::enqueue(tx, &job, Priority::Live).await;
        }
        Ok(_) => return Ok(()),
        Err(error) => error.cause(),
    };
    session
        .log
        .push(LogLine { level: LogLevel::Warn, message: format!("Ignored a result for {}: {refusal}", tool.id) });
    Ok(())
}

impl Job for PostDeliveryJob {
    const KIND: &'static str = "post_delivery";

    async fn run(self, _: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        // A sender chooses the Message-ID, so it alone must not pick somebody else's mail.
        let text = "SELECT m.id FROM emails m CROSS JOIN entities e
                    WHERE m.tenant_id = $tenant AND m.message_id_fold = $1 AND m.from_address_fold = $2
                      AND e.tenant_id = $tenant AND e.id = m.id AND e.scans > 0 AND EXISTS (
                          SELECT 1 FROM email_copies c JOIN connections n ON n.tenant_id = c.tenant_id AND n.id = c.connection_id
                          WHERE c.tenant_id = $tenant AND c.email_id = m.id AND n.app_id = $4 AND $3 IN (c.mailbox, c.recipient_fold))";
        let emails: Vec<Id> = db.column(sql!(text, self.message_id, self.sender, self.recipient, self.app_id)).await?;
        let mut tx = db.begin().await?;
        for &email in &emails {
            if add(&mut tx, email, &self.result.tool, self.result.clone()).await? {
                let (provider, details) =
                    (Actor::new(ActorKind::Provider, &self.app_id), json!({ "verdict": self.result.verdict }));
                provider.record(&mut tx, "email.judged_later", &email.to_string(), details).await?;
            }
        }
        if let Some(&wait) = WAITS.get(self.tries).filter(|_| emails.is_empty()) {
            jobs::enqueue_after(&mut tx, &Self { tries: self.tries + 1, ..self }, Priority::Live, wait).await?;
        }
        Ok(tx)
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        let message = format!("A later verdict on <{}> was not recorded: {error}", self.message_id);
        plugins::log::append(tx, &self.app_id, &[LogLine { level: LogLevel::Error, message }]).await
    }
}

/// For an email that has been scanned. Each `source` keeps its worst result. Gives whether that is this one, and bad.
pub async fn add(tx: &mut TenantTx, email: Id, source: &str, result: ScanResult) -> Result<bool> {
    copies::lock_email(tx, email).await?;
    let text = "SELECT result FROM later_results WHERE tenant_id = $tenant AND email_id = $1 AND source = $2";
    let earlier: Vec<Json<ScanResult>> = tx.column(sql!(text, email, source)).await?;
    if earlier.iter().any(|earlier| earlier.verdict >= result.verdict) {
        return Ok(false);
    }
    keep(tx, email, source, &result).await?;
    let scan = tx.scalar(sql!("SELECT scans FROM entities WHERE tenant_id = $tenant AND id = $1", email)).await?;
    apply(tx, email, scan, &result).await?;
    if result.verdict == Verdict::Clean { Ok(false) } else { protection::decide_later(tx, email).await.map(|()| true) }
}

/// For a result that the present scan has already.
pub async fn keep(tx: &mut TenantTx, email: Id, source: &str, result: &ScanResult) -> Result<()> {
    let text = "INSERT INTO later_results (tenant_id, email_id, source, result) VALUES ($tenant, $1, $2, $3)
                ON CONFLICT (tenant_id, email_id, source) DO UPDATE SET result = $3";
    tx.execute(sql!(text, email, source, Json(result))).await?;
    Ok(())
}

pub async fn forget(tx: &mut TenantTx, source: &str) -> Result<()> {
    tx.execute(sql!("DELETE FROM later_results WHERE tenant_id = $tenant AND source = $1", source)).await?;
    Ok(())
}

pub(super) async fn apply_all(tx: &mut TenantTx, email: Id, scan: i64) -> Result<()> {
    let all =
        sql!("SELECT result FROM later_results WHERE tenant_id = $tenant AND email_id = $1 ORDER BY source", email);
    for Json(result) in tx.column(all).await? {
        apply(tx, email, scan, &result).await?;
    }
    Ok(())
}

/// It takes the place of the same tool's result, and so must not be the milder.
async fn apply(tx: &mut TenantTx, email: Id, scan: i64, later: &ScanResult) -> Result<()> {
    let is_worse =
        |stored: &record::StoredResult| stored.result.tool == later.tool && stored.result.verdict > later.verdict;
    if later.tool == HOST_TOOL || !record::current_in(tx, email).await?.iter().any(is_worse) {
        record::add_late(tx, email, email, scan, later).await?;
    }
    Ok(())
}
