//! Makes a new file, at once or in parts.

use postern_plugin_sdk::{Blob, Fields, Piece, Result, Value, host::http, json};

use super::item::Drive;
use crate::{Call, path};

const MOST_AT_ONCE: u64 = 4_000_000;
/// Graph wants a multiple of 320 KiB.
const PART: u64 = 12 * 320 * 1024;
const ON_CONFLICT: &str = "@microsoft.graph.conflictBehavior";
const BYTES: &str = "application/octet-stream";

/// Fails if the name is taken.
pub fn upload(drive: &Drive, folder: &str, name: &str, blob: Blob) -> Result<Value> {
    if blob.size <= MOST_AT_ONCE {
        let request = drive.request("PUT", folder, &path!(":/{}:/content", name)).query(&[(ON_CONFLICT, "fail")]);
        return request.body(BYTES, vec![Piece::Blob(blob)]).read();
    }
    let start = drive.request("POST", folder, &path!(":/{}:/createUploadSession", name));
    let url = start.json(&json!({ "item": { ON_CONFLICT: "fail" } }))?.read()?.required("uploadUrl")?;
    let mut answer = Value::Null;
    for offset in (0..blob.size).step_by(PART as usize) {
        let length = PART.min(blob.size - offset);
        let range = format!("bytes {offset}-{}/{}", offset + length - 1, blob.size);
        let request = http::request("PUT", &url).header("content-range", range);
        answer = request.body(BYTES, vec![Piece::Range { blob, offset, length }]).read()?;
    }
    Ok(answer)
}
