//! Which parts and relationships of a package must go.

use std::collections::{BTreeMap, BTreeSet};

use postern_documents::{
    allowance::Allowance,
    bytes::Cursor,
    gap::{Gap, Step},
    targets::is_remote,
};
use postern_plugin_sdk::Blob;

use super::{
    package::{Package, Relationship, owner},
    xml::{self, Source, attribute},
};
use crate::{
    COMPOUND_FILE, Outcome,
    removed::{Kind, Removed},
};

/// The record that starts a link to another program or workbook in an .xlsb.
const BINARY_LINK: &[u8] = &[0xe8, 0x02];

#[derive(Default)]
pub struct Plan {
    pub removed: Removed,
    pub dropped: BTreeSet<String>,
    /// The ids of the relationships that go, by the part that has them.
    pub lost: BTreeMap<String, BTreeSet<String>>,
    /// Each macro sheet, and the empty worksheet that takes its place so that no sheet's number changes.
    pub emptied: BTreeMap<String, String>,
}

impl Plan {
    pub fn make(package: &mut Package, is_nested: bool, allowance: &mut Allowance) -> Step<Self> {
        let (mut plan, mut kinds) = (Self::default(), BTreeMap::new());
        for relationship in &package.relationships {
            match of_relationship(relationship) {
                Some(kind) if relationship.is_external => {
                    plan.removed.add(kind, &relationship.target);
                    plan.lose(relationship);
                }
                Some(kind) => drop(kinds.insert(relationship.target.clone(), kind)),
                None => {}
            }
        }
        let chart_data = if is_nested { BTreeSet::new() } else { chart_data(package) };
        for part in package.parts.keys().filter(|part| !part.ends_with('/')).cloned().collect::<Vec<_>>() {
            let kind = match kinds.get(&part) {
                _ if chart_data.contains(&part) && is_benign(package, &part, allowance)? => None,
                Some(&kind) => Some(kind),
                None => of_part(package, &part, allowance)?,
            };
            if let Some(kind) = kind {
                plan.removed.add(kind, package.written_name(&part));
                plan.drop_part(package, part, kind);
            } else if package.content_type(&part).contains("externallink")
                && let Some((kind, name)) = of_link(package.read(&part, allowance)?)?
            {
                plan.removed.add(kind, &name);
                plan.dropped.insert(part);
            }
        }
        // A ribbon's buttons call macros, and Office complains when they are gone.
        if plan.removed.has(Kind::Macro) {
            plan.drop_targets(package, &["extensibility", "keymapcustomizations", "attachedtoolbars"]);
        }
        plan.drop_what_depends(package);
        if package.main_part().is_some_and(|part| plan.dropped.contains(part)) {
            return Err(Gap::unsupported("nothing would be left of it"));
        }
        Ok(plan)
    }

    fn lose(&mut self, relationship: &Relationship) {
        self.lost.entry(relationship.source.clone()).or_default().insert(relationship.id.clone());
    }

    fn drop_part(&mut self, package: &Package, part: String, kind: Kind) {
        if kind == Kind::MacroSheet {
            let extension = if package.content_type(&part).ends_with("xml") { "xml" } else { "bin" };
            let mut names =
                (self.emptied.len() + 1..).map(|number| format!("xl/worksheets/emptied{number}.{extension}"));
            let is_free =
                |name: &String| !package.parts.contains_key(name) && self.emptied.values().all(|it| it != name);
            let name = names.find(is_free).unwrap_or_default();
            self.emptied.insert(part.clone(), name);
        }
        self.dropped.insert(part);
    }

    /// For parts that no XML refers to.
    pub fn drop_targets(&mut self, package: &Package, kinds: &[&str]) {
        for relationship in package.relationships.iter().filter(|it| kinds.contains(&&*it.kind)) {
            self.dropped.insert(relationship.target.clone());
            self.lose(relationship);
        }
    }

    /// What only the dropped parts lead to, their lists of relationships, and the relationships that lead to them.
    fn drop_what_depends(&mut self, package: &Package) {
        let kept = reach(package, [""], &self.dropped);
        let orphans = reach(package, self.dropped.iter().map(String::as_str), &BTreeSet::new());
        self.dropped.extend(orphans.difference(&kept).cloned());
        let lists = package.parts.keys().filter(|part| owner(part).is_some_and(|it| self.dropped.contains(&it)));
        let lists: Vec<_> = lists.cloned().collect();
        self.dropped.extend(lists);
        for relationship in package.relationships.iter().filter(|it| !it.is_external) {
            if self.dropped.contains(&relationship.target) && !self.emptied.contains_key(&relationship.target) {
                self.lose(relationship);
            }
        }
    }
}

fn reach<'a>(
    package: &'a Package,
    starts: impl IntoIterator<Item = &'a str>,
    avoided: &BTreeSet<String>,
) -> BTreeSet<String> {
    let mut targets = BTreeMap::<_, Vec<_>>::new();
    for relationship in package.relationships.iter().filter(|it| !it.is_external && !avoided.contains(&it.target)) {
        targets.entry(relationship.source.as_str()).or_default().push(relationship.target.as_str());
    }
    let (mut waiting, mut reached) = (Vec::from_iter(starts), BTreeSet::new());
    while let Some(part) = waiting.pop() {
        reached.insert(part.to_owned());
        waiting.extend(targets.remove(part).unwrap_or_default());
    }
    reached
}

fn of_relationship(relationship: &Relationship) -> Option<Kind> {
    Some(match (&*relationship.kind, relationship.is_external) {
        ("attachedtemplate", true) if is_remote(&relationship.target) => Kind::RemoteTemplate,
        ("oleobject" | "package" | "frame" | "subdocument" | "afchunk" | "control", true) => Kind::RemoteObject,
        ("vbaproject", _) => Kind::Macro,
        ("xlmacrosheet" | "xlintlmacrosheet", false) => Kind::MacroSheet,
        ("oleobject" | "package" | "afchunk", false) => Kind::EmbeddedObject,
        ("control" | "activexcontrolbinary", false) => Kind::ActiveX,
        _ => return None,
    })
}

/// For a part that no relationship gives away.
fn of_part(package: &mut Package, part: &str, allowance: &mut Allowance) -> Step<Option<Kind>> {
    let is_compound = package.read_start(part, 8, allowance)? == COMPOUND_FILE;
    let content_type = package.content_type(part);
    Ok(if content_type.contains("macrosheet") {
        Some(Kind::MacroSheet)
    } else if content_type.contains("activex+xml") {
        Some(Kind::ActiveX)
    } else if is_compound && (content_type.contains("vbaproject") || part.contains("vbaproject")) {
        Some(Kind::Macro)
    } else {
        (is_compound || part.contains("/embeddings/") && owner(part).is_none()).then_some(Kind::EmbeddedObject)
    })
}

/// A workbook's link to a program or an object. One to another workbook stays.
fn of_link(bytes: Vec<u8>) -> Step<Option<(Kind, String)>> {
    if let Some(record) = bytes.strip_prefix(BINARY_LINK) {
        let length_of_length = record.iter().take_while(|&&byte| byte >= 0x80).count() + 1;
        return Ok((Cursor::at(record, length_of_length).u16()? != 0).then(|| (Kind::Dde, String::new())));
    }
    Ok(Source::decode(bytes)?.parse()?.descendants().find_map(|node| match xml::name(node) {
        "ddeLink" => Some((Kind::Dde, [attribute(node, "ddeService"), attribute(node, "ddeTopic")].join(" "))),
        "oleLink" => Some((Kind::RemoteObject, String::new())),
        _ => None,
    }))
}

/// The workbooks behind charts, which nearly every chart in a text or a presentation has.
fn chart_data(package: &Package) -> BTreeSet<String> {
    let is_chart = |part: &str| package.content_type(part).contains("chart");
    let workbooks = package.relationships.iter().filter(|it| it.kind == "package" && is_chart(&it.source));
    workbooks.map(|relationship| relationship.target.clone()).collect()
}

fn is_benign(package: &mut Package, part: &str, allowance: &mut Allowance) -> Step<bool> {
    let content = Blob::write(&package.read(part, allowance)?)?;
    Ok(matches!(super::clean_package(content, true, allowance), Ok(Outcome::Benign)))
}
