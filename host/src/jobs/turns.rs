//! Shares a node's slots among the queues that have work.

use std::collections::BTreeSet;

use postern_store::{
    Id,
    jobs::{Priority, Queue},
};

use crate::plugins::{NETWORK_CALLS_PER_TENANT, NETWORK_WORKERS};

const MAX_RUNNING: usize = 96;
/// Enough to fill a commit group, and few enough to leave room for other tenants.
const MAX_RUNNING_PER_TENANT: usize = 32;
/// However many tenants wait, each may start this many jobs together, which then share its plugins' instances.
const BATCH: usize = 8;

/// Slots that no other lane's jobs can take.
struct Lane {
    /// The first of the priorities that share it.
    name: Priority,
    slots: usize,
    tenants_slots: usize,
}

impl Lane {
    fn of(priority: Priority) -> Self {
        let (name, slots, tenants_slots) = match priority {
            Priority::Live | Priority::Backfill => (Priority::Live, MAX_RUNNING, MAX_RUNNING_PER_TENANT),
            Priority::Network => (priority, NETWORK_WORKERS, NETWORK_CALLS_PER_TENANT),
            // Each makes two calls at once, which leaves most of the network workers to syncs and engines.
            Priority::Action => (priority, 3, 1),
            Priority::Report => (priority, 2, 1),
            Priority::Notice => (priority, 8, 4),
            Priority::Webhook => (priority, 16, 2),
            Priority::Delivery => (priority, MAX_RUNNING, MAX_RUNNING_PER_TENANT),
        };
        Self { name, slots, tenants_slots }
    }
}

#[derive(Default)]
pub struct Turns {
    pub waiting: BTreeSet<Queue>,
    /// For each priority.
    served_last: [Option<Id>; Priority::ALL.len()],
}

impl Turns {
    /// How many jobs to claim from each queue, given the queue of each running job.
    ///
    /// Tenants follow the one that was served last.
    pub fn deal(&mut self, running: Vec<Queue>, backfill_room: usize) -> Vec<(Queue, usize)> {
        let (mut taken, mut dealt) = (running, Vec::new());
        for priority in Priority::ALL {
            let (lane, served_last) = (Lane::of(priority), &mut self.served_last[priority as usize]);
            let in_lane = |queue: &&Queue| Lane::of(queue.0).name == lane.name;
            let is_backfill = priority == Priority::Backfill;
            let mut tenants: Vec<Id> = (self.waiting.iter())
                .filter(|queue| {
                    queue.0 == priority && !(is_backfill && self.waiting.contains(&(Priority::Live, queue.1)))
                })
                .map(|queue| queue.1)
                .collect();
            tenants.sort_by_key(|&tenant| Some(tenant) <= *served_last);

            let mut free = lane.slots - taken.iter().filter(in_lane).count();
            if is_backfill {
                free = free.min(backfill_room);
            }
            let share = free.div_ceil(tenants.len().max(1)).max(BATCH);
            for tenant in tenants {
                if free == 0 {
                    break;
                }
                let own = taken.iter().filter(|queue| queue.1 == tenant).filter(in_lane).count();
                let room = (lane.tenants_slots - own).min(share).min(free);
                if room > 0 {
                    (*served_last, free) = (Some(tenant), free - room);
                    taken.extend(std::iter::repeat_n((priority, tenant), room));
                    dealt.push(((priority, tenant), room));
                }
            }
        }
        dealt
    }
}
