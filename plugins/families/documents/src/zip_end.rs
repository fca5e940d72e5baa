//! The record at the end of a zip.

use postern_plugin_sdk::Blob;

use crate::{bytes::Cursor, gap::Step};

const END_RECORD_LENGTH: usize = 22;
const MAX_COMMENT_LENGTH: u64 = 0xffff;

/// `None` without an end record; zero when the count is kept in a Zip64 record.
pub fn declared_entries(blob: Blob) -> Step<Option<usize>> {
    let length = END_RECORD_LENGTH as u64 + MAX_COMMENT_LENGTH;
    let tail = blob.read(blob.size.saturating_sub(length), length)?;
    let count = memchr::memmem::rfind(&tail, b"PK\x05\x06").and_then(|at| Cursor::at(&tail, at + 10).u16().ok());
    Ok(count.map(|count| count % 0xffff))
}
