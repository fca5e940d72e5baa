//! What a request needs beside its wording: a way for the reader to comply.

use postern_plugin_sdk::LinkSource;

use crate::{attachments, brands, fold, links::Link, message::Message, phrases};

/// Parts of the OAuth scopes that open someone's mail or files.
const WIDE_SCOPES: [&str; 7] = ["mail.", "gmail", "files.", "drive", "contacts", "offline_access", ".default"];
const DEVICE_PAGES: [&str; 4] = ["/devicelogin", "/deviceauth", "/login/device", "/device"];

#[derive(Clone, Copy)]
pub enum Means {
    Words,
    Link,
    /// A link, and no attachment that the words could be about.
    LinkAlone,
    /// A link that passes for an attachment.
    FileLink,
    /// A link to a program or a script.
    Program,
    /// A link that grants an app or a device access.
    Consent,
    /// An attached archive, and its password.
    LockedArchive,
    Phone,
    /// A number beside a price, and no link.
    PhoneAlone,
    /// The address of a cryptocurrency wallet.
    Wallet,
    /// Lines to fill in, one of them for a password.
    BlankForm,
}

impl Means {
    pub fn is_in(self, message: &Message) -> bool {
        let (mut links, files) = (message.main_links(), &message.email.attachments);
        match self {
            Self::Words => true,
            Self::Link => links.next().is_some() || !message.attached_pages.is_empty(),
            Self::LinkAlone => {
                let has_files = files.iter().any(|file| !file.mime_type.starts_with("image/"));
                let stands_out = |link: &Link| link.is_labelled() || message.wording.is_brief();
                !message.is_digest
                    && links.any(|link| !has_files && stands_out(link) || link.source != LinkSource::Text)
            }
            Self::FileLink => !message.is_digest && links.any(Link::reads_as_file),
            Self::Program => !message.is_digest && !message.is_from_list() && links.any(Link::leads_to_program),
            Self::Consent => links.any(|link| asks_for_consent(link) || is_device_page(link)),
            Self::LockedArchive => files.iter().any(attachments::is_archive) && gives_password(&message.wording.words),
            Self::PhoneAlone => {
                let text = &message.wording.opening;
                links.next().is_none() && !message.is_reply() && has_price(text) && has_phone_number(text)
            }
            Self::Wallet => message.wording.words.iter().any(|word| is_wallet(word)),
            Self::Phone => has_phone_number(&message.wording.opening),
            Self::BlankForm => has_blank_for_password(&message.wording.opening),
        }
    }
}

/// In its words, or in the links that stand for them.
pub fn has_topic(message: &Message, topic: &str) -> bool {
    let wording = &message.wording;
    match topic {
        "bank_change" => wording.has(topic) && !wording.has("same_bank"),
        "scan_code" => wording.has(topic) || message.links.iter().any(|link| link.source == LinkSource::QrCode),

        _ => wording.has(topic),
    }
}

fn is_brands(link: &Link) -> bool {
    link.domain.as_ref().and_then(brands::owner_of).is_some()
}

fn is_device_page(link: &Link) -> bool {
    DEVICE_PAGES.iter().any(|page| link.url.path().trim_end_matches('/').ends_with(page)) && is_brands(link)
}

fn asks_for_consent(link: &Link) -> bool {
    let is_wide = |scope: String| WIDE_SCOPES.iter().any(|wide| scope.contains(wide));
    link.url.query().is_some_and(|query| query.contains("client_id="))
        && (link.url.path().contains("adminconsent")
            || link.url.query_pairs().any(|(key, value)| {
                key == "scope" && is_wide(value.to_ascii_lowercase()) || key == "prompt" && value == "consent"
            }))
}

fn gives_password(words: &[String]) -> bool {
    let is_secret = |word: &String| word.len() > 2 && word.contains(|c: char| c.is_ascii_digit());
    (0..words.len()).any(|at| starts_with_password(&words[at..]) && words[at..].iter().take(6).any(is_secret))
}

fn starts_with_password(words: &[String]) -> bool {
    phrases::at_start_of(words).any(|(topic, _)| topic == "password")
}

fn has_price(text: &str) -> bool {
    text.contains(['$', '€', '£']) || text.contains("USD")
}

fn is_wallet(word: &str) -> bool {
    let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
    word.len() >= 26
        && (word.starts_with("bc1")
            || word.starts_with("0x")
            || word.len() <= 35 && word.starts_with(['1', '3']) && !is_hex)
}

/// Also with the letters O and I for digits, which hides a number from filters.
fn has_phone_number(text: &str) -> bool {
    let mut runs = text.split(|c: char| {
        !c.is_ascii_digit()
            && !matches!(c, 'O' | 'I' | ' ' | '-' | '.' | '(' | ')' | '\u{a0}' | '\u{2011}' | '\u{2013}')
    });
    runs.any(|run| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        (7..=13).contains(&digits) && run.bytes().filter(u8::is_ascii_alphanumeric).count() >= 10
    })
}

/// Two blanks in a row, since a table puts each label on a line above its value.
fn has_blank_for_password(text: &str) -> bool {
    let is_blank = |line: &str| line.len() < 60 && line.trim_end_matches(['_', '.', ' ']).ends_with(':');
    let is_for_password = |line: &str| {
        let words: Vec<_> = line.split(|c: char| !c.is_alphanumeric()).map(fold::plain).collect();
        (0..words.len()).any(|at| starts_with_password(&words[at..]))
    };
    let mut pairs = text.lines().zip(text.lines().skip(1));
    pairs.any(|(first, second)| is_blank(first) && is_blank(second) && is_for_password(second))
}
