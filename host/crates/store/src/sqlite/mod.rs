//! SQLite: one writer, and a pool of readers.

mod checkpoints;
mod link;
mod loan;
mod log_sync;
mod pace;
mod readers;
mod writer;

pub(crate) use self::{
    loan::Loan,
    readers::Readers,
    writer::{Size, Writer},
};

const BUSY_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(60);
