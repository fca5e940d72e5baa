//! Reads mail as it is really saved, and never fails on a message: what cannot be read is named instead.

mod charset;
mod file;
mod headers;
pub mod links;
mod mbox;
mod message;
mod mime;
pub mod preview;
pub mod rewrite;
mod source;

pub use charset::decode as decode_text;
pub use file::{File, Hashes};
pub use message::{Encryption, Hop, Message, MimeLimits, Part};
pub use source::{Content, Item, Items, ReadError, SizeLimits};
