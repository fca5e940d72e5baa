//! `imap-proto` panics on a few responses, which would end the call with a crash. They never reach it as they are.

use std::borrow::Cow;

use imap_proto::Response;

/// Far more than any response that is asked for has. The parser recurses at each.
const MAX_PARENTHESES: usize = 200;
const NO_DATE: &[u8] = b"INTERNALDATE NIL";

/// Nothing for a response that is unknown, malformed or not yet complete.
pub fn response(bytes: &[u8]) -> Option<Response<'static>> {
    let has_word = |position: usize, wanted: &str| {
        let word = bytes.split(u8::is_ascii_whitespace).nth(position);
        word.is_some_and(|word| word.eq_ignore_ascii_case(wanted.as_bytes()))
    };
    let is_fetch = has_word(2, "FETCH");
    if has_word(1, "METADATA") || is_fetch && bytes.iter().filter(|&&byte| byte == b'(').count() > MAX_PARENTHESES {
        return None;
    }
    let has_text = bytes.starts_with(b"+") || ["OK", "NO", "BAD", "BYE", "PREAUTH"].iter().any(|one| has_word(1, one));
    let safe = if has_text {
        Cow::Owned(with_space_after_code(bytes))
    } else if is_fetch {
        Cow::Owned(with_empty_date(bytes))
    } else {
        Cow::Borrowed(bytes)
    };
    let (_, response) = Response::parse(&safe).ok()?;
    Some(response.into_owned())
}

/// The parser drops the byte after a response code, even if that cuts a character in two.
fn with_space_after_code(bytes: &[u8]) -> Vec<u8> {
    let mut safe = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        if !byte.is_ascii() && safe.last() == Some(&b']') {
            safe.push(b' ');
        }
        safe.push(byte);
    }
    safe
}

fn with_empty_date(bytes: &[u8]) -> Vec<u8> {
    let mut safe = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        safe.push(byte);
        if safe[safe.len().saturating_sub(NO_DATE.len())..].eq_ignore_ascii_case(NO_DATE) {
            safe.truncate(safe.len() - "NIL".len());
            safe.extend(b"\"\"");
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::response;

    #[test]
    fn what_would_crash_the_parser_is_read_or_passed_over() {
        let readable = [
            "p1 OK [READ-WRITE]Übernommen\r\n",
            "* NO [ALERT]Überfüllt\r\n",
            "* 1 FETCH (UID 7 InternalDate nil RFC822.SIZE 5)\r\n",
        ];
        for line in readable {
            assert!(response(line.as_bytes()).is_some(), "{line}");
        }
        let nested = format!("* 1 FETCH (BODYSTRUCTURE {}\r\n", "(".repeat(100_000));
        assert!(response(nested.as_bytes()).is_none());
        assert!(response(b"* METADATA \"\" (/shared/comment \"\xff\")\r\n").is_none());
    }
}
