//! Which of a PDF's objects can run something, or carry a file.

use postern_documents::pdf::{
    document::Document,
    syntax::{Object, text_of},
};

use crate::removed::{Kind, Removed};

/// The keys under which a file specification holds a stream.
const PLATFORMS: [&str; 5] = ["F", "UF", "DOS", "Mac", "Unix"];

/// Looks at every object, including those of earlier revisions and those that nothing refers to.
pub fn survey(document: &Document) -> Removed {
    let mut removed = Removed::default();
    let mut waiting: Vec<(&[u8], &Object)> = document.objects.iter().map(|object| (&[][..], object)).collect();
    while let Some((label, written)) = waiting.pop() {
        let object = document.resolve(written);
        if let Some(kind) = of_object(document, object) {
            removed.add(kind, &name(document, kind, label, object));
        }
        match written {
            // In a tree of names, each value follows its name.
            Object::Array(items) => waiting.extend(items.iter().scan(&[][..], |before, item| {
                Some((std::mem::replace(before, if let Object::String(name) = item { name } else { &[] }), item))
            })),
            Object::Dictionary(entries, _) => {
                for (key, value) in entries {
                    if let Some(kind) = of_entry(document, key, value) {
                        removed.add(kind, "");
                    }
                    waiting.push((key, value));
                }
                if let Some(kind) = of_repeated_key(document, entries) {
                    removed.add(kind, "");
                }
            }
            _ => {}
        }
    }
    removed
}

/// Readers differ on which of two types of one action counts. The copy has only one.
fn of_repeated_key(document: &Document, entries: &[(Vec<u8>, Object)]) -> Option<Kind> {
    let overridden = entries.iter().rev().filter(|(key, _)| key == b"S").skip(1);
    overridden.cloned().find_map(|entry| of_object(document, &Object::Dictionary(vec![entry], None)))
}

/// An object that goes as a whole, wherever it is used.
pub fn of_object(document: &Document, object: &Object) -> Option<Kind> {
    let get = |key| document.get(object, key);
    let holds_file = || PLATFORMS.iter().any(|key| document.get(get("EF"), key).stream().is_some());
    let is_script_address = || text_of(get("URI").bytes()).trim_start().to_lowercase().starts_with("javascript:");
    match (get("S").bytes(), get("Subtype").bytes()) {
        (b"JavaScript", _) => Some(Kind::Script),
        (b"URI", _) if is_script_address() => Some(Kind::Script),
        (b"Launch", _) => Some(Kind::LaunchAction),
        (b"RichMediaExecute" | b"Rendition" | b"Movie" | b"Sound", _)
        | (_, b"RichMedia" | b"Screen" | b"Movie" | b"Sound" | b"3D") => Some(Kind::RichMedia),
        (b"GoToE", _) | (_, b"FileAttachment") => Some(Kind::EmbeddedFile),
        _ if get("Type").bytes() == b"EmbeddedFile" || holds_file() => Some(Kind::EmbeddedFile),
        _ => None,
    }
}

/// An entry that is active by its key. Fonts and pictures may have any name, but they have a subtype.
pub fn of_entry(document: &Document, key: &[u8], value: &Object) -> Option<Kind> {
    let value = document.resolve(value);
    let is_content = || matches!(value, Object::String(_)) || value.stream().is_some();
    match key {
        b"JS" if is_content() && value.get("Subtype").is_null() => Some(Kind::Script),
        b"XFA" if is_content() || matches!(value, Object::Array(_)) => Some(Kind::XfaForm),
        _ => None,
    }
}

/// An entry that has no meaning in the copy.
pub fn is_obsolete(document: &Document, key: &[u8], value: &Object) -> bool {
    let value = document.resolve(value);
    match key {
        b"JavaScript" | b"EmbeddedFiles" => !value.get("Names").is_null() || !value.get("Kids").is_null(),
        b"NeedsRendering" => true,
        // A portfolio's layout, and the rights that a signature grants.
        b"Collection" | b"Perms" => matches!(value, Object::Dictionary(_, None)) && value.get("Subtype").is_null(),
        _ => false,
    }
}

/// A file or a program has a name of its own. A script goes by where it is used.
fn name(document: &Document, kind: Kind, label: &[u8], object: &Object) -> String {
    let get = |object, key| document.get(object, key);
    match kind {
        Kind::Script => text_of(label),
        Kind::RichMedia => text_of(get(object, "Subtype").bytes()),
        _ => {
            let file = get(object, "F");
            let names = [get(get(object, "Win"), "F"), get(object, "UF"), get(file, "UF"), get(file, "F"), file];
            text_of(names.into_iter().map(Object::bytes).find(|name| !name.is_empty()).unwrap_or_default())
        }
    }
}
