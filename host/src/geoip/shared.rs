//! Carries the installed databases to the other nodes, through their bucket.

use std::{fs, path::Path, sync::Arc};

use anyhow::Context;
use postern_store::{Id, Store};
use serde::{Deserialize, Serialize};

use super::{Installed, Locator};
use crate::settings;

const SETTING: &str = "geoip";

#[derive(Serialize, Deserialize)]
struct Edition {
    id: Id,
    names: Vec<String>,
}

impl Installed {
    /// Offers the other nodes these installed files. Without a bucket there is one data folder, and nothing to do.
    pub async fn share(&self, store: &Store, names: &[String]) -> anyhow::Result<()> {
        if !store.has_bucket() {
            return Ok(());
        }
        for (at, name) in names.iter().enumerate() {
            store.share_file(&object_name(at), tokio::fs::read(self.folder.join(name)).await?.into()).await?;
        }
        let edition = serde_json::to_string(&Edition { id: Id::generate(), names: names.to_vec() })?;
        fs::write(self.folder.with_extension("edition"), &edition)?;
        Ok(settings::set(&store.deployment(), SETTING, &edition).await?)
    }

    /// What any node installed last, or else what this one has.
    pub async fn latest(&self, store: &Store) -> Arc<Locator> {
        if store.has_bucket()
            && let Err(error) = self.fetch(store).await
        {
            tracing::warn!("cannot fetch the database that locates logins: {error:#}");
        }
        self.current()
    }

    async fn fetch(&self, store: &Store) -> anyhow::Result<()> {
        let _turn = self.fetching.lock().await;
        let (wanted, had) = (settings::get(&store.deployment(), SETTING).await?, self.folder.with_extension("edition"));
        let Some(wanted) = wanted.filter(|wanted| fs::read_to_string(&had).ok().as_ref() != Some(wanted)) else {
            return Ok(());
        };
        let data = self.folder.parent().context("the data folder has no name")?;
        let (downloads, mut files) = (tempfile::tempdir_in(data)?, Vec::new());
        for (at, name) in serde_json::from_str::<Edition>(&wanted)?.names.into_iter().enumerate() {
            let file = downloads.path().join(Path::new(&name).file_name().context("a file has no name")?);
            tokio::fs::write(&file, store.shared_file(&object_name(at)).await?).await?;
            files.push(file);
        }
        let installed = Self::within(data);
        tokio::task::spawn_blocking(move || installed.replace(&files)).await??;
        Ok(fs::write(had, wanted)?)
    }
}

/// By position, so that each edition takes the place of the last.
fn object_name(position: usize) -> String {
    format!("geoip-{position}")
}
