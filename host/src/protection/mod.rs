//! Policies, and what they and people do to copies and items: mark, junk, unshare, quarantine and restore.

pub mod actions;
pub mod allow;
pub mod copies;
mod decision;
mod enforce;
mod fields;
mod follow_up;
pub mod items;
mod moves;
mod notices;
mod outcomes;
pub mod policies;
pub mod preview;
pub mod profile;
pub mod rules;
pub mod sources;
pub mod timeline;

pub use actions::quarantine_task;
pub use copies::{CopyId, CopyState, RestoreState};
pub use enforce::{copy_found, on_verdict};
pub use follow_up::decide_later;
pub use moves::{Change, quarantine, restore};
pub use outcomes::decline;
pub use policies::{Mode, Policy, set_mode};
