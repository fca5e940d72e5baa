//! The links of an HTML body, read as a browser reads them.

use std::ops::Range;

use html5gum::{
    Span, Tokenizer,
    emitters::callback::{CallbackEmitter, CallbackEvent},
};
use url::Url;

use crate::{Found, text};

/// Their text is no link, even where it looks like one.
const WITHOUT_BARE_LINKS: [&[u8]; 5] = [b"a", b"style", b"script", b"title", b"textarea"];

#[derive(Default)]
struct Reader {
    /// Each as it is meant, with where it is written.
    targets: Vec<(Range<usize>, String)>,
    bare: Vec<Found>,
    base: Option<Url>,
}

/// In the order of the text.
pub fn links(html: &str) -> Vec<Found> {
    let mut reader = Reader::default();
    reader.read(html, 0..html.len(), false);
    let Reader { targets, mut bare, base } = reader;
    for (range, target) in targets.into_iter().filter(|(_, target)| !target.trim_start().starts_with('#')) {
        // Mail programs read `//host/path` as a web address.
        let fallback =
            || Url::parse(&format!("https:{}", target.trim())).ok().filter(|_| target.trim().starts_with("//"));
        bare.extend(
            Url::options().base_url(base.as_ref()).parse(&target).ok().or_else(fallback).map(|url| (range, url)),
        );
    }
    bare.sort_by_key(|(range, _)| range.start);
    bare
}

impl Reader {
    fn read(&mut self, html: &str, part: Range<usize>, is_comment: bool) {
        let (mut tag, mut href_end, mut inside, mut comments) = (Vec::new(), None, None, Vec::new());
        let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| {
            let span = part.start + span.start..part.start + span.end;
            match event {
                CallbackEvent::OpenStartTag { name } => {
                    tag = name.to_vec();
                    inside = inside.or(WITHOUT_BARE_LINKS.into_iter().find(|closed| *closed == name));
                }
                CallbackEvent::EndTag { name } => inside = inside.filter(|open| *open != name),
                CallbackEvent::AttributeName { name } => {
                    href_end = (name == b"href").then_some(span.start + name.len())
                }
                CallbackEvent::AttributeValue { value } => {
                    if let Some(range) = href_end.take().and_then(|name_end| value_after(html, name_end)) {
                        self.add_target(&tag, range, String::from_utf8_lossy(value).into_owned());
                    }
                }
                CallbackEvent::String { .. } if inside.is_none() => self.add_bare(html, span),
                // Outlook shows what a conditional comment holds.
                CallbackEvent::Comment { value } if !is_comment && value.starts_with(b"[if") => comments.push(span),
                _ => {}
            }
            None::<()>
        });
        emitter.naively_switch_states(true);
        Tokenizer::new_with_emitter(&html[part.clone()], emitter).for_each(drop);
        for comment in comments {
            if let Some(start) = html.get(comment.clone()).and_then(|written| written.find("[if")) {
                self.read(html, comment.start + start..comment.end, true);
            }
        }
    }

    fn add_target(&mut self, tag: &[u8], range: Range<usize>, target: String) {
        match tag {
            b"base" if self.base.is_none() => self.base = Url::parse(&target).ok(),
            b"a" | b"area" | [b'v', b':', ..] => self.targets.push((range, target)),
            _ => {}
        }
    }

    fn add_bare(&mut self, html: &str, span: Range<usize>) {
        for (range, url) in text::links(html.get(span.clone()).unwrap_or_default()) {
            let written = &html[span.start + range.start..span.start + range.end];
            let length = ["&nbsp", "&lt", "&gt", "&quot"]
                .iter()
                .filter_map(|end| written.find(end))
                .min()
                .unwrap_or(written.len());
            let meant = url.as_str().strip_suffix(&written[length..]).unwrap_or(url.as_str()).replace("&amp;", "&");
            let start = span.start + range.start;
            self.bare.extend(Url::parse(&meant).ok().map(|url| (start..start + length, url)));
        }
    }
}

/// Where the value is written that follows an attribute's name, without its quotes.
fn value_after(html: &str, name_end: usize) -> Option<Range<usize>> {
    let rest = html.get(name_end..)?.trim_ascii_start().strip_prefix('=')?.trim_ascii_start();
    let start = html.len() - rest.len();
    match rest.chars().next()? {
        quote @ ('"' | '\'') => Some(start + 1..start + 1 + rest[1..].find(quote)?),
        _ => Some(start..start + rest.find(|c: char| c.is_ascii_whitespace() || c == '>')?),
    }
}
