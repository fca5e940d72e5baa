//! Small changes to an input, of the kinds that parsers stumble over.

use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};

/// The edges of integer types and of the calendar.
const NUMBERS: &str = "0 1 -1 13 32 61 255 256 9999 10000 65535 65536 2147483647 2147483648 4294967295 4294967296 \
    253402300800 9223372036854775807 -9223372036854775808 18446744073709551615 99999999999999999999999 1e999 NaN";
/// Characters of several bytes, some of which change their length with their case, and invisible ones.
const CHARACTERS: &str = "éßİıẞK漢😀\u{301}\u{a0}\u{202e}\u{2028}\u{feff}\u{fffd}";
const SYNTAX: &[u8] = b"\0\r\n\t \"'\\(){}[]<>,;:=@.*%&+-/?_\xff\xc3";

pub fn of_bytes(rng: &mut Rng, seed: &[u8]) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..rng.usize(1..=3) {
        let (replaced, new) = change(rng, &bytes);
        bytes.splice(replaced, new);
    }
    bytes
}

fn change(rng: &mut Rng, bytes: &[u8]) -> (Range<usize>, Vec<u8>) {
    let at = rng.usize(..=bytes.len());
    let span = at..bytes.len().min(at + rng.usize(1..=12));
    let mark = SYNTAX[rng.usize(..SYNTAX.len())];
    let (line, word) =
        (around(bytes, at, |byte| byte != b'\n'), around(bytes, at, |byte| byte.is_ascii_alphanumeric()));
    match rng.u8(..14) {
        0 => (at..bytes.len().min(at + 1), vec![rng.u8(..)]),
        1 => (at..at, vec![mark]),
        2 => (span, Vec::new()),
        3 => (at..at, bytes[span].repeat(rng.usize(1..200))),
        4 => (at..at, vec![mark; 1 << rng.usize(1..15)]),
        5 => (at..bytes.len(), Vec::new()),
        6 => (line.start..bytes.len().min(line.end + 1), Vec::new()),
        7 => (line.start..line.start, [&bytes[line], &b"\n"[..]].concat().repeat(rng.usize(1..30))),
        8 => (word, bytes[around(bytes, rng.usize(..=bytes.len()), |byte| byte.is_ascii_graphic())].to_vec()),
        9 => (word, Vec::new()),
        10 | 11 => (at..at, character(rng).to_string().into_bytes()),
        _ => {
            let digit = (at..bytes.len()).find(|&index| bytes[index].is_ascii_digit()).unwrap_or(at);
            (around(bytes, digit, |byte| byte.is_ascii_digit()), number(rng).as_bytes().to_vec())
        }
    }
}

/// The run of bytes at that position that all belong.
fn around(bytes: &[u8], at: usize, belongs: fn(u8) -> bool) -> Range<usize> {
    let before = bytes[..at].iter().rev().take_while(|&&byte| belongs(byte)).count();
    at - before..at + bytes[at..].iter().take_while(|&&byte| belongs(byte)).count()
}

fn character(rng: &mut Rng) -> char {
    rng.choice(Vec::from_iter(CHARACTERS.chars())).unwrap()
}

fn number(rng: &mut Rng) -> &'static str {
    rng.choice(Vec::from_iter(NUMBERS.split(' '))).unwrap()
}

/// Changes one value somewhere inside, so that the document stays JSON and mostly keeps its shape.
pub fn in_json(rng: &mut Rng, value: &mut Value) {
    let goes_deeper = rng.u8(..12) > 0;
    match value {
        Value::Array(items) if goes_deeper && !items.is_empty() => {
            let index = rng.usize(..items.len());
            in_json(rng, &mut items[index]);
        }
        Value::Object(fields) if goes_deeper && !fields.is_empty() => {
            let index = rng.usize(..fields.len());
            in_json(rng, fields.values_mut().nth(index).unwrap());
        }
        Value::String(text) if goes_deeper => {
            *text = String::from_utf8_lossy(&of_bytes(rng, text.as_bytes())).into_owned();
        }
        Value::Number(_) if goes_deeper => *value = serde_json::from_str(number(rng)).unwrap_or(json!(0.5)),
        Value::Array(items) if !items.is_empty() => *items = vec![items[0].clone(); rng.usize(..300)],
        _ => *value = rng.choice([json!(null), json!(true), json!(""), json!([]), json!({}), json!(-1)]).unwrap(),
    }
}
