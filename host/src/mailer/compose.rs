//! Turns a mail into a MIME message.

use lettre::{
    Address, Message,
    message::{
        Attachment, Body, Mailbox, MultiPart, SinglePart,
        header::{ContentTransferEncoding, ContentType, HeaderName, HeaderValue},
    },
};
use postern_store::Id;

use super::{Mail, mail::one_line, render};
use crate::{
    address,
    error::{Error, Result},
    exports::files::StoredFile,
    tenants::Brand,
};

pub fn parse_address(typed: &str) -> Result<Address> {
    address::email(typed)?
        .parse()
        .map_err(|_| Error::invalid("invalid_email", format!("{typed:?} is not an address that SMTP can carry.")))
}

/// `id` makes the Message-ID, so that a mail that is sent twice after a crash shows as one. `from` is for a brand
/// that has no sender of its own.
pub fn message(id: Id, mail: &Mail, from: &str, brand: &Brand, files: Vec<(StoredFile, Vec<u8>)>) -> Result<Message> {
    let from = parse_address(brand.sender().unwrap_or(from))?;
    let (text, html) = (render::text(&mail.blocks, brand), render::html(&mail.blocks, brand));
    let mut body = match brand.mail_logo() {
        None => MultiPart::alternative_plain_html(text, html),
        Some(logo) => {
            let content_type = ContentType::parse(&logo.media_type).map_err(anyhow::Error::from)?;
            let image = Attachment::new_inline(render::LOGO_ID.into()).body(logo.bytes.to_vec(), content_type);
            let page = MultiPart::related().singlepart(SinglePart::html(html)).singlepart(image);
            MultiPart::alternative().singlepart(SinglePart::plain(text)).multipart(page)
        }
    };
    if !files.is_empty() {
        body = MultiPart::mixed().multipart(body);
    }
    for (file, bytes) in files {
        let content_type = ContentType::parse(&file.content_type).map_err(anyhow::Error::from)?;
        // Left to choose, the library would send a text file as lines, whose endings may change on the way.
        let content = Body::new_with_encoding(bytes, ContentTransferEncoding::Base64).unwrap_or_else(Body::new);
        body = body.singlepart(Attachment::new(file.name).body(content, content_type));
    }
    let header = |name, value: &str| HeaderValue::new(HeaderName::new_from_ascii_str(name), value.to_owned());
    let message = Message::builder()
        .message_id(Some(format!("<{id}@{}>", from.domain())))
        .from(Mailbox::new(Some(one_line(&brand.name)), from))
        .to(Mailbox::new(None, parse_address(&mail.to)?))
        .subject(&mail.subject)
        .raw_header(header("Auto-Submitted", "auto-generated"))
        .raw_header(header("X-Auto-Response-Suppress", "All"))
        .multipart(body);
    message.map_err(|error| Error::invalid("invalid_mail", format!("The mail cannot be written: {error}.")))
}
