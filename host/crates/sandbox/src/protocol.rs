//! Frames between server and worker: two little-endian lengths, a JSON head, then raw bytes.

use std::io;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Failure;

/// The most that a plugin may send in one answer or host call.
pub const MAX_GUEST_BYTES: usize = 16 << 20;
pub const PREFIX_BYTES: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    /// The bytes are the input.
    Call { digest: String, tenant: i64, export: String },
    /// The bytes are the module.
    Module,
    /// The bytes are the host function's reply.
    Reply,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToServer {
    NeedModule,
    Compiled,
    /// The bytes are the request.
    HostCall {
        function: String,
    },
    /// The bytes are the output.
    Done,
    Failed(Failure),
}

pub fn encode(head: &impl Serialize, body: &[u8]) -> io::Result<Vec<u8>> {
    let head = serde_json::to_vec(head)?;
    let mut frame = Vec::with_capacity(PREFIX_BYTES + head.len() + body.len());
    for length in [head.len(), body.len()] {
        frame.extend(u32::try_from(length).map_err(io::Error::other)?.to_le_bytes());
    }
    frame.extend(head);
    frame.extend(body);
    Ok(frame)
}

/// The lengths of the head and the body.
pub fn lengths([a, b, c, d, e, f, g, h]: [u8; PREFIX_BYTES]) -> (usize, usize) {
    (u32::from_le_bytes([a, b, c, d]) as usize, u32::from_le_bytes([e, f, g, h]) as usize)
}

pub fn decode<T: DeserializeOwned>(head: &[u8]) -> io::Result<T> {
    Ok(serde_json::from_slice(head)?)
}
