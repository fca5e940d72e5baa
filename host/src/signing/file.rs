//! `secret.key`: one key on each line. The database says which of them count.

use std::{
    fs::File,
    io::{ErrorKind, Write},
    os::unix::fs::{MetadataExt, fchown},
    path::{Path, PathBuf},
};

use anyhow::Context;
use tempfile::NamedTempFile;

use super::Key;

pub const NAME: &str = "secret.key";

pub fn path(data: &Path) -> PathBuf {
    data.join(NAME)
}

/// A missing file holds none.
pub fn read(path: &Path) -> anyhow::Result<Vec<Key>> {
    let text = match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        text => text.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let keys: Option<Vec<Key>> = text.split_whitespace().map(Key::from_hex).collect();
    keys.with_context(|| format!("{} must hold 64 hex digits on each line", path.display()))
}

pub(super) fn read_or_create(path: &Path) -> anyhow::Result<Key> {
    if !path.exists() {
        // If another process was first, its key stands.
        let _ = draft(path, &[Key::random()])?.persist_noclobber(path);
        File::open(folder_of(path))?.sync_all()?;
    }
    read(path)?.pop().with_context(|| format!("{} is empty", path.display()))
}

/// Adds what it lacks of `wanted`, and removes those with the `retired` fingerprints. It loses no other key.
pub fn update(path: &Path, wanted: &[Key], retired: &[String]) -> anyhow::Result<()> {
    let write = || {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // A server and a command can share the file.
        let folder = File::open(folder_of(&path))?;
        folder.lock()?;
        let before = read(&path)?;
        let mut keys = before.clone();
        keys.extend(wanted.iter().filter(|key| !before.contains(key)));
        keys.retain(|key| !retired.contains(&key.fingerprint()));
        if keys != before {
            let draft = draft(&path, &keys)?;
            // A rotation by root must leave the server's user able to read it.
            if let Ok(old) = path.metadata() {
                let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
            }
            draft.persist(&path)?;
            folder.sync_all()?;
        }
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn draft(path: &Path, keys: &[Key]) -> std::io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(folder_of(path))?;
    for key in keys {
        writeln!(file, "{}", key.to_hex())?;
    }
    file.as_file().sync_all()?;
    Ok(file)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
