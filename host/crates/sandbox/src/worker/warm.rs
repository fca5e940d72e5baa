//! Instances kept between calls, least recently used first out.

use std::collections::VecDeque;

use super::guest::Guest;

/// The tenant and the module's digest.
pub type Key = (i64, String);

const BUDGET_BYTES: usize = 128 << 20;
/// A larger instance is not kept: WASM memory never shrinks.
const LARGEST_BYTES: usize = 48 << 20;
/// What an instance costs beside its memory.
const OVERHEAD_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct WarmInstances(VecDeque<(Key, Guest)>);

impl WarmInstances {
    pub fn take(&mut self, key: &Key) -> Option<Guest> {
        let index = self.0.iter().rposition(|(kept, _)| kept == key)?;
        self.0.remove(index).map(|(_, guest)| guest)
    }

    pub fn keep(&mut self, key: Key, guest: Guest) {
        if guest.memory_bytes() <= LARGEST_BYTES {
            self.0.push_back((key, guest));
        }
        while self.0.iter().map(|(_, guest)| guest.memory_bytes() + OVERHEAD_BYTES).sum::<usize>() > BUDGET_BYTES {
            self.0.pop_front();
        }
    }
}
