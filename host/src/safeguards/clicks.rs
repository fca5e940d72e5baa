//! Judges a rewritten link afresh at each click, and records the click. The email itself may be long gone.

use std::{net::IpAddr, sync::Arc, time::Duration};

use postern_mail::Message;
use postern_plugin_sdk::{Address, Link};
use postern_store::{Id, TenantDb, Time, fold, jobs::Priority, sql, words};

use crate::{
    error::Result,
    gateway, jobs,
    node::Node,
    protection::CopyId,
    scan::{Verdict, job::ScanJob, single::Asking},
    tenants::TenantContext,
};

/// Reloading a page is no further click.
const SAME_CLICK: Duration = Duration::from_mins(1);
const MAX_AGENT_CHARS: usize = 300;
const ROBOT_WORDS: [&str; 12] =
    ["bot/", "bot;", "crawl", "spider", "scan", "preview", "headless", "curl/", "wget", "python", "go-http", "java/"];

words! {
    pub enum ClickOutcome {
        Redirected = "redirected",
        Warned = "warned",
        /// Went on after the warning.
        Proceeded = "proceeded",
        Blocked = "blocked",
    }
}

pub struct Visitor<'a> {
    pub address: IpAddr,
    pub user_agent: &'a str,
    /// Whether the request is one that a browser makes to show a page.
    pub is_navigation: bool,
    pub has_confirmed: bool,
}

impl Visitor<'_> {
    /// A scanner that poses as a browser in every way passes for a person.
    fn is_scanner(&self) -> bool {
        let agent = self.user_agent.to_lowercase();
        !self.is_navigation || !agent.starts_with("mozilla/") || ROBOT_WORDS.iter().any(|word| agent.contains(word))
    }
}

pub struct Judgement {
    pub outcome: ClickOutcome,
    pub verdict: Verdict,
    /// A sentence for the reader.
    pub reason: Option<String>,
}

pub async fn follow(
    node: &Node,
    tenant: &Arc<TenantContext>,
    id: CopyId,
    url: &str,
    visitor: &Visitor<'_>,
) -> Result<Judgement> {
    let db = node.store.tenant(tenant.id);
    let text = "SELECT c.mailbox, m.from_address, e.verdict FROM email_copies c
                JOIN emails m ON m.tenant_id = c.tenant_id AND m.id = c.email_id
                JOIN entities e ON e.tenant_id = c.tenant_id AND e.id = c.email_id
                WHERE c.tenant_id = $tenant AND c.email_id = $1 AND c.id = $2";
    let known: Option<(String, String, Verdict)> = db.optional(sql!(text, id.email, id.copy)).await?;
    let (recipient, sender, of_email) = known.clone().unwrap_or((String::new(), String::new(), Verdict::Clean));
    let (verdict, reason) = match of_email {
        Verdict::Phishing | Verdict::Malware => {
            (of_email, Some("The message that it came in has been found to be harmful.".into()))
        }
        _ => judge(node, tenant, url, &sender, &recipient).await,
    };
    let outcome = match verdict {
        Verdict::Phishing | Verdict::Malware => ClickOutcome::Blocked,
        Verdict::Clean | Verdict::Graymail => ClickOutcome::Redirected,
        _ if visitor.has_confirmed => ClickOutcome::Proceeded,
        _ => ClickOutcome::Warned,
    };

    let mut tx = db.begin().await?;
    let host = url::Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default();
    let kept = crate::access::letters::without_tokens(url).into_owned();
    let recording = sql!(
        "INSERT INTO clicks (tenant_id, id, app_id, email_id, url, url_fold, host, recipient, recipient_fold, ip_address,
                             user_agent, verdict, outcome, is_scanner, clicked_at)
         SELECT $tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14 WHERE NOT EXISTS (
             SELECT 1 FROM clicks WHERE tenant_id = $tenant AND email_id = $3 AND id > $15 AND url = $4 AND recipient = $7
             AND ip_address = $9 AND outcome = $12 AND is_scanner = $13)",
        Id::generate(),
        gateway::APP_ID,
        id.email,
        kept,
        fold(&kept),
        host,
        recipient,
        fold(&recipient),
        visitor.address.to_canonical().to_string(),
        visitor.user_agent.chars().take(MAX_AGENT_CHARS).collect::<String>(),
        verdict,
        outcome,
        visitor.is_scanner(),
        Time::now(),
        Id::first_at(Time::now() - SAME_CLICK)
    );
    // The email's verdict is out of date, and its other recipients still have it.
    if tx.execute(recording).await? > 0 && outcome == ClickOutcome::Blocked && known.is_some() && of_email < verdict {
        jobs::enqueue(&mut tx, &ScanJob { entity: id.email }, Priority::Live).await?;
    }
    tx.commit().await?;
    Ok(Judgement { outcome, verdict, reason })
}

async fn judge(
    node: &Node,
    tenant: &Arc<TenantContext>,
    url: &str,
    sender: &str,
    recipient: &str,
) -> (Verdict, Option<String>) {
    let address = |address: &str| Address { name: String::new(), address: address.to_owned() };
    let message = Message { from: Some(address(sender)), to: vec![address(recipient)], ..Message::default() };
    let mut questions = Vec::new();
    for tool in tenant.tools().filter(|(_, tool)| tool.judges_clicks) {
        let links = vec![Link { url: url.to_owned(), ..Link::default() }];
        questions.push(Asking { node, tenant, tool }.about_email(&message, links));
    }
    let results = futures_util::future::join_all(questions).await.into_iter().filter_map(|said| said.result);
    let Some(worst) = results.max_by_key(|result| result.verdict) else { return (Verdict::Clean, None) };
    let finding = worst.findings.iter().max_by_key(|finding| finding.severity).map(|finding| finding.summary.clone());
    (
        worst.verdict,
        if worst.verdict == Verdict::NotScanned { Some("It could not be checked just now.".into()) } else { finding },
    )
}

/// Whether every recipient who has the email has it with rewritten links, and no person has been let through one.
pub async fn none_got_through(db: &TenantDb, email: Id) -> Result<bool> {
    let text = "SELECT COUNT(link_replacement) > 0
                       AND COUNT(CASE WHEN state = 'restored' OR NOT is_quarantine
                                 AND COALESCE(link_replacement, '') NOT IN ('link_replaced', 'links_replaced') THEN 1 END) = 0
                       AND NOT EXISTS (SELECT 1 FROM clicks WHERE tenant_id = $tenant AND email_id = $1 AND NOT is_scanner
                                       AND outcome IN ('redirected', 'proceeded'))
                FROM email_copies WHERE tenant_id = $tenant AND email_id = $1 AND is_internal";
    Ok(db.scalar(sql!(text, email)).await?)
}
