//! SQLite's one writer, committing in groups.
//!
//! A task owns the connection and lends it to one transaction at a time, each inside a savepoint. When nobody else
//! is waiting, or the group is old enough, it commits them all. Each is told once the log has been synced.

use std::{path::PathBuf, time::Duration};

use tokio::{
    sync::{mpsc, oneshot},
    task::spawn_blocking,
    time::{Instant, sleep},
};

use super::{
    BUSY_TIMEOUT, Loan,
    checkpoints::Checkpoints,
    link::Link,
    loan::{Committed, Owner},
    log_sync::LogSync,
};
use crate::{Error, Result};

const MAX_GROUP_AGE: Duration = Duration::from_millis(25);
/// After this long without a break, the writer pauses: SQLite's lock is not fair to other processes.
const MAX_STREAK: Duration = Duration::from_millis(500);
const PAUSE: Duration = Duration::from_millis(5);
const LOCK_POLL: Duration = Duration::from_millis(2);

type Requests = mpsc::UnboundedReceiver<Request>;

enum Request {
    Turn(oneshot::Sender<Result<Loan>>, Size),
    Close(oneshot::Sender<()>),
}

/// A savepoint keeps a copy of every page that it changes: in memory for the usual transaction, or in a file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Size {
    Usual,
    Large,
}

#[derive(Clone)]
pub(crate) struct Writer(mpsc::UnboundedSender<Request>);

impl Writer {
    pub async fn start(path: PathBuf) -> Result<Self> {
        let checkpoints = Checkpoints::of(path.clone());
        let link = spawn_blocking(move || Link::writer(&path)).await.map_err(|_| Error::Closed)??;
        let (log, (sender, requests)) = (LogSync::of(link.log_path()?), mpsc::unbounded_channel());
        tokio::spawn(serve(link, log, checkpoints, requests));
        Ok(Self(sender))
    }

    pub async fn turn(&self, size: Size) -> Result<Loan> {
        let (sender, turn) = oneshot::channel();
        self.0.send(Request::Turn(sender, size)).map_err(|_| Error::Closed)?;
        turn.await.map_err(|_| Error::Closed)?
    }

    pub async fn close(&self) {
        let (sender, closed) = oneshot::channel();
        let _ = self.0.send(Request::Close(sender));
        let _ = closed.await;
    }
}

async fn serve(mut link: Link, mut log: LogSync, mut checkpoints: Checkpoints, mut requests: Requests) -> Option<()> {
    let (mut next, mut streak, mut prepared_for) = (None, Instant::now(), None);
    loop {
        let idle_since = Instant::now();
        let first = match next.take() {
            Some(request) => request,
            None => requests.recv().await?,
        };
        if idle_since.elapsed() > PAUSE {
            streak = Instant::now();
        }
        let (first, size) = match first {
            Request::Turn(borrower, size) => (borrower, size),
            Request::Close(_closed) => {
                let close = || {
                    log.end();
                    checkpoints.end();
                    drop(link);
                };
                return spawn_blocking(close).await.ok();
            }
        };
        if prepared_for != Some(size) {
            let setting = if size == Size::Large { "PRAGMA temp_store = FILE" } else { "PRAGMA temp_store = MEMORY" };
            prepared_for = link.script(setting).ok().map(|()| size);
        }
        if let Err(error) = lock(&mut link, &log).await {
            let _ = first.send(Err(error));
            continue;
        }

        let (started, mut members, mut borrower) = (Instant::now(), Vec::new(), first);
        let outcome = loop {
            let outcome;
            (link, outcome) = lend(link, borrower, &mut members).await?;
            if outcome.is_err() || started.elapsed() > MAX_GROUP_AGE {
                break outcome;
            }
            match requests.try_recv().ok() {
                Some(Request::Turn(another, Size::Usual)) => borrower = another,
                other => {
                    next = other;
                    break outcome;
                }
            }
        };
        let finish = move || {
            settle(&link, &log, members, outcome);
            if let Err(error) = checkpoints.tend(&link) {
                tracing::warn!("cannot copy SQLite's log into the database: {error}");
            }
            (link, log, checkpoints)
        };
        (link, log, checkpoints) = spawn_blocking(finish).await.ok()?;
        if streak.elapsed() > MAX_STREAK {
            sleep(PAUSE).await;
            streak = Instant::now();
        }
    }
}

/// Another process may be writing.
async fn lock(link: &mut Link, log: &LogSync) -> Result<()> {
    log.check()?;
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        match link.command("BEGIN IMMEDIATE") {
            Err(error) if error.is_busy() && Instant::now() < deadline => sleep(LOCK_POLL).await,
            outcome => return outcome,
        }
    }
}

/// An error means that SQLite has rolled the whole group back, as it may when the disk is full.
async fn lend(
    link: Link,
    borrower: oneshot::Sender<Result<Loan>>,
    members: &mut Vec<Committed>,
) -> Option<(Link, Result<()>)> {
    if let Err(error) = link.command("SAVEPOINT turn") {
        let _ = borrower.send(Err(error));
        return Some((link, Ok(())));
    }
    let (home, returned) = oneshot::channel();
    let owner: Owner = Box::new(|link, committed| drop(home.send((link, committed))));
    let _ = borrower.send(Ok(Loan::new(link, owner)));
    let (link, committed) = returned.await.ok()?;
    if committed.is_none() {
        // It may have a great deal to undo.
        let undo = move || (link.command("ROLLBACK TO turn").and_then(|()| link.command("RELEASE turn")), link);
        return spawn_blocking(undo).await.ok().map(|(outcome, link)| (link, outcome));
    }
    members.extend(committed);
    let outcome = link.command("RELEASE turn");
    Some((link, outcome))
}

fn settle(link: &Link, log: &LogSync, members: Vec<Committed>, outcome: Result<()>) {
    let Err(error) = outcome.and_then(|()| link.command("COMMIT")) else { return log.confirm(members) };
    let _ = link.command("ROLLBACK");
    members.into_iter().for_each(|member| member.tell(Err(Error::Commit(error.to_string()))));
}
