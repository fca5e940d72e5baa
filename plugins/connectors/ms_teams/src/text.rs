//! A message as plain text: its subject, its body and what its cards say.

use postern_plugin_sdk::{Fields, Value};

const BREAKS: [&str; 12] = ["br", "p", "div", "li", "tr", "td", "th", "h1", "h2", "h3", "pre", "blockquote"];
const CARD_TEXTS: [&str; 6] = ["title", "subtitle", "text", "value", "url", "messagePreview"];

pub fn of(message: &Value) -> String {
    let body = message.text("body/content");
    let body = if message.text("body/contentType") == "html" { from_html(body) } else { body.into() };
    let mut parts = vec![message.text("subject").to_owned(), body];
    for attachment in message.list("attachments") {
        card_texts(&serde_json::from_str(attachment.text("content")).unwrap_or_default(), &mut parts);
    }
    parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn card_texts(card: &Value, texts: &mut Vec<String>) {
    texts.extend(CARD_TEXTS.iter().filter_map(|key| card.optional(key)));
    match card {
        Value::Array(parts) => parts.iter().for_each(|part| card_texts(part, texts)),
        Value::Object(parts) => parts.values().for_each(|part| card_texts(part, texts)),
        _ => {}
    }
}

/// Teams writes this HTML itself, with every attribute in double quotes.
fn from_html(html: &str) -> String {
    let (mut text, mut rest, mut link) = (String::new(), html, None);
    while let Some((before, after)) = rest.split_once('<') {
        let mut is_quoted = false;
        let end = after.find(|character| {
            is_quoted ^= character == '"';
            character == '>' && !is_quoted
        });
        let Some(end) = end else { break };
        let tag = &after[..end];
        text += &unescape(before);
        match tag.split_whitespace().next().unwrap_or_default().to_lowercase().as_str() {
            "a" => link = attribute(tag, "href"),
            "/a" => {
                if let Some(url) = link.take().filter(|url| !text.ends_with(url)) {
                    text += &format!(" ({url})");
                }
            }
            "emoji" => text += &attribute(tag, "alt").unwrap_or_default(),
            name if BREAKS.contains(&name.trim_matches('/')) && !text.ends_with('\n') => text.push('\n'),
            _ => {}
        }
        rest = &after[end + 1..];
    }
    text + &unescape(rest)
}

fn attribute(tag: &str, name: &str) -> Option<String> {
    Some(unescape(tag.split_once(&format!(" {name}=\""))?.1.split('"').next()?))
}

fn unescape(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece.split_once(';').and_then(|(name, rest)| Some((character(name)?, rest)));
        let (character, rest) = known.unwrap_or(('&', piece));
        plain.push(character);
        plain += rest;
    }
    plain
}

fn character(entity: &str) -> Option<char> {
    let code = match entity {
        "amp" => return Some('&'),
        "lt" => return Some('<'),
        "gt" => return Some('>'),
        "quot" => return Some('"'),
        "apos" => return Some('\''),
        "nbsp" | "#160" => return Some(' '),
        _ => entity.strip_prefix('#')?,
    };
    char::from_u32(code.strip_prefix(['x', 'X']).map_or(code.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?)
}
