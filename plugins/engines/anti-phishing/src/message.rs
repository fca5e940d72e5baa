//! A message as the checks see it.

use std::{cell::OnceCell, collections::BTreeSet};

use postern_plugin_sdk::{Address, Check, Email, LinkSource, Result};

use crate::{
    attachments::{self, AttachedPage},
    domain::Domain,
    fold,
    html::{self, Page},
    identity::Identity,
    links::{self, Link},
    organisation::Organisation,
    wording::Wording,
};

/// In characters; far more than a mail program shows.
const MAX_DISPLAY_NAME: usize = 500;
const MAX_ADDRESS: usize = 320;
/// In words. A body this short leaves the talking to its attachment.
const COVER_NOTE: usize = 60;
/// A message with this many words and different links has more than one thing to say.
const DIGEST: (usize, usize) = (300, 15);
/// Earlier messages that make a sender familiar.
const FAMILIAR: u32 = 3;
const MAX_MAIN_LINKS: usize = 200;

pub struct Message<'a> {
    pub email: &'a Email,
    pub display_name: &'a str,
    pub sender: &'a str,
    pub sender_domain: Option<Domain>,
    pub reply_domains: Vec<Domain>,
    pub links: Vec<Link>,
    /// What a reader sees of the body.
    pub text: String,
    /// The HTML bodies, without their text and links.
    pub bodies: Vec<Page>,
    pub attached_pages: Vec<AttachedPage<'a>>,
    pub wording: Wording,
    /// Long and full of links, as newsletters are. Among so many, an odd link says little.
    pub is_digest: bool,
    main_links: Vec<usize>,
    identity: OnceCell<Identity>,
}

impl<'a> Message<'a> {
    pub fn read(email: &'a Email) -> Result<Self> {
        let (mut links, mut text, mut bodies) = (Vec::new(), String::new(), Vec::new());
        for body in &email.html {
            let mut page = html::read(&body.read()?);
            links.append(&mut page.links);
            text += &std::mem::take(&mut page.text);
            bodies.push(page);
        }
        let shows_html = !text.trim().is_empty();
        for body in &email.text {
            let body = body.read()?;
            links.extend(links::in_text(&body));
            if !shows_html {
                text += &body;
            }
        }
        links::see_through(&mut links, email);
        let mut attached_pages = attachments::pages(&email.attachments)?;
        links.extend(attached_pages.iter_mut().flat_map(|attached| attached.page.links.drain(..)));
        let unpacked =
            email.links.iter().filter(|link| matches!(link.source, LinkSource::Document | LinkSource::QrCode));
        links.extend(unpacked.filter_map(|link| Some(Link { source: link.source, ..Link::new(&link.url, None)? })));

        let inner: Vec<_> = links.iter().take(MAX_MAIN_LINKS).filter_map(Link::unwrapped).collect();
        links.extend(inner);

        let attached_text = match attached_pages.first() {
            _ if text.split_whitespace().nth(COVER_NOTE).is_some() => String::new(),
            Some(attached) => attached.page.text.clone(),
            None => attachments::text(&email.attachments)?,
        };
        let domain = |address: &Address| Domain::parse(address.domain()?);
        let from = email.from.as_ref();
        let targets: BTreeSet<_> = links.iter().map(|link| link.url.as_str()).collect();
        let is_digest = text.split_whitespace().nth(DIGEST.0).is_some() && targets.len() >= DIGEST.1;
        let mut seen = BTreeSet::new();
        // Without case, which an address in the plain body has lost.
        let is_main = |&at: &usize| !links[at].is_small_print() && seen.insert(links[at].shown().to_ascii_lowercase());
        let main_links = (0..links.len()).filter(is_main).take(MAX_MAIN_LINKS).collect();
        Ok(Self {
            is_digest,
            main_links,
            identity: OnceCell::new(),
            email,
            display_name: from.map_or("", |from| fold::clip(from.name.trim(), MAX_DISPLAY_NAME)),
            sender: from.map_or("", |from| fold::clip(&from.address, MAX_ADDRESS)),
            sender_domain: from.and_then(domain),
            reply_domains: email.reply_to.iter().filter_map(domain).collect(),
            wording: Wording::read(&email.subject, &text, &attached_text),
            links,
            text,
            bodies,
            attached_pages,
        })
    }

    /// Each address once, without the small print.
    pub fn main_links(&self) -> impl Iterator<Item = &Link> {
        self.main_links.iter().map(|&at| &self.links[at])
    }

    pub fn identity(&self, organisation: &Organisation) -> &Identity {
        self.identity.get_or_init(|| Identity::of(self, organisation))
    }

    /// By its `From`, which is only a claim.
    pub fn is_from_inside(&self, organisation: &Organisation) -> bool {
        self.sender_domain.as_ref().is_some_and(|domain| organisation.tenant.owns(domain))
    }

    /// From a brand's own systems, as opposed to a mailbox that the brand hands out.
    pub fn is_from_brand(&self, organisation: &Organisation) -> bool {
        let owner = self.sender_domain.as_ref().and_then(|domain| organisation.owner_of(domain));
        owner.is_some_and(|owner| !owner.is_tenant) && !self.is_from_free_mailbox()
    }

    /// From a brand, a well-known service or a government.
    pub fn is_from_institution(&self, organisation: &Organisation) -> bool {
        self.is_from_brand(organisation) || self.sender_domain.as_ref().is_some_and(Domain::is_established)
    }

    pub fn is_authenticated(&self) -> bool {
        self.email.authentication.as_ref().is_some_and(|checks| checks.is_authenticated || checks.dmarc == Check::Pass)
    }

    pub fn is_reply(&self) -> bool {
        ["In-Reply-To", "References", "Thread-Index"].iter().any(|name| self.header(name).is_some())
    }

    pub fn is_from_free_mailbox(&self) -> bool {
        self.sender_domain.as_ref().is_some_and(Domain::is_mailbox_provider)
    }

    /// From an address that has written before, and not known to be forged.
    pub fn is_familiar(&self) -> bool {
        self.email.history.as_ref().is_some_and(|history| history.from_address >= FAMILIAR)
            && self.email.authentication.as_ref().is_none_or(|checks| checks.dmarc != Check::Fail)
    }

    /// Posted to a discussion list, by its own account.
    pub fn is_from_list(&self) -> bool {
        ["List-Post", "Mailing-List", "X-BeenThere", "X-Mailing-List"].iter().any(|name| self.header(name).is_some())
            || self.header("Sender").is_some_and(|sender| sender.trim_start().starts_with("owner-"))
    }

    /// Sent to many subscribers, by its own account.
    pub fn is_bulk(&self) -> bool {
        self.header("List-Unsubscribe").or(self.header("List-Id")).is_some()
            || self.header("Precedence").is_some_and(|kind| matches!(kind.trim(), "bulk" | "list"))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let header = self.email.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(&header.value)
    }
}
