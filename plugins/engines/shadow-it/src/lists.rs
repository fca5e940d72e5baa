//! The files in `data/`. They are read where they lie, so an instance has nothing to set up.

use postern_plugin_sdk::FoundApp;

pub const SIGN_UP: &str = include_str!("../data/sign-up.txt");
pub const NOTICES: &str = include_str!("../data/notices.txt");
pub const SCOPES: &str = include_str!("../data/scopes.txt");
const SERVICES: &str = include_str!("../data/services.txt");

/// Each line's entry, with the `[heading]` that it stands under.
pub fn entries(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut heading = "";
    list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).filter_map(move |line| {
        match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(next) => {
                heading = next;
                None
            }
            None => Some((heading, line)),
        }
    })
}

/// In lower case, with one space before and after each word, so that `contains` matches whole words.
pub fn words(text: &str) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(String::from(" "), |all, word| all + word + " ")
}

pub struct Service {
    category: &'static str,
    name: &'static str,
    /// Its own comes first.
    domains: &'static str,
}

impl Service {
    fn all() -> impl Iterator<Item = Self> {
        entries(SERVICES).filter_map(|(category, line)| {
            line.split_once(": ").map(|(name, domains)| Self { category, name, domains })
        })
    }

    pub fn at(domain: &str) -> Option<Self> {
        Self::all().find(|service| service.domains.split(' ').any(|own| own == domain))
    }

    /// Also for a name such as "Zoom for Outlook".
    pub fn named(name: &str) -> Option<Self> {
        let name = words(name);
        let product = name.find(" for ").map_or(&name[..], |at| &name[..=at]);
        Self::all().find(|service| words(service.name) == product)
    }

    pub fn app(&self) -> FoundApp {
        let domain = self.domains.split(' ').next().unwrap_or_default();
        FoundApp {
            key: domain.into(),
            name: self.name.into(),
            category: Some(self.category.into()),
            domain: Some(domain.into()),
            ..FoundApp::default()
        }
    }
}
