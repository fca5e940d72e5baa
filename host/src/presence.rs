//! Shows that a process is using a data folder, so that nothing moves or replaces the data under it.

use std::{
    fs::{File, TryLockError},
    path::Path,
};

use anyhow::{Context, bail};

const LOCK_FILE: &str = "node.lock";

pub struct Presence(#[expect(dead_code, reason = "closing it ends the lock")] File);

impl Presence {
    pub fn among_others(data: &Path) -> anyhow::Result<Self> {
        Self::take(data, File::try_lock_shared, "a restore or a move")
    }

    pub fn alone(data: &Path) -> anyhow::Result<Self> {
        Self::take(data, File::try_lock, "a server or another command")
    }

    fn take(data: &Path, lock: fn(&File) -> Result<(), TryLockError>, rival: &str) -> anyhow::Result<Self> {
        let path = data.join(LOCK_FILE);
        // Reading is enough to lock it, should another user have made it.
        let file = File::open(&path).or_else(|_| File::create(&path));
        let file = file.with_context(|| format!("cannot open {}", path.display()))?;
        // A file system without locks cannot tell, which is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = lock(&file) {
            bail!("{rival} is running on {}", data.display());
        }
        Ok(Self(file))
    }
}
