//! One small branded page. Everything that is put in it is escaped here.

use axum::{
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};

use crate::{access::secrets, mailer::escape, tenants::Brand};

const STYLE: &str = include_str!("page.css");

#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Warning,
    Danger,
}

pub struct Page {
    brand: Brand,
    status: StatusCode,
    tone: Tone,
    title: &'static str,
    body: String,
}

impl Page {
    pub fn new(brand: &Brand, tone: Tone, title: &'static str) -> Self {
        Self { brand: brand.clone(), status: StatusCode::OK, tone, title, body: String::new() }
    }

    pub fn invalid_link(brand: &Brand) -> Self {
        Self::new(brand, Tone::Danger, "This link is not valid").status(StatusCode::FORBIDDEN).paragraph(
            "It has been changed or cut short since it was delivered, or your organisation has withdrawn it. Open it again from the original message, or ask its sender.",
        )
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    fn with(mut self, html: &str) -> Self {
        self.body.push_str(html);
        self
    }

    pub fn paragraph(self, text: &str) -> Self {
        self.with(&format!("<p>{}</p>", escape(text)))
    }

    pub fn alert(self, text: &str) -> Self {
        self.with(&format!("<p role=\"alert\">{}</p>", escape(text)))
    }

    /// A stranger's words, such as a link or a file's name.
    pub fn quote(self, text: &str) -> Self {
        self.with(&format!("<p class=\"quoted\"><bdi>{}</bdi></p>", escape(&text.replace(is_reordering, ""))))
    }

    pub fn button(self, label: &str) -> Self {
        self.form(&[], label)
    }

    /// With a field named `password` for each of these files.
    pub fn form(self, locked_files: &[String], label: &str) -> Self {
        let field = |name: &String| {
            let input = "<input type=\"password\" name=\"password\" autocomplete=\"off\" maxlength=\"128\">";
            format!("<label>Password of <bdi>{}</bdi>{input}</label>", escape(&name.replace(is_reordering, "")))
        };
        let fields: String = locked_files.iter().map(field).collect();
        self.with(&format!("<form method=\"post\">{fields}<button>{}</button></form>", escape(label)))
    }
}

/// Such a character can make `exe.pdf` of `fdp.exe`.
fn is_reordering(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        let (nonce, title, brand) = (secrets::generate(), self.title, escape(&self.brand.name));
        let (accent, icon) = (self.brand.readable_accent(), self.brand.logo_url.as_deref());
        let logo = icon.map(|url| format!("<img src=\"{url}\" alt=\"\">")).unwrap_or_default();
        let icon = icon.unwrap_or("data:,");
        let tone = match self.tone {
            Tone::Plain => "plain",
            Tone::Warning => "warning",
            Tone::Danger => "danger",
        };
        let html = format!(
            "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
             <meta name=\"robots\" content=\"noindex\"><title>{title} · {brand}</title><link rel=\"icon\" href=\"{icon}\">\
             <style nonce=\"{nonce}\">:root{{--accent:{accent}}}{STYLE}</style>\
             <header>{logo}{brand}</header><main class=\"{tone}\"><h1>{title}</h1>{}</main></html>",
            self.body
        );
        // Without `form-action`, which a browser would also apply to where "Continue" redirects.
        let policy = format!(
            "default-src 'none'; style-src 'nonce-{nonce}'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
        );
        (self.status, [(header::CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response()
    }
}
