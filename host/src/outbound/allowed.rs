//! Whether a URL is one that a manifest names.

use url::Url;

/// `pattern` is `api.example.com` or `*.example.com`, both HTTPS on port 443, or a URL whose origin counts.
pub fn matches(pattern: &str, url: &Url) -> bool {
    if pattern.contains("://") {
        return matches!(url.scheme(), "http" | "https")
            && Url::parse(pattern).is_ok_and(|allowed| allowed.origin() == url.origin());
    }
    let (host, pattern) = (url.host_str().unwrap_or_default(), pattern.to_ascii_lowercase());
    let is_host = pattern.strip_prefix("*.").map_or(host == pattern, |parent| host.ends_with(&format!(".{parent}")));
    is_host && url.scheme() == "https" && url.port().is_none()
}

/// A URL as it may appear in errors and logs: a path or a query can hold a key.
pub fn shown(url: &Url) -> String {
    format!(
        "{}://{}{}",
        url.scheme(),
        url.host_str().unwrap_or_default(),
        url.port().map(|port| format!(":{port}")).unwrap_or_default()
    )
}
