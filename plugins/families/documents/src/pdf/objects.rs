//! Finding the objects that are written out in a PDF, outside its streams.

use std::{cell::LazyCell, collections::BTreeMap, ops::Range};

use memchr::memmem;

use super::syntax::{Object, Parser, is_space};
use crate::{allowance::Allowance, gap::Gap};

pub const MAX_OBJECTS: usize = 500_000;

/// With their numbers and generations.
pub type Found = Vec<((u32, u32), Object)>;

pub fn too_many() -> Gap {
    Gap::past_limit("it holds more than 500,000 objects")
}

pub fn too_deep() -> Gap {
    Gap::past_limit("its objects are nested too deeply")
}

pub fn find_objects(bytes: &[u8], allowance: &mut Allowance) -> Found {
    let (mut parser, mut found) = (Parser::new(bytes, 0), Vec::new());
    let lengths = LazyCell::new(|| lengths(bytes));
    while let Some(offset) = memmem::find(parser.rest(), b"obj") {
        let id = id_before(&bytes[..parser.at + offset]);
        parser.at += offset + 3;
        let Some(id) = id else { continue };
        let mut object = parser.next().unwrap_or_default();
        parser.skip_space();
        if parser.rest().is_empty() {
            allowance.note(Gap::damaged("it ends in the middle of an object"));
        }
        let claimed: Vec<_> = match object.get("Length") {
            Object::Reference(number) => lengths.get(number).into_iter().flatten().take(8).copied().collect(),
            direct => direct.count().into_iter().collect(),
        };
        if let (Object::Dictionary(_, stream), true) = (&mut object, parser.rest().starts_with(b"stream")) {
            *stream = Some(take_stream(&mut parser, &claimed, allowance));
        }
        if found.len() == MAX_OBJECTS {
            allowance.note(too_many());
            break;
        }
        found.push((id, object));
    }
    if parser.is_too_deep {
        allowance.note(too_deep());
    }
    found
}

fn id_before(mut before: &[u8]) -> Option<(u32, u32)> {
    let mut number = || {
        before = &before[..before.iter().rposition(|&byte| !is_space(byte))? + 1];
        let digits =
            before.split_off(before.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |at| at + 1)..)?;
        str::from_utf8(digits).ok()?.parse().ok()
    };
    let generation = number()?;
    Some((number()?, generation))
}

fn take_stream(parser: &mut Parser, claimed: &[usize], allowance: &mut Allowance) -> Range<usize> {
    parser.at += b"stream".len();
    for line_end in [b"\r", b"\n"] {
        parser.at += usize::from(parser.rest().starts_with(line_end));
    }
    let (start, rest) = (parser.at, parser.rest());
    let is_right =
        |&length: &usize| rest.get(length..).is_some_and(|end| end.trim_ascii_start().starts_with(b"endstream"));
    let length = claimed.iter().copied().find(is_right).or_else(|| {
        let data = &rest[..memmem::find(rest, b"endstream")?];
        Some(data.strip_suffix(b"\r\n").or_else(|| data.strip_suffix(b"\n")).unwrap_or(data).len())
    });
    if length.is_none() {
        allowance.note(Gap::damaged("it ends in the middle of an object"));
    }
    parser.at += length.unwrap_or(rest.len());
    start..parser.at
}

/// The number of everything that looks like an object, even inside another, and where its value starts.
pub fn starts(bytes: &[u8]) -> impl Iterator<Item = (u32, usize)> {
    memmem::find_iter(bytes, b"obj").filter_map(|at| Some((id_before(&bytes[..at])?.0, at + 3)))
}

/// The objects that are whole numbers. A stream's length may be one, written after the stream.
fn lengths(bytes: &[u8]) -> BTreeMap<u32, Vec<usize>> {
    let mut lengths = BTreeMap::<_, Vec<_>>::new();
    for (number, at) in starts(bytes) {
        if let Some(length) = Parser::new(&bytes[..bytes.len().min(at + 32)], at).next().and_then(|n| n.count()) {
            lengths.entry(number).or_default().push(length);
        }
    }
    lengths
}
