//! What Postern's Google Workspace connectors share.

mod api;
pub mod directory;
mod report;
pub mod scope;

pub use api::{Api, Outcome, accepted, attempt, reason, send};
pub use report::{Report, check_may_act};
