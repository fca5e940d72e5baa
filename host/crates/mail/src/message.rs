//! One message, parsed once.
//!
//! `mail-parser` reads the header fields, but the tree is walked here: its own walk has no depth limit, converts
//! text attachments before they can be hashed, and gives up on base64 that clients still open.

use std::{cell::LazyCell, ops::Range};

use bytes::Bytes;
use mail_parser::HeaderName;
use postern_plugin_sdk::{Address, Header};

use crate::{
    File, charset,
    headers::{self, Headers},
    mime,
};

const CHARSET_SEARCH_BYTES: usize = 256 * 1024;
const SIGNED_TYPES: [&str; 3] = ["multipart/signed", "application/pkcs7-mime", "application/x-pkcs7-mime"];

#[derive(Debug, Clone, Copy)]
pub struct MimeLimits {
    pub depth: usize,
    pub parts: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encryption {
    Smime,
    Pgp,
    /// Microsoft's rights-managed mail.
    Provider,
}

/// One `Received` line, with its names in lower case.
#[derive(Debug, Clone, Default)]
pub struct Hop {
    pub by: String,
    pub helo: String,
    pub from_ip: Option<std::net::IpAddr>,
}

/// A part of the message itself that has no parts of its own. An attached message is one.
#[derive(Debug, Clone)]
pub struct Part {
    /// Where its header block and its body lie in the raw message.
    pub(crate) header: Range<usize>,
    pub(crate) body: Range<usize>,
    /// Parameters of its type that say how its text is shown.
    pub(crate) flow: String,
    /// Its index among the message's `text` or `html`.
    pub text: Option<usize>,
    pub html: Option<usize>,
    /// Its own index among the attachments, followed by those of the files attached to it.
    pub files: Range<usize>,
}

#[derive(Debug, Clone, Default)]
pub struct Message {
    pub raw: Bytes,
    pub headers: Vec<Header>,
    pub subject: String,
    pub from: Option<Address>,
    pub to: Vec<Address>,
    pub cc: Vec<Address>,
    pub bcc: Vec<Address>,
    pub reply_to: Vec<Address>,
    /// Without its angle brackets.
    pub message_id: Option<String>,
    /// The messages that it answers, oldest first.
    pub references: Vec<String>,
    /// The `Date` field, in seconds since 1970.
    pub sent_at: Option<i64>,
    /// The time of the last hop, in seconds since 1970.
    pub received_at: Option<i64>,
    /// The last hop first.
    pub hops: Vec<Hop>,
    pub text: Vec<String>,
    pub html: Vec<String>,
    /// Also inline images, attached messages, and those messages' own attachments.
    pub attachments: Vec<File>,
    pub parts: Vec<Part>,
    pub encryption: Option<Encryption>,
    /// With S/MIME or PGP, so that any change would show as tampering.
    pub is_signed: bool,
    /// The limit that kept part of the message from being read.
    pub limit_reached: Option<String>,
}

impl Message {
    pub fn parse(raw: Bytes, limits: MimeLimits) -> Self {
        let charset = LazyCell::new(|| header_charset(&raw));
        let (block, body) = headers::split(&raw);
        let headers = Headers::parse(block, || charset.clone());
        let senders = headers.addresses(HeaderName::From);
        let message = Self {
            raw: raw.clone(),
            headers: headers.all(),
            subject: headers.text(HeaderName::Subject).unwrap_or_default().trim().to_owned(),
            from: senders.iter().find(|sender| !sender.address.is_empty()).or(senders.first()).cloned(),
            to: headers.addresses(HeaderName::To),
            cc: headers.addresses(HeaderName::Cc),
            bcc: headers.addresses(HeaderName::Bcc),
            reply_to: headers.addresses(HeaderName::ReplyTo),
            message_id: headers.ids(HeaderName::MessageId).into_iter().find(|id| !id.is_empty()),
            references: [headers.ids(HeaderName::References), headers.ids(HeaderName::InReplyTo)].concat(),
            sent_at: headers.time(HeaderName::Date),
            received_at: headers.time(HeaderName::Received),
            hops: headers.hops(),
            ..Self::default()
        };
        let mut walk = Walk { message, limits, parts: 0, charset: &|| charset.clone() };
        walk.part(&headers, block, body, &raw, Place { depth: 0, is_attached: false, default_type: "text/plain" });
        walk.message
    }
}

/// Raw 8-bit headers are nearly always in the body's charset.
fn header_charset(raw: &[u8]) -> String {
    let start = raw[..raw.len().min(CHARSET_SEARCH_BYTES)].to_ascii_lowercase();
    let declared = memchr::memmem::find_iter(&start, "charset=").find_map(|at| {
        let value = start[at + "charset=".len()..].iter().skip_while(|byte| b"\"' ".contains(byte));
        let label: String = value
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
            .map(|&byte| byte as char)
            .collect();
        let encoding = encoding_rs::Encoding::for_label(label.as_bytes())?;
        (charset::is_legacy(&label) && encoding.is_ascii_compatible()).then_some(label)
    });
    declared.unwrap_or_else(|| {
        let undecoded = raw.split_inclusive(|&byte| byte == b'\n').filter(|line| charset::needs_decoding(line));
        charset::guess(&undecoded.take(50).collect::<Vec<_>>().concat()).name().to_owned()
    })
}

struct Walk<'a> {
    message: Message,
    limits: MimeLimits,
    parts: usize,
    charset: &'a dyn Fn() -> String,
}

#[derive(Clone, Copy)]
struct Place {
    depth: usize,
    /// Inside an attached message, whose text is not this message's body.
    is_attached: bool,
    default_type: &'static str,
}

impl Walk<'_> {
    fn child(&mut self, part: Bytes, place: Place) {
        self.parts += 1;
        if place.depth > self.limits.depth {
            self.message.limit_reached = Some(format!("its parts are nested more than {} deep", self.limits.depth));
        } else if self.parts > self.limits.parts {
            self.message.limit_reached = Some(format!("it has more than {} parts", self.limits.parts));
        } else {
            let (block, body) = headers::split(&part);
            self.part(&Headers::parse(block, self.charset), block, body, &part, place);
        }
    }

    /// `block` and `body` are the two halves of `whole`.
    fn part(&mut self, headers: &Headers, block: &[u8], body: &[u8], whole: &Bytes, place: Place) {
        let within_raw = |half: &[u8]| {
            let start = half.as_ptr().addr().saturating_sub(self.message.raw.as_ptr().addr());
            start..start + half.len()
        };
        let (header_range, body_range, body) = (within_raw(block), within_raw(body), whole.slice_ref(body));
        let attribute = |name| headers.content_type().and_then(|content_type| content_type.attribute(name));
        let mut mime_type = match headers.content_type().map(|declared| (declared.ctype(), declared.subtype())) {
            Some((kind, Some(subtype))) => format!("{kind}/{subtype}").to_ascii_lowercase(),
            _ => place.default_type.to_owned(),
        };
        let name =
            headers.disposition().and_then(|disposition| disposition.attribute("filename")).or(attribute("name"));
        let encryption = encryption_of(&mime_type, attribute("smime-type"), name);
        self.message.encryption = self.message.encryption.or(encryption);

        self.message.is_signed |= !place.is_attached && SIGNED_TYPES.contains(&mime_type.as_str());

        if mime_type.starts_with("multipart/") {
            let room = self.limits.parts.saturating_sub(self.parts) + 1;
            if let Some(parts) = attribute("boundary").and_then(|boundary| mime::split_parts(&body, boundary, room)) {
                let default_type = if mime_type == "multipart/digest" { "message/rfc822" } else { "text/plain" };
                for part in parts {
                    self.child(body.slice_ref(part), Place { depth: place.depth + 1, default_type, ..place });
                }
                return;
            }
            mime_type = "text/plain".into();
        }

        let content =
            mime::decode_transfer(body, &headers.raw(HeaderName::ContentTransferEncoding).unwrap_or_default());
        let is_readable = matches!(mime_type.as_str(), "text/plain" | "text/html")
            && !headers.disposition().is_some_and(|disposition| disposition.is_attachment());
        let (is_html, first_file) = (mime_type == "text/html", self.message.attachments.len());
        if is_readable && !place.is_attached {
            self.add_body(&mime_type, charset::decode(&content, attribute("charset")).into_owned());
        }
        if !is_readable || name.is_some() {
            let is_message = matches!(mime_type.as_str(), "message/rfc822" | "message/global");
            let file = File::new(name.unwrap_or_default().to_owned(), mime_type, content.clone());
            let content_id = headers.text(HeaderName::ContentId).map(str::to_owned);
            self.message.attachments.push(File { content_id, is_message, encryption, ..file });
            if is_message {
                let inner = crate::mbox::split_envelope(&content).1;
                self.child(
                    content.slice_ref(inner),
                    Place { depth: place.depth + 1, is_attached: true, default_type: "text/plain" },
                );
            }
        }
        // An empty part has no place of its own in the raw message.
        if !place.is_attached && !whole.is_empty() {
            let is_stated = |name, value| attribute(name).is_some_and(|given| given.eq_ignore_ascii_case(value));
            let flow =
                [("format", "flowed"), ("delsp", "yes")].into_iter().filter(|(name, value)| is_stated(*name, *value));
            self.message.parts.push(Part {
                header: header_range,
                body: body_range,
                flow: flow.map(|(name, value)| format!("; {name}={value}")).collect(),
                text: (is_readable && !is_html).then(|| self.message.text.len() - 1),
                html: (is_readable && is_html).then(|| self.message.html.len() - 1),
                files: first_file..self.message.attachments.len(),
            });
        }
    }

    fn add_body(&mut self, mime_type: &str, text: String) {
        if text.trim_start().starts_with("-----BEGIN PGP MESSAGE-----") {
            self.message.encryption.get_or_insert(Encryption::Pgp);
        }
        self.message.is_signed |= text.trim_start().starts_with("-----BEGIN PGP SIGNED MESSAGE-----");
        if mime_type == "text/html" { &mut self.message.html } else { &mut self.message.text }.push(text);
    }
}

fn encryption_of(mime_type: &str, smime_type: Option<&str>, name: Option<&str>) -> Option<Encryption> {
    let is_only_signed =
        smime_type.is_some_and(|kind| ["signed-data", "certs-only"].iter().any(|open| kind.eq_ignore_ascii_case(open)));
    match mime_type {
        "application/pkcs7-mime" | "application/x-pkcs7-mime" if !is_only_signed => Some(Encryption::Smime),
        "multipart/encrypted" => Some(Encryption::Pgp),
        "application/x-microsoft-rpmsg-message" => Some(Encryption::Provider),
        _ => name.filter(|name| name.to_ascii_lowercase().ends_with(".rpmsg")).map(|_| Encryption::Provider),
    }
}
