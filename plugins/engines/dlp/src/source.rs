//! The texts of an email or a file.

use std::borrow::Cow;

use postern_plugin_sdk::{Blob, Body, Entity, File, Result};

use crate::html;

/// For one entity.
pub const MAX_BYTES: u64 = 32 << 20;
const SNIFFED_BYTES: u64 = 4096;

pub enum Coverage {
    /// A file without text.
    Nothing,
    Part,
    All,
}

/// Calls `search` with each text and the name of its place.
pub fn read(entity: &Entity, mut search: impl FnMut(&'static str, &str)) -> Result<Coverage> {
    let mut reader = Reader { bytes_left: MAX_BYTES, coverage: Coverage::All };
    match entity {
        Entity::Email(email) => {
            search("subject", &email.subject);
            for body in &email.text {
                search("body", &reader.body(body)?);
            }
            for body in &email.html {
                search("body", &html::text(&reader.body(body)?));
            }
        }
        Entity::File(file) => match file.extracted.as_ref().filter(|extracted| !extracted.text.is_empty()) {
            Some(extracted) => {
                for body in &extracted.text {
                    search("text", &reader.body(body)?);
                }
            }
            None if is_plain_text(file)? => search("text", &reader.blob(file.content)?),
            None => return Ok(Coverage::Nothing),
        },
    }
    Ok(reader.coverage)
}

struct Reader {
    bytes_left: u64,
    coverage: Coverage,
}

impl Reader {
    fn body<'a>(&mut self, body: &'a Body) -> Result<Cow<'a, str>> {
        Ok(match body {
            Body::Inline(text) => text[..text.floor_char_boundary(self.take(text.len() as u64) as usize)].into(),
            Body::Blob(blob) => self.blob(*blob)?.into(),
        })
    }

    fn blob(&mut self, blob: Blob) -> Result<String> {
        Ok(decode(blob.read(0, self.take(blob.size))?))
    }

    fn take(&mut self, wanted: u64) -> u64 {
        if wanted > self.bytes_left {
            self.coverage = Coverage::Part;
        }
        let taken = wanted.min(self.bytes_left);
        self.bytes_left -= taken;
        taken
    }
}

fn is_plain_text(file: &File) -> Result<bool> {
    if file.extracted.as_ref().is_some_and(|extracted| !matches!(extracted.kind.as_str(), "" | "txt")) {
        return Ok(false);
    }
    let start = decode(file.content.read(0, SNIFFED_BYTES)?);
    let controls = start.bytes().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count();
    // These two begin as text, but encode their content.
    Ok(controls * 100 < start.len() && !start.starts_with("%PDF-") && !start.starts_with("{\\rtf"))
}

/// UTF-16 by its byte order mark, as spreadsheets save "Unicode text"; otherwise UTF-8.
fn decode(bytes: Vec<u8>) -> String {
    let unit = match bytes[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()),
    };
    let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}
