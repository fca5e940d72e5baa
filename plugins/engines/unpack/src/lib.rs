//! The unpacking engine: opens one file, one level deep, and hands what it finds to the other engines.

mod archives;
mod haul;
mod kind;
mod office;
mod pdf;
mod qr;
mod text;

use postern_documents::{bytes, gap};
use postern_plugin_sdk::{Engine, File, Result, ScanInput, ScanOutput};

use crate::{
    gap::{Gap, Step},
    haul::Haul,
};

struct Unpack;

impl Engine for Unpack {
    fn scan(input: ScanInput) -> Result<ScanOutput> {
        let file = input.file()?;
        let head = file.content.read(0, kind::HEAD_LENGTH)?;
        let mut haul = Haul::new(kind::identify(&head), &input.budget, file.content.size, &input.passwords);
        haul.attempt(|haul| open(file, &head, haul));
        Ok(haul.finish())
    }
}

fn open(file: &File, head: &[u8], haul: &mut Haul) -> Step {
    let blob = file.content;
    match haul.kind {
        "zip" => archives::zip::open(file, haul),
        "7z" => archives::seven_zip::open(blob, haul),
        "tar" => archives::tar::open(blob, haul),
        "gz" => archives::gzip::open(file, haul),
        "tnef" => archives::tnef::open(&blob.read_all()?, haul),
        "eml" => haul.message(&file.name, blob),
        "ole" => office::ole::open(file, haul),
        "rtf" => office::rtf::open(&blob.read_all()?, haul),
        "pdf" => pdf::open(&blob.read_all()?, haul),
        "png" | "jpg" | "gif" => {
            qr::read_picture(&blob.read_all()?, haul);
            archives::zip::open_if_appended(file, haul)
        }
        "txt" | "html" | "svg" | "xml" => text::open(file, haul),
        kind if kind::is_unsupported(kind) => Err(Gap::unsupported(format!("{kind} files cannot be opened"))),
        _ => {
            archives::zip::open_if_appended(file, haul)?;
            // Some formats have no signature at their start.
            if haul.kind.is_empty() && !head.is_empty() && kind::is_named_as_archive(&file.name) {
                return Err(Gap::unsupported("it is named as an archive, but is in no known format"));
            }
            Ok(())
        }
    }
}

postern_plugin_sdk::export!(engine: Unpack);
