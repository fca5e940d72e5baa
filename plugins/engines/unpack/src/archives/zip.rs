//! zip, and the formats built on it.

use std::io::{BufReader, Read};

use postern_documents::zip_end::declared_entries;
use postern_plugin_sdk::{Blob, File, host::BlobReader};
use zip::{ZipArchive, result::ZipError};

use super::zip_ciphers;
use crate::{
    gap::{Gap, Reason, Step},
    haul::Haul,
    kind,
    office::package::{self, Package},
};

type Archive = ZipArchive<BufReader<BlobReader>>;

pub fn open(file: &File, haul: &mut Haul) -> Step {
    let Ok(mut archive) = ZipArchive::new(file.content.reader()) else {
        haul.note(Gap::damaged("its list of files is missing or damaged"));
        return salvage(file.content, haul);
    };
    let names: Vec<String> = archive.file_names().map(String::from).collect();
    // Of two entries with one name the library keeps the last, and of two joined archives the second.
    let is_joined = archive.offset() > 0 && file.content.read(0, 4)? == b"PK\x03\x04";
    if is_joined || declared_entries(file.content)?.is_some_and(|count| count > names.len()) {
        haul.note(Gap::damaged("it holds files that its list hides"));
        return salvage(file.content, haul);
    }
    let has = |name: &str| names.iter().any(|known| known == name);
    match package::identify(&names) {
        // Under an archive's name it opens as one, whatever else it holds.
        Some(kind) if !kind::is_named_as_archive(&file.name) => {
            haul.kind = kind;
            let mut package = Package::default();
            each_entry(&mut archive, &names, package::reading_order(&names), haul, |name, content, haul| {
                package.read_part(name, content, haul)
            })
        }
        _ => {
            if has("AndroidManifest.xml") && has("classes.dex") {
                haul.kind = "apk";
            } else if has("META-INF/MANIFEST.MF") && names.iter().any(|name| name.ends_with(".class")) {
                haul.kind = "jar";
            }
            each_entry(&mut archive, &names, 0..names.len(), haul, |name, content, haul| haul.child(name, content))
        }
    }
}

/// Unpackers read a zip from its end, so one can follow a picture or a self-extractor.
pub fn open_if_appended(file: &File, haul: &mut Haul) -> Step {
    if declared_entries(file.content)?.is_none() || ZipArchive::new(file.content.reader()).is_err() {
        return Ok(());
    }
    if haul.kind.is_empty() {
        haul.kind = "zip";
    }
    open(file, haul)
}

fn each_entry(
    archive: &mut Archive,
    names: &[String],
    order: impl IntoIterator<Item = usize>,
    haul: &mut Haul,
    mut read: impl FnMut(&str, &mut dyn Read, &mut Haul) -> Step,
) -> Step {
    for index in order {
        let name = &names[index];
        if archive.by_index_raw(index).is_ok_and(|entry| entry.encrypted()) {
            match zip_ciphers::open(archive, index, haul) {
                Ok(mut content) => read(name, &mut content, haul)?,
                Err(gap) if gap.reason == Reason::Encrypted => haul.locked(name),
                Err(gap) => haul.note(gap),
            }
            continue;
        }
        match archive.by_index(index) {
            Ok(entry) if entry.is_dir() && entry.size() == 0 => {}
            Ok(mut entry) => read(name, &mut entry, haul)?,
            Err(ZipError::Io(_) | ZipError::InvalidArchive(_)) => haul.note(Gap::damaged("an entry is damaged")),
            Err(_) => haul.note(unknown_method()),
        }
    }
    Ok(())
}

pub fn unknown_method() -> Gap {
    Gap::unsupported("an entry is compressed by a method that cannot be read")
}

/// Reads entries from the front, as repair tools do.
fn salvage(blob: Blob, haul: &mut Haul) -> Step {
    let mut reader = blob.reader();
    while let Ok(Some(mut entry)) = zip::read::read_zipfile_from_stream(&mut reader) {
        let name = entry.name().to_owned();
        if !entry.is_dir() {
            haul.child(&name, &mut entry)?;
        }
    }
    Ok(())
}
