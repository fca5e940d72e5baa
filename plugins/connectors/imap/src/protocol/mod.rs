//! As much of IMAP4rev1 as the connector needs. No command is put together outside this module.

pub mod date;
mod folder;
mod parse;
mod refusal;
mod session;
mod syntax;
mod utf7;
mod wire;

pub use folder::{Access, Folder, Summary, Tally};
pub use session::{Security, Session};
pub use wire::MAX_MESSAGE_BYTES;
