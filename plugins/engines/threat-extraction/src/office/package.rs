//! A package's parts, their content types and the relationships between them.

use std::{
    collections::BTreeMap,
    io::{BufReader, Read},
};

use percent_encoding::percent_decode_str;
use postern_documents::{
    allowance::Allowance,
    gap::{Gap, Step},
    zip_end::declared_entries,
};
use postern_plugin_sdk::{Blob, host::BlobReader};
use zip::ZipArchive;

use super::xml::{self, Source, attribute};

pub const CONTENT_TYPES: &str = "[content_types].xml";

pub struct Relationship {
    /// The part that has it; empty for the package.
    pub source: String,
    pub id: String,
    /// The end of its type, in lower case.
    pub kind: String,
    /// A part, or an outside address as it is written.
    pub target: String,
    pub is_external: bool,
}

/// Parts go by the form of their name that `normalise` gives.
pub struct Package {
    pub archive: ZipArchive<BufReader<BlobReader>>,
    /// The index of each in the archive.
    pub parts: BTreeMap<String, usize>,
    pub relationships: Vec<Relationship>,
    types_by_part: BTreeMap<String, String>,
    types_by_extension: BTreeMap<String, String>,
}

impl Package {
    /// `None` for a zip that is not a Word, Excel or PowerPoint document.
    pub fn open(content: Blob, allowance: &mut Allowance) -> Step<Option<Self>> {
        let Ok(archive) = ZipArchive::new(content.reader()) else {
            let is_document = memchr::memmem::find(&content.read_all()?, b"[Content_Types].xml").is_some();
            return if is_document { Err(Gap::damaged("its list of parts is missing or damaged")) } else { Ok(None) };
        };
        let parts: BTreeMap<_, _> = archive.file_names().map(normalise).zip(0..).collect();
        if !parts.keys().any(|part| part.starts_with(CONTENT_TYPES)) {
            return Ok(None);
        }
        // Office might read another of two parts with one name, or put a part together from pieces.
        let count = declared_entries(content)?.unwrap_or(0).max(archive.len());
        if count > parts.len() || archive.offset() > 0 || parts.keys().any(|part| part.ends_with("].piece")) {
            return Err(Gap::damaged("some of its parts are hidden, repeated or in pieces"));
        }
        let (relationships, types_by_part, types_by_extension) = Default::default();
        let mut package = Self { archive, parts, relationships, types_by_part, types_by_extension };
        for source in package.parts.keys().filter_map(|part| owner(part)).collect::<Vec<_>>() {
            package.read_relationships(&source, allowance)?;
        }
        if package.main_part().is_none() {
            return Ok(None);
        }
        package.read_content_types(allowance)?;
        Ok(Some(package))
    }

    pub fn main_part(&self) -> Option<&str> {
        self.relationships.iter().find(|it| it.source.is_empty() && it.kind == "officedocument").map(|it| &*it.target)
    }

    /// In lower case.
    pub fn content_type(&self, part: &str) -> &str {
        self.types_by_part.get(part).or_else(|| self.types_by_extension.get(extension(part))).map_or("", String::as_str)
    }

    /// As the archive spells it.
    pub fn written_name<'a>(&'a self, part: &'a str) -> &'a str {
        self.parts.get(part).and_then(|&index| self.archive.name_for_index(index)).unwrap_or(part)
    }

    pub fn read(&mut self, part: &str, allowance: &mut Allowance) -> Step<Vec<u8>> {
        self.read_start(part, u64::MAX, allowance)
    }

    pub fn read_start(&mut self, part: &str, length: u64, allowance: &mut Allowance) -> Step<Vec<u8>> {
        let &index = self.parts.get(part).ok_or_else(|| Gap::damaged("one of its parts is missing"))?;
        if self.archive.by_index_raw(index).is_ok_and(|entry| entry.encrypted()) {
            return Err(Gap::encrypted());
        }
        let entry = self.archive.by_index(index).map_err(|_| Gap::damaged("one of its parts cannot be read"))?;
        allowance.part(entry.take(length))
    }

    fn read_relationships(&mut self, source: &str, allowance: &mut Allowance) -> Step {
        let list = Source::decode(self.read(&relationships_of(source), allowance)?)?;
        for node in list.parse()?.descendants().filter(|&node| xml::name(node) == "Relationship") {
            let (target, is_external) = (attribute(node, "Target"), attribute(node, "TargetMode").trim() == "External");
            self.relationships.push(Relationship {
                source: source.into(),
                id: attribute(node, "Id").into(),
                kind: attribute(node, "Type").trim().rsplit('/').next().unwrap_or_default().to_lowercase(),
                target: if is_external { target.into() } else { resolve(source, target) },
                is_external,
            });
        }
        Ok(())
    }

    fn read_content_types(&mut self, allowance: &mut Allowance) -> Step {
        for node in Source::decode(self.read(CONTENT_TYPES, allowance)?)?.parse()?.descendants() {
            let (types, key) = match xml::name(node) {
                "Override" => (&mut self.types_by_part, "PartName"),
                "Default" => (&mut self.types_by_extension, "Extension"),
                _ => continue,
            };
            types.insert(normalise(attribute(node, key)), attribute(node, "ContentType").trim().to_lowercase());
        }
        Ok(())
    }
}

/// In lower case, unescaped, and without a leading slash.
pub fn normalise(name: &str) -> String {
    percent_decode_str(name).decode_utf8_lossy().replace('\\', "/").trim_start_matches('/').to_lowercase()
}

pub fn extension(part: &str) -> &str {
    part.rsplit_once('.').unwrap_or_default().1
}

/// The folder, with its last slash, and the rest.
fn split(part: &str) -> (&str, &str) {
    part.split_at(part.rfind('/').map_or(0, |at| at + 1))
}

pub fn relationships_of(part: &str) -> String {
    let (folder, name) = split(part);
    format!("{folder}_rels/{name}.rels")
}

/// The part whose relationships this one lists.
pub fn owner(part: &str) -> Option<String> {
    let (folder, name) = split(part);
    let folder = folder.strip_suffix("_rels/").filter(|folder| folder.is_empty() || folder.ends_with('/'))?;
    Some([folder, name.strip_suffix(".rels")?].concat())
}

fn resolve(source: &str, target: &str) -> String {
    let folder = if target.starts_with(['/', '\\']) { "" } else { split(source).0 };
    let path = [folder, &normalise(target.split('#').next().unwrap_or_default())].concat();
    let mut steps = Vec::new();
    for step in path.split('/') {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}
