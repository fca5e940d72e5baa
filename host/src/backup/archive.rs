//! Entries as a `.tar.gz`, which ends with a checksum of them all.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Write},
    path::Path,
};

use anyhow::{Context, bail, ensure};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use postern_store::Time;
use sha2::{Digest, Sha256};

use super::{Entries, Entry, SUMMARY, Sink, Stopped, Summary};

const CHECKSUM: &str = "checksum";

fn digest(hash: &mut Sha256, entry: &Entry) {
    hash.update(format!("{} {}\n", entry.path, entry.bytes.len()));
    hash.update(&entry.bytes);
}

pub(super) async fn write(mut entries: Entries, out: impl Write + Send + 'static) -> anyhow::Result<()> {
    let writing = move || {
        let mut tar = tar::Builder::new(GzEncoder::new(BufWriter::with_capacity(1 << 16, out), Compression::fast()));
        let (mut hash, mut is_whole) = (Sha256::new(), false);
        while let Some(entry) = entries.blocking_recv() {
            digest(&mut hash, &entry);
            append(&mut tar, &entry.path, &entry.bytes)?;
            is_whole = entry.path == SUMMARY;
        }
        ensure!(is_whole, "it was interrupted");
        append(&mut tar, CHECKSUM, hex::encode(hash.finalize()).as_bytes())?;
        anyhow::Ok(tar.into_inner()?.finish()?.flush()?)
    };
    tokio::task::spawn_blocking(writing).await?
}

fn append(tar: &mut tar::Builder<impl Write>, path: &str, bytes: &[u8]) -> io::Result<()> {
    let mut header = tar::Header::new_gnu();
    header.set_size(bytes.len() as u64);
    header.set_mode(0o600);
    header.set_mtime(Time::now().0 as u64 / 1000);
    tar.append_data(&mut header, path, bytes)
}

/// Passes the summary on only once all of the file has proved whole.
pub(super) async fn read(path: &Path, sink: Sink) -> anyhow::Result<Summary> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    match tokio::task::spawn_blocking(move || read_all(file, &sink)).await? {
        Err(error) if !error.is::<Stopped>() => {
            bail!("{} is damaged, cut short or no backup: {error:#}", path.display())
        }
        outcome => outcome,
    }
}

fn read_all(file: File, sink: &Sink) -> anyhow::Result<Summary> {
    let mut tar = tar::Archive::new(GzDecoder::new(file));
    let (mut hash, mut summary, mut checksum) = (Sha256::new(), None, Vec::new());
    for member in tar.entries()? {
        let (mut member, mut bytes) = (member?, Vec::new());
        member.read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 == member.size(), "it ends in the middle of an entry");
        let path = String::from_utf8_lossy(&member.path_bytes()).into_owned();
        if path == CHECKSUM {
            checksum = bytes;
            continue;
        }
        let entry = Entry { path, bytes: bytes.into() };
        digest(&mut hash, &entry);
        if entry.path == SUMMARY {
            summary = Some(entry);
        } else {
            sink.0.blocking_send(entry).map_err(|_| Stopped)?;
        }
    }
    // gzip's own check is at the very end.
    io::copy(&mut tar.into_inner(), &mut io::sink())?;
    let entry = summary.context("it has no summary")?;
    ensure!(checksum == hex::encode(hash.finalize()).as_bytes(), "its checksum is wrong");
    let summary = serde_json::from_slice(&entry.bytes)?;
    sink.0.blocking_send(entry).map_err(|_| Stopped)?;
    Ok(summary)
}
