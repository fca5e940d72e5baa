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
    LinkFinder::new().kinds(&[LinkKind::Url]).url_must_have_scheme(false).links(text).filter_map(found).collect()
}
