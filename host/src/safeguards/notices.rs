//! What the reader is told at the top of an altered message, in text and in HTML.

use super::{BannerKind, CleanedFile};
use crate::{
    mailer::{escape, inert},
    tenants::Brand,
};

const MAX_NAMED: usize = 5;
/// Each property is forced, since the message's own styles would otherwise hide the notice.
const SHOWN: &str =
    "visibility:visible!important;opacity:1!important;font:14px/1.4 Arial,sans-serif!important;color:#1f2937!important";

pub struct Notice {
    brand: String,
    text: String,
    is_warning: bool,
    /// Its label and its URL.
    link: Option<(&'static str, String)>,
}

fn list<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let names: Vec<_> = names.map(|name| format!("“{}”", inert(name))).collect();
    match names.split_at_checked(MAX_NAMED) {
        Some((named, rest)) if !rest.is_empty() => format!("{} and {} more", named.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

impl Notice {
    pub fn banner(brand: &Brand, kind: BannerKind) -> Self {
        let text = brand.banners.get(&kind).map_or(kind.usual_text(), String::as_str).to_owned();
        Self { brand: brand.name.clone(), text, is_warning: kind != BannerKind::FirstTimeSender, link: None }
    }

    pub fn locked(brand: &Brand, names: &[String], url: String) -> Self {
        let text = format!("Held back until it can be checked, because it has a password: {}.", list(names.iter()));
        Self { brand: brand.name.clone(), text, is_warning: false, link: Some(("Give the password", url)) }
    }

    pub fn cleaned(brand: &Brand, files: &[CleanedFile], url: String) -> Self {
        let sentence = |is_withheld, start: &str| {
            let names = list(files.iter().filter(|file| file.is_withheld == is_withheld).map(|file| &file.name));
            (!names.is_empty()).then(|| format!("{start} {names}."))
        };
        let sentences = [
            sentence(false, "Macros or other active content were removed from"),
            sentence(true, "Held back because it could not be made safe:"),
        ];
        let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Self { brand: brand.name.clone(), text, is_warning: false, link: Some(("Ask for the original", url)) }
    }

    fn html(&self) -> String {
        let (fill, edge) = if self.is_warning { ("#fef3c7", "#d97706") } else { ("#e8f0fe", "#2563eb") };
        let link = self.link.as_ref().map(|(label, url)| {
            format!(
                " <a href=\"{}\" style=\"display:inline!important;{SHOWN};text-decoration:underline\">{label}</a>",
                escape(url)
            )
        });
        format!(
            "<div style=\"display:block!important;{SHOWN};background:{fill}!important;border-left:4px solid {edge};\
             height:auto!important;padding:8px 12px;margin:0 0 12px\">{}: {}{}</div>\r\n",
            escape(&self.brand),
            escape(&self.text),
            link.unwrap_or_default()
        )
    }
}

pub fn as_text(notices: &[Notice]) -> String {
    let paragraph = |notice: &Notice| {
        let link = notice.link.as_ref().map(|(label, url)| format!("{label}: {url}\r\n"));
        format!("[{}] {}\r\n{}\r\n", notice.brand, notice.text, link.unwrap_or_default())
    };
    notices.iter().map(paragraph).collect()
}

/// Before everything but the doctype. A place further in could be one that the sender has made a comment.
pub fn put_in_html(page: &mut String, notices: &[Notice]) {
    let has_doctype = page.trim_start().get(..9).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype"));
    let at = page.find('>').filter(|_| has_doctype).map_or(0, |end| end + 1);
    page.insert_str(at, &notices.iter().map(Notice::html).collect::<String>());
}
