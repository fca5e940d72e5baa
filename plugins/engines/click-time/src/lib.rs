//! The click-time engine: finds the links in an email's bodies that the host is to lead through the portal.

mod exempt;
mod html;
mod text;

use std::{collections::BTreeSet, ops::Range};

use postern_plugin_sdk::{Engine, Finding, LinkSpan, Result, ScanInput, ScanOutput, Severity};
use url::Url;

use crate::exempt::Exemptions;

/// Where a link is written, and where it leads.
type Found = (Range<usize>, Url);

struct ClickTime;

impl Engine for ClickTime {
    fn scan(input: ScanInput) -> Result<ScanOutput> {
        let (email, exemptions) = (input.email()?, Exemptions::new(&input.settings.list("never_rewrite")));
        let (mut link_spans, mut left) = (Vec::new(), BTreeSet::new());
        for (is_html, bodies) in [(false, &email.text), (true, &email.html)] {
            for (body, content) in bodies.iter().enumerate() {
                let content = content.read()?;
                for (Range { start, end }, url) in if is_html { html::links(&content) } else { text::links(&content) } {
                    if !matches!(url.scheme(), "http" | "https") {
                        continue;
                    }
                    if exemptions.cover(&url) {
                        left.insert(url);
                    } else {
                        link_spans.push(LinkSpan { is_html, body, start, end, url: url.into() });
                    }
                }
            }
        }
        let replaced = link_spans.iter().map(|span| &span.url).collect::<BTreeSet<_>>().len();
        let result = match (replaced, left.len()) {
            (0, 1) => "no_link_replaced",
            (0, _) => "no_links_replaced",
            (1, _) => "link_replaced",
            _ => "links_replaced",
        };
        let counted = [
            ("links_rewritten", replaced, "Links that are judged again at each click"),
            ("links_exempt", left.len(), "Links on the never-rewrite list"),
        ];
        let finding =
            |(code, count, what)| Finding::new(code, Severity::Info, format!("{what}: {count}.")).with("count", count);
        let findings = counted.into_iter().filter(|(_, count, _)| *count > 0).map(finding).collect();
        Ok(ScanOutput { link_spans, ..ScanOutput::new(result, findings) })
    }
}

postern_plugin_sdk::export!(engine: ClickTime);
