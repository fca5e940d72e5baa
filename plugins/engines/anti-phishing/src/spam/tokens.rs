//! The features of a message that the classifier counts.

use std::collections::BTreeSet;

use crate::{domain::Domain, fold, message::Message};

/// In words: how much is read of the start and of the end of the body.
const HEAD: usize = 450;
const TAIL: usize = 150;
const MAX_HEADERS: usize = 60;
const MAX_HEADER_WORDS: usize = 30;
const MAX_LINKS: usize = 100;
/// In characters.
const MAX_VALUE: usize = 500;
const WORDY_HEADERS: [&str; 11] = [
    "content-transfer-encoding",
    "content-type",
    "list-id",
    "precedence",
    "reply-to",
    "return-path",
    "sender",
    "to",
    "user-agent",
    "x-mailer",
    "x-priority",
];
/// Other filters' verdicts and mail programs' notes tell where a sample was filed, not what it is.
const FILING_HEADERS: [&str; 8] =
    ["delivery-date", "status", "x-keywords", "x-postern", "x-rspamd", "x-spam", "x-status", "x-uid"];

/// Each is `where:what`. There are at most 1,500.
pub struct Tokens {
    pub of_headers: BTreeSet<String>,
    pub of_body: BTreeSet<String>,
}

pub fn of(message: &Message) -> Tokens {
    Tokens { of_headers: of_headers(message).into_iter().take(200).collect(), of_body: of_body(message) }
}

fn of_headers(message: &Message) -> Vec<String> {
    let mut tokens = Vec::new();
    let tagged = |name: &str, value: &str| -> Vec<String> {
        let words = words(fold::clip(value, MAX_VALUE)).take(MAX_HEADER_WORDS);
        words.map(|word| format!("{name}:{}", word.to_lowercase())).collect()
    };
    tokens.extend(tagged("subject", &message.email.subject));
    tokens.extend(tagged("from", &format!("{} {}", message.display_name, message.sender)));
    for header in message.email.headers.iter().take(MAX_HEADERS) {
        let name = fold::clip(&header.name, 40).to_ascii_lowercase();
        let value = fold::clip(header.value.trim(), MAX_VALUE).to_ascii_lowercase();
        if FILING_HEADERS.iter().any(|start| name.starts_with(start)) {
            continue;
        }
        match name.as_str() {
            "message-id" => {
                let (local, host) = value.rsplit_once('@').unwrap_or((&value, ""));
                tokens.extend([format!("id-host:{host}"), format!("id-form:{}", form(local))]);
            }
            "date" => tokens.push(format!("zone:{}", value.split_whitespace().nth(5).unwrap_or_default())),
            "received" => tokens.extend(relays(&value)),
            name if WORDY_HEADERS.contains(&name) => tokens.extend(tagged(name, &value)),
            _ => {}
        }
        tokens.push(format!("header:{name}"));
    }
    let mut seen = BTreeSet::new();
    tokens.retain(|token| seen.insert(token.clone()));
    tokens
}

fn of_body(message: &Message) -> BTreeSet<String> {
    let mut rest = words(&message.text);
    let mut read: Vec<_> = rest.by_ref().take(HEAD).collect();
    let tail: Vec<_> = rest.rev().take(TAIL).collect();
    read.extend(tail.into_iter().rev());

    // Shouting is kept.
    let spelled = |word: &str| if word.chars().any(char::is_lowercase) { word.to_lowercase() } else { word.to_owned() };
    let singles = read.iter().map(|word| format!("text:{}", spelled(word)));
    let pairs = read.windows(2).map(|pair| format!("text:{}", pair.join(" ").to_lowercase()));
    let sites = message.links.iter().take(MAX_LINKS).map(|link| format!("link:{}", link.site()));
    singles.chain(pairs).chain(sites).collect()
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    // Chinese and Japanese have no spaces, so each character is a word.
    let is_ideograph = |c: char| matches!(c, '\u{3040}'..='\u{9fff}');
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '$' | '!' | '%' | '\'' | '-' | '_'))
        .flat_map(move |word| word.split_inclusive(is_ideograph))
        .map(|word| word.trim_matches(['\'', '-']))
        .filter(|word| word.len() > 1 && word.chars().nth(24).is_none())
}

/// `9.a$a` of `2026.4f1c$ab`: each program numbers its messages in its own way.
fn form(id: &str) -> String {
    let mut form = String::new();
    for piece in id.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
        let run = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        if !run.is_empty() {
            form.push(if run.bytes().all(|byte| byte.is_ascii_digit()) { '9' } else { 'a' });
        }
        form.push_str(&piece[run.len()..]);
    }
    form
}

/// The domains and networks that a `Received` line names.
fn relays(line: &str) -> impl Iterator<Item = String> {
    line.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '-')).filter_map(|name| {
        let place = match name.parse::<std::net::Ipv4Addr>() {
            Ok(address) => format!("{}.{}", address.octets()[0], address.octets()[1]),
            Err(_) => Domain::from_ascii(name).filter(Domain::has_known_suffix)?.registrable().to_owned(),
        };
        Some(format!("relay:{place}"))
    })
}
