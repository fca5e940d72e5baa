//! Excel's formulas and names that use DDE, a link that goes, or a macro sheet. A cell keeps its last value.

use std::collections::BTreeSet;

use roxmltree::Document;

use super::{
    references::is_lost,
    xml::{self, Edits, attribute, name},
};
use crate::removed::{Kind, Removed};

/// Names that Excel runs by itself.
const AUTOMATIC: [&str; 4] = ["auto_open", "auto_close", "auto_activate", "auto_deactivate"];

enum Formula {
    Kept(String),
    Dde,
    Unlinked,
}

/// A bar may be written as a character reference.
pub fn may_have_dde(sheet: &str) -> bool {
    sheet.contains('|') || sheet.contains("&#")
}

/// The numbers by which formulas know the links that go.
pub fn lost_links(workbook: &Document, lost: &BTreeSet<String>) -> Vec<usize> {
    let links = workbook.descendants().filter(|&node| name(node) == "externalReference");
    links.zip(1..).filter(|&(link, _)| is_lost(link, lost)).map(|(_, number)| number).collect()
}

pub fn clean<'a, 'input>(
    document: &'a Document<'input>,
    lost_links: &[usize],
    edits: &mut Edits<'a, 'input>,
    removed: &mut Removed,
) {
    if !matches!(name(document.root_element()), "workbook" | "worksheet" | "chartSpace") {
        return;
    }
    let mut lost_shared = BTreeSet::<&str>::new();
    for node in document.descendants() {
        if !matches!(name(node), "f" | "formula" | "formula1" | "formula2" | "definedName") {
            continue;
        }
        if name(node) == "definedName" && removed.has(Kind::MacroSheet) {
            let label = attribute(node, "name").to_lowercase();
            if AUTOMATIC.iter().any(|start| label.trim_start_matches("_xlnm.").starts_with(start)) {
                edits.remove(node);
                continue;
            }
            ["xlm", "function", "vbProcedure"].iter().for_each(|flag| edits.remove_attribute(node, flag));
        }
        let (text, shared) = (xml::text(node), node.attribute("si"));
        match renumber(&text, lost_links) {
            Formula::Kept(_) if shared.is_some_and(|id| lost_shared.contains(id)) => edits.remove(node),
            Formula::Kept(new) if new == text => {}
            Formula::Kept(new) => edits.set_text(node, &new),
            gone => {
                if matches!(gone, Formula::Dde) {
                    removed.add(Kind::Dde, &text);
                }
                lost_shared.extend(shared);
                if node.parent().is_some_and(|cell| name(cell) == "c") {
                    edits.remove(node);
                } else {
                    edits.set_text(node, "#REF!");
                }
            }
        }
    }
}

/// A link is written `[1]`, and DDE without one `program|topic!item`.
fn renumber(formula: &str, lost_links: &[usize]) -> Formula {
    let (mut new, mut rest, mut quote, mut depth) = (String::new(), formula, None, 0_usize);
    while let Some(character) = rest.chars().next() {
        // After a name, a bracket starts a table's column.
        let follows_name = new.ends_with(|last: char| last.is_alphanumeric() || "_.".contains(last));
        rest = &rest[character.len_utf8()..];
        new.push(character);
        match (character, quote) {
            ('"' | '\'', None) if depth == 0 => quote = Some(character),
            (_, Some(open)) if character == open => quote = None,
            ('|', None) if depth == 0 => return Formula::Dde,
            ('[', None | Some('\'')) => {
                let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
                if let (Ok(number), 0, false) = (rest[..digits].parse::<usize>(), depth, follows_name) {
                    match lost_links.binary_search(&number) {
                        Ok(_) => return Formula::Unlinked,
                        Err(earlier) => new += &(number - earlier).to_string(),
                    }
                    rest = &rest[digits..];
                }
                depth += usize::from(quote.is_none());
            }
            (']', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Formula::Kept(new)
}
