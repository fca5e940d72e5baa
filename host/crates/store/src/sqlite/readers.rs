//! Connections that only read, opened as they are needed.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio::{sync::Semaphore, task::spawn_blocking};

use super::{Loan, link::Link};
use crate::{Error, Result};

const READERS: u32 = 8;

pub(crate) struct Readers {
    path: PathBuf,
    places: Arc<Semaphore>,
    idle: Mutex<Vec<Link>>,
}

impl Readers {
    pub fn new(path: PathBuf) -> Arc<Self> {
        Arc::new(Self { path, places: Arc::new(Semaphore::new(READERS as usize)), idle: Mutex::default() })
    }

    pub async fn lend(self: &Arc<Self>) -> Result<Loan> {
        let place = self.places.clone().acquire_owned().await.map_err(|_| Error::Closed)?;
        let (idle, readers) = (self.idle().pop(), self.clone());
        let link = match idle {
            Some(link) => link,
            None => {
                let path = self.path.clone();
                spawn_blocking(move || Link::reader(&path)).await.map_err(|_| Error::Closed)??
            }
        };
        let take_back = move |link: Link, _| {
            // Closing it ends a snapshot's transaction.
            if link.connection.is_autocommit() {
                readers.idle().push(link);
            }
            drop(place);
        };
        Ok(Loan::new(link, Box::new(take_back)))
    }

    /// Waits for those that are in use.
    pub async fn close(&self) {
        let _all = self.places.acquire_many(READERS).await;
        self.places.close();
        self.idle().clear();
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Link>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
