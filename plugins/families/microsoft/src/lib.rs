//! What the Microsoft 365 connectors share: calls to Graph, its feeds, the directory, and drives.

pub mod directory;
pub mod drive;
pub mod feed;
mod graph;
mod roles;

pub use graph::{Call, Graph, error_code, failure, split_id};
pub use roles::{Report, Roles, ensure_may_act};
