//! Keys and tokens of cloud services, by the prefix that their issuer gives them or the name that they are set under.

use std::{collections::BTreeSet, ops::RangeInclusive, sync::LazyLock};

use aho_corasick::AhoCorasick;

use super::Detector;
use crate::{hits::Hits, mask};

struct Kind {
    name: &'static str,
    markers: &'static [&'static str],
    /// Whether the marker is the key's own start, and not the name of a setting.
    is_prefix: bool,
    /// What it holds beside letters and digits.
    symbols: &'static [u8],
    length: RangeInclusive<usize>,
}

const fn prefixed(
    name: &'static str,
    markers: &'static [&'static str],
    symbols: &'static [u8],
    length: RangeInclusive<usize>,
) -> Kind {
    Kind { name, markers, is_prefix: true, symbols, length }
}

const fn named(name: &'static str, markers: &'static [&'static str], length: RangeInclusive<usize>) -> Kind {
    Kind { name, markers, is_prefix: false, symbols: b"+/", length }
}

static KINDS: [Kind; 12] = [
    prefixed("AWS access key id", &["AKIA"], b"", 16..=16),
    named("AWS secret access key", &["secret_access_key", "secretaccesskey", "secret access key"], 40..=40),
    named("Azure storage key", &["accountkey"], 86..=86),
    named("Azure shared access key", &["sharedaccesskey"], 43..=43),
    prefixed("Google API key", &["AIza"], b"-_", 35..=35),
    prefixed("Google OAuth client secret", &["GOCSPX-"], b"-_", 28..=28),
    prefixed("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], b"_", 36..=255),
    prefixed("GitLab token", &["glpat-"], b"-_", 20..=255),
    prefixed("Slack token", &["xoxb-", "xoxp-", "xapp-"], b"-", 30..=255),
    prefixed("Stripe secret key", &["sk_live_", "rk_live_"], b"", 24..=247),
    prefixed("DigitalOcean token", &["dop_v1_"], b"", 64..=64),
    prefixed("npm token", &["npm_"], b"", 36..=36),
];
/// A signed link names its key's id, and a map's link its browser key. Neither is a secret.
const PUBLIC_PARAMETERS: [&str; 5] = ["Credential=", "AWSAccessKeyId=", "?key=", "&key=", "&amp;key="];
/// Fewer different characters make a placeholder.
const MIN_VARIETY: usize = 8;

fn markers() -> impl Iterator<Item = (&'static str, &'static Kind)> {
    KINDS.iter().flat_map(|kind| kind.markers.iter().map(move |&marker| (marker, kind)))
}

static SEARCHER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    AhoCorasick::builder().ascii_case_insensitive(true).build(markers().map(|(marker, _)| marker)).ok()
});

pub fn prepare() {
    LazyLock::force(&SEARCHER);
}

pub fn find(text: &str, hits: &mut Hits) {
    for found in SEARCHER.iter().flat_map(|searcher| searcher.find_iter(text)) {
        let Some((marker, kind)) = markers().nth(found.pattern().as_usize()) else { continue };
        let (before, from_marker) = text.split_at(found.start());
        let after = &text[found.end()..];
        if !kind.is_prefix {
            let gap = after.bytes().take(8).take_while(|byte| b" \t\r\n\"':=".contains(byte)).count();
            if let Some(key) = kind.body(&after[gap..]) {
                hits.add_masked(Detector::CloudKey, kind.name, key, || mask::key(""));
            }
        } else if from_marker.starts_with(marker)
            && is_key_start(before)
            && let Some(body) = kind.body(after)
        {
            let key = &from_marker[..marker.len() + body.len()];
            hits.add_masked(Detector::CloudKey, kind.name, key, || mask::key(marker));
        }
    }
}

/// Not the middle of a word or of base64.
fn is_key_start(before: &str) -> bool {
    !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '+' || c == '/')
        && !PUBLIC_PARAMETERS.iter().any(|parameter| before.ends_with(parameter))
}

impl Kind {
    fn body<'a>(&self, text: &'a str) -> Option<&'a str> {
        let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || self.symbols.contains(byte);
        let body = &text[..text.bytes().take(self.length.end() + 1).take_while(is_allowed).count()];
        (self.length.contains(&body.len()) && BTreeSet::from_iter(body.bytes()).len() >= MIN_VARIETY).then_some(body)
    }
}
