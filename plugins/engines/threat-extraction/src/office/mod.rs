//! Word, Excel and PowerPoint documents (OOXML).

mod fields;
mod formulas;
mod package;
mod plan;
mod references;
mod writer;
mod xml;

use std::collections::{BTreeMap, BTreeSet};

use postern_documents::{
    allowance::Allowance,
    gap::{Gap, Step},
};
use postern_plugin_sdk::Blob;

use self::{
    package::{CONTENT_TYPES, Package, owner},
    plan::Plan,
    xml::{Edits, Source},
};
use crate::{Outcome, removed::Kind};

/// The relationships of a binary workbook that none of its records refer to.
const IMPLICIT: [&str; 3] = ["vbaproject", "calcchain", "attachedtoolbars"];

pub fn clean(content: Blob, allowance: &mut Allowance) -> Step<Outcome> {
    clean_package(content, false, allowance)
}

fn clean_package(content: Blob, is_nested: bool, allowance: &mut Allowance) -> Step<Outcome> {
    let Some(mut package) = Package::open(content, allowance)? else { return Ok(Outcome::Skipped) };
    let mut plan = Plan::make(&mut package, is_nested, allowance)?;
    let changed = mend_parts(&mut package, &mut plan, allowance)?;
    if plan.removed.is_empty() {
        return Ok(Outcome::Benign);
    }
    // It lists the cells that have formulas. Excel makes it anew, but refuses a wrong one.
    if [Kind::MacroSheet, Kind::Dde, Kind::RemoteObject].into_iter().any(|kind| plan.removed.has(kind)) {
        plan.drop_targets(&package, &["calcchain"]);
    }
    Ok(Outcome::Cleaned(writer::write(&mut package, &plan, changed, allowance)?, plan.removed))
}

/// The new content of the parts that held something active, or referred to what goes.
fn mend_parts(package: &mut Package, plan: &mut Plan, allowance: &mut Allowance) -> Step<BTreeMap<String, Vec<u8>>> {
    let main = package.main_part().unwrap_or_default().to_owned();
    let is_content = |part: &&String| *part != CONTENT_TYPES && owner(part).is_none() && !plan.dropped.contains(*part);
    let mut parts: Vec<_> = package.parts.keys().filter(is_content).cloned().collect();
    // A workbook numbers the links that the formulas of its sheets use.
    parts.sort_by_key(|part| *part != main);
    let (mut changed, mut lost_links, nothing) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
    for part in parts {
        let (content_type, lost) = (package.content_type(&part), plan.lost.get(&part).unwrap_or(&nothing));
        let is_worksheet = content_type.ends_with(".worksheet+xml");
        // Pictures and custom data are not Office's to interpret.
        let must_parse = content_type.starts_with("application/vnd.") || !lost.is_empty();
        if !content_type.ends_with("xml") {
            let mut gone = package.relationships.iter().filter(|it| it.source == part && lost.contains(&it.id));
            if gone.any(|relationship| !IMPLICIT.contains(&&*relationship.kind)) {
                return Err(Gap::unsupported("a binary part refers to active content, and cannot be mended"));
            }
            continue;
        }
        let source = match Source::decode(package.read(&part, allowance)?) {
            Err(_) if !must_parse => continue,
            source => source?,
        };
        // Sheets can be very large.
        if is_worksheet && lost.is_empty() && lost_links.is_empty() && !formulas::may_have_dde(&source.text) {
            continue;
        }
        let document = match source.parse() {
            Err(_) if !must_parse => continue,
            document => document?,
        };
        let mut edits = Edits::default();
        if part == main {
            lost_links = formulas::lost_links(&document, lost);
        }
        references::clean(&document, lost, &mut edits, &mut plan.removed);
        fields::clean(&document, &mut edits, &mut plan.removed);
        formulas::clean(&document, &lost_links, &mut edits, &mut plan.removed);
        changed.extend(edits.apply(&source)?.map(|bytes| (part, bytes)));
    }
    Ok(changed)
}
