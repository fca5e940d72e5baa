//! Mail that a service sends only to someone who has an account there.

use postern_plugin_sdk::{Check, Direction, Email, FoundApp, Tenant};

use crate::lists::{self, NOTICES, SIGN_UP, Service, words};

/// Senders that tell of something in an account, whatever the subject.
const NOTIFIERS: &[&str] = &["notification", "notifications", "notify", "alert", "alerts"];
/// Senders that are not a person.
const ROBOTS: &[&str] = &[
    "noreply",
    "reply",
    "donotreply",
    "account",
    "accounts",
    "auth",
    "billing",
    "confirm",
    "hello",
    "invites",
    "login",
    "mailer",
    "onboarding",
    "security",
    "signup",
    "support",
    "team",
    "verify",
    "welcome",
];
/// Anyone can have an address at these.
const MAILBOX_PROVIDERS: &[&str] = &[
    "aol",
    "fastmail",
    "gmail",
    "gmx",
    "googlemail",
    "hotmail",
    "icloud",
    "live",
    "mail",
    "onmicrosoft",
    "outlook",
    "proton",
    "protonmail",
    "qq",
    "web",
    "yahoo",
    "yandex",
];
const ANSWERS: &[&str] = &["re", "fw", "fwd", "aw", "wg", "tr", "rv", "sv"];
/// Joining one of these is no account.
const READING: &[&str] = &[" newsletter ", " mailing list ", " webinar "];

pub fn app(email: &Email, tenant: &Tenant) -> Option<FoundApp> {
    let from = email.from.as_ref().filter(|_| email.direction == Direction::Incoming && !is_forged(email))?;
    let (mailbox, host) = from.address.rsplit_once('@')?;
    let sent_by = |names: &[&str]| mailbox.split(['-', '_', '.', '+']).any(|part| names.contains(&part));
    let is_notifier = sent_by(NOTIFIERS);
    let domain = registrable(host)?;
    let service = Service::at(domain);
    // Known services write from all kinds of address. Elsewhere, a person's "Welcome to the team" is no sign-up.
    if service.is_none() && !is_notifier && !sent_by(ROBOTS) {
        return None;
    }

    let subject = words(&email.subject);
    let is_answer =
        email.subject.split_once(':').is_some_and(|(tag, _)| ANSWERS.contains(&&*tag.trim().to_lowercase()));
    if is_answer || READING.iter().any(|word| subject.contains(word)) {
        return None;
    }
    let says = |list| lists::entries(list).any(|(_, phrase)| has_phrase(&subject, phrase));
    let is_sign_up = says(SIGN_UP);
    if !(is_sign_up || is_notifier && service.is_some() || says(NOTICES)) {
        return None;
    }
    let app = service.map(|known| known.app()).or_else(|| unknown(domain, tenant))?;
    Some(FoundApp { is_sign_up, ..app })
}

/// Mail that could not be checked, as in an import, still counts.
fn is_forged(email: &Email) -> bool {
    let has_failed = |checks: [Check; 3]| checks.contains(&Check::Fail);
    email.authentication.as_ref().is_some_and(|it| !it.is_authenticated && has_failed([it.dmarc, it.spf, it.dkim]))
}

fn has_phrase(subject: &str, phrase: &str) -> bool {
    let is_whole =
        |(at, _): (usize, &str)| subject[..at].ends_with(' ') && subject[at + phrase.len()..].starts_with(' ');
    subject.match_indices(phrase).any(is_whole)
}

fn registrable(host: &str) -> Option<&str> {
    let suffix = psl2::lookup(host)?.suffix().len();
    let owner = host.get(..host.len().checked_sub(suffix + 1)?)?;
    Some(&host[owner.rfind('.').map_or(0, |dot| dot + 1)..])
}

/// Named after its domain: a display name could be any app's.
fn unknown(domain: &str, tenant: &Tenant) -> Option<FoundApp> {
    let label = domain.split('.').next()?;
    if MAILBOX_PROVIDERS.contains(&label) || tenant.domains.iter().any(|own| registrable(own) == Some(domain)) {
        return None;
    }
    let mut letters = label.chars();
    let name: String = letters.next()?.to_uppercase().chain(letters).collect();
    // Nor may slack.example pass for Slack.
    let name = if Service::named(&name).is_some() { domain.to_owned() } else { name };
    Some(FoundApp { key: domain.into(), name, domain: Some(domain.into()), ..FoundApp::default() })
}
