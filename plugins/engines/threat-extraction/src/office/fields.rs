//! Word's fields that talk to a program or fetch a file. What they last showed stays, as plain text.

use roxmltree::{Document, Node};

use super::xml::{self, Edits, attribute, name};
use crate::removed::{Kind, Removed};

/// Stands in an instruction for a field within it, whose result could be anything.
const NESTED: char = '…';

#[derive(Default)]
struct Field<'a, 'input> {
    instruction: String,
    /// Its marks and its instruction, with those of the fields inside that.
    nodes: Vec<Node<'a, 'input>>,
    shows_result: bool,
}

pub fn clean<'a, 'input>(document: &'a Document<'input>, edits: &mut Edits<'a, 'input>, removed: &mut Removed) {
    let mut open: Vec<Field> = Vec::new();
    for node in document.descendants() {
        let instructed = open.last_mut().filter(|field| !field.shows_result);
        match (name(node), attribute(node, "fldCharType").trim(), instructed) {
            ("fldChar", "begin", outer) => {
                outer.into_iter().for_each(|outer| outer.instruction.push(NESTED));
                open.push(Field { nodes: vec![node], ..Field::default() });
            }
            ("fldChar", "separate", Some(field)) => {
                field.nodes.push(node);
                field.shows_result = true;
            }
            ("fldChar", "end", _) => {
                open.last_mut().into_iter().for_each(|field| field.nodes.push(node));
                close(&mut open, edits, removed);
            }
            ("instrText" | "t", _, Some(field)) => {
                field.instruction.push_str(&xml::text(node));
                field.nodes.push(node);
            }
            ("delInstrText", _, Some(field)) => field.nodes.push(node),
            ("instrText", _, None) if is_active(&xml::text(node), removed) => edits.remove(node),
            ("fldSimple", _, outer) => {
                outer.into_iter().for_each(|outer| outer.instruction.push(NESTED));
                if is_active(attribute(node, "instr"), removed) {
                    let mut runs = node.children().filter(|&child| child.is_element() && name(child) != "fldData");
                    match (runs.next(), runs.next_back()) {
                        (Some(first), last) => edits.reduce(node, first, last.unwrap_or(first)),
                        _ => edits.remove(node),
                    }
                }
            }
            _ => {}
        }
    }
    while !open.is_empty() {
        close(&mut open, edits, removed);
    }
}

fn close<'a, 'input>(open: &mut Vec<Field<'a, 'input>>, edits: &mut Edits<'a, 'input>, removed: &mut Removed) {
    let Some(field) = open.pop() else { return };
    if is_active(&field.instruction, removed) {
        field.nodes.into_iter().for_each(|node| edits.remove(node));
    } else if let Some(outer) = open.last_mut().filter(|outer| !outer.shows_result) {
        outer.nodes.extend(field.nodes);
    }
}

/// Lists it, if so.
fn is_active(instruction: &str, removed: &mut Removed) -> bool {
    let instruction = instruction.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
    let end = instruction.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(instruction.len());
    let (name, arguments) = (instruction[..end].to_ascii_uppercase(), &instruction[end..]);
    let kind = match &*name {
        "DDE" | "DDEAUTO" => Kind::Dde,
        "LINK" | "INCLUDE" | "INCLUDETEXT" => Kind::RemoteObject,
        "QUOTE" if spells_dde(arguments) => Kind::Dde,
        // Another field completes its name.
        start if arguments.starts_with(NESTED) && "DDEAUTO".starts_with(start) => Kind::Dde,
        _ => return false,
    };
    removed.add(kind, arguments);
    true
}

fn spells_dde(codes: &str) -> bool {
    let spelled: String = codes.split_whitespace().map_while(|code| code.parse::<u8>().ok()).map(char::from).collect();
    spelled.trim_start().to_ascii_uppercase().starts_with("DDE")
}
