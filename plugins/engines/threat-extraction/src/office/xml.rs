//! Changes to a part's XML that leave the rest of it as it was written.

use std::{collections::HashSet, ops::Range};

use postern_documents::{
    bytes::utf16,
    gap::{Gap, Step},
};
use roxmltree::{Document, Node};

/// Elements that may not be empty, and so go with their last child.
const LISTS: [&str; 7] =
    ["oleObjects", "controls", "externalReferences", "definedNames", "AlternateContent", "Choice", "Fallback"];

pub struct Source {
    pub text: String,
    is_wide: bool,
}

impl Source {
    pub fn decode(mut bytes: Vec<u8>) -> Step<Self> {
        if matches!(bytes[..], [0xfe, 0xff, ..] | [0, b'<', ..]) {
            bytes.as_chunks_mut::<2>().0.iter_mut().for_each(|pair| pair.reverse());
        }
        let is_wide = matches!(bytes[..], [0xff, 0xfe, ..] | [b'<', 0, ..]);
        let text = if is_wide { utf16(&bytes) } else { String::from_utf8(bytes).map_err(|_| malformed())? };
        Ok(Self { text, is_wide })
    }

    /// Refuses a document type, as Office does.
    pub fn parse(&self) -> Step<Document<'_>> {
        Document::parse(&self.text).map_err(|_| malformed())
    }
}

fn malformed() -> Gap {
    Gap::damaged("one of its parts is not well-formed XML")
}

/// Without its prefix; empty for what is not an element.
pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

/// In any namespace; empty when absent.
pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> &'a str {
    node.attributes().find(|attribute| attribute.name() == name).map_or("", |attribute| attribute.value())
}

/// Joined across comments.
pub fn text(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|piece| piece.text()).collect()
}

#[derive(Default)]
pub struct Edits<'a, 'input> {
    removed: HashSet<Node<'a, 'input>>,
    splices: Vec<(Range<usize>, String)>,
}

impl<'a, 'input> Edits<'a, 'input> {
    pub fn remove(&mut self, node: Node<'a, 'input>) {
        self.removed.insert(node);
    }

    /// Removes all of `node` but what lies from `first` to `last` within it.
    pub fn reduce(&mut self, node: Node, first: Node, last: Node) {
        self.splices.push((node.range().start..first.range().start, String::new()));
        self.splices.push((last.range().end..node.range().end, String::new()));
    }

    pub fn set_attribute(&mut self, node: Node, name: &str, value: &str) {
        if let Some(attribute) = node.attributes().find(|attribute| attribute.name() == name) {
            self.splices.push((attribute.range_value(), escape(value)));
        }
    }

    pub fn remove_attribute(&mut self, node: Node, name: &str) {
        self.splices.extend(node.attribute_node(name).map(|attribute| (attribute.range(), String::new())));
    }

    /// For an element that is not empty.
    pub fn set_text(&mut self, node: Node, text: &str) {
        let (start, written) = (node.range().start, &node.document().input_text()[node.range()]);
        let attributes_end = node.attributes().next_back().map_or(0, |attribute| attribute.range().end - start);
        if let (Some(open), Some(close)) = (written[attributes_end..].find('>'), written.rfind("</")) {
            self.splices.push((start + attributes_end + open + 1..start + close, escape(text)));
        }
    }

    /// Adds markup as the last child of an element that is not empty.
    pub fn append(&mut self, node: Node, markup: String) {
        if let Some(last) = node.last_element_child() {
            self.splices.push((last.range().end..last.range().end, markup));
        }
    }

    /// `None` when there are none.
    pub fn apply(mut self, source: &Source) -> Step<Option<Vec<u8>>> {
        self.remove_emptied_lists();
        self.splices.extend(self.removed.iter().map(|node| (node.range(), String::new())));
        if self.splices.is_empty() {
            return Ok(None);
        }
        // An edit inside a wider one has no effect.
        self.splices.sort_by_key(|(range, _)| (range.start, usize::MAX - range.end));
        let (mut text, mut done) = (String::new(), 0);
        for (range, replacement) in &self.splices {
            if range.start >= done {
                text.extend([&source.text[done..range.start], replacement]);
                done = range.end;
            }
        }
        text.push_str(&source.text[done..]);
        Document::parse(&text).map_err(|_| Gap::unsupported("one of its parts cannot be mended"))?;
        if !source.is_wide {
            return Ok(Some(text.into()));
        }
        let units = "\u{feff}".encode_utf16().chain(text.trim_start_matches('\u{feff}').encode_utf16());
        Ok(Some(units.flat_map(u16::to_le_bytes).collect()))
    }

    fn remove_emptied_lists(&mut self) {
        let Some(document) = self.removed.iter().next().map(Node::document) else { return };
        let mut emptied = self.removed.clone();
        for list in document.descendants().rev().filter(|&node| LISTS.contains(&name(node))) {
            if list.children().filter(Node::is_element).all(|child| emptied.contains(&child)) {
                emptied.insert(list);
                // One branch may be empty, but must stay while the other does.
                if !matches!(name(list), "Choice" | "Fallback") {
                    self.removed.insert(list);
                }
            }
        }
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&apos;")
}
