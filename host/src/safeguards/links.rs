//! Links that lead through the portal. Each is signed with its destination, so it can lead nowhere else.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use postern_mail::Message;
use postern_plugin_sdk::{Link, LinkSpan};
use postern_registry::Alters;
use postern_store::TenantDb;
use url::Url;

use super::{Altering, tickets::Ticket};
use crate::{scan::Status, settings, tenants::TenantContext};

pub const PATH: &str = "/click/";
/// Hosts stay readable, and nothing is left that means anything in HTML.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// Where one of this tenant's own links leads.
fn destination(base_url: &str, tenant: &TenantContext, link: &str) -> Option<String> {
    let (base, rest) = link.split_once(PATH)?;
    let is_own = base == base_url || tenant.config.brand.urls(base_url).any(|own| own == base);
    let (token, query) = rest.split_once('?').filter(|_| is_own)?;
    let (_, url) = url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "u")?;
    tenant.link_keys.have_signed(&Ticket::read(token)?, &url).then(|| url.into_owned())
}

/// A reply quotes rewritten links, and engines are to judge where those lead.
pub async fn see_through(db: &TenantDb, tenant: &TenantContext, links: &mut [Link]) {
    if links.iter().any(|link| link.url.contains(PATH))
        && let Ok(base_url) = settings::base_url(&db.deployment()).await
    {
        for link in links {
            if let Some(url) = destination(&base_url, tenant, &link.url) {
                link.written_as = Some(std::mem::replace(&mut link.url, url));
            }
        }
    }
}

impl Altering<'_> {
    pub(super) async fn rewrite_links(&mut self, message: &Message, texts: &mut [String], pages: &mut [String]) {
        let Some(tool) = self.tool(Alters::Links) else {
            self.done.alteration_note = Some("Its links were not rewritten: no enabled app does that.".into());
            return;
        };
        let said = tool.about_email(message, Vec::new()).await;
        match said.result {
            Some(result) if result.status == Status::Finished => {
                self.done.link_replacement.clone_from(&result.raw_result);
                self.results.push((result.tool.clone(), result));
            }
            other => {
                self.has_missed_links = other.is_some();
                self.done.alteration_note = other.and_then(|result| result.reason);
            }
        }
        for (is_html, bodies) in [(false, texts), (true, pages)] {
            for (index, body) in bodies.iter_mut().enumerate() {
                *body = self.with_own_links(
                    body,
                    said.link_spans.iter().filter(|span| (span.is_html, span.body) == (is_html, index)),
                );
            }
        }
    }

    /// A span that is out of order, or that leads to no web page, is passed over.
    fn with_own_links<'s>(&self, body: &str, spans: impl Iterator<Item = &'s LinkSpan>) -> String {
        let (mut written, mut done) = (String::with_capacity(body.len()), 0);
        for span in spans.filter(|span| body.get(span.start..span.end).is_some()) {
            if let Some((before, link)) = body.get(done..span.start).zip(self.own_link(&span.url)) {
                written.extend([before, &link]);
                done = span.end;
            }
        }
        written + &body[done..]
    }

    /// A link of ours that comes again is not wrapped twice, but made out to its new reader.
    fn own_link(&self, link: &str) -> Option<String> {
        let url = destination(&self.base_url, self.tenant, link).unwrap_or_else(|| link.to_owned());
        let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let mut encoded = utf8_percent_encode(url.as_str(), ESCAPED).to_string();
        // A mail program would take such an ending for the sentence's.
        if let Some(last) = encoded.chars().last().filter(char::is_ascii_punctuation) {
            encoded = format!("{}%{:02X}", &encoded[..encoded.len() - 1], last as u8);
        }
        Some(format!(
            "{}{PATH}{}?u={encoded}",
            self.tenant.config.brand.url(&self.base_url),
            self.tenant.link_keys.sign(self.tenant.id, self.id, url.as_str())
        ))
    }
}
