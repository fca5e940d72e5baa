//! The links that a mail program makes of plain text.

use linkify::{LinkFinder, LinkKind};
use url::Url;

use crate::Found;

pub fn links(text: &str) -> Vec<Found> {
    let found = |link: linkify::Link| {
        let (written, is_in_address) = (link.as_str(), text[..link.start()].ends_with('@'));
        let has_www = written.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("www.")) && !is_in_address;
        let url = if has_www { Url::parse(&format!("http://{written}")) } else { Url::parse(written) };
        Some((link.start()..link.end(), url.ok()?))
    };
    let mut finder = LinkFinder::new();
    let usual: Vec<Found> =
        finder.kinds(&[LinkKind::Url]).url_must_have_scheme(false).links(text).filter_map(found).collect();
    let is_new = |(range, _): &Found| {
        let next = usual.partition_point(|(known, _)| known.end <= range.start);
        usual.get(next).is_none_or(|(known, _)| known.start > range.start)
    };
    let mut all: Vec<_> = with_scheme(text).filter(is_new).chain(usual.iter().cloned()).collect();
    all.sort_by_key(|(range, _)| range.start);
    all
}

/// The library passes over hosts that only a browser makes sense of, such as `http://%66orms.example/`.
fn with_scheme(text: &str) -> impl Iterator<Item = Found> {
    text.split(|c: char| c.is_whitespace() || "<>\"".contains(c)).filter_map(move |word| {
        let lower = word.to_ascii_lowercase();
        let at = [lower.find("http://"), lower.find("https://")].into_iter().flatten().min()?;
        let written = word[at..].trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '\'']);
        let start = written.as_ptr().addr() - text.as_ptr().addr();
        Some((start..start + written.len(), Url::parse(written).ok()?))
    })
}
