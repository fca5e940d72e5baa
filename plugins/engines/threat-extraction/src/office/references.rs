//! The elements that use a relationship that goes, and PowerPoint's actions that start something.

use std::collections::BTreeSet;

use roxmltree::{Document, Node};

use super::xml::{Edits, attribute, name};
use crate::removed::{Kind, Removed};

pub fn clean<'a, 'input>(
    document: &'a Document<'input>,
    lost: &BTreeSet<String>,
    edits: &mut Edits<'a, 'input>,
    removed: &mut Removed,
) {
    let mut frames = Vec::new();
    for node in document.descendants().filter(Node::is_element) {
        if is_lost(node, lost) {
            match node.ancestors().find(|&outer| name(outer) == "graphicFrame") {
                Some(frame) if name(node) == "oleObj" => frames.push(frame),
                _ => edits.remove(node),
            }
        } else if name(node).starts_with("hlink") {
            let action = attribute(node, "action").trim().to_lowercase();
            if action.starts_with("ppaction://program") {
                removed.add(Kind::LaunchAction, "");
                edits.remove(node);
            } else if action.starts_with("ppaction://macro") {
                edits.remove(node);
            }
        }
    }
    frames.dedup();
    frames.into_iter().for_each(|frame| leave_picture(frame, edits));
}

pub fn is_lost(node: Node, lost: &BTreeSet<String>) -> bool {
    node.attributes().any(|attribute| {
        let is_id =
            attribute.namespace().is_some_and(|it| it.ends_with("/relationships")) || attribute.name() == "relid";
        is_id && lost.contains(attribute.value())
    })
}

/// An object on a slide gives way to its preview, under the id by which animations know it.
fn leave_picture<'a, 'input>(frame: Node<'a, 'input>, edits: &mut Edits<'a, 'input>) {
    let find = |within: Node<'a, 'input>, wanted| within.descendants().find(|&node| name(node) == wanted);
    let Some(picture) = find(frame, "pic") else { return edits.remove(frame) };
    edits.reduce(frame, picture, picture);
    if let (Some(old), Some(new)) = (find(frame, "cNvPr"), find(picture, "cNvPr")) {
        edits.set_attribute(new, "id", attribute(old, "id"));
    }
}
