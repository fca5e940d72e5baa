//! Claims due jobs and runs them.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use postern_store::{
    Id, Time,
    jobs::{self, Priority, Queue},
};
use tokio::{
    task::{self, JoinHandle, JoinSet},
    time::{Instant, sleep_until},
};
use tokio_util::sync::CancellationToken;

use super::{Turns, attempt::attempt};
use crate::{error::Result, node::Node};

/// How soon this node sees a job that another queued, or one whose back-off has ended.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A backfill's job that has run for longer no longer keeps the next one waiting.
const USUAL_JOB_TIME: Duration = Duration::from_millis(500);

pub struct Runner {
    stop: CancellationToken,
    task: JoinHandle<()>,
}

impl Runner {
    /// Serves every tenant, or `only` one.
    pub fn start(node: Arc<Node>, only: Option<Id>) -> Self {
        let stop = CancellationToken::new();
        let (tasks, running, turns) = Default::default();
        let state = State { node, only, tasks, running, turns, next_poll: Instant::now() };
        Self { task: tokio::spawn(state.serve(stop.clone())), stop }
    }

    /// Claims nothing more, and waits for the running jobs.
    pub async fn stop(self) {
        self.stop.cancel();
        let _ = self.task.await;
    }
}

struct State {
    node: Arc<Node>,
    only: Option<Id>,
    tasks: JoinSet<()>,
    /// Each running job's queue and start.
    running: HashMap<task::Id, (Queue, Instant)>,
    turns: Turns,
    next_poll: Instant,
}

impl State {
    async fn serve(mut self, stop: CancellationToken) {
        while !stop.is_cancelled() {
            let has_claimed = self.claim().await.inspect_err(|error| tracing::warn!("cannot claim jobs: {error}"));
            let mut finished = match has_claimed {
                // Slots that a short queue left over can go to the next.
                Ok(true) => None,
                Ok(false) => tokio::select! {
                    Some(finished) = self.tasks.join_next_with_id() => Some(finished),
                    () = self.node.store.job_queued() => None,
                    () = stop.cancelled() => None,
                    () = sleep_until(self.next_poll) => None,
                },
                Err(_) => {
                    tokio::time::sleep(POLL_INTERVAL * 8).await;
                    None
                }
            };
            while let Some(outcome) = finished.take().or_else(|| self.tasks.try_join_next_with_id()) {
                self.running.remove(&outcome.map_or_else(|error| error.id(), |(id, ())| id));
            }
        }
        while self.tasks.join_next().await.is_some() {}
    }

    /// Gives whether any queue had room.
    async fn claim(&mut self) -> Result<bool> {
        let store = self.node.store.clone();
        let mut found = store.take_grown_queues();
        if self.next_poll <= Instant::now() {
            found.extend(jobs::due_queues(&store, Time::now()).await?);
            self.next_poll = Instant::now() + POLL_INTERVAL;
        }
        self.turns.waiting.extend(found.into_iter().filter(|queue| self.only.is_none_or(|only| only == queue.1)));

        let dealt = self.turns.deal(self.running.values().map(|job| job.0).collect(), self.backfill_room());
        // All at once, so that they share a commit.
        let claims = dealt.iter().map(|&((priority, tenant), room)| {
            let db = store.tenant(tenant);
            async move { jobs::claim(&db, priority, room, Time::now()).await }
        });
        let mut outcome = Ok(!dealt.is_empty());
        for (claimed, &(queue, room)) in join_all(claims).await.into_iter().zip(&dealt) {
            let leases = claimed.unwrap_or_else(|error| {
                outcome = Err(error.into());
                Vec::new()
            });
            if leases.len() < room {
                self.turns.waiting.remove(&queue);
            }
            for lease in leases {
                let (node, db) = (self.node.clone(), store.tenant(queue.1));
                let task = self.tasks.spawn(async move {
                    attempt(node.clone(), db, lease).await;
                    if queue.0 == Priority::Backfill {
                        node.live_mail.rest().await;
                    }
                });
                self.running.insert(task.id(), (queue, Instant::now()));
            }
        }
        outcome
    }

    fn backfill_room(&self) -> usize {
        let is_at_work =
            |(queue, started): &&(Queue, Instant)| queue.0 == Priority::Backfill && started.elapsed() < USUAL_JOB_TIME;
        self.node.live_mail.backfill_limit().saturating_sub(self.running.values().filter(is_at_work).count())
    }
}
