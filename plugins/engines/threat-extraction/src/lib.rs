//! The engine that cleans attachments: it writes a document anew without what could run or fetch something.

mod office;
mod pdf;
mod removed;

use memchr::memmem;
use postern_documents::{
    allowance::Allowance,
    compound::Compound,
    gap::{Gap, Reason, Step},
};
use postern_plugin_sdk::{Blob, Engine, File, Finding, Result, ScanInput, ScanOutput, Severity};

use crate::removed::Removed;

const MAX_UNPACKED: u64 = 400 << 20;
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
/// Readers accept a PDF's header anywhere in this much.
const HEAD_LENGTH: u64 = 1024;

enum Outcome {
    Skipped,
    Benign,
    Cleaned(Vec<u8>, Removed),
}

struct ThreatExtraction;

impl Engine for ThreatExtraction {
    fn scan(input: ScanInput) -> Result<ScanOutput> {
        let file = input.file()?;
        let mut allowance = Allowance::new(MAX_UNPACKED, file.content.size, &[]);
        let outcome = clean(file, &mut allowance);
        // What was not read in full may hold anything, and a copy would lack some of it.
        Ok(match allowance.gaps.into_values().next().map_or(outcome, Err) {
            Ok(Outcome::Skipped) => ScanOutput::new("skipped", Vec::new()),
            Ok(Outcome::Benign) => ScanOutput::new("benign", Vec::new()),
            Ok(Outcome::Cleaned(bytes, removed)) => {
                ScanOutput { replacement: Some(Blob::write(&bytes)?), ..ScanOutput::new("cleaned", removed.findings()) }
            }
            Err(gap) => {
                let result = if gap.reason == Reason::Encrypted { "encrypted" } else { "unreadable" };
                let summary = format!("The file was not cleaned: {}.", gap.detail);
                ScanOutput::new(result, vec![Finding::new(result, Severity::Info, summary)])
            }
        })
    }
}

fn clean(file: &File, allowance: &mut Allowance) -> Step<Outcome> {
    let (content, head) = (file.content, file.content.read(0, HEAD_LENGTH)?);
    // An archive may hold a PDF near its start, so a late header counts only in what will be opened as one.
    let is_called_pdf = [&file.name, &file.mime_type].iter().any(|label| label.to_lowercase().ends_with("pdf"));
    if memmem::find(&head, b"%PDF-").is_some_and(|at| at == 0 || is_called_pdf) {
        pdf::clean(&content.read_all()?, allowance)
    } else if head.starts_with(b"PK") {
        office::clean(content, allowance)
    } else if head.starts_with(COMPOUND_FILE) {
        let is_locked = Compound::parse(&content.read_all()?).is_ok_and(|it| it.find("", "encryptedpackage").is_some());
        if is_locked { Err(Gap::encrypted()) } else { Ok(Outcome::Skipped) }
    } else {
        Ok(Outcome::Skipped)
    }
}

postern_plugin_sdk::export!(engine: ThreatExtraction);
