//! Files that hold other files.

pub mod gzip;
pub mod seven_zip;
pub mod tar;
pub mod tnef;
pub mod zip;
mod zip_ciphers;
