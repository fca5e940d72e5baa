//! `postern learn`.

use std::{path::PathBuf, sync::Arc};

use anyhow::ensure;
use clap::Args;
use futures_util::StreamExt;
use serde_json::json;

use super::{
    Options,
    terminal::{self, inert, print},
};
use crate::{
    audit::Actor,
    error::{Error, Result},
    ingest::reading::{self, Found},
    node::Node,
    scan::{Subject, learn},
    tenants::{self, TenantContext},
};

const CONCURRENCY: usize = 16;

#[derive(Args)]
pub struct Learn {
    /// Unwanted mail: an .eml, an mbox, a Maildir or a folder
    #[arg(long, value_name = "PATH", num_args = 1.., required_unless_present = "ham")]
    spam: Vec<PathBuf>,
    /// Wanted mail
    #[arg(long, value_name = "PATH", num_args = 1..)]
    ham: Vec<PathBuf>,
    #[arg(long, value_name = "NAME")]
    tenant: String,
}

impl Learn {
    /// Gives whether everything could be learned.
    pub async fn run(self, options: &Options) -> anyhow::Result<bool> {
        let node = options.node().await?;
        let tenant = node.tenant(tenants::find(&node.store.deployment(), &self.tenant).await?.id).await?;
        ensure!(!learn::learners(&tenant).is_empty(), "no enabled engine of {} learns", tenant.name);
        let (mut learned, mut known, mut others, mut failed) = ([0; 2], 0, 0, 0);
        for (is_spam, paths) in [(true, &self.spam), (false, &self.ham)] {
            let sources = reading::list(paths);
            let bar = terminal::progress(
                if is_spam { "Spam" } else { "Ham" },
                sources.iter().map(|source| source.size).sum(),
                "{percent:>3}%",
            );
            let outcomes = reading::read(sources, options.limits.sizes()).map(|found| {
                let (place, task) =
                    (found.place.clone(), tokio::spawn(learn_one(node.clone(), tenant.clone(), found, is_spam)));
                async { (place, task.await.unwrap_or_else(|panic| Err(panic.into()))) }
            });
            let mut outcomes = std::pin::pin!(outcomes.buffered(CONCURRENCY));
            while let Some((place, outcome)) = outcomes.next().await {
                bar.set_position(place.bytes_read);
                match outcome {
                    Ok(Some(true)) => learned[usize::from(is_spam)] += 1,
                    Ok(Some(false)) => known += 1,
                    Ok(None) => others += 1,
                    Err(error) => {
                        failed += 1;
                        bar.suspend(|| eprintln!("postern: cannot learn from {}: {error}", inert(&place)));
                    }
                }
            }
            bar.finish_and_clear();
        }
        let [ham, spam] = learned;
        Actor::command_line()
            .record_alone(&node.store.tenant(tenant.id), "learn", "", json!({ "spam": spam, "ham": ham }))
            .await?;
        node.store.close().await;
        print(format_args!("Learned {spam} spam and {ham} ham for {}.", tenant.name))?;
        for (count, what) in [
            (known, "Already learned"),
            (others, "Not mail, and passed over"),
            (failed, "Not learned, and named above"),
        ] {
            if count > 0 {
                print(format_args!("{what}: {count}."))?;
            }
        }
        Ok(failed == 0)
    }
}

/// Gives whether it was new, or `None` when it is no mail.
async fn learn_one(node: Arc<Node>, tenant: Arc<TenantContext>, found: Found, is_spam: bool) -> Result<Option<bool>> {
    let Found { name, content, budget: _budget, .. } = found;
    match Subject::parse_unblocking(name, content.map_err(|error| Error::invalid("unreadable", error))?, node.limits)
        .await?
    {
        Subject::Email(message) => learn::learn(&node, &tenant, &message, is_spam).await.map(Some),
        Subject::File(_) => Ok(None),
    }
}
