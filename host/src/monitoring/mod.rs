//! What an operator watches: logs, metrics, and the checks of `postern doctor`.

pub mod backlog;
pub mod checkup;
pub mod logs;
pub mod metrics;
