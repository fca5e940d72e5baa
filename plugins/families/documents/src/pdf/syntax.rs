//! PDF's objects, as they are written in a file, a content stream or a character map.

use std::ops::Range;

use crate::bytes::{ansi, decode, from_hex};

const MAX_DEPTH: usize = 64;

#[derive(Clone, Default)]
pub enum Object {
    #[default]
    Null,
    Number(f64),
    Name(Vec<u8>),
    String(Vec<u8>),
    Array(Vec<Object>),
    /// With the place of its stream in the file, if it has one.
    Dictionary(Vec<(Vec<u8>, Object)>, Option<Range<usize>>),
    Reference(u32),
    /// An operator, a keyword or a closing bracket.
    Word(Vec<u8>),
}

pub static NULL: Object = Object::Null;

impl Object {
    pub fn entries(&self) -> &[(Vec<u8>, Object)] {
        if let Self::Dictionary(entries, _) = self { entries } else { &[] }
    }

    /// Of a repeated key, readers take the last.
    pub fn get(&self, key: &str) -> &Self {
        self.entries().iter().rfind(|(name, _)| name == key.as_bytes()).map_or(&NULL, |(_, value)| value)
    }

    /// One value stands for an array of one.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            Self::Null => &[],
            one => std::slice::from_ref(one),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        if let Self::Name(bytes) | Self::String(bytes) | Self::Word(bytes) = self { bytes } else { &[] }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn count(&self) -> Option<usize> {
        self.number().map(|number| number as usize)
    }

    pub fn stream(&self) -> Option<Range<usize>> {
        if let Self::Dictionary(_, stream) = self { stream.clone() } else { None }
    }

    /// Readers do not ask for its type.
    pub fn is_object_stream(&self) -> bool {
        self.stream().is_some() && !self.get("First").is_null()
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }
}

pub fn text_of(bytes: &[u8]) -> String {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, length)) => decode(encoding, &bytes[length..]),
        None => ansi(bytes),
    }
}

pub struct Parser<'a> {
    bytes: &'a [u8],
    pub at: usize,
    /// Whether something was nested too deeply to be kept.
    pub is_too_deep: bool,
}

impl Iterator for Parser<'_> {
    type Item = Object;

    fn next(&mut self) -> Option<Object> {
        self.object(0)
    }
}

impl<'a> Parser<'a> {
    pub fn new(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at, is_too_deep: false }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|&&byte| is_wanted(byte)).count();
        self.at += length;
        &rest[..length]
    }

    fn byte(&mut self) -> Option<u8> {
        self.bytes.get(self.at).copied().inspect(|_| self.at += 1)
    }

    pub fn skip_space(&mut self) {
        self.take_while(is_space);
        while self.rest().starts_with(b"%") {
            self.take_while(|byte| !matches!(byte, b'\r' | b'\n'));
            self.take_while(is_space);
        }
    }

    fn object(&mut self, depth: usize) -> Option<Object> {
        self.skip_space();
        Some(match self.byte()? {
            b'/' => Object::Name(unescape_name(self.take_while(is_regular))),
            b'(' => Object::String(self.string()),
            b'[' => Object::Array(self.sequence(depth)),
            b'<' if self.rest().starts_with(b"<") => {
                self.at += 1;
                let (mut items, mut entries) = (self.sequence(depth).into_iter(), Vec::new());
                while let Some(item) = items.next() {
                    if let Object::Name(key) = item {
                        entries.push((key, items.next().unwrap_or_default()));
                    }
                }
                Object::Dictionary(entries, None)
            }
            b'<' => {
                let digits = self.take_while(|byte| byte != b'>');
                self.byte();
                Object::String(from_hex(digits))
            }
            b'>' => {
                self.at += usize::from(self.rest().starts_with(b">"));
                Object::Word(b">>".into())
            }
            byte if !is_regular(byte) => Object::Word(vec![byte]),
            first => {
                self.at -= 1;
                let word = self.take_while(is_regular);
                let number = (!first.is_ascii_alphabetic()).then(|| str::from_utf8(word).ok()?.parse().ok()).flatten();
                number.map_or_else(|| Object::Word(word.into()), Object::Number)
            }
        })
    }

    fn sequence(&mut self, depth: usize) -> Vec<Object> {
        let mut items = Vec::new();
        self.is_too_deep |= depth == MAX_DEPTH;
        while let Some(item) = (depth < MAX_DEPTH).then(|| self.object(depth + 1)).flatten() {
            match (&item, items.as_slice()) {
                (Object::Word(word), _) if matches!(&word[..], b"]" | b">>" | b"endobj") => break,
                (Object::Word(word), &[.., Object::Number(id), Object::Number(_)]) if word == b"R" => {
                    items.truncate(items.len() - 2);
                    items.push(Object::Reference(id as u32));
                }
                _ => items.push(item),
            }
        }
        items
    }

    fn string(&mut self) -> Vec<u8> {
        let (mut string, mut depth) = (Vec::new(), 0);
        while let Some(byte) = self.byte() {
            match byte {
                b'\\' => string.extend(self.escape()),
                b')' if depth == 0 => break,
                _ => {
                    depth += i32::from(byte == b'(') - i32::from(byte == b')');
                    string.push(byte);
                }
            }
        }
        string
    }

    fn escape(&mut self) -> Option<u8> {
        let octal = self.rest().iter().take(3).take_while(|byte| matches!(byte, b'0'..=b'7'));
        if let (length @ 1.., value) =
            octal.fold((0, 0), |(length, value), digit| (length + 1, value << 3 | (digit - b'0')))
        {
            self.at += length;
            return Some(value);
        }
        match self.byte()? {
            b'n' => Some(b'\n'),
            b'r' => Some(b'\r'),
            b't' => Some(b'\t'),
            b'b' => Some(8),
            b'f' => Some(12),
            b'\r' => {
                self.at += usize::from(self.rest().starts_with(b"\n"));
                None
            }
            b'\n' => None,
            other => Some(other),
        }
    }
}

pub fn is_space(byte: u8) -> bool {
    byte == 0 || byte.is_ascii_whitespace()
}

fn is_regular(byte: u8) -> bool {
    !is_space(byte) && !matches!(byte, b'(' | b')' | b'<' | b'>' | b'[' | b']' | b'{' | b'}' | b'/' | b'%')
}

fn unescape_name(written: &[u8]) -> Vec<u8> {
    let mut pieces = written.split(|&byte| byte == b'#');
    let mut name = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at(piece.len().min(2));
        name.extend(from_hex(digits).iter().chain(rest));
    }
    name
}
