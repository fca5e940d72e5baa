//! Saved queries, and the Summary Report, exported and mailed at set times.

mod cadence;
mod schedule;
mod timer;

pub use cadence::{Cadence, Frequency};
pub use schedule::{Schedule, ScheduleForm, all, check_recipients, find, put, remove};
pub use timer::{run_now, set_next_run};
