//! Durable bulk actions: the items are frozen when a task is created, and each ends with exactly one outcome.
//!
//! Implement [`Action`], then register it with `inventory::submit!(ActionKind::of::<T>())`.

mod action;
mod create;
pub mod freeze;
pub mod items;
mod new_matches;
mod notices;
mod rescan;
pub mod running;
pub mod tags;
mod task;
mod work;

pub use action::{Action, ActionKind, ActionRequest, Item, Outcome, Param, Step};
pub use create::{NewTask, create, undo};
pub use new_matches::notice;
pub use task::{PAGE_ROWS, Task, TaskState, cancel, find, list, sweep};
