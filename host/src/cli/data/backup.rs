//! `postern backup`, `restore` and `move`.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;
use postern_store::{Places, SQLITE_FILE, Store};

use crate::{
    audit::Actor,
    backup::{self, Summary},
    cli::{
        Options,
        terminal::{count, print},
    },
    presence::Presence,
    signing,
};

/// Says what was copied, and fails if something could not be.
pub fn report(verb: &str, summary: &Summary, noun: &str) -> anyhow::Result<()> {
    let rows = count(summary.rows.values().sum::<u64>() as usize, "row");
    let tenants = summary.rows.get("tenants").map(|number| format!("{}: ", count(*number as usize, "tenant")));
    print(format_args!("{verb} {}{rows} and {}.", tenants.unwrap_or_default(), count(summary.objects as usize, noun)))?;
    let missing = &summary.missing_objects;
    ensure!(
        missing.is_empty(),
        "everything else was copied, but the blob store had lost {}, among them {}",
        count(missing.len(), "object"),
        missing[0]
    );
    Ok(())
}

#[derive(Args)]
pub struct Backup {
    /// A new file, such as postern.tar.gz
    file: PathBuf,
    /// Put the secret key inside. Whoever has the file can then read the credentials of connected apps
    #[arg(long)]
    with_key: bool,
}

impl Backup {
    pub async fn run(self, options: &Options) -> anyhow::Result<()> {
        let node = options.existing_node().await?;
        let key_file = signing::file::path(&node.data);
        let summary = backup::create(&node, &Actor::command_line(), &self.file, self.with_key).await?;
        node.store.close().await;
        report("Backed up", &summary, "large blob")?;
        Ok(print(match self.with_key {
            true => "The secret key is inside: guard the file as you guard the key.".into(),
            false => format!("The secret key is not inside. A restore needs {} as it is now.", key_file.display()),
        })?)
    }
}

#[derive(Args)]
pub struct Restore {
    file: PathBuf,
    /// The secret.key from the time of the backup, unless it is inside or in the data folder
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Only check that the file is whole
    #[arg(long, conflicts_with = "key")]
    check: bool,
}

impl Restore {
    pub async fn run(self, options: &Options) -> anyhow::Result<()> {
        if self.check {
            let backup::Manifest { postern, made_at, .. } = backup::verify(&self.file).await?;
            return Ok(print(format_args!("The backup is whole. Postern {postern} made it at {made_at}."))?);
        }
        let (store, data) = (options.store().await?, options.data_folder()?);
        let _alone = Presence::alone(&data)?;
        let outcome = backup::restore(&store, &data, &Actor::command_line(), &self.file, self.key.as_deref()).await;
        store.close().await;
        report("Restored", &outcome?, "large blob")
    }
}

#[derive(Args)]
pub struct Move {
    /// The data folder of the SQLite deployment. Its data stays as it is
    #[arg(long, value_name = "DIR")]
    from: PathBuf,
}

impl Move {
    pub async fn run(self, options: &Options) -> anyhow::Result<()> {
        let from = self.from.as_path();
        ensure!(from.join(SQLITE_FILE).exists(), "{} holds no {SQLITE_FILE}", from.display());
        let _source_alone =
            Presence::alone(from).context("stop the source first, or it would go on without the target")?;
        let data = options.data_folder()?;
        ensure!(
            data.canonicalize().ok() != Some(from.canonicalize()?),
            "the target needs a data folder of its own. Name a new one with --data"
        );
        let target = options.store().await?;
        let _target_alone = Presence::alone(&data)?;
        let bucket = options.places()?.bucket;
        let source = match Store::open(from, None).await {
            // Its large blobs are in S3 already.
            Err(postern_store::Error::BlobStore(_)) if bucket.is_some() => {
                Store::open(from, Places { database_url: None, bucket }).await
            }
            opened => opened,
        };
        let source = source.context("cannot open the source")?;
        let outcome = backup::transfer((&source, from), (&target, &data), &Actor::command_line()).await;
        source.close().await;
        target.close().await;
        report("Copied and counted", &outcome?, "large blob")?;
        Ok(print(format_args!(
            "Give every node a copy of {}. Do not serve from the old database again: both would act on the same mail.",
            signing::file::path(&data).display()
        ))?)
    }
}
