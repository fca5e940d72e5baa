//! The checks of `postern doctor`. Each tries the real thing, and says what to do if it fails.

use std::{os::unix::fs::PermissionsExt, path::Path, sync::Arc};

use postern_mail::Content;
use postern_store::{Dialect, Id, words};
use serde::Serialize;

use super::backlog::Backlog;
use crate::{
    access::accounts,
    directory::Directory,
    embedded::{HOW_TO_BUILD, Shell},
    error::Result,
    limits::MB,
    mailer::relay,
    node::Node,
    plugins::capabilities::Reach,
    scan::{self, Subject, Verdict},
    settings,
    tenants::{self, TenantContext},
};

/// Under the first, one large message may not fit.
const LEAST_FREE_MB: u64 = 500;
const LOW_FREE_MB: u64 = 5000;
const LONGEST_WAIT_SECONDS: i64 = 300;
const TRIAL_MESSAGE: &str = "From: a@example.com\r\nTo: b@example.com\r\nSubject: Hello\r\nMIME-Version: 1.0\r\n\
    Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nSee https://example.com/ and the file.\r\n--b\r\n\
    Content-Disposition: attachment; filename=note.txt\r\n\r\nA note.\r\n--b--\r\n";

words! {
    pub enum Grade {
        Ok = "ok",
        Warning = "warning",
        Failure = "failure",
    }
}

#[derive(Serialize)]
pub struct Check {
    pub check: &'static str,
    pub grade: Grade,
    pub detail: String,
}

type Finding = (Grade, String);

impl Check {
    pub fn new(check: &'static str, outcome: Result<Finding>) -> Self {
        let (grade, detail) = outcome.unwrap_or_else(|error| (Grade::Failure, format!("{error:#}")));
        Self { check, grade, detail }
    }
}

pub async fn run(node: &Node) -> Vec<Check> {
    let mut checks = vec![
        Check::new("pages", Ok(pages())),
        Check::new("data folder", data_folder(&node.data)),
        Check::new("database", database(node).await),
        Check::new("blobs", blobs(node).await),
        Check::new("sandbox", sandbox(node).await),
        Check::new("public URL", public_url(node).await),
        Check::new("operator", operator(node).await),
        Check::new("mail relay", mail_relay(node).await),
    ];
    match backlogs(node).await {
        Ok(findings) => checks.extend(findings.into_iter().map(|finding| Check::new("tenants", Ok(finding)))),
        Err(error) => checks.push(Check::new("tenants", Err(error))),
    }
    checks
}

fn pages() -> Finding {
    match Shell::get("index.html") {
        Some(_) => (Grade::Ok, format!("Postern {}, with its pages.", env!("CARGO_PKG_VERSION"))),
        None => (Grade::Failure, HOW_TO_BUILD.into()),
    }
}

fn data_folder(data: &Path) -> Result<Finding> {
    let (shown, disk) = (data.display(), rustix::fs::statvfs(data).map_err(std::io::Error::from)?);
    let free_mb = disk.f_bavail * disk.f_frsize / MB;
    Ok(if let Err(error) = tempfile::tempfile_in(data) {
        (Grade::Failure, format!("{shown} cannot be written to: {error}"))
    } else if free_mb < LEAST_FREE_MB {
        (Grade::Failure, format!("{shown} has only {free_mb} MB free."))
    } else if data.metadata()?.permissions().mode() & 0o007 != 0 {
        (Grade::Warning, format!("Other users can open {shown}, which holds mail and the key. Run chmod 700 on it."))
    } else {
        (if free_mb < LOW_FREE_MB { Grade::Warning } else { Grade::Ok }, format!("{shown} has {free_mb} MB free."))
    })
}

async fn database(node: &Node) -> Result<Finding> {
    let (grade, detail) = if node.store.dialect() == Dialect::Sqlite {
        (Grade::Ok, "SQLite, with the current schema.")
    } else if node.store.bypasses_row_security().await? {
        (Grade::Warning, "The database user is exempt from row-level security. Use one that is no superuser.")
    } else {
        (Grade::Ok, "PostgreSQL, with the current schema and row-level security.")
    };
    Ok((grade, detail.into()))
}

async fn blobs(node: &Node) -> Result<Finding> {
    node.store.probe_blobs().await?;
    Ok((Grade::Ok, format!("A trial blob was written, read and deleted in {}.", node.store.blob_place())))
}

async fn sandbox(node: &Node) -> Result<Finding> {
    let engines = node.catalogue.defaults();
    let tenant = Arc::new(TenantContext::detached(Id::generate(), Vec::new(), Directory::default(), engines));
    let subject = Subject::parse_unblocking(String::new(), Content::Email(TRIAL_MESSAGE.into()), node.limits).await?;
    let scan = scan::scan(&node.sandbox, &tenant, &Reach::nowhere(), &subject).await;
    Ok(match scan.results().find(|result| result.verdict == Verdict::NotScanned) {
        Some(failed) => (Grade::Failure, format!("{}: {}", failed.tool_label, failed.reason.as_deref().unwrap_or(""))),
        None => (Grade::Ok, format!("A trial message got {} results from the engines.", scan.results().count())),
    })
}

async fn public_url(node: &Node) -> Result<Finding> {
    Ok(match settings::get(&node.store.deployment(), settings::PUBLIC_URL).await? {
        Some(url) if url.starts_with("https:") => (Grade::Ok, url),
        Some(url) => (Grade::Warning, format!("{url} is not HTTPS, so passwords and sessions travel in the clear.")),
        None => (Grade::Warning, "None is set, so links in mail name this machine. Serve with --public-url.".into()),
    })
}

async fn operator(node: &Node) -> Result<Finding> {
    Ok(if accounts::has_operator(&node.store.deployment()).await? {
        (Grade::Ok, "There is one.".into())
    } else {
        (Grade::Warning, "There is none. Run `postern operator create EMAIL`.".into())
    })
}

async fn mail_relay(node: &Node) -> Result<Finding> {
    let Some(stored) = relay::read(&node.store.deployment()).await? else {
        return Ok((Grade::Warning, relay::MISSING.into()));
    };
    stored.password(node)?;
    Ok((Grade::Ok, format!("Set to {}:{}. No mail was sent to test it.", stored.relay.host, stored.relay.port)))
}

async fn backlogs(node: &Node) -> Result<Vec<Finding>> {
    let (tenants, mut findings) = (tenants::list(&node.store.deployment()).await?, Vec::new());
    for tenant in &tenants {
        let backlog = Backlog::of(&node.store.tenant(tenant.id)).await?;
        let late_jobs = if backlog.wait_seconds > LONGEST_WAIT_SECONDS { backlog.due_jobs } else { 0 };
        for (count, what, advice) in [
            (late_jobs, "Jobs that are due, some for over five minutes", "Is a server running, and keeping up?"),
            (backlog.dead_jobs, "Jobs that failed every attempt", "The log has their causes."),
            (backlog.deferred_deliveries, "Copies that the next hop has put off", "See the gateway's queue."),
            (backlog.failing_connections, "Connections that are failing", "See the tenant's Overview."),
        ] {
            findings
                .extend((count > 0).then(|| (Grade::Warning, format!("{}: {what}: {count}. {advice}", tenant.name))));
        }
    }
    if findings.is_empty() {
        findings.push((Grade::Ok, format!("{} checked, and no work is late or failing.", tenants.len())));
    }
    Ok(findings)
}
