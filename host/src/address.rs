//! Checks and normalises the names, domains and addresses that people type.

use crate::error::{Error, Result};

const MAX_NAME_CHARS: usize = 200;

/// In lower case, with an international name in its `xn--` form.
pub fn domain(typed: &str) -> Result<String> {
    let ascii = idna::domain_to_ascii_strict(typed.trim().trim_start_matches('@').trim_end_matches('.'));
    ascii.map_err(|_| Error::invalid("invalid_domain", format!("{typed:?} is not a domain such as example.com.")))
}

pub fn email(typed: &str) -> Result<String> {
    let is_plain = |local: &str| {
        (1..=64).contains(&local.len())
            && !local.contains(|c: char| c.is_whitespace() || c.is_control() || "@<>,;\"".contains(c))
    };
    let parts = typed.trim().rsplit_once('@').filter(|(local, _)| is_plain(local));
    let address = parts.and_then(|(local, host)| Some(format!("{}@{}", local.to_lowercase(), domain(host).ok()?)));
    address.ok_or_else(|| Error::invalid("invalid_email", format!("{typed:?} is not an email address.")))
}

/// An address from a message, in the form that [`email`] gives, or unchanged when it is malformed.
pub fn canonical(address: &str) -> String {
    if address.is_ascii() { address.to_owned() } else { email(address).unwrap_or_else(|_| address.to_owned()) }
}

pub fn name(what: &str, typed: &str) -> Result<String> {
    let name = typed.trim();
    if name.is_empty() || name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
        return Err(Error::invalid(
            "invalid_name",
            format!("The {what} must be one line of 1 to {MAX_NAME_CHARS} characters."),
        ));
    }
    Ok(name.to_owned())
}
