//! Addresses in text.

use postern_documents::targets::is_remote;

/// Whatever starts with `http://`, `https://`, `ftp://` or `www.`.
pub fn find(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '<' | '>' | '"'));
    words.filter(|word| word.len() > 7).filter_map(|word| {
        let bytes = word.as_bytes();
        let starts_here = |&at: &usize| {
            matches!(bytes[at] | 0x20, b'h' | b'f' | b'w')
                && (at == 0 || !bytes[at - 1].is_ascii_alphanumeric() && !b"@.-".contains(&bytes[at - 1]))
                && ["http://", "https://", "ftp://", "www."].iter().any(|start| starts_with(&bytes[at..], start))
        };
        let url = &word[(0..bytes.len()).find(starts_here)?..];
        // A comma or semicolon before any query is more likely the end of a CSV cell.
        let url = url.find([',', ';', '?']).filter(|&at| !url[at..].starts_with('?')).map_or(url, |at| &url[..at]);
        let has_bracket = url.contains('(');
        let url = url.trim_end_matches(|c| ".,;:!?']}".contains(c) || c == ')' && !has_bracket);
        (url.len() > 7 && !url.ends_with("//")).then_some(url)
    })
}

fn starts_with(bytes: &[u8], start: &str) -> bool {
    bytes.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start.as_bytes()))
}

/// Whether it leads out of the file, to something other than a person.
pub fn is_absolute(url: &str) -> bool {
    starts_with(url.as_bytes(), "www.") || is_remote(url)
}
