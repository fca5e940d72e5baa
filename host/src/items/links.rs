//! Files behind links in mail. One that lives in a connected drive is fetched through its connection and scanned,
//! and if it is harmful, so is the email.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use postern_plugin_sdk::{Change, Finding, Hint, Kind, Severity};
use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Item, Reading};
use crate::{
    entities::email,
    error::Result,
    jobs::{self, Job, JobKind},
    node::Node,
    outbound::allowed,
    protection::copies,
    scan::{Facts, ScanResult, Status, Verdict, later},
    sync::{self, fetch},
    tenants::{Flags, TenantContext},
};

const MAX_LINKS: usize = 20;
const MAX_RECIPIENTS: usize = 20;
const MAX_TRIES: u32 = 10;

#[derive(Serialize, Deserialize)]
struct LinkJob {
    email: Id,
    connection: Id,
    url: String,
    tries: u32,
}

inventory::submit!(JobKind::of::<LinkJob>());

pub async fn follow(tx: &mut TenantTx, tenant: &TenantContext, email: Id, facts: &Facts) -> Result<()> {
    if tenant.link_hosts.is_empty() || !tenant.config.flags.is_on(Flags::FILES_BEHIND_LINKS) {
        return Ok(());
    }
    let mut wanted = BTreeSet::new();
    for mut url in
        facts.links.iter().map(|link| &link.url).chain(&facts.urls).filter_map(|url| url::Url::parse(url).ok())
    {
        url.set_fragment(None);
        let holders = tenant.link_hosts.iter().filter(|(_, pattern)| allowed::matches(pattern, &url));
        wanted.extend(holders.map(|(connection, _)| (*connection, url.to_string())));
    }
    for (connection, url) in wanted.into_iter().take(MAX_LINKS) {
        jobs::enqueue_network(tx, &LinkJob { email, connection, url, tries: 0 }, Duration::ZERO).await?;
    }
    Ok(())
}

impl Job for LinkJob {
    const KIND: &'static str = "linked_file";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let is_connected = node.tenant(db.tenant_id()).await?.link_hosts.iter().any(|(id, _)| *id == self.connection);
        let session = if is_connected { sync::open_session(&node, &db, self.connection).await? } else { None };
        let Some(mut session) = session else { return Ok(db.begin().await?) };
        let (sender, copies) =
            (email::profile(&db, self.email).await?.from_address, copies::read(&db, self.email).await?);
        let recipients: Vec<_> = copies.iter().map(|copy| &copy.mailbox).take(MAX_RECIPIENTS).collect();
        let is_backfill = copies.iter().all(|copy| copy.is_backfill);
        let hint = Hint::new(Kind::Link, &self.url, is_backfill, json!({ "sender": sender, "recipients": recipients }));
        let (wanted, read_at) = (fetch::Wanted { stream: Default::default(), hint, backfill_since: None }, Time::now());

        let (mut found, mut again, mut failure) = (Vec::new(), None, None);
        match fetch::run(&node, &db, &mut session, wanted).await? {
            Ok(mut changes) => {
                changes.retain(|change| matches!(change, Change::File(_)));
                for file in &changes {
                    let Ok(bytes) = super::bytes_of(file, &mut session.blobs) else { continue };
                    let reading = Reading { is_backfill, ..Reading::of(&session, read_at) };
                    match super::store(&node, reading, file, bytes).await? {
                        Some(id) => found.push(id),
                        None => again = Some(Duration::from_secs(1)),
                    }
                }
            }
            Err(error) if sync::is_passing(&error) && self.tries < MAX_TRIES => {
                again = Some(sync::back_off(&error, self.tries));
            }
            Err(error) => {
                failure = Some(format!("A link in the email {} was not followed: {}", self.email, error.cause()))
            }
        }

        let mut tx = db.begin().await?;
        for id in found {
            let text = "INSERT INTO linked_files (tenant_id, email_id, item_id) VALUES ($tenant, $1, $2) ON CONFLICT DO NOTHING";
            tx.execute(sql!(text, self.email, id)).await?;
            if let Some(item) = super::lock(&mut tx, id).await? {
                tell_emails(&mut tx, &item, Some(self.email)).await?;
            }
        }
        if let Some(wait) = again.filter(|_| self.tries < MAX_TRIES) {
            jobs::enqueue_network(&mut tx, &Self { tries: self.tries + 1, ..self }, wait).await?;
        }
        sync::write_log(&mut tx, &mut session, failure).await?;
        Ok(tx)
    }

    async fn give_up(self, tx: &mut TenantTx, error: &str) -> Result<()> {
        let result = ScanResult::from_host(Status::Error, format!("A file behind a link was not scanned: {error}."));
        later::add(tx, self.email, "link", result).await.map(drop)
    }
}

/// Tells that email, or all that link to the file. Once it is harmless again, their rescans no longer count it.
pub async fn tell_emails(tx: &mut TenantTx, file: &Item, only: Option<Id>) -> Result<()> {
    let source = file.id.to_string();
    if !matches!(file.verdict, Verdict::Malware | Verdict::Phishing) {
        return if file.verdict == Verdict::Pending { Ok(()) } else { later::forget(tx, &source).await };
    }
    let text = "SELECT email_id FROM linked_files WHERE tenant_id = $tenant AND item_id = $1 ORDER BY email_id";
    let emails = match only {
        Some(email) => vec![email],
        None => tx.column(sql!(text, file.id)).await?,
    };
    for email in emails {
        later::add(tx, email, &source, result_for(file)).await?;
    }
    Ok(())
}

fn result_for(file: &Item) -> ScanResult {
    let summary = format!("It links to the file “{}”, which is {}.", file.title, file.verdict);
    let finding = Finding::new("linked_file", Severity::High, summary).with("file_id", file.id.to_string());
    ScanResult {
        verdict: file.verdict,
        engine_verdict: file.verdict,
        reason: None,
        findings: Json(vec![finding]),
        ..ScanResult::from_host(Status::Finished, String::new())
    }
}

pub async fn files_of(db: &TenantDb, email: Id) -> Result<Vec<Id>> {
    let text = "SELECT item_id FROM linked_files WHERE tenant_id = $tenant AND email_id = $1 ORDER BY item_id";
    Ok(db.column(sql!(text, email)).await?)
}
