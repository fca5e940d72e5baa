//! Whether one exception fits one entity, and how specifically. Scans and previews both ask here.

use postern_mail::{File, Hashes, Message};
use postern_plugin_sdk::{Authentication, Link};
use postern_registry::{ExceptionList, ValueKind};
use postern_store::fold;

use super::{Exception, LinkVariant, Rule, value};
use crate::{
    address,
    plugins::trust,
    scan::Facts,
    sender::{history::domain_of, is_within},
};

/// The greater wins.
pub type Specificity = usize;

const HASH: Specificity = 1000;
const EXACT: Specificity = 300;
const DOMAIN: Specificity = 100;
const FILE_TYPE: Specificity = 20;
pub const ONLY_FILE_TYPE: Specificity = 10;

#[derive(Default)]
pub struct EmailFacts {
    pub sender: String,
    pub recipients: Vec<String>,
    /// Case-folded.
    pub subject: String,
    pub authentication: Authentication,
    pub urls: Vec<String>,
}

impl EmailFacts {
    pub fn new(message: &Message, authentication: Option<Authentication>, links: &[Link]) -> Self {
        let recipients =
            [&message.to, &message.cc, &message.bcc].into_iter().flatten().filter(|to| !to.address.is_empty());
        Self {
            sender: message.from.as_ref().map(|from| address::canonical(&from.address)).unwrap_or_default(),
            recipients: recipients.map(|to| address::canonical(&to.address)).collect(),
            subject: fold(&message.subject),
            authentication: authentication.unwrap_or_default(),
            urls: links.iter().map(|link| link.url.clone()).collect(),
        }
    }
}

pub struct FileFacts {
    pub hashes: Vec<String>,
    pub name: String,
    /// Its type by its content.
    pub kind: Option<String>,
    pub has_links: bool,
}

impl FileFacts {
    pub fn new(file: &File, facts: &Facts) -> Self {
        let hashes = vec![file.hashes.md5.clone(), file.hashes.sha256.clone()];
        Self { hashes, name: file.name.clone(), kind: facts.kind.clone(), has_links: !facts.links.is_empty() }
    }

    /// To block, the name or the content is enough. To allow, the content must agree, so renaming gains nothing.
    fn is_of_type(&self, exception: &Exception, is_strict: bool) -> bool {
        let wanted = Some(&exception.value);
        let by_name = self.name.contains('.') && value::file_type(&self.name).as_ref() == wanted;
        // Plain text can be of many types, and there only the name tells.
        let kind = self.kind.as_deref().filter(|kind| !["", "txt"].contains(kind)).and_then(value::file_type);
        let is_type = if is_strict {
            by_name && (kind.is_none() || kind.as_ref() == wanted)
        } else {
            by_name || kind.as_ref() == wanted
        };
        is_type && exception.payload.variant.is_none_or(|variant| (variant == LinkVariant::WithLink) == self.has_links)
    }
}

pub struct Candidate<'a> {
    /// The email itself, or the one that carried the file.
    pub email: Option<&'a EmailFacts>,
    pub file: Option<FileFacts>,
    /// The files that it is inside. Allowing an archive's hash allows what is in it.
    pub containers: &'a [Hashes],
}

/// A URL, parsed once for many exceptions.
pub struct Target {
    url: Option<String>,
    host: Option<String>,
}

impl Target {
    pub fn new(url: &str) -> Self {
        Self { url: value::url(url), host: value::host_of(url) }
    }

    fn fits(&self, wanted: &str, as_domain: bool) -> Option<Specificity> {
        if as_domain {
            by_domain(self.host.as_ref()?, wanted)
        } else {
            (self.url.as_deref() == Some(wanted)).then_some(EXACT)
        }
    }
}

impl Exception {
    pub(super) fn allows(&self) -> bool {
        *self.list == ExceptionList::Allow
    }

    /// For the kinds that concern a whole entity. An only-file-type entry fits the files that it lets through.
    pub(super) fn fits(&self, kind: ValueKind, candidate: &Candidate) -> Option<Specificity> {
        let (email, file) = (candidate.email, candidate.file.as_ref());
        match kind {
            ValueKind::Hash => {
                let outer = candidate
                    .containers
                    .iter()
                    .filter(|_| self.allows())
                    .flat_map(|hashes| [&hashes.md5, &hashes.sha256]);
                let is_own = file.is_some_and(|file| file.hashes.contains(&self.value));
                is_own.then_some(HASH).or_else(|| outer.into_iter().any(|hash| *hash == self.value).then_some(HASH - 1))
            }
            ValueKind::FileType => {
                file?.is_of_type(self, self.allows()).then_some(FILE_TYPE + usize::from(self.payload.variant.is_some()))
            }
            ValueKind::OnlyFileType => file?.is_of_type(self, true).then_some(ONLY_FILE_TYPE),
            ValueKind::Sender => by_address(&email?.sender, &self.value),
            ValueKind::Recipient => {
                email?.recipients.iter().filter_map(|recipient| by_address(recipient, &self.value)).max()
            }
            ValueKind::Rule => self.fits_rule(self.payload.rule.as_ref()?, email?),
            ValueKind::MacroHash | ValueKind::Text | ValueKind::Url | ValueKind::Domain => None,
            ValueKind::Network | ValueKind::Country | ValueKind::User => None,
        }
    }

    pub(super) fn fits_url(&self, kind: ValueKind, target: &Target) -> Option<Specificity> {
        matches!(kind, ValueKind::Url | ValueKind::Domain)
            .then(|| target.fits(&self.value, kind == ValueKind::Domain))?
    }

    pub(super) fn fits_text(&self, kind: ValueKind, subject: &str) -> bool {
        let plain = |text: &str| fold(text).replace(|c: char| c.is_whitespace() || c == '-', "");
        matches!(kind, ValueKind::MacroHash | ValueKind::Text) && plain(&self.value) == plain(subject)
    }

    fn fits_rule(&self, rule: &Rule, email: &EmailFacts) -> Option<Specificity> {
        let field = |wanted: &Option<String>, fits: &dyn Fn(&str) -> Option<Specificity>| {
            wanted.as_deref().map_or(Some(0), fits)
        };
        let by_recipients = |wanted: &str| {
            let each = email.recipients.iter().map(|recipient| by_address(recipient, wanted));
            if self.allows() { each.min().flatten() } else { each.max().flatten() }
        };
        let client =
            email.authentication.client_ip.as_deref().and_then(|address| address.parse::<std::net::IpAddr>().ok());
        Some(
            field(&rule.sender, &|wanted| by_address(&email.sender, wanted))?
                + field(&rule.domain, &|wanted| by_domain(domain_of(&email.sender), wanted))?
                + field(&rule.ip, &|wanted| trust::network(wanted)?.contains(&client?).then_some(DOMAIN))?
                + field(&rule.recipient, &by_recipients)?
                + field(&rule.subject, &|wanted| email.subject.contains(wanted).then_some(DOMAIN / 2))?
                + field(&rule.link, &|wanted| {
                    email.urls.iter().find_map(|url| Target::new(url).fits(wanted, !wanted.contains(['/', '?', ':'])))
                })?,
        )
    }
}

pub fn by_address(address: &str, wanted: &str) -> Option<Specificity> {
    if wanted.contains('@') { (address == wanted).then_some(EXACT) } else { by_domain(domain_of(address), wanted) }
}

/// A subdomain is more specific than its parent.
fn by_domain(host: &str, wanted: &str) -> Option<Specificity> {
    is_within(host, wanted).then(|| DOMAIN + wanted.matches('.').count())
}
