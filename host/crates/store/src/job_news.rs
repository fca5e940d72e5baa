//! Tells this process's job runner which queues a commit has added to. Other nodes find out when they poll.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio::sync::Notify;

use crate::{Store, jobs::Queue};

#[derive(Default)]
pub(crate) struct Board {
    queues: Mutex<BTreeSet<Queue>>,
    posted: Notify,
}

impl Board {
    fn queues(&self) -> MutexGuard<'_, BTreeSet<Queue>> {
        self.queues.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What one transaction will have to tell.
pub(crate) struct News {
    board: Arc<Board>,
    pub queues: BTreeSet<Queue>,
}

impl News {
    pub fn for_board_of(store: &Store) -> Self {
        Self { board: store.job_board.clone(), queues: BTreeSet::new() }
    }

    pub fn post(self) {
        if !self.queues.is_empty() {
            self.board.queues().extend(self.queues);
            self.board.posted.notify_one();
        }
    }
}

impl Store {
    /// Returns when there may be something for [`take_grown_queues`](Self::take_grown_queues).
    pub async fn job_queued(&self) {
        self.job_board.posted.notified().await;
    }

    pub fn take_grown_queues(&self) -> BTreeSet<Queue> {
        std::mem::take(&mut self.job_board.queues())
    }
}
