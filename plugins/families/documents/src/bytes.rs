//! Little-endian fields and strings in data that may be cut short.

use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};

use crate::gap::{Gap, Step};

#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn at(bytes: &'a [u8], offset: usize) -> Self {
        Self(bytes.get(offset..).unwrap_or_default())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, length: usize) -> Step<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| Gap::damaged("a record is cut short"))
    }

    /// As much of `length` as there is.
    pub fn take_up_to(&mut self, length: usize) -> &'a [u8] {
        self.0.split_off(..length.min(self.0.len())).unwrap_or_default()
    }

    pub fn u8(&mut self) -> Step<usize> {
        self.number(1)
    }

    pub fn u16(&mut self) -> Step<usize> {
        self.number(2)
    }

    pub fn u32(&mut self) -> Step<usize> {
        self.number(4)
    }

    fn number(&mut self, width: usize) -> Step<usize> {
        Ok(self.take(width)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Bytes that follow their four-byte length.
    pub fn counted(&mut self) -> Step<&'a [u8]> {
        let length = self.u32()?;
        self.take(length)
    }

    /// Bytes up to a NUL, which is skipped.
    pub fn terminated(&mut self) -> Step<&'a [u8]> {
        let length = memchr::memchr(0, self.0).unwrap_or(self.0.len());
        Ok(&self.take(length + 1)?[..length])
    }

    /// `count` characters of two bytes each, or of one.
    pub fn string(&mut self, count: usize, is_wide: bool) -> Step<String> {
        Ok(if is_wide { utf16(self.take(count.saturating_mul(2))?) } else { ansi(self.take(count)?) })
    }
}

pub fn decode(encoding: &'static Encoding, bytes: &[u8]) -> String {
    encoding.decode_without_bom_handling(bytes).0.trim_end_matches('\0').to_owned()
}

pub fn utf16(bytes: &[u8]) -> String {
    decode(UTF_16LE, bytes)
}

pub fn ansi(bytes: &[u8]) -> String {
    decode(WINDOWS_1252, bytes)
}

pub fn code_page(number: usize) -> &'static Encoding {
    let label = match number {
        932 => "shift_jis".into(),
        936 => "gbk".into(),
        949 => "euc-kr".into(),
        950 => "big5".into(),
        10000 => "macintosh".into(),
        65001 => "utf-8".into(),
        _ => format!("windows-{number}"),
    };
    Encoding::for_label(label.as_bytes()).unwrap_or(WINDOWS_1252)
}

/// Skips whatever is not a hexadecimal digit.
pub fn from_hex(text: &[u8]) -> Vec<u8> {
    let digits: Vec<u8> = text.iter().filter_map(|&byte| char::from(byte).to_digit(16)).map(|d| d as u8).collect();
    digits.chunks(2).map(|pair| pair[0] << 4 | pair.get(1).unwrap_or(&0)).collect()
}
