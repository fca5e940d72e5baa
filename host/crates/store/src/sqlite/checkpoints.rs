//! Copies the log into the database on a thread of its own, since that takes longer than many commits.

use std::{
    fs::File,
    mem::ManuallyDrop,
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
};

use super::link::Link;
use crate::Result;

const DUE_PAGES: i64 = 8000;
/// Each copies what was committed during the one before, which leaves little for the writer.
const PASSES: usize = 3;
const PASS: &str = "PRAGMA wal_checkpoint(PASSIVE)";

pub struct Checkpoints {
    path: PathBuf,
    resting: Option<Copier>,
    running: Option<JoinHandle<Result<Copier>>>,
}

impl Checkpoints {
    pub fn of(path: PathBuf) -> Self {
        Self { path, resting: None, running: None }
    }

    /// Call between the writer's transactions. It blocks.
    pub fn tend(&mut self, writer: &Link) -> Result<()> {
        if let Some(Ok(ended)) = self.running.take_if(|thread| thread.is_finished()).map(JoinHandle::join) {
            self.resting = Some(ended?);
            // The log starts over only once all of it is copied, so the writer copies what it has added meanwhile.
            writer.script(PASS)?;
        } else if self.running.is_none() && pages_to_copy(writer)? >= DUE_PAGES {
            let (resting, path) = (self.resting.take(), self.path.clone());
            self.running = Some(thread::spawn(move || {
                let copier = resting.map_or_else(|| Copier::open(&path), Ok)?;
                (0..PASSES).try_for_each(|_| copier.pass()).map(|()| copier)
            }));
        }
        Ok(())
    }

    /// Blocks until its connection is closed.
    pub fn end(self) {
        drop(self.running.map(JoinHandle::join));
    }
}

struct Copier {
    link: Link,
    /// Never closed, since that would release the locks that this process's connections hold on the file.
    database: ManuallyDrop<File>,
}

impl Copier {
    fn open(path: &Path) -> Result<Self> {
        Ok(Self { link: Link::writer(path)?, database: ManuallyDrop::new(File::open(path)?) })
    }

    /// SQLite syncs only after a pass during which nothing was committed, which would leave it all to the writer's.
    fn pass(&self) -> Result<()> {
        self.link.script(PASS)?;
        Ok(self.database.sync_data()?)
    }
}

fn pages_to_copy(link: &Link) -> Result<i64> {
    let uncopied = |row: &rusqlite::Row| Ok(row.get::<_, i64>(1)? - row.get::<_, i64>(2)?);
    Ok(link.connection.prepare_cached("PRAGMA wal_checkpoint(NOOP)")?.query_row([], uncopied)?)
}
