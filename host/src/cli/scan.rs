//! `postern scan`.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use clap::Args;
use futures_util::StreamExt;
use postern_plugin_sdk::Severity;
use postern_store::Id;
use serde::Serialize;

use super::{
    Options,
    options::Network,
    terminal::{self, inert, print},
};
use crate::{
    directory::Directory,
    error::{Error, Result},
    ingest::reading::{self, Found},
    plugins::{Catalogue, Sandbox, capabilities::Reach},
    scan::{self, Scan, ScanResult, Subject, Verdict},
    tenants::{self, TenantContext},
};

const CONCURRENCY: usize = 16;

#[derive(Args)]
pub struct ScanCommand {
    /// An .eml, an mbox, a Maildir, a folder or any other file
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Scan with this tenant's domains, people and engines
    #[arg(long, value_name = "NAME")]
    tenant: Option<String>,
    /// Print one line of JSON for each message or file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    network: Network,
}

#[derive(Serialize)]
struct Report {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<usize>,
    verdict: Verdict,
    subject: Option<String>,
    from: Option<String>,
    attachments: Vec<Attachment>,
    results: Vec<ReportedResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct Attachment {
    name: String,
    size: usize,
    sha256: String,
}

#[derive(Serialize)]
struct ReportedResult {
    /// The attachment that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    attachment: Option<String>,
    #[serde(flatten)]
    result: ScanResult,
}

struct Scanner {
    sandbox: Sandbox,
    tenant: Arc<TenantContext>,
    reach: Reach,
}

impl ScanCommand {
    /// Gives whether everything could be read.
    pub async fn run(self, options: &Options) -> anyhow::Result<bool> {
        let scanner = Arc::new(self.scanner(options).await?);
        let sources = reading::list(&self.paths);
        let bar = terminal::progress("Scanning", sources.iter().map(|source| source.size).sum(), "{percent:>3}%");
        let reports = reading::read(sources, options.limits.sizes()).map(|found| {
            let (place, task) = (found.place.clone(), tokio::spawn(scanner.clone().scan(found)));
            async { (place, task.await.unwrap_or_else(|panic| Err(panic.into()))) }
        });
        let mut reports = std::pin::pin!(reports.buffered(CONCURRENCY));

        let (mut counts, mut failed) = (BTreeMap::new(), 0);
        while let Some((place, outcome)) = reports.next().await {
            bar.set_position(place.bytes_read);
            let report = Report::new(&place, outcome);
            match &report.error {
                Some(error) => {
                    failed += 1;
                    bar.suspend(|| eprintln!("postern: cannot read {}: {error}", inert(&place)));
                }
                None => *counts.entry(report.verdict).or_default() += 1,
            }
            if self.json {
                bar.suspend(|| anyhow::Ok(print(serde_json::to_string(&report)?)?))?;
            } else if report.error.is_none() {
                bar.suspend(|| print(report.readable(&place)))?;
            }
        }
        bar.finish_and_clear();
        if !self.json {
            let unread = if failed > 0 { format!("; {failed} could not be read") } else { String::new() };
            let verdicts = if counts.is_empty() { String::new() } else { format!(": {}", terminal::tally(&counts)) };
            print(format_args!("\nScanned {}{verdicts}{unread}.", counts.values().sum::<usize>()))?;
        }
        Ok(failed == 0)
    }

    async fn scanner(&self, options: &Options) -> anyhow::Result<Scanner> {
        let (tenant, reach) = match &self.tenant {
            Some(name) => {
                let node = options.node_with(&self.network).await?;
                let id = tenants::find(&node.store.deployment(), name).await?.id;
                (node.tenant(id).await?, node.dry_reach(id))
            }
            None => {
                let plugins = Catalogue::built_in(&options.limits)?.defaults();
                (
                    Arc::new(TenantContext::detached(Id::generate(), Vec::new(), Directory::default(), plugins)),
                    Reach::nowhere(),
                )
            }
        };
        Ok(Scanner { sandbox: options.sandbox_with(&self.network)?, tenant, reach })
    }
}

impl Scanner {
    async fn scan(self: Arc<Self>, found: Found) -> Result<(Subject, Scan)> {
        let Found { name, content, budget: _budget, .. } = found;
        let content = content.map_err(|error| Error::invalid("unreadable", error))?;
        let subject = Subject::parse_unblocking(name, content, self.sandbox.limits).await?;
        let scan = scan::scan(&self.sandbox, &self.tenant, &self.reach, &subject).await;
        Ok((subject, scan))
    }
}

impl Report {
    fn new(place: &reading::Place, outcome: Result<(Subject, Scan)>) -> Self {
        let mut report = Self {
            path: place.path.clone(),
            position: place.position,
            verdict: Verdict::NotScanned,
            subject: None,
            from: None,
            attachments: Vec::new(),
            results: Vec::new(),
            error: outcome.as_ref().err().map(Error::to_string),
        };
        let Ok((subject, scan)) = outcome else { return report };
        report.verdict = scan.verdict();
        if let Some(message) = subject.message() {
            report.subject = Some(message.subject.clone());
            report.from = Some(message.from.clone().unwrap_or_default().address);
        }
        report.results.extend(scan.own.results.into_iter().map(|result| ReportedResult { attachment: None, result }));
        for (file, scanned) in subject.attachments().iter().zip(scan.attachments) {
            report.attachments.push(Attachment {
                name: file.name.clone(),
                size: file.bytes.len(),
                sha256: file.hashes.sha256.clone(),
            });
            report.results.extend(
                scanned
                    .results
                    .into_iter()
                    .map(|result| ReportedResult { attachment: Some(file.name.clone()), result }),
            );
        }
        report
    }

    fn readable(&self, place: &reading::Place) -> String {
        let mut lines = vec![format!("{:<12}{}", terminal::painted(self.verdict), inert(place))];
        if let (Some(subject), Some(from)) = (&self.subject, &self.from) {
            let subject = if subject.is_empty() { "(no subject)" } else { subject };
            let from = if from.is_empty() { "no sender" } else { from };
            lines.push(console::style(inert(format_args!("{subject} · {from}"))).dim().to_string());
        }
        for ReportedResult { attachment, result } in &self.results {
            let about =
                attachment.as_ref().filter(|name| !name.is_empty()).map(|name| format!(", {name}")).unwrap_or_default();
            let about = if result.part.is_empty() { about } else { format!("{about} › {}", result.part) };
            let telling = result
                .findings
                .iter()
                .filter(|finding| finding.severity > Severity::Info || result.verdict > Verdict::Clean);
            let notes = result.exceptions.iter().map(|applied| &applied.note);
            let sentences = result.reason.iter().chain(telling.map(|finding| &finding.summary)).chain(notes);
            lines.extend(sentences.map(|sentence| inert(format_args!("- {}{about}: {sentence}", result.tool_label))));
        }
        lines.join(&format!("\n{:12}", ""))
    }
}
