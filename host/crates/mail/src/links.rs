//! The links that a message's reader could follow.

use std::collections::HashSet;

use html5gum::{Token, Tokenizer};
use linkify::{LinkFinder, LinkKind};
use postern_plugin_sdk::{Link, LinkSource};

use crate::Message;

const MAX_TEXT_BYTES: usize = 300;
/// A `<base>` is repeated in every relative link, so a small message could otherwise take any time and memory.
const MAX_BASE_BYTES: usize = 16_000_000;

/// Each distinct one once, the HTML's first, up to `limit`.
pub fn find(message: &Message, limit: usize) -> Found {
    let mut found = Found { links: Vec::new(), is_cut: false, seen: HashSet::new(), limit, base_bytes: 0 };
    for html in &message.html {
        found.in_html(html);
    }
    for text in &message.text {
        found.in_text(text);
    }
    found
}

pub struct Found {
    pub links: Vec<Link>,
    /// Whether a limit has left some out.
    pub is_cut: bool,
    seen: HashSet<String>,
    limit: usize,
    base_bytes: usize,
}

impl Found {
    /// `None` once bases have been repeated too often.
    fn resolve(&mut self, target: String, base: Option<&url::Url>) -> Option<String> {
        let Some(base) = base.filter(|_| !target.starts_with('#') && url::Url::parse(&target).is_err()) else {
            return Some(target);
        };
        if self.base_bytes > MAX_BASE_BYTES {
            self.is_cut = true;
            return None;
        }
        self.base_bytes += base.as_str().len();
        Some(base.join(&target).map_or(target, Into::into))
    }

    fn add(&mut self, url: &str, text: &str, source: LinkSource) {
        let is_local = url.is_empty()
            || url.starts_with('#')
            || ["mailto:", "tel:", "cid:"].iter().any(|scheme| url.starts_with(scheme));
        if is_local || self.seen.contains(url) {
            return;
        }
        self.is_cut |= self.links.len() == self.limit;
        if self.links.len() < self.limit {
            self.seen.insert(url.to_owned());
            let text =
                text[..text.floor_char_boundary(MAX_TEXT_BYTES)].split_whitespace().collect::<Vec<_>>().join(" ");
            self.links.push(Link { url: url.to_owned(), text, source, ..Link::default() });
        }
    }

    fn in_text(&mut self, text: &str) {
        for link in LinkFinder::new().kinds(&[LinkKind::Url]).links(text) {
            self.add(link.as_str(), "", LinkSource::Text);
        }
    }

    fn in_html(&mut self, html: &str) {
        let mut open: Option<(String, String)> = None;
        let mut base: Option<url::Url> = None;
        for Ok(token) in Tokenizer::new(html) {
            let is_anchor_edge = match &token {
                Token::StartTag(tag) => tag.name.as_slice() == b"a",
                Token::EndTag(tag) => tag.name.as_slice() == b"a",
                _ => false,
            };
            if let Some((url, text)) = open.take_if(|_| is_anchor_edge) {
                self.add(&url, &text, LinkSource::Html);
            }
            match (token, &mut open) {
                (Token::StartTag(tag), _) => {
                    let attribute: &[u8] = if tag.name.as_slice() == b"form" { b"action" } else { b"href" };
                    let Some(target) =
                        tag.attributes.get(attribute).map(|value| String::from_utf8_lossy(value).trim().to_owned())
                    else {
                        continue;
                    };
                    let Some(target) = self.resolve(target, base.as_ref()) else { continue };
                    match tag.name.as_slice() {
                        b"a" => open = Some((target, String::new())),
                        b"area" | b"form" => self.add(&target, "", LinkSource::Html),
                        b"base" if base.is_none() => base = target.parse().ok(),
                        _ => {}
                    }
                }
                (Token::String(text), Some((_, shown))) => shown.push_str(&String::from_utf8_lossy(&text)),
                (Token::String(text), None) => self.in_text(&String::from_utf8_lossy(&text)),
                _ => {}
            }
        }
        if let Some((url, text)) = open {
            self.add(&url, &text, LinkSource::Html);
        }
    }
}
