//! `postern import`.

use std::{collections::BTreeMap, path::PathBuf, time::Instant};

use clap::Args;
use futures_util::StreamExt;
use postern_store::{Id, Json, TenantDb, sql};
use serde::Serialize;
use serde_json::json;

use super::{
    Options,
    import_logins::SignIns,
    options::Network,
    terminal::{self, inert, print},
};
use crate::{
    audit::Actor,
    entities::EntityType,
    error::Error,
    ingest::{import, reading},
    jobs::Runner,
    scan::Verdict,
    tenants,
};

#[derive(Args)]
pub struct Import {
    /// An .eml, an mbox, a Maildir, a folder or any other file
    #[arg(required_unless_present = "logins", conflicts_with = "logins", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_name = "NAME")]
    tenant: String,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    sign_ins: SignIns,
}

#[derive(Default, Serialize)]
struct Report {
    emails: usize,
    files: usize,
    duplicates: usize,
    /// Of what was added.
    verdicts: BTreeMap<Verdict, usize>,
    failures: Vec<Failure>,
}

#[derive(Serialize)]
struct Failure {
    path: String,
    position: Option<usize>,
    error: String,
}

impl Import {
    /// Gives whether everything could be read.
    pub async fn run(self, options: &Options) -> anyhow::Result<bool> {
        let started = Instant::now();
        let node = options.node_with(&self.network).await?;
        let tenant = node.tenant(tenants::find(&node.store.deployment(), &self.tenant).await?.id).await?;
        if self.sign_ins.are_given() {
            return self.sign_ins.import(&node, &tenant, self.json).await;
        }
        let db = node.store.tenant(tenant.id);
        let runner = Runner::start(node.clone(), Some(tenant.id));

        let sources = reading::list(&self.paths);
        let bar = terminal::progress("Storing", sources.iter().map(|source| source.size).sum(), "{percent:>3}%");
        let mut outcomes = std::pin::pin!(import::run(node.clone(), tenant, sources));
        let (mut report, mut added) = (Report::default(), Vec::new());
        while let Some((place, outcome)) = outcomes.next().await {
            bar.set_position(place.bytes_read);
            match outcome {
                Ok(imported) if imported.stored.is_new => {
                    *if imported.entity_type == EntityType::Email { &mut report.emails } else { &mut report.files } +=
                        1;
                    added.push(imported.stored.id);
                    bar.set_message(format!("{} added,", added.len()));
                }
                Ok(_) => report.duplicates += 1,
                Err(error @ Error::Store(_)) => {
                    anyhow::bail!("cannot store {}: {error}. Run the import again to resume", inert(place))
                }
                Err(error) => {
                    bar.suspend(|| eprintln!("postern: cannot import {}: {error}", inert(&place)));
                    report.failures.push(Failure {
                        path: place.path,
                        position: place.position,
                        error: error.to_string(),
                    });
                }
            }
        }
        bar.finish_and_clear();

        let bar = terminal::progress("Scanning", added.len() as u64, "{pos}/{len}");
        import::wait_for_verdicts(&db, |waiting| bar.set_position((added.len() as u64).saturating_sub(waiting)))
            .await?;
        bar.finish_and_clear();
        runner.stop().await;
        report.verdicts = count_verdicts(&db, &added).await?;
        let counts = json!({ "added": added.len(), "duplicates": report.duplicates, "failed": report.failures.len() });
        Actor::command_line().record_alone(&db, "import", &self.paths[0].display().to_string(), counts).await?;
        node.store.close().await;

        print(if self.json { serde_json::to_string(&report)? } else { report.readable(&self.tenant, started) })?;
        Ok(report.failures.is_empty())
    }
}

async fn count_verdicts(db: &TenantDb, ids: &[Id]) -> anyhow::Result<BTreeMap<Verdict, usize>> {
    let mut counts = BTreeMap::new();
    for chunk in ids.chunks(500) {
        let text = "SELECT verdict FROM entities
                    WHERE tenant_id = $tenant AND id IN (SELECT CAST(value ->> 0 AS BIGINT) FROM $rows)";
        for (verdict,) in db.all(sql!(text, Json(Vec::from_iter(chunk.iter().map(|id| [id.0]))))).await? {
            *counts.entry(verdict).or_default() += 1;
        }
    }
    Ok(counts)
}

impl Report {
    fn readable(&self, tenant: &str, started: Instant) -> String {
        let files =
            if self.files > 0 { format!(" and {}", terminal::count(self.files, "other file")) } else { String::new() };
        let seconds = started.elapsed().as_secs_f32();
        let mut lines =
            vec![format!("Imported {}{files} into {tenant} in {seconds:.1} s.", terminal::count(self.emails, "email"))];
        lines.extend((!self.verdicts.is_empty()).then(|| format!("Verdicts: {}.", terminal::tally(&self.verdicts))));
        lines
            .extend((self.duplicates > 0).then(|| format!("Already there, and not added again: {}.", self.duplicates)));
        lines.extend(
            (!self.failures.is_empty()).then(|| format!("Not imported, and named above: {}.", self.failures.len())),
        );
        lines.join("\n")
    }
}
