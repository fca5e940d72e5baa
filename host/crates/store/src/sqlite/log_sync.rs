//! Syncs the log on a thread of its own, so that the writer can go on with the next group meanwhile.

use std::{
    fs::File,
    io,
    path::PathBuf,
    sync::{Arc, OnceLock, mpsc},
    thread::{self, JoinHandle},
};

use super::loan::Committed;
use crate::{Error, Result};

pub struct LogSync {
    waiting: mpsc::Sender<Vec<Committed>>,
    failure: Failure,
    thread: JoinHandle<()>,
}

/// The system may drop what it failed to sync, and a gap in the log voids all that follows. So a failure is final.
#[derive(Clone, Default)]
struct Failure(Arc<OnceLock<String>>);

impl Failure {
    fn check(&self) -> Result<()> {
        self.0.get().map_or(Ok(()), |cause| Err(Error::Commit(cause.clone())))
    }

    fn note(&self, error: &io::Error) {
        let _ = self.0.set(format!("database: its log could not be synced ({error}); check the disk, then restart"));
    }
}

impl LogSync {
    /// SQLite locks other files than its log, so closing a second handle on it releases nothing.
    pub fn of(log: PathBuf) -> Self {
        let mut file = None;
        Self::start(move || match &file {
            Some(file) => File::sync_data(file),
            // It exists from the first transaction until the last connection closes.
            None => file.insert(File::open(&log)?).sync_data(),
        })
    }

    fn start(mut sync: impl FnMut() -> io::Result<()> + Send + 'static) -> Self {
        let ((waiting, groups), failure) = (mpsc::channel::<Vec<Committed>>(), Failure::default());
        let noted = failure.clone();
        let thread = thread::spawn(move || {
            while let Ok(mut members) = groups.recv() {
                members.extend(groups.try_iter().flatten());
                if let Err(error) = sync() {
                    noted.note(&error);
                }
                members.into_iter().for_each(|member| member.tell(noted.check()));
            }
        });
        Self { waiting, failure, thread }
    }

    /// Fails if nothing more can be made durable.
    pub fn check(&self) -> Result<()> {
        self.failure.check()
    }

    /// Tells each member of a committed group once it is on disk, or at once if it does not wait for that.
    pub fn confirm(&self, members: Vec<Committed>) {
        let (waiting, others): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| member.waits_for_disk);
        others.into_iter().for_each(|member| member.tell(Ok(())));
        if !waiting.is_empty() {
            let _ = self.waiting.send(waiting);
        }
    }

    /// Blocks until all have been told.
    pub fn end(self) {
        drop(self.waiting);
        let _ = self.thread.join();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_is_confirmed_by_a_sync_that_began_after_it_and_never_after_a_failed_one() {
        let ((began, has_begun), (finish, may_finish)) = (mpsc::channel(), mpsc::channel());
        let log = LogSync::start(move || began.send(()).map(|()| may_finish.recv().unwrap()).unwrap());
        let commit = |waits_for_disk| {
            let (member, told) = Committed::new(waits_for_disk);
            log.confirm(vec![member]);
            told
        };

        let mut first = commit(true);
        has_begun.recv().unwrap();
        let (mut second, mut claim) = (commit(true), commit(false));
        assert!(first.try_recv().is_err() && claim.try_recv().unwrap().is_ok());
        finish.send(Ok(())).unwrap();
        has_begun.recv().unwrap();
        assert!(first.try_recv().unwrap().is_ok() && second.try_recv().is_err() && log.check().is_ok());

        let third = commit(true);
        finish.send(Err(io::Error::other("bad sector"))).unwrap();
        finish.send(Ok(())).unwrap();
        for outcome in [second.blocking_recv().unwrap(), third.blocking_recv().unwrap(), log.check()] {
            assert!(outcome.unwrap_err().to_string().contains("bad sector"));
        }
    }
}
