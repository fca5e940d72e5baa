//! A connection in use, which goes back to where it came from when it is dropped.

use std::{
    sync::{Mutex, PoisonError},
    time::Instant,
};

use futures_util::{
    FutureExt, StreamExt,
    stream::{self, BoxStream},
};
use tokio::{
    sync::{mpsc, oneshot},
    task::{coop, spawn_blocking},
};

use super::link::Link;
use crate::{Error, Fetched, Result, Statement};

const ROWS_AHEAD: usize = 32;
const STEPS_BETWEEN_CHECKS: i32 = 200;

/// A transaction that waits to hear how its commit went.
pub(super) struct Committed {
    pub waits_for_disk: bool,
    sender: oneshot::Sender<Result<()>>,
}

impl Committed {
    pub fn new(waits_for_disk: bool) -> (Self, oneshot::Receiver<Result<()>>) {
        let (sender, told) = oneshot::channel();
        (Self { waits_for_disk, sender }, told)
    }

    pub fn tell(self, outcome: Result<()>) {
        let _ = self.sender.send(outcome);
    }
}

/// Takes the connection back, with whom to tell once its changes are committed.
pub(super) type Owner = Box<dyn FnOnce(Link, Option<Committed>) + Send>;

/// Dropping it without [`commit`](Self::commit) rolls its changes back.
///
/// It is away while a statement runs on another thread. If the caller stops waiting, it goes home from there.
pub(crate) struct Loan(Mutex<Option<Box<(Link, Owner)>>>);

impl Loan {
    pub(super) fn new(link: Link, owner: Owner) -> Self {
        Self(Some(Box::new((link, owner))).into())
    }

    /// Gives the rows, and the number of rows changed.
    pub async fn run(&mut self, statement: Statement) -> Result<(Vec<Fetched>, u64)> {
        coop::consume_budget().await;
        let link = self.link()?;
        if link.pace.is_quick(&statement.text, Instant::now()) {
            collect(link, statement)
        } else {
            self.off_thread(|link| collect(link, statement)).await
        }
    }

    /// Fails with an interruption once `may_go_on` says no.
    pub async fn run_while(
        &mut self,
        statement: Statement,
        may_go_on: impl Fn() -> bool + Send + 'static,
    ) -> Result<Vec<Fetched>> {
        self.off_thread(|link| {
            link.connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(move || !may_go_on()))?;
            let outcome = collect(link, statement);
            link.connection.progress_handler(0, None::<fn() -> bool>)?;
            Ok(outcome?.0)
        })
        .await
    }

    pub async fn script(&mut self, script: String) -> Result<()> {
        self.off_thread(move |link| link.script(&script)).await
    }

    /// Dropping the stream before its end ends the loan.
    pub fn stream(&mut self, statement: Statement) -> BoxStream<'_, Result<Fetched>> {
        let (sender, mut rows) = mpsc::channel(ROWS_AHEAD);
        let sending = self.off_thread(move |link| {
            link.run(statement, |row| sender.blocking_send(Ok(row)).map_err(|_| Error::Closed))
        });
        let failure = sending.into_stream().filter_map(async |outcome| outcome.err().map(Err));
        stream::select(failure, stream::poll_fn(move |context| rows.poll_recv(context))).boxed()
    }

    pub async fn commit(mut self, waits_for_disk: bool) -> Result<()> {
        let ((link, owner), (member, told)) =
            (*self.lent().take().ok_or(Error::Closed)?, Committed::new(waits_for_disk));
        owner(link, Some(member));
        told.await.map_err(|_| Error::Closed)?
    }

    async fn off_thread<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Link) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut away = Self(self.lent().take().into());
        let running = spawn_blocking(move || (away.link().and_then(work), away));
        let (outcome, back) = running.await.map_err(|_| Error::Closed)?;
        *self = back;
        outcome
    }

    fn link(&mut self) -> Result<&mut Link> {
        self.lent().as_mut().map(|lent| &mut lent.0).ok_or(Error::Closed)
    }

    /// The mutex is never locked. It is there to let a transaction be shared between threads.
    fn lent(&mut self) -> &mut Option<Box<(Link, Owner)>> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some((link, owner)) = self.lent().take().map(|lent| *lent) {
            owner(link, None);
        }
    }
}

fn collect(link: &mut Link, statement: Statement) -> Result<(Vec<Fetched>, u64)> {
    let mut rows = Vec::new();
    let changed = link.run(statement, |row| {
        rows.push(row);
        Ok(())
    })?;
    Ok((rows, changed))
}
