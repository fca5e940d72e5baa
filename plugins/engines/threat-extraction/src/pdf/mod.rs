//! PDF: what is active in it, and a copy without that.

mod active;
mod writer;

use memchr::memmem;
use postern_documents::{
    allowance::Allowance,
    gap::{Gap, Step},
    pdf::document::Document,
};

use crate::Outcome;

pub fn clean(bytes: &[u8], allowance: &mut Allowance) -> Step<Outcome> {
    // A text may mention the header.
    if !bytes.starts_with(b"%PDF-") && memmem::find(bytes, b" 0 obj").is_none() {
        return Ok(Outcome::Skipped);
    }
    let document = Document::parse(bytes, allowance)?;
    let removed = active::survey(&document);
    if !removed.is_empty() {
        Ok(Outcome::Cleaned(writer::write(&document, version(bytes), allowance)?, removed))
    } else if document.may_hide_objects() {
        Err(Gap::damaged("it holds objects inside other objects"))
    } else {
        Ok(Outcome::Benign)
    }
}

fn version(bytes: &[u8]) -> &[u8] {
    match bytes.get(5..8) {
        Some(version @ [b'1' | b'2', b'.', b'0'..=b'9']) => version,
        _ => b"1.7",
    }
}
