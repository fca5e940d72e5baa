//! The content that the host handed to this call or that the call made, and nothing else.

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE},
};
use bytes::Bytes;
use postern_plugin_sdk::{Blob, BlobRead, Error, NEW_BLOB, Piece, Result};

use super::{HostFunction, parse};

/// The most that one call may fetch or write, unless it is given another budget.
const DEFAULT_ROOM_BYTES: usize = 256_000_000;
const MAX_BLOBS: usize = 50_000;

inventory::submit!(HostFunction {
    name: "postern_blob_read",
    is_granted: |capabilities| capabilities.blobs,
    manifest_line: "blobs = true",
    handler: |session, request| Box::pin(async { session.blobs.read(parse(request)?) }),
});

inventory::submit!(HostFunction {
    name: "postern_blob_write",
    is_granted: |capabilities| capabilities.blobs,
    manifest_line: "blobs = true",
    handler: |session, request| Box::pin(async { Ok(serde_json::to_vec(&session.blobs.write(request)?)?) }),
});

enum Entry {
    /// `visible` is what the plugin reads: the same bytes, but for any secret of the connection in them.
    Fixed {
        bytes: Bytes,
        visible: Bytes,
    },
    Written(Vec<u8>),
}

pub struct Blobs {
    entries: Vec<Entry>,
    room: usize,
}

impl Default for Blobs {
    fn default() -> Self {
        Self::with_room(DEFAULT_ROOM_BYTES)
    }
}

impl Blobs {
    pub fn with_room(room: usize) -> Self {
        Self { entries: Vec::new(), room }
    }

    /// Hands content to the plugin.
    pub fn share(&mut self, bytes: Bytes) -> Blob {
        self.push(bytes.len(), Entry::Fixed { visible: bytes.clone(), bytes })
    }

    /// The true bytes of a blob that the plugin names.
    pub fn get(&mut self, blob: Blob) -> Result<Bytes> {
        let entry = self.entries.get_mut(blob.handle as usize).ok_or_else(|| unknown(blob.handle))?;
        let bytes = match entry {
            Entry::Fixed { bytes, .. } => return Ok(bytes.clone()),
            Entry::Written(written) => Bytes::from(std::mem::take(written)),
        };
        *entry = Entry::Fixed { bytes: bytes.clone(), visible: bytes.clone() };
        Ok(bytes)
    }

    pub(super) fn room(&self) -> usize {
        self.room
    }

    pub(super) fn check_room(&self, size: usize) -> Result<()> {
        if size > self.room || self.entries.len() >= MAX_BLOBS {
            return Err(Error::invalid(format!(
                "this call has room for only {} more bytes, in at most {MAX_BLOBS} blobs",
                self.room
            )));
        }
        Ok(())
    }

    /// Keeps what the plugin fetched.
    pub(super) fn keep(&mut self, bytes: Bytes, visible: Bytes) -> Result<Blob> {
        self.check_room(bytes.len())?;
        self.room -= bytes.len();
        Ok(self.push(bytes.len(), Entry::Fixed { bytes, visible }))
    }

    pub fn gather(&mut self, pieces: &[Piece]) -> Result<Vec<Bytes>> {
        let mut encoded_bytes = 0;
        let gather = |piece: &Piece| match piece {
            Piece::Text(text) => Ok(text.clone().into()),
            Piece::Bytes(bytes) => Ok(bytes.clone().into()),
            Piece::Blob(blob) => self.get(*blob),
            Piece::Range { blob, offset, length } => {
                let bytes = self.get(*blob)?;
                let within = |at: u64| at.min(bytes.len() as u64) as usize;
                Ok(bytes.slice(within(*offset)..within(offset.saturating_add(*length))))
            }
            Piece::Base64(blob) | Piece::Base64Url(blob) => {
                let bytes = self.get(*blob)?;
                encoded_bytes += bytes.len();
                self.check_room(encoded_bytes)?;
                Ok(if matches!(piece, Piece::Base64(_)) {
                    BASE64_STANDARD.encode(bytes)
                } else {
                    BASE64_URL_SAFE.encode(bytes)
                }
                .into())
            }
        };
        pieces.iter().map(gather).collect()
    }

    fn push(&mut self, size: usize, entry: Entry) -> Blob {
        self.entries.push(entry);
        Blob { handle: self.entries.len() as u32 - 1, size: size as u64 }
    }

    pub fn read(&self, BlobRead { handle, offset, length }: BlobRead) -> Result<Vec<u8>> {
        let bytes = match self.entries.get(handle as usize).ok_or_else(|| unknown(handle))? {
            Entry::Fixed { visible, .. } => &visible[..],
            Entry::Written(written) => written,
        };
        if length > BlobRead::MAX_LENGTH {
            return Err(Error::invalid(format!("one read can take at most {} bytes", BlobRead::MAX_LENGTH)));
        }
        let rest = bytes.get(offset as usize..).unwrap_or_default();
        Ok(rest[..rest.len().min(length as usize)].to_vec())
    }

    pub fn write(&mut self, request: &[u8]) -> Result<Blob> {
        let (handle, bytes) =
            request.split_first_chunk().ok_or_else(|| Error::invalid("a write starts with a handle"))?;
        self.check_room(bytes.len())?;
        let handle = match u32::from_le_bytes(*handle) {
            NEW_BLOB => self.push(0, Entry::Written(Vec::new())).handle,
            handle => handle,
        };
        let Some(Entry::Written(written)) = self.entries.get_mut(handle as usize) else {
            return Err(Error::invalid(format!("the blob {handle} is not open for writing")));
        };
        written.extend(bytes);
        self.room -= bytes.len();
        Ok(Blob { handle, size: written.len() as u64 })
    }
}

fn unknown(handle: u32) -> Error {
    Error::invalid(format!("this call has no blob {handle}"))
}
