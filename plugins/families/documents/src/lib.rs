//! What the engines that open documents share: readers of PDF and compound files, their ciphers, and their limits.

pub mod allowance;
pub mod bytes;
pub mod ciphers;
pub mod compound;
pub mod gap;
pub mod passwords;
pub mod pdf;
pub mod targets;
pub mod zip_end;
