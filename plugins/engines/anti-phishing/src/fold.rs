//! Ways to spell text so that what a reader takes for the same compares equal.

use unicode_normalization::UnicodeNormalization;

/// Without case and accents: the differences between honest spellings of one name.
pub fn plain(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut plain = String::with_capacity(text.len());
    for c in text.nfd().filter(|&c| !is_accent(c)).flat_map(char::to_lowercase) {
        match c {
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            _ => plain.push(c),
        }
    }
    plain
}

/// Also without invisible characters, and with look-alike ones merged (Unicode TS 39). Only good for comparing.
pub fn shape(text: &str) -> String {
    // The same answer without the tables, for the several hundred names of the brands.
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return plain(text).replace('m', "rn").replace('0', "o").replace(['1', 'i'], "l").replace("vv", "w");
    }
    // Twice, because the skeleton depends on case: Cyrillic Н resembles H, but н does not resemble h.
    let once = |text: &str| plain(&unicode_security::skeleton(text).collect::<String>());
    once(&once(&text.nfkd().collect::<String>())).replace('i', "l").replace("vv", "w")
}

pub fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{1ab0}'..='\u{1aff}' | '\u{1dc0}'..='\u{1dff}')
}

/// Whether it has Chinese, Japanese or Korean in it, where spaces do not set words apart.
pub fn is_unspaced(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|c| matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}'))
}

pub fn is_invisible(c: char) -> bool {
    !c.is_ascii() && unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).next().is_none()
}

/// At most `limit` characters.
pub fn clip(text: &str, limit: usize) -> &str {
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

/// For a few words, where `contains` takes longer to prepare its search than to make it.
pub fn has(text: &str, part: &str) -> bool {
    let part = part.as_bytes();
    text.as_bytes().windows(part.len()).any(|window| window[0] == part[0] && window == part)
}
