//! The lists in `data/`, each read on first use.

use std::{collections::BTreeSet, sync::LazyLock};

type List = LazyLock<BTreeSet<&'static str>>;

pub static CHEAP_SUFFIXES: List = LazyLock::new(|| words(include_str!("../data/cheap-suffixes.txt")));
pub static COMPANY_WORDS: List = LazyLock::new(|| words(include_str!("../data/company-words.txt")));
pub static DEPARTMENTS: List = LazyLock::new(|| words(include_str!("../data/departments.txt")));
pub static FORM_HOSTS: List = LazyLock::new(|| words(include_str!("../data/form-hosts.txt")));
pub static LURES: List = LazyLock::new(|| words(include_str!("../data/lures.txt")));
pub static MAILBOX_PROVIDERS: List = LazyLock::new(|| words(include_str!("../data/mailbox-providers.txt")));
pub static NEAR_NAMESAKES: List = LazyLock::new(|| words(include_str!("../data/near-namesakes.txt")));
pub static REDIRECTORS: List = LazyLock::new(|| words(include_str!("../data/redirectors.txt")));
pub static ROLES: List = LazyLock::new(|| words(include_str!("../data/roles.txt")));
pub static OPEN_HOSTS: List = LazyLock::new(|| words(include_str!("../data/open-hosts.txt")));
pub static SERVICES: List = LazyLock::new(|| words(include_str!("../data/services.txt")));
pub static SERVICE_WORDS: List = LazyLock::new(|| words(include_str!("../data/service-words.txt")));
pub static SHORTENERS: List = LazyLock::new(|| words(include_str!("../data/shorteners.txt")));
pub static TRACKER_WORDS: List = LazyLock::new(|| words(include_str!("../data/tracker-words.txt")));

pub fn read_all() {
    let of_names = [&COMPANY_WORDS, &DEPARTMENTS, &LURES, &NEAR_NAMESAKES, &ROLES, &SERVICE_WORDS, &TRACKER_WORDS];
    let of_hosts =
        [&CHEAP_SUFFIXES, &FORM_HOSTS, &MAILBOX_PROVIDERS, &OPEN_HOSTS, &REDIRECTORS, &SERVICES, &SHORTENERS];
    for list in of_names.into_iter().chain(of_hosts) {
        LazyLock::force(list);
    }
}

/// Whether a word in lower case describes a service without naming it.
pub fn is_generic(word: &str) -> bool {
    [&LURES, &ROLES, &SERVICE_WORDS, &DEPARTMENTS].iter().any(|list| list.contains(word))
}

/// The lines that are neither blank nor comments.
pub fn lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn words(file: &str) -> BTreeSet<&str> {
    lines(file).flat_map(str::split_whitespace).collect()
}
