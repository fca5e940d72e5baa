//! Tells which statements can run on the caller's thread.
//!
//! Handing a statement to another thread costs more than most take to run, but a slow one would hold up every task
//! behind it. So only those stay that are in constant use, and have been quick.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

const QUICK: Duration = Duration::from_millis(2);
const RUNS_TO_TRUST: u32 = 4;
const FORGOTTEN_AFTER: Duration = Duration::from_secs(1);
const MAX_STATEMENTS: usize = 1000;

#[derive(Default)]
pub struct Pace(HashMap<String, Record>);

struct Record {
    runs: u32,
    mean: Duration,
    last: Instant,
}

impl Pace {
    pub fn is_quick(&self, text: &str, now: Instant) -> bool {
        self.0
            .get(text)
            .is_some_and(|record| record.is_recent(now) && record.runs >= RUNS_TO_TRUST && record.mean < QUICK)
    }

    pub fn note(&mut self, text: String, took: Duration, now: Instant) {
        if self.0.len() >= MAX_STATEMENTS {
            self.0.clear();
        }
        let record = self.0.entry(text).or_insert(Record { runs: 0, mean: took, last: now });
        let runs = if record.is_recent(now) { record.runs.saturating_add(1) } else { 1 };
        *record = Record { runs, mean: (record.mean * 7 + took) / 8, last: now };
    }
}

impl Record {
    fn is_recent(&self, now: Instant) -> bool {
        now.saturating_duration_since(self.last) < FORGOTTEN_AFTER
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_statement_that_is_quick_and_in_use_stays_on_the_callers_thread() {
        let (mut pace, now) = (Pace::default(), Instant::now());
        for _ in 0..RUNS_TO_TRUST {
            assert!(!pace.is_quick("a", now));
            pace.note("a".into(), QUICK / 10, now);
            pace.note("slow".into(), QUICK * 2, now);
        }
        assert!(pace.is_quick("a", now) && !pace.is_quick("slow", now) && !pace.is_quick("a", now + FORGOTTEN_AFTER));
        pace.note("a".into(), QUICK * 50, now);
        assert!(!pace.is_quick("a", now));
    }
}
