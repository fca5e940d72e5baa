//! Writes the cleaned package. The entries that do not change are copied without being unpacked.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{Cursor, Write},
};

use postern_documents::{
    allowance::Allowance,
    gap::{Gap, Step},
};
use zip::{CompressionMethod, ZipWriter, result::ZipResult, write::SimpleFileOptions};

use super::{
    package::{CONTENT_TYPES, Package, extension, normalise, relationships_of},
    plan::Plan,
    xml::{self, Edits, Source, attribute},
};

const WORKSHEET: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet";

/// The content type and the content of an empty worksheet.
fn empty_sheet(part: &str) -> (&'static str, &'static [u8]) {
    match extension(part) {
        "xml" => (
            "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml",
            br#"<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData/></worksheet>"#,
        ),
        _ => ("application/vnd.ms-excel.worksheet", b"\x81\x01\0\x91\x01\0\x92\x01\0\x82\x01\0"),
    }
}

pub fn write(
    package: &mut Package,
    plan: &Plan,
    mut changed: BTreeMap<String, Vec<u8>>,
    allowance: &mut Allowance,
) -> Step<Vec<u8>> {
    let to_emptied = package.relationships.iter().filter(|it| plan.emptied.contains_key(&it.target));
    let sources: BTreeSet<_> = plan.lost.keys().chain(to_emptied.map(|it| &it.source)).cloned().collect();
    for source in sources.iter().filter(|&source| !plan.dropped.contains(source)) {
        let part = relationships_of(source);
        let list = Source::decode(package.read(&part, allowance)?)?;
        changed.extend(mend_relationships(&list, source, package, plan)?.map(|bytes| (part, bytes)));
    }
    let types = Source::decode(package.read(CONTENT_TYPES, allowance)?)?;
    changed.extend(mend_content_types(&types, package, plan)?.map(|bytes| (CONTENT_TYPES.to_owned(), bytes)));
    archive(package, plan, &changed).map_err(|_| Gap::damaged("one of its parts cannot be copied"))
}

fn mend_relationships(list: &Source, source: &str, package: &Package, plan: &Plan) -> Step<Option<Vec<u8>>> {
    let (document, mut edits) = (list.parse()?, Edits::default());
    let nodes = document.descendants().filter(|&node| xml::name(node) == "Relationship");
    for (node, relationship) in nodes.zip(package.relationships.iter().filter(|it| it.source == source)) {
        if plan.lost.get(source).is_some_and(|lost| lost.contains(&relationship.id)) {
            edits.remove(node);
        } else if let Some(sheet) = plan.emptied.get(&relationship.target) {
            edits.set_attribute(node, "Type", WORKSHEET);
            edits.set_attribute(node, "Target", &format!("/{sheet}"));
        }
    }
    edits.apply(list)
}

/// The main part keeps its type, which Office compares with the file's extension.
fn mend_content_types(types: &Source, package: &Package, plan: &Plan) -> Step<Option<Vec<u8>>> {
    let (document, mut edits) = (types.parse()?, Edits::default());
    let kept = package.parts.keys().filter(|&part| !plan.dropped.contains(part));
    let used: BTreeSet<_> = kept.map(|part| extension(part)).collect();
    for node in document.descendants() {
        let is_stale = match xml::name(node) {
            "Override" => plan.dropped.contains(&normalise(attribute(node, "PartName"))),
            "Default" => !used.contains(&*normalise(attribute(node, "Extension"))),
            _ => false,
        };
        if is_stale {
            edits.remove(node);
        }
    }
    for sheet in plan.emptied.values() {
        let markup = format!(r#"<Override PartName="/{sheet}" ContentType="{}"/>"#, empty_sheet(sheet).0);
        edits.append(document.root_element(), markup);
    }
    edits.apply(types)
}

fn archive(package: &mut Package, plan: &Plan, changed: &BTreeMap<String, Vec<u8>>) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    for index in 0..package.archive.len() {
        let entry = package.archive.by_index_raw(index)?;
        let part = normalise(entry.name());
        match changed.get(&part) {
            _ if plan.dropped.contains(&part) || entry.is_dir() => {}
            Some(bytes) => {
                zip.start_file(entry.name(), options)?;
                zip.write_all(bytes)?;
            }
            None => zip.raw_copy_file(entry)?,
        }
    }
    for sheet in plan.emptied.values() {
        zip.start_file(sheet, options)?;
        zip.write_all(empty_sheet(sheet).1)?;
    }
    Ok(zip.finish()?.into_inner())
}
