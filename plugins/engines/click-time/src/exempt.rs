//! The never-rewrite list.

use url::Url;

pub struct Exemptions {
    domains: Vec<String>,
    starts: Vec<Url>,
}

impl Exemptions {
    pub fn new(entries: &[&str]) -> Self {
        let (mut domains, mut starts) = (Vec::new(), Vec::new());
        for entry in entries.iter().map(|entry| entry.trim_start_matches(['*', '.', '@'])) {
            let parsed =
                if entry.contains("://") { Url::parse(entry) } else { Url::parse(&format!("https://{entry}")) };
            match parsed {
                Ok(url) if url.path() == "/" && !entry.contains("://") => {
                    domains.extend(url.host_str().map(Into::into))
                }
                Ok(url) => starts.push(url),
                Err(_) => {}
            }
        }
        Self { domains, starts }
    }

    pub fn cover(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        let is_within = |domain: &String| {
            host.strip_suffix(domain.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let is_below = |start: &Url| {
            (start.host(), start.port()) == (url.host(), url.port()) && url.path().starts_with(start.path())
        };
        self.domains.iter().any(is_within) || self.starts.iter().any(is_below)
    }
}
