//! While live mail is arriving, backfills keep to half of the cores and rest after each step, so that it seldom waits.
//!
//! Processes on one data folder share those cores, and tell each other through a file there. Its time is that of the
//! last arrival, and its length the number of arrivals in a second.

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
const SHORTEST_REST: Duration = Duration::from_millis(20);
const LONGEST_REST: Duration = Duration::from_millis(250);
/// For each live message a second: the busier the cores, the more a step delays them.
const REST_FOR_EACH: Duration = Duration::from_micros(750);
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
    /// Since the file was written.
    arrivals: u32,
    each_second: u64,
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
        if let Some(time) = self.rest_time() {
            tokio::time::sleep(time).await;
        }
    }

    pub fn rest_time(&self) -> Option<Duration> {
        self.is_arriving().then(|| rest_beside(self.news().each_second / self.backfill_limit as u64))
    }

    /// How many jobs of backfills may run at once.
    pub fn backfill_limit(&self) -> usize {
        if self.is_arriving() { self.backfill_limit } else { usize::MAX }
    }

    fn announce(&self) {
        let (mut news, now) = (self.news(), SystemTime::now());
        let written_at = news.written_at;
        (news.last_arrival, news.arrivals) = (Some(now), news.arrivals + 1);
        if take_turn(&mut news.written_at) {
            let arrivals = f64::from(std::mem::take(&mut news.arrivals));
            news.each_second = written_at.map_or(0, |then| (arrivals / then.elapsed().as_secs_f64()) as u64);
            let write = |file: File| file.set_len(news.each_second).and_then(|()| file.set_modified(now));
            // Without it, another process's backfill only fails to give way.
            let _ = File::options().append(true).create(true).open(&self.sign).and_then(write);
        }
    }

    fn is_arriving(&self) -> bool {
        let mut news = self.news();
        if take_turn(&mut news.read_at)
            && let Ok(sign) = fs::metadata(&self.sign)
        {
            (news.last_arrival, news.each_second) = (news.last_arrival.max(sign.modified().ok()), sign.len());
        }
        news.last_arrival.is_some_and(|last| last.elapsed().is_ok_and(|quiet| quiet < QUIET_AFTER))
    }

    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn rest_beside(each_second: u64) -> Duration {
    (REST_FOR_EACH * each_second.min(u32::MAX.into()) as u32).clamp(SHORTEST_REST, LONGEST_REST)
}

fn take_turn(last: &mut Option<Instant>) -> bool {
    let is_due = last.is_none_or(|last| last.elapsed() >= SIGN_INTERVAL);
    if is_due {
        *last = Some(Instant::now());
    }
    is_due
}
