//! While live mail is arriving, backfills keep to half of the cores and rest after each step, so that it seldom waits.
//!
//! Processes on one data folder share those cores, and tell each other through the time of a file there.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant, SystemTime},
};

use postern_store::jobs::Priority;
use tokio::sync::{Semaphore, SemaphorePermit};

const SIGN_FILE: &str = "live-mail";
const QUIET_AFTER: Duration = Duration::from_secs(5);
/// Several times as long as a step holds the database's lock.
const REST: Duration = Duration::from_millis(20);
/// The file is read at most this often, and written likewise.
const SIGN_INTERVAL: Duration = Duration::from_millis(250);

pub struct LiveMail {
    sign: PathBuf,
    news: Mutex<News>,
    backfill_limit: usize,
    storing: Semaphore,
}

#[derive(Default)]
struct News {
    last_arrival: Option<SystemTime>,
    read_at: Option<Instant>,
    written_at: Option<Instant>,
}

impl LiveMail {
    pub fn within(data: &Path) -> Self {
        let backfill_limit = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
        let storing = Semaphore::new(backfill_limit);
        Self { sign: data.join(SIGN_FILE), news: Mutex::default(), backfill_limit, storing }
    }

    /// Hold what it gives while the message is being stored.
    pub async fn admit(&self, priority: Priority) -> Option<SemaphorePermit<'_>> {
        if priority == Priority::Live {
            self.announce();
        } else if self.is_arriving() {
            let turn = self.storing.acquire().await.ok();
            self.rest().await;
            return turn;
        }
        None
    }

    /// For a backfill, between two steps.
    pub async fn rest(&self) {
        if self.is_arriving() {
            tokio::time::sleep(REST).await;
        }
    }

    /// How many jobs of backfills may run at once.
    pub fn backfill_limit(&self) -> usize {
        if self.is_arriving() { self.backfill_limit } else { usize::MAX }
    }

    fn announce(&self) {
        let (mut news, now) = (self.news(), SystemTime::now());
        news.last_arrival = Some(now);
        if take_turn(&mut news.written_at) {
            // Without it, another process's backfill only fails to give way.
            let _ = File::options().append(true).create(true).open(&self.sign).and_then(|file| file.set_modified(now));
        }
    }

    fn is_arriving(&self) -> bool {
        let mut news = self.news();
        if take_turn(&mut news.read_at) {
            news.last_arrival = news.last_arrival.max(fs::metadata(&self.sign).and_then(|sign| sign.modified()).ok());
        }
        news.last_arrival.is_some_and(|last| last.elapsed().is_ok_and(|quiet| quiet < QUIET_AFTER))
    }

    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn take_turn(last: &mut Option<Instant>) -> bool {
    let is_due = last.is_none_or(|last| last.elapsed() >= SIGN_INTERVAL);
    if is_due {
        *last = Some(Instant::now());
    }
    is_due
}
