//! Reads an exception's value as people write it, defanged too, into the one form that is matched.

use postern_registry::{ExceptionList, Tool, ValueKind};
use postern_store::fold;

use super::{Draft, LinkVariant, Payload, Rule};
use crate::{
    address,
    error::{Error, Result},
    plugins::trust,
    scan::Verdict,
    tenants::{Flags, TenantContext},
};

const MAX_VALUE_BYTES: usize = 2000;

/// Whether a hash exception of this tool may be an MD5, and whether a SHA-256.
pub fn accepted_hashes(flags: &Flags, tool: &Tool) -> (bool, bool) {
    (flags.is_on(&Flags::md5_exceptions_of(&tool.id)), flags.is_on(Flags::SHA256_EXCEPTIONS))
}

pub fn normalise(
    tenant: &TenantContext,
    tool: &Tool,
    kind: ValueKind,
    list: ExceptionList,
    draft: &Draft,
) -> Result<(String, Payload)> {
    let (typed, given) = (draft.exception_str.trim(), &draft.exception_payload);
    let mut payload = Payload { verdict: given.verdict.filter(|_| list == ExceptionList::Block), ..Payload::default() };
    if payload.verdict.is_some_and(|verdict| verdict < Verdict::Spam) {
        return Err(invalid("A block-list entry's verdict must be spam or worse."));
    }
    if kind != ValueKind::Rule && !(1..=MAX_VALUE_BYTES).contains(&typed.len()) {
        return Err(invalid(&format!("The value must have 1 to {MAX_VALUE_BYTES} characters.")));
    }
    let value = match kind {
        ValueKind::Hash => hash(typed, accepted_hashes(&tenant.config.flags, tool))?,
        ValueKind::MacroHash => hash(typed, (false, true))?,
        ValueKind::Text => typed.to_owned(),
        ValueKind::FileType | ValueKind::OnlyFileType => {
            payload.variant = given.variant.filter(|variant| *variant != LinkVariant::Any);
            file_type(typed).ok_or_else(|| invalid(&format!("{typed:?} is not a file type such as pdf.")))?
        }
        ValueKind::Url => url(&refang(typed)).ok_or_else(|| invalid(&format!("{typed:?} is not a URL.")))?,
        ValueKind::Domain => host(typed)?,
        ValueKind::Sender | ValueKind::Recipient => address_or_domain(typed)?,
        ValueKind::Network => (trust::network(&refang(typed)).map(|range| range.trunc().to_string()))
            .ok_or_else(|| invalid(&format!("{typed:?} is not an IP address or range.")))?,
        ValueKind::Country => crate::geoip::country_code(typed)
            .ok_or_else(|| invalid(&format!("{typed:?} is not a country's two letters, such as GB.")))?,
        ValueKind::User if typed.contains('@') => address_or_domain(typed)?,
        ValueKind::User => fold(typed),
        ValueKind::Rule => describe(payload.rule.insert(rule(given.rule.clone().unwrap_or_default(), list)?)),
    };
    Ok((value, payload))
}

/// A sender, a domain, a URL or a hash, apart from any tenant's tools and flags.
pub fn plain_value(kind: ValueKind, typed: &str) -> Result<String> {
    let typed = typed.trim();
    let value = match kind {
        ValueKind::Hash => hash(typed, (true, true))?,
        ValueKind::Url => url(&refang(typed)).ok_or_else(|| invalid(&format!("{typed:?} is not a URL.")))?,
        ValueKind::Domain => host(typed)?,
        _ => address_or_domain(typed)?,
    };
    if value.len() > MAX_VALUE_BYTES {
        return Err(invalid(&format!("A value has at most {MAX_VALUE_BYTES} characters.")));
    }
    Ok(value)
}

fn invalid(detail: &str) -> Error {
    Error::invalid("invalid_value", detail)
}

fn hash(typed: &str, (takes_md5, takes_sha256): (bool, bool)) -> Result<String> {
    if typed.bytes().all(|byte| byte.is_ascii_hexdigit())
        && (takes_md5 && typed.len() == 32 || takes_sha256 && typed.len() == 64)
    {
        return Ok(typed.to_ascii_lowercase());
    }
    let (code, expected) = match (takes_md5, takes_sha256) {
        (true, true) => ("invalidMd5OrSha256", "an MD5 (32 hex digits) or a SHA-256 (64)"),
        (true, false) => ("invalidMd5", "an MD5 (32 hex digits)"),
        (false, true) => ("invalidSha256", "a SHA-256 (64 hex digits)"),
        (false, false) => return Err(invalid("This organisation's flags allow no hash type.")),
    };
    Err(Error::invalid(code, format!("{typed:?} is not {expected}.")))
}

/// `*.JPEG` and `jpg` are the same.
pub fn file_type(typed: &str) -> Option<String> {
    let extension = typed.rsplit('.').next()?.trim().to_ascii_lowercase();
    let usual = [("jpeg", "jpg"), ("htm", "html"), ("tif", "tiff"), ("gzip", "gz")]
        .iter()
        .find(|(other, _)| *other == extension)
        .map(|(_, usual)| *usual);
    ((1..=20).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        .then(|| usual.map_or(extension, Into::into))
}

/// Undoes what keeps a value from being clicked: `hxxp[://]a[.]example`, `user[at]example(dot)com`.
fn refang(typed: &str) -> String {
    let mut text = typed.to_owned();
    for (inner, plain) in [
        (".", "."),
        ("dot", "."),
        ("DOT", "."),
        ("@", "@"),
        ("at", "@"),
        ("AT", "@"),
        (":", ":"),
        ("://", "://"),
        ("/", "/"),
    ] {
        for (open, close) in [(" [", "] "), (" (", ") "), ("[", "]"), ("(", ")"), ("{", "}")] {
            text = text.replace(&format!("{open}{inner}{close}"), plain);
        }
    }
    match text.get(..4) {
        Some(scheme) if scheme.eq_ignore_ascii_case("hxxp") => format!("http{}", &text[4..]),
        _ => text,
    }
}

/// Without its scheme, user, fragment and final slash, none of which changes what is reached.
pub fn url(typed: &str) -> Option<String> {
    let parsed = parse_url(typed)?;
    let (port, query) = (parsed.port().map(|port| format!(":{port}")), parsed.query().map(|query| format!("?{query}")));
    let host = parsed.host_str()?.trim_end_matches('.');
    Some(format!(
        "{host}{}{}{}",
        port.unwrap_or_default(),
        parsed.path().trim_end_matches('/'),
        query.unwrap_or_default()
    ))
}

pub fn host_of(url: &str) -> Option<String> {
    Some(parse_url(url)?.host_str()?.trim_end_matches('.').to_owned())
}

fn parse_url(typed: &str) -> Option<url::Url> {
    url::Url::parse(typed).ok().filter(url::Url::has_host).or_else(|| url::Url::parse(&format!("http://{typed}")).ok())
}

fn host(typed: &str) -> Result<String> {
    let plain = refang(typed);
    let host = host_of(plain.trim_start_matches(['*', '.', '@'])).filter(|host| host.contains(['.', ':']));
    let host = host.ok_or_else(|| invalid(&format!("{typed:?} is not a domain such as example.com.")))?;
    if host.starts_with('[') { Ok(host) } else { address::domain(&host) }
}

/// It is an address if `@` comes after its first character.
pub fn address_or_domain(typed: &str) -> Result<String> {
    let plain = refang(typed);
    let plain = plain
        .rsplit_once('<')
        .map_or(plain.as_str(), |(_, bracketed)| bracketed.trim_end_matches('>'))
        .trim_start_matches("mailto:")
        .trim_start_matches('*');
    if plain.find('@').is_some_and(|at| at > 0) { address::email(plain) } else { host(plain) }
}

fn rule(typed: Rule, list: ExceptionList) -> Result<Rule> {
    let read = |field: Option<String>, check: fn(&str) -> Result<String>| {
        field.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(check).transpose()
    };
    let rule = Rule {
        sender: read(typed.sender, address_or_domain)?,
        domain: read(typed.domain, host)?,
        ip: read(typed.ip, |text| {
            trust::network(&refang(text))
                .map(|range| range.to_string())
                .ok_or_else(|| invalid(&format!("{text:?} is not an IP address or range.")))
        })?,
        recipient: read(typed.recipient, address_or_domain)?,
        subject: read(typed.subject, |text| Ok(fold(&text[..text.floor_char_boundary(MAX_VALUE_BYTES)])))?,
        link: read(typed.link, |text| {
            url(&refang(text)).ok_or_else(|| invalid(&format!("{text:?} is not a URL or a domain.")))
        })?,
        allow_unauthenticated: false,
    };
    if rule == Rule::default() {
        return Err(invalid("A rule needs at least one of sender, domain, ip, recipient, subject and link."));
    }
    Ok(Rule { allow_unauthenticated: typed.allow_unauthenticated && list == ExceptionList::Allow, ..rule })
}

fn describe(rule: &Rule) -> String {
    let fields = [
        ("sender", &rule.sender),
        ("domain", &rule.domain),
        ("ip", &rule.ip),
        ("recipient", &rule.recipient),
        ("subject", &rule.subject),
        ("link", &rule.link),
    ];
    fields
        .iter()
        .filter_map(|(name, value)| Some(format!("{name}: {}", value.as_ref()?)))
        .collect::<Vec<_>>()
        .join("; ")
}
