//! The loop that all fuzzers share: a seed for each case, a watch for hangs, and a count of how far the cases got.

use std::{
    io::Write,
    sync::mpsc::{self, RecvTimeoutError, Sender},
    time::Duration,
};

use fastrand::Rng;
use serde_json::Value;

use super::mutations;

/// Only ends a case that hangs.
const PATIENCE: Duration = Duration::from_secs(240);

pub struct Fuzzer {
    pub rng: Rng,
    first_seed: u64,
    cases: u64,
    started: u64,
    got_through: u64,
    input: Vec<u8>,
    watchdog: Sender<u64>,
}

impl Fuzzer {
    pub fn new(usual_cases: u64) -> Self {
        let number = |name: &str| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
        Self {
            rng: Rng::with_seed(0),
            first_seed: number("POSTERN_FUZZ_SEED").unwrap_or(0),
            cases: number("POSTERN_FUZZ_CASES").unwrap_or(usual_cases),
            started: 0,
            got_through: 0,
            input: Vec::new(),
            watchdog: start_watchdog(),
        }
    }

    pub fn next_case(&mut self) -> bool {
        if self.started == self.cases {
            return false;
        }
        self.started += 1;
        self.rng.seed(self.seed());
        self.watchdog.send(self.seed()).unwrap();
        true
    }

    fn seed(&self) -> u64 {
        self.first_seed + self.started - 1
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.rng.usize(..choices.len())]
    }

    pub fn mutate(&mut self, seed: &[u8]) -> Vec<u8> {
        self.input = mutations::of_bytes(&mut self.rng, seed);
        self.input.clone()
    }

    pub fn mutate_json(&mut self, seed: &Value) -> Value {
        let mut value = seed.clone();
        mutations::in_json(&mut self.rng, &mut value);
        self.input = value.to_string().into_bytes();
        value
    }

    /// Records whether the case got past the parser's first checks.
    pub fn count(&mut self, got_through: bool) {
        self.got_through += u64::from(got_through);
    }

    /// Cases that all stop at the first check would test nothing.
    pub fn finish(self, least_percent: u64) {
        let (got_through, cases) = (self.got_through, self.cases);
        drop(self);
        println!("{got_through} of {cases} cases got through");
        assert!(cases < 100 || got_through * 100 >= cases * least_percent);
    }
}

impl Drop for Fuzzer {
    fn drop(&mut self) {
        if std::thread::panicking() && self.started > 0 {
            let input = self.input.escape_ascii().to_string();
            println!("The case with POSTERN_FUZZ_SEED={} failed, on: {input:.4000}", self.seed());
        }
    }
}

/// A thread of its own, since a parser that loops never yields to a timer.
fn start_watchdog() -> Sender<u64> {
    let (sender, seeds) = mpsc::channel();
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::thread::spawn(move || {
        let Ok(mut seed) = seeds.recv() else { return };
        loop {
            match seeds.recv_timeout(PATIENCE) {
                Ok(next) => seed = next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    let _ = writeln!(std::io::stderr(), "{test} hangs with POSTERN_FUZZ_SEED={seed}");
                    std::process::exit(1);
                }
            }
        }
    });
    sender
}
