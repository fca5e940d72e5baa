//! The web links of a message.

use std::collections::BTreeMap;

use postern_plugin_sdk::{Email, LinkSource};
use url::Url;

use crate::{domain::Domain, fold, lists::TRACKER_WORDS};

/// In bytes. Enough of a link's text to tell whether it reads as an address.
const MAX_TEXT: usize = 512;
const PROGRAM_ENDINGS: [&str; 11] = ["apk", "bat", "cmd", "exe", "hta", "iso", "js", "lnk", "msi", "scr", "vbs"];
const DOCUMENT_ENDINGS: [&str; 8] = [".doc", ".docx", ".pdf", ".pptx", ".wav", ".xls", ".xlsx", ".zip"];

pub struct Link {
    pub url: Url,
    /// `None` when the host is an IP address or a single label.
    pub domain: Option<Domain>,
    /// What the reader sees; empty for an image, a form or a bare address.
    pub text: String,
    pub source: LinkSource,
}

impl Link {
    pub fn new(href: &str, base: Option<&Url>) -> Option<Self> {
        let url = Url::options().base_url(base).parse(href).ok()?;
        let domain = url.domain().and_then(Domain::from_ascii);
        matches!(url.scheme(), "http" | "https").then(|| Self {
            url,
            domain,
            text: String::new(),
            source: LinkSource::Text,
        })
    }

    pub fn leads_to_ip_address(&self) -> bool {
        self.url.domain().is_none()
    }

    /// Its registrable domain, or else its host.
    pub fn site(&self) -> &str {
        fold::clip(self.domain.as_ref().map(Domain::registrable).or(self.url.host_str()).unwrap_or_default(), MAX_TEXT)
    }

    pub fn shown(&self) -> &str {
        fold::clip(self.url.as_str(), MAX_TEXT)
    }

    /// A known click counter, or an address shaped like one: `click.mailer.example/…`, `url12.shop.example/ls/click`.
    pub fn is_tracked(&self) -> bool {
        let Some(domain) = &self.domain else { return false };
        let host_word = domain.subdomains().split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        let path_word = self.url.path().split('/').nth(1).unwrap_or_default();
        domain.is_redirector()
            || TRACKER_WORDS.contains(host_word)
            || path_word.len() > 1 && TRACKER_WORDS.contains(path_word)
    }

    /// One of the links at the foot of a message, which no one is being lured to.
    pub fn is_small_print(&self) -> bool {
        let text = format!("{} {}", self.text, self.url.path()).to_lowercase();
        ["unsub", "opt-out", "optout", "preferences", "privacy"].iter().any(|word| text.contains(word))
    }

    pub fn leads_to_program(&self) -> bool {
        let ending = self.url.path().rsplit_once('.').map_or("", |(_, ending)| ending);
        // With a query, it is a program that the server runs.
        self.url.query().is_none() && PROGRAM_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
    }

    pub fn reads_as_file(&self) -> bool {
        let text = self.text.to_ascii_lowercase();
        !text.contains('/') && text.split(' ').any(|word| DOCUMENT_ENDINGS.iter().any(|ending| word.ends_with(ending)))
    }

    /// Words that stand in for the address, as on a button.
    pub fn is_labelled(&self) -> bool {
        let text = self.text.trim();
        !text.is_empty() && (text.contains(' ') || !text.contains('.'))
    }

    pub fn is_form(&self) -> bool {
        self.domain.as_ref().is_some_and(|domain| {
            domain.is_form_host() || domain.as_str() == "docs.google.com" && self.url.path().starts_with("/forms")
        })
    }

    /// The address that a mail filter or a click counter was told to pass the reader on to.
    pub fn unwrapped(&self) -> Option<Self> {
        self.domain.as_ref().filter(|domain| domain.is_redirector())?;
        let in_path = || Self::new(self.url.path().split("__").nth(1)?, None);
        let inner = self.url.query_pairs().find_map(|(_, value)| Self::new(&value, None)).or_else(in_path)?;
        Some(Self { text: self.text.clone(), source: self.source, ..inner })
    }

    pub fn push_text(&mut self, text: &str) {
        for c in text.chars().filter(|&c| !fold::is_invisible(c)) {
            if self.text.len() >= MAX_TEXT {
                break;
            } else if !c.is_whitespace() {
                self.text.push(c);
            } else if !self.text.is_empty() && !self.text.ends_with(' ') {
                self.text.push(' ');
            }
        }
    }
}

/// Puts its destination in the place of each link that the portal has rewritten in an earlier message.
pub fn see_through(links: &mut [Link], email: &Email) {
    // Without case, which an address in the plain body has lost.
    let rewritten =
        email.links.iter().filter_map(|link| Some((link.written_as.as_ref()?.to_ascii_lowercase(), &link.url)));
    let destinations: BTreeMap<_, _> = rewritten.collect();
    for link in links.iter_mut().filter(|_| !destinations.is_empty()) {
        if let Some(inner) =
            destinations.get(&link.url.as_str().to_ascii_lowercase()).and_then(|url| Link::new(url, None))
        {
            (link.url, link.domain) = (inner.url, inner.domain);
        }
    }
}

/// What mail programs turn into links.
pub fn in_text(text: &str) -> impl Iterator<Item = Link> {
    let may_be_link = |word: &&str| (word.starts_with(['w', 'W']) || fold::has(word, "://")) && word.contains('.');
    text.split(|c: char| c.is_whitespace() || matches!(c, '<' | '>' | '"' | '\'' | '(' | ')' | '[' | ']'))
        .filter(may_be_link)
        .filter_map(|word| {
            let word = word.trim_end_matches(['.', ',', ';', ':', '!', '?', '*']).to_ascii_lowercase();
            match [word.find("http://"), word.find("https://")].into_iter().flatten().min() {
                Some(start) => Link::new(&word[start..], None),
                None if word.starts_with("www.") => Link::new(&format!("http://{word}"), None),
                None => None,
            }
        })
}
