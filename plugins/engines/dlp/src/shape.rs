//! How a number is written. In a shape `#` is a digit, `A` a letter, `*` either, and a space is a space or a hyphen.

use std::ops::Range;

/// Where the shape ends, if the text has it from `token` on and it is not part of a longer id.
pub fn fit(shape: &str, text: &[u8], token: &Range<usize>) -> Option<Range<usize>> {
    let shape = shape.as_bytes();
    if token.len() > shape.len() || shape.get(token.len()).is_some_and(|next| matches!(next, b'#' | b'A' | b'*')) {
        return None;
    }
    let range = token.start..token.start + shape.len();
    let fits = shape.iter().zip(text.get(range.clone())?).all(|(wanted, byte)| match wanted {
        b'#' => byte.is_ascii_digit(),
        b'A' => byte.is_ascii_alphabetic(),
        b'*' => byte.is_ascii_alphanumeric(),
        b' ' => matches!(byte, b' ' | b'-'),
        _ => byte == wanted,
    });
    (fits && stands_alone(text, &range)).then_some(range)
}

/// Not the decimals of a number, a part of a serial number or file name, a phone number or an address.
fn stands_alone(text: &[u8], range: &Range<usize>) -> bool {
    let continues_before = match text[..range.start] {
        [.., b'+' | b'_'] => true,
        [.., last, b'.' | b'-' | b'/'] => last.is_ascii_digit(),
        _ => false,
    };
    let continues_after = match text[range.end..] {
        [b'@' | b'_', ..] => true,
        [b'.' | b'-', next, ..] => next.is_ascii_digit(),
        [next, ..] => next.is_ascii_alphanumeric(),
        [] => false,
    };
    !continues_before && !continues_after
}

/// Its letters, in upper case, and its digits.
pub fn compact(written: &str) -> Vec<u8> {
    written.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_uppercase()).collect()
}
