//! The job that writes a run's file with its owner's rights of that moment, and mails it.

use std::{io::Seek, sync::Arc};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use postern_store::{Id, TenantDb, TenantTx, jobs::Priority, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Document, Output, action,
    files::{self, StoredFile},
    pipe,
    runs::{self, Run, RunState},
};
use crate::{
    access::roles::Permission,
    dashboards::summary::{self, Summary},
    error::{Error, Result},
    jobs::{self, Job, JobKind},
    limits::MB,
    mailer::{self, Mail},
    node::Node,
    query::Plan,
    schedules, settings,
    tenants::TenantContext,
};

#[derive(Serialize, Deserialize)]
struct ReportJob {
    run: Id,
}

inventory::submit!(JobKind::of::<ReportJob>());

pub(super) async fn queue(tx: &mut TenantTx, run: Id) -> Result<()> {
    jobs::enqueue(tx, &ReportJob { run }, Priority::Report).await
}

impl Job for ReportJob {
    const KIND: &'static str = "report";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        match write(&node, &db, &runs::find(&db, self.run).await?).await {
            Err(Error::Refused { detail, .. }) => {
                let mut tx = db.begin().await?;
                self.give_up(&mut tx, &detail).await?;
                Ok(tx)
            }
            other => other,
        }
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        runs::end(tx, self.run, RunState::Failed, Some(error)).await
    }
}

async fn write(node: &Node, db: &TenantDb, run: &Run) -> Result<TenantTx> {
    let (actor, role) = run.owner.rights(db, &[Permission::Export]).await?;
    let tenant = node.tenant(db.tenant_id()).await?;
    let summary = summary_of(db, &tenant, run).await?;
    let (columns, pages) = match &summary {
        Some(summary) => (Summary::columns(), summary.pages()),
        None => {
            let plan = Plan::new(node, &tenant, &role.permissions, &run.selection)?;
            match run.task_id {
                Some(task) => (plan.columns(), action::pages_of_items(db.clone(), plan, task)),
                None => (plan.columns(), pipe::pages_of(&plan)),
            }
        }
    };
    let password = run.password.as_ref().map(|sealed| node.key.unseal(runs::SEALED_AS, run.id, sealed)).transpose()?;
    let document = Document::new(node, &run.label, columns, Output { format: run.format, password })
        .of_brand(&tenant.config.brand);
    let (name, content_type) = (document.file_name(), document.output.content_type());
    let mut scratch = tempfile::tempfile_in(&node.data)?;
    let row_count = pipe::write(document, pages, Box::new(scratch.try_clone()?)).await?;
    scratch.rewind()?;
    let file = files::store(db, &name, content_type, scratch).await?;
    let base_url = settings::base_url(&db.deployment()).await?;
    let portal = format!("{base_url}/t/{}", utf8_percent_encode(&tenant.name, NON_ALPHANUMERIC));

    let mut tx = db.begin().await?;
    let text = "UPDATE report_runs SET row_count = $2, file_id = $3 WHERE tenant_id = $tenant AND id = $1";
    tx.execute(sql!(text, run.id, row_count, file.id)).await?;
    runs::end(&mut tx, run.id, RunState::Done, None).await?;
    for recipient in run.email_list.iter() {
        let mail = match &summary {
            Some(summary) => summary_letter(recipient, run, summary, &tenant.name, &portal),
            None => Mail::new(recipient, format!("Report: {}", run.label)).heading(&run.label),
        };
        mailer::queue(&mut tx, letter(node, mail, run, row_count, &file, &portal)).await?;
    }
    let details = json!({ "label": run.label, "format": run.format, "rows": row_count, "to": run.email_list });
    actor.record(&mut tx, "report.written", &run.id.to_string(), details).await?;
    Ok(tx)
}

/// Its schedule gives the period.
async fn summary_of(db: &TenantDb, tenant: &TenantContext, run: &Run) -> Result<Option<Summary>> {
    if run.query_id != Some(summary::ID) {
        return Ok(None);
    }
    run.owner.rights(db, &summary::NEEDS).await?;
    let schedule = schedules::find(db, summary::ID).await?.ok_or_else(|| Error::not_found("schedule"))?;
    Summary::read(db, tenant, &schedule.cadence, run.due_at.unwrap_or(run.created_at)).await.map(Some)
}

fn summary_letter(recipient: &str, run: &Run, summary: &Summary, tenant: &str, portal: &str) -> Mail {
    let title = format!("{} for {tenant}, {}", run.label, summary.period.text());
    let mail = Mail::new(recipient, &title).heading(&title);
    let mail = mail.button("Open it with its charts", format!("{portal}/{}", summary.path()));
    // What the file keeps behind a password must not be in the text.
    if run.has_password { mail } else { summary.add_to(mail).heading("This report") }
}

/// Adds the file, and what is to be said of it.
fn letter(node: &Node, mail: Mail, run: &Run, row_count: usize, file: &StoredFile, portal: &str) -> Mail {
    let limit = node.limits.max_attachment_mb;
    let mut mail = mail.about(run.id).facts([
        ("Rows", row_count.to_string()),
        ("File", file.name.clone()),
        (if run.due_at.is_some() { "Scheduled by" } else { "Sent by" }, run.owner.name.clone()),
    ]);
    mail = if file.size as u64 <= limit * MB {
        mail.attach(file.id)
    } else {
        let days = runs::FILE_DAYS;
        mail.paragraph(format!(
            "The file is over {limit} MB, so it is not attached. Sign in to download it within {days} days."
        ))
    };
    if run.has_password {
        mail = mail.paragraph(format!("The file is encrypted. {} has the password.", run.owner.name));
    }
    mail.link("All reports", format!("{portal}/reports"))
}
