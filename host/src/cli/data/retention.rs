//! `postern retention`.

use clap::Subcommand;
use indicatif::DecimalBytes;
use postern_store::Time;

use crate::{
    cli::{Options, terminal::print},
    retention::{self, Deletions, Periods},
    tenants,
};

#[derive(Subcommand)]
pub enum RetentionCommand {
    /// Do now what a server does every hour
    Run {
        /// Only for this tenant
        #[arg(long, value_name = "NAME")]
        tenant: Option<String>,
        /// Only count what is due
        #[arg(long)]
        dry_run: bool,
    },
}

impl RetentionCommand {
    pub async fn run(self, options: &Options) -> anyhow::Result<()> {
        let Self::Run { tenant, dry_run } = self;
        let node = options.existing_node().await?;
        let tenants = match tenant {
            Some(name) => vec![tenants::find(&node.store.deployment(), &name).await?],
            None => tenants::list(&node.store.deployment()).await?,
        };
        for tenant in tenants {
            let db = node.store.tenant(tenant.id);
            let periods = retention::read(&db).await?;
            let outcome = if periods == Periods::default() {
                "keeps everything".into()
            } else if dry_run {
                let preview = retention::preview(&db, periods, Time::now()).await?;
                format!("would delete {}{}", if preview.is_capped { "at least " } else { "" }, listed(&preview.due))
            } else {
                format!("deleted {}", listed(&retention::run(&node.store, tenant.id, Time::now()).await?))
            };
            print(format_args!("{}: {outcome}", tenant.name))?;
        }
        if !dry_run {
            node.store.give_back_space().await?;
        }
        node.store.close().await;
        Ok(())
    }
}

fn listed(Deletions { contents, bytes, entities, activity, audit_entries }: &Deletions) -> String {
    let size = DecimalBytes(*bytes);
    format!("contents {contents} ({size}), records {entities}, activity {activity}, audit entries {audit_entries}")
}
