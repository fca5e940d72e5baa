//! What documents point at.

/// Whether it names another computer, or a handler that may fetch from one.
pub fn is_remote(target: &str) -> bool {
    let target = target.trim().to_ascii_lowercase().replace('\\', "/");
    match target.split_once(':') {
        _ if target.starts_with("//") => true,
        Some(("file", path)) => {
            let slashes = path.len() - path.trim_start_matches('/').len();
            (slashes == 2 || slashes > 3) && path.as_bytes().get(slashes + 1) != Some(&b':')
        }
        Some(("mailto" | "tel" | "sms" | "cid" | "data" | "about" | "javascript", _)) | None => false,
        Some((scheme, _)) => scheme.len() > 1 && scheme.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-'),
    }
}
