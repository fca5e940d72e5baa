//! Backups, restores, moves and tenants' exports. `docs/backup.md` describes the files.
//!
//! Each is a producer of entries joined to a consumer: a snapshot or an archive on one side, an archive or an empty
//! database on the other. Only a few entries are ever in memory.

mod archive;
mod dump;
pub mod export;
mod load;
mod rows;

use std::{collections::BTreeMap, fs::File, path::Path};

use anyhow::{Context, anyhow, bail, ensure};
use bytes::Bytes;
use postern_store::{Store, Time, tables::Column};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tempfile::NamedTempFile;
use tokio::sync::mpsc;

use crate::{
    audit::Actor,
    node::Node,
    signing::{self, Key, register},
};

const FORMAT: &str = "postern-backup";
const VERSION: u32 = 1;
/// The first entry, and the last.
const MANIFEST: &str = "manifest.json";
const SUMMARY: &str = "summary.json";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format: String,
    version: u32,
    /// The release that wrote it.
    pub postern: String,
    schema: i64,
    pub made_at: Time,
    tables: BTreeMap<String, Vec<Column>>,
    keys: Vec<register::Record>,
    /// Empty unless the key was asked for.
    secret_keys: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// By table.
    pub rows: BTreeMap<String, u64>,
    pub objects: u64,
    /// Objects that a row refers to and the blob store did not have.
    pub missing_objects: Vec<String>,
}

struct Entry {
    path: String,
    bytes: Bytes,
}

type Entries = mpsc::Receiver<Entry>;

struct Sink(mpsc::Sender<Entry>);

#[derive(Debug, thiserror::Error)]
#[error("the other side has stopped")]
struct Stopped;

impl Sink {
    async fn send(&self, path: impl Into<String>, bytes: impl Into<Bytes>) -> anyhow::Result<()> {
        Ok(self.0.send(Entry { path: path.into(), bytes: bytes.into() }).await.map_err(|_| Stopped)?)
    }
}

/// Runs both sides. When one fails the other stops, and the failure that came first is the one reported.
async fn pipe<P, C, T>(produce: impl FnOnce(Sink) -> P, consume: impl FnOnce(Entries) -> C) -> anyhow::Result<T>
where
    P: Future<Output = anyhow::Result<T>>,
    C: Future<Output = anyhow::Result<()>>,
{
    let (sender, entries) = mpsc::channel(1);
    match tokio::join!(produce(Sink(sender)), consume(entries)) {
        (Err(error), _) if !error.is::<Stopped>() => Err(error),
        (produced, consumed) => consumed.and(produced),
    }
}

/// The file appears only once it is whole, and only its owner can read it.
async fn to_file<P>(path: &Path, produce: impl FnOnce(Sink) -> P) -> anyhow::Result<Summary>
where
    P: Future<Output = anyhow::Result<Summary>>,
{
    ensure!(!path.exists(), "{} exists already", path.display());
    let (folder, failure) = (signing::file::folder_of(path), || format!("cannot write {}", path.display()));
    let draft = NamedTempFile::with_prefix_in(".postern-unfinished-", folder).with_context(failure)?;
    let out = draft.reopen()?;
    let summary = pipe(produce, |entries| archive::write(entries, out)).await.with_context(failure)?;
    draft.as_file().sync_all().with_context(failure)?;
    draft.persist_noclobber(path).with_context(failure)?;
    File::open(folder)?.sync_all()?;
    Ok(summary)
}

pub async fn create(node: &Node, actor: &Actor, path: &Path, with_key: bool) -> anyhow::Result<Summary> {
    let key = with_key.then_some(&node.key);
    let summary = to_file(path, |sink| dump::run(&node.store, key, sink)).await?;
    record(&node.store, actor, "backup.made", path, json!({ "with_key": with_key })).await?;
    Ok(summary)
}

/// Reads all of the file, and refuses one that is damaged or no backup.
pub async fn verify(path: &Path) -> anyhow::Result<Manifest> {
    let mut first = None;
    let found = &mut first;
    let keep_first = move |mut entries: Entries| async move {
        *found = entries.recv().await;
        while entries.recv().await.is_some() {}
        anyhow::Ok(())
    };
    pipe(|sink| archive::read(path, sink), keep_first).await?;
    Manifest::read(first).with_context(|| format!("cannot use {}", path.display()))
}

impl Manifest {
    fn read(entry: Option<Entry>) -> anyhow::Result<Self> {
        let entry = entry.filter(|entry| entry.path == MANIFEST).context("it is no Postern backup")?;
        let manifest: serde_json::Value = serde_json::from_slice(&entry.bytes)?;
        ensure!(manifest["format"] == FORMAT, "it is no backup, but has the format {}", manifest["format"]);
        ensure!(manifest["version"] == VERSION, "Postern {} wrote it in a later format", manifest["postern"]);
        Ok(serde_json::from_value(manifest)?)
    }
}

/// The key is taken from `key_file`, from the backup or from the data folder, whichever has it.
pub async fn restore(
    store: &Store,
    data: &Path,
    actor: &Actor,
    path: &Path,
    key_file: Option<&Path>,
) -> anyhow::Result<Summary> {
    load::require_empty(store.deployment().scalar(load::is_in_use()).await?)?;
    let manifest = verify(path).await?;
    let mut known = signing::file::read(&signing::file::path(data))?;
    known.extend(manifest.secret_keys.iter().filter_map(|key| Key::from_hex(key)));
    if let Some(key_file) = key_file {
        ensure!(key_file.exists(), "there is no file {}", key_file.display());
        known.extend(signing::file::read(key_file)?);
    }
    let held = register::find(&manifest.keys, &known).map_err(|needed| match key_file {
        Some(key_file) => anyhow!("{} is the wrong key: this backup needs key {needed}", key_file.display()),
        None => anyhow!("this backup needs key {needed}, which is not inside it. Name its secret.key with --key"),
    })?;
    let summary = fill(store, data, &held, |sink| archive::read(path, sink)).await?;
    record(store, actor, "backup.restored", path, json!({ "made_at": manifest.made_at })).await?;
    Ok(summary)
}

/// A backup and a restore with no file between them.
pub async fn transfer(
    (source, source_data): (&Store, &Path),
    (target, target_data): (&Store, &Path),
    actor: &Actor,
) -> anyhow::Result<Summary> {
    load::require_empty(target.deployment().scalar(load::is_in_use()).await?)?;
    let (records, key_file) = (register::read(&source.deployment()).await?, signing::file::path(source_data));
    let held = register::resolve(&records, &signing::file::read(&key_file)?, &key_file)?;
    let summary = fill(target, target_data, &held, |sink| dump::run(source, None, sink)).await?;
    record(target, actor, "deployment.moved", source_data, json!({})).await?;
    Ok(summary)
}

async fn fill<P>(
    store: &Store,
    data: &Path,
    keys: &[register::Held],
    produce: impl FnOnce(Sink) -> P,
) -> anyhow::Result<Summary>
where
    P: Future<Output = anyhow::Result<Summary>>,
{
    if keys.is_empty() {
        bail!("the source names no secret key");
    }
    // First, so that a crash cannot leave the data without its key. A key too many does no harm.
    let keys: Vec<_> = keys.iter().map(|held| held.key).collect();
    signing::file::update(&signing::file::path(data), &keys, &[])?;
    pipe(produce, |entries| load::run(store, entries)).await
}

async fn record(
    store: &Store,
    actor: &Actor,
    action: &str,
    path: &Path,
    details: serde_json::Value,
) -> anyhow::Result<()> {
    let mut tx = store.deployment().begin().await?;
    actor.record_for_operators(&mut tx, action, &path.display().to_string(), details).await?;
    Ok(tx.commit().await?)
}
