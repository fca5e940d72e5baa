//! Replaces some parts of a message. Every other byte stays as it is.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::{Message, Part, headers};

const LINE_BYTES: usize = 76;
const ABOUT_ENCODING: [&str; 3] = ["content-transfer-encoding", "content-length", "content-md5"];

pub enum Replacement {
    /// For a body: its new text or HTML.
    Body(String),
    /// For an attachment: other bytes under the same name and type.
    File(Bytes),
    /// For an attachment: a text file in its place.
    Note { name: String, text: String },
}

/// `replacements` are by index among the message's `parts`.
pub fn apply(message: &Message, replacements: &BTreeMap<usize, Replacement>) -> Bytes {
    let (raw, mut written, mut done) = (&message.raw, Vec::with_capacity(message.raw.len()), 0);
    for (&index, replacement) in replacements {
        let part = &message.parts[index];
        written.extend(&raw[done..part.header.start]);
        write_part(&mut written, message, part, replacement);
        done = part.body.end;
    }
    written.extend(&raw[done..]);
    written.into()
}

fn write_part(written: &mut Vec<u8>, message: &Message, part: &Part, replacement: &Replacement) {
    let (block, old_body) = (&message.raw[part.header.clone()], &message.raw[part.body.clone()]);
    let as_text = |kind: &str, flow: &str| {
        format!("Content-Type: text/{kind}; charset=utf-8{flow}\r\nContent-Transfer-Encoding: quoted-printable\r\n")
    };
    let (replaced, added, body): (&[&str], _, _) = match replacement {
        Replacement::Body(text) => {
            let kind = if part.html.is_some() { "html" } else { "plain" };
            (&["content-type"], as_text(kind, &part.flow), quoted_printable(text))
        }
        Replacement::Note { name, text } => {
            let disposition =
                format!("Content-Disposition: attachment;\r\n filename*=utf-8''{}\r\n", percent_encoded(name));
            (&["content-type", "content-disposition"], as_text("plain", "") + &disposition, quoted_printable(text))
        }
        Replacement::File(bytes) => match &message.attachments[part.files.start] {
            // A message that came without an encoding cannot hold its container's boundary.
            old if old.is_message && old.bytes == old_body => (
                &[],
                format!("Content-Transfer-Encoding: {}\r\n", if bytes.is_ascii() { "7bit" } else { "8bit" }),
                bytes.to_vec(),
            ),
            _ => (&[], "Content-Transfer-Encoding: base64\r\n".to_owned(), base64_lines(bytes)),
        },
    };
    let mut kept = Vec::new();
    write_fields(&mut kept, block, |name| !replaced.contains(&name) && !ABOUT_ENCODING.contains(&name));
    let (regular, irregular) = kept.split_at(regular_length(&kept));
    written.extend(regular);
    if part.header.start == 0 {
        declare_mime(written, block);
    }
    written.extend([added.as_bytes(), irregular, b"\r\n", &body].concat());
}

/// A strict reader ends the header at the first line that is no field, and would miss whatever is added below it.
fn regular_length(block: &[u8]) -> usize {
    let is_regular = |line: &&[u8]| match line.iter().position(|byte| *byte == b':' || !byte.is_ascii_graphic()) {
        Some(0) => line[0] == b' ' || line[0] == b'\t',
        end => end.is_some_and(|end| line[end] == b':'),
    };
    block.split_inclusive(|&byte| byte == b'\n').take_while(is_regular).map(<[u8]>::len).sum()
}

/// For a message without a body: the same message, below a first part with that text.
pub fn with_text_in_front(raw: &[u8], text: &str) -> Bytes {
    let ((block, body), mut written) = (headers::split(raw), Vec::with_capacity(raw.len()));
    let boundary = format!("=_{}", hex::encode(&Sha256::digest(raw)[..16]));
    write_fields(&mut written, block, |name| !name.starts_with("content-"));
    declare_mime(&mut written, block);
    let start = format!(
        "Content-Type: multipart/mixed; boundary=\"{boundary}\"\r\n\r\n--{boundary}\r\n\
         Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    );
    written.extend([start.as_bytes(), &quoted_printable(text), format!("\r\n--{boundary}\r\n").as_bytes()].concat());
    write_fields(&mut written, block, |name| name.starts_with("content-"));
    written.extend([b"\r\n", body, format!("\r\n--{boundary}--\r\n").as_bytes()].concat());
    written.into()
}

/// Mail servers drop a second message with the same id.
pub fn with_message_id(raw: &[u8], id: &str) -> Bytes {
    let ((block, body), mut written) = (headers::split(raw), Vec::with_capacity(raw.len()));
    write_fields(&mut written, block, |name| name != "message-id");
    written.extend([format!("Message-ID: <{id}>\r\n\r\n").as_bytes(), body].concat());
    written.into()
}

/// Copies the fields, each with its further lines, whose lower-case name is wanted.
fn write_fields(written: &mut Vec<u8>, block: &[u8], is_wanted: impl Fn(&str) -> bool) {
    let mut is_copied = is_wanted("");
    for line in block.split_inclusive(|&byte| byte == b'\n') {
        if headers::is_header_line(line) {
            let name = line.split(|&byte| byte == b':').next().unwrap_or_default();
            is_copied = is_wanted(&String::from_utf8_lossy(name.trim_ascii_end()).to_ascii_lowercase());
        }
        if is_copied {
            written.extend(line);
            written.extend(if line.ends_with(b"\n") { &b""[..] } else { b"\r\n" });
        }
    }
}

fn declare_mime(written: &mut Vec<u8>, block: &[u8]) {
    let mut declared = Vec::new();
    write_fields(&mut declared, block, |name| name == "mime-version");
    if declared.is_empty() {
        written.extend(b"MIME-Version: 1.0\r\n");
    }
}

fn base64_lines(bytes: &[u8]) -> Vec<u8> {
    BASE64_STANDARD
        .encode(bytes)
        .as_bytes()
        .chunks(LINE_BYTES)
        .flat_map(|line| [line, b"\r\n"])
        .flatten()
        .copied()
        .collect()
}

/// No line starts with a hyphen, so decoded text can never become a boundary, and with it a part that nobody scanned.
fn quoted_printable(text: &str) -> Vec<u8> {
    let mut encoded = Vec::with_capacity(text.len() + text.len() / 8);
    for line in text.split_inclusive('\n') {
        let (bytes, mut column) = (crate::mime::without_line_end(line.as_bytes()), 0);
        for (at, &byte) in bytes.iter().enumerate() {
            if column > LINE_BYTES - 4 {
                encoded.extend(b"=\r\n");
                column = 0;
            }
            let is_plain = match byte {
                b'-' => column > 0,
                b' ' | b'\t' => at + 1 < bytes.len(),
                _ => byte.is_ascii_graphic() && byte != b'=',
            };
            if is_plain {
                encoded.push(byte)
            } else {
                encoded.extend(format!("={byte:02X}").as_bytes())
            }
            column += if is_plain { 1 } else { 3 };
        }
        encoded.extend(if line.ends_with('\n') { &b"\r\n"[..] } else { b"=\r\n" });
    }
    encoded
}

fn percent_encoded(name: &str) -> String {
    let tail = &name[name.ceil_char_boundary(name.len().saturating_sub(200))..];
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b".-_".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    tail.bytes().map(encode).collect()
}
