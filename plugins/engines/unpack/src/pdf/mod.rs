//! PDF: text, links, actions and attached files.

mod font;
mod pages;
mod pictures;

use std::collections::BTreeSet;

use postern_documents::pdf::{document, syntax};
use postern_plugin_sdk::LinkSource;

use self::{
    document::Document,
    syntax::{Object, text_of},
};
use crate::{
    gap::Step,
    haul::Haul,
    text::{
        self,
        markup::{Token, Tokens},
    },
};

pub fn open(bytes: &[u8], haul: &mut Haul) -> Step {
    let document = Document::parse(bytes, haul)?;
    // Actions and files come first, so that long text cannot use up their share of the budget.
    let mut attached = BTreeSet::new();
    let mut waiting: Vec<_> = document.objects.iter().rev().collect();
    while let Some(object) = waiting.pop() {
        match object {
            Object::Array(items) => waiting.extend(items),
            Object::Dictionary(entries, _) => {
                waiting.extend(entries.iter().map(|(_, value)| value));
                haul.attempt(|haul| read_action(&document, object, haul));
                haul.attempt(|haul| read_attachment(&document, object, &mut attached, haul));
                haul.attempt(|haul| read_form(&document, object, haul));
            }
            _ => {}
        }
    }
    let mut fonts = pages::Fonts::new();
    for object in &document.objects {
        match (document.get(object, "Type").bytes(), document.get(object, "Subtype").bytes()) {
            (b"Page", _) | (_, b"Form") => haul.attempt(|haul| pages::read(&document, object, &mut fonts, haul)),
            (_, b"Image") => drop(pictures::read(&document, object, haul)),
            _ => {}
        }
    }
    Ok(())
}

fn read_action(document: &Document, action: &Object, haul: &mut Haul) -> Step {
    let script = document.get(action, "JS");
    if !script.is_null() {
        let script = text_of(&document.content(script, haul)?);
        read_script(&script, haul);
    }
    let target = || file_name(document, document.get(action, "F"));
    match document.get(action, "S").bytes() {
        b"URI" => haul.link(&text_of(document.get(action, "URI").bytes()), "", LinkSource::Document),
        b"SubmitForm" | b"GoToR" | b"GoToE" | b"ImportData" => haul.link(&target(), "", LinkSource::Document),
        b"Launch" => {
            let windows = document.get(action, "Win");
            let [program, arguments] = ["F", "P"].map(|key| file_name(document, document.get(windows, key)));
            haul.active("pdf_launch", &if program.is_empty() { target() } else { format!("{program} {arguments}") });
        }
        _ => {}
    }
    Ok(())
}

/// In overlapping pieces, so that what follows a long harmless start is judged too.
fn read_script(script: &str, haul: &mut Haul) {
    for start in (0..script.len()).step_by(4000) {
        haul.active("pdf_script", &script[script.floor_char_boundary(start)..script.floor_char_boundary(start + 4090)]);
    }
}

fn file_name(document: &Document, file: &Object) -> String {
    let names = [document.get(file, "UF"), document.get(file, "F"), file];
    text_of(names.into_iter().map(Object::bytes).find(|name| !name.is_empty()).unwrap_or_default())
}

/// `attached` holds where the streams already taken start.
fn read_attachment(document: &Document, file: &Object, attached: &mut BTreeSet<usize>, haul: &mut Haul) -> Step {
    for (_, stream) in document.get(file, "EF").entries() {
        let stream = document.resolve(stream);
        if stream.stream().is_some_and(|place| attached.insert(place.start)) {
            let content = document.content(stream, haul)?;
            haul.child(&file_name(document, file), content.as_slice())?;
        }
    }
    Ok(())
}

/// What was typed into fields and notes, and the data and scripts of an XFA form.
fn read_form(document: &Document, object: &Object, haul: &mut Haul) -> Step {
    for (key, sign) in [("V", "T"), ("Contents", "Rect")] {
        if let (Object::String(value), false) = (document.get(object, key), object.get(sign).is_null()) {
            haul.line(&text_of(value));
        }
    }
    for packet in document.get(object, "XFA").items().iter().map(|item| document.resolve(item)) {
        if packet.stream().is_none() {
            continue;
        }
        let (packet, mut is_script) = (document.content(packet, haul)?, false);
        for token in Tokens::new(&text::decode(&packet)) {
            match token {
                Token::Open(tag) => is_script = tag.name == "script",
                Token::Close(_) => is_script = false,
                Token::Text(script) if is_script => read_script(&script, haul),
                Token::Text(text) => haul.line(text.trim()),
            }
        }
    }
    Ok(())
}
