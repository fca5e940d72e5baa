//! Reads one response at a time. A message's bytes go to a blob, and the parser sees NIL in their place.

use imap_proto::Response;
use postern_plugin_sdk::{Blob, Error, Result, host::tcp::Socket};

use super::parse;

/// Within the 256 MB of blobs that the host keeps for one call.
pub const MAX_MESSAGE_BYTES: u64 = 200_000_000;
/// Room for a SEARCH that finds several million messages.
const MAX_RESPONSE_BYTES: usize = 64_000_000;

pub struct Received {
    /// Nothing for a response that the parser does not know.
    pub response: Option<Response<'static>>,
    pub content: Option<Blob>,
}

pub fn read(socket: &mut Socket) -> Result<Received> {
    let (mut bytes, mut content) = (Vec::new(), None);
    loop {
        let line_start = bytes.len();
        bytes.extend(socket.read_until(b'\n', MAX_RESPONSE_BYTES.saturating_sub(line_start))?);
        if let Some(response) = parse::response(&bytes) {
            return Ok(Received { response: Some(response), content });
        }
        let Some((before, length)) = announced_literal(&bytes[line_start..]) else {
            if carries_messages(&bytes) {
                return Err(Error::failed("the server's answer about a message cannot be read"));
            }
            return Ok(Received { response: None, content });
        };
        let is_message = before.to_ascii_uppercase().ends_with(b"BODY[] ");
        let limit = if is_message { MAX_MESSAGE_BYTES } else { MAX_RESPONSE_BYTES.saturating_sub(bytes.len()) as u64 };
        if length > limit {
            return Err(Error::failed(format!("the server announced {length} bytes, and the limit is {limit}")));
        }
        if is_message {
            bytes.truncate(line_start + before.len());
            bytes.extend(b"NIL");
            content = Some(socket.read_blob(length)?);
        } else {
            bytes.extend(socket.read_exact(length as usize)?);
        }
    }
}

/// For a line that ends in `{length}`: what stands before that, and the length.
fn announced_literal(line: &[u8]) -> Option<(&[u8], u64)> {
    let line = line.strip_suffix(b"}\r\n")?;
    let open = line.iter().rposition(|&byte| byte == b'{')?;
    Some((&line[..open], str::from_utf8(&line[open + 1..]).ok()?.parse().ok()?))
}

/// To pass over such a response would lose mail without a word.
fn carries_messages(response: &[u8]) -> bool {
    let mut words = response.split(u8::is_ascii_whitespace).skip(1).take(2);
    words.any(|word| word.eq_ignore_ascii_case(b"FETCH") || word.eq_ignore_ascii_case(b"SEARCH"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_literal_only_at_the_end_of_a_line() {
        assert_eq!(announced_literal(b"* 1 FETCH (BODY[] {12}\r\n"), Some((&b"* 1 FETCH (BODY[] "[..], 12)));
        for line in ["* LIST () NIL \"{12}\"\r\n", "* X {}\r\n", "* X {-1}\r\n", "}\r\n"] {
            assert_eq!(announced_literal(line.as_bytes()), None, "{line}");
        }
    }
}
