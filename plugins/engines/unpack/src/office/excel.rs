//! Binary workbooks: Excel 97 to 2003 (MS-XLS), and the parts of an .xlsb (MS-XLSB).

use postern_plugin_sdk::LinkSource;

use super::encryption::legacy::Key;
use crate::{
    bytes::{Cursor, utf16},
    gap::{Gap, Step},
    haul::Haul,
};

const FORMULA: usize = 0x06;
const END_OF_SHEET: usize = 0x0a;
const PASSWORD: usize = 0x2f;
const CONTINUE: usize = 0x3c;
const SHEET: usize = 0x85;
const PACKED_NUMBERS: usize = 0xbd;
const SHARED_STRINGS: usize = 0xfc;
const SHARED_STRING_CELL: usize = 0xfd;
const LINKED_BOOK: usize = 0x1ae;
const HYPERLINK: usize = 0x1b8;
const NUMBER: usize = 0x203;
const LABEL: usize = 0x204;
const FORMULA_STRING: usize = 0x207;
const PACKED_NUMBER: usize = 0x27e;
/// The start of a sheet, and the records about who is editing a shared workbook.
const NEVER_ENCRYPTED: [usize; 6] = [0x809, 0xe1, 0x138, 0x194, 0x195, 0x196];
const CIPHER_BLOCK: usize = 1024;

const URL_MONIKER: &[u8] = b"\xe0\xc9\xea\x79\xf9\xba\xce\x11\x8c\x82\x00\xaa\x00\x4b\xa9\x0b";

pub fn read(stream: &[u8], haul: &mut Haul) -> Step {
    let (mut rest, mut strings, mut row) = (Cursor(stream), Vec::new(), 0);
    while let Ok((id, mut value)) = record(&mut rest) {
        if matches!(id, SHARED_STRING_CELL | NUMBER | LABEL | PACKED_NUMBER | PACKED_NUMBERS) {
            let previous = std::mem::replace(&mut row, value.u16()?);
            haul.separate(if row == previous { "\t" } else { "\n" });
            value.take(4)?;
        }
        match id {
            PASSWORD => return read(&decrypt(stream, value.0, haul)?, haul),
            SHARED_STRINGS => haul.attempt(|_| read_shared(value, rest, &mut strings)),
            SHARED_STRING_CELL => haul.text(strings.get(value.u32()?).map_or("", String::as_str)),
            NUMBER => haul.text(&number(value.take(8)?)),
            PACKED_NUMBER | PACKED_NUMBERS => {
                let numbers = value.0.chunks(6).filter_map(|cell| Cursor(cell).u32().ok());
                haul.text(&numbers.map(packed_number).collect::<Vec<_>>().join("\t"));
            }
            LABEL | FORMULA_STRING => {
                haul.separate("\t");
                haul.text(&string(value).unwrap_or_default());
            }
            HYPERLINK => haul.link(&moniker_url(value.0).unwrap_or_default(), "", LinkSource::Document),
            // A link to no sheets is one to a program and its topic.
            LINKED_BOOK if value.u16()? == 0 => {
                let target = string(value).unwrap_or_default();
                if target.contains('\u{3}') && !target.starts_with('\u{1}') {
                    haul.active("dde", &target.replace('\u{3}', " "));
                }
            }
            SHEET if value.0.get(5) == Some(&1) => {
                let (start, _, count, flags) = (value.u32()?, value.u16()?, value.u8()?, value.u8()?);
                read_macro_sheet(&value.string(count, flags & 1 == 1)?, Cursor::at(stream, start), haul)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// The same records in plain, with none that asks for a password.
fn decrypt(stream: &[u8], settings: &[u8], haul: &mut Haul) -> Step<Vec<u8>> {
    let [1, 0, header @ ..] = settings else { return Err(Gap::encrypted()) };
    let mut plain = Key::unlock(header, haul)?.decrypt(stream, CIPHER_BLOCK);
    let (mut rest, mut at) = (Cursor(stream), 0);
    while let Ok((id, value)) = record(&mut rest) {
        let kept = match id {
            SHEET => 4 + value.0.len().min(4),
            _ if NEVER_ENCRYPTED.contains(&id) => 4 + value.0.len(),
            _ => 4,
        };
        plain[at..][..kept].copy_from_slice(&stream[at..][..kept]);
        if id == PASSWORD {
            plain[at] = 0;
        }
        at += 4 + value.0.len();
    }
    plain.truncate(at);
    Ok(plain)
}

fn record<'a>(rest: &mut Cursor<'a>) -> Step<(usize, Cursor<'a>)> {
    let (id, length) = (rest.u16()?, rest.u16()?);
    Ok((id, Cursor(rest.take(length)?)))
}

fn string(mut value: Cursor) -> Step<String> {
    let (count, flags) = (value.u16()?, value.u8()?);
    value.string(count, flags & 1 == 1)
}

fn number(bytes: &[u8]) -> String {
    bytes.first_chunk().map(|&bytes| f64::from_le_bytes(bytes).to_string()).unwrap_or_default()
}

fn packed_number(packed: usize) -> String {
    let number = if packed & 2 == 0 { f64::from_bits((packed as u64 & !3) << 32) } else { (packed as i32 >> 2).into() };
    (if packed & 1 == 0 { number } else { number / 100.0 }).to_string()
}

/// A string may run on into the next record, which then says anew how wide its characters are.
fn read_shared<'a>(mut value: Cursor<'a>, mut rest: Cursor<'a>, strings: &mut Vec<String>) -> Step {
    let mut next = || match record(&mut rest)? {
        (CONTINUE, value) => Ok(value),
        _ => Err(Gap::damaged("its table of strings is cut short")),
    };
    let (_, count) = (value.u32()?, value.u32()?);
    for _ in 0..count {
        if value.is_empty() {
            // Some writers overstate the count.
            let Ok(more) = next() else { break };
            value = more;
        }
        let (mut left, mut flags) = (value.u16()?, value.u8()?);
        let formatting = if flags & 8 == 0 { 0 } else { value.u16()? * 4 };
        let mut skipped = formatting.saturating_add(if flags & 4 == 0 { 0 } else { value.u32()? });
        let mut text = String::new();
        loop {
            let here = left.min(value.0.len() >> (flags & 1));
            text += &value.string(here, flags & 1 == 1)?;
            left -= here;
            if left == 0 {
                break;
            }
            value = next()?;
            flags = value.u8()?;
        }
        strings.push(text);
        while skipped > value.0.len() {
            skipped -= value.0.len();
            value = next()?;
        }
        value.take(skipped)?;
    }
    Ok(())
}

/// Excel 4.0 formulas are kept as compiled tokens, so their source is those in hexadecimal.
fn read_macro_sheet(name: &str, mut rest: Cursor, haul: &mut Haul) -> Step {
    let (mut formulas, length) = (Vec::new(), rest.0.len());
    while let Some((id, value)) = record(&mut rest).ok().filter(|&(id, _)| id != END_OF_SHEET) {
        if id == FORMULA {
            formulas.push(hex::encode(Cursor::at(value.0, 22).0));
        }
    }
    haul.macro_module(&format!("{name}.xlm"), &formulas.join("\n"));
    haul.spend(length - rest.0.len())
}

pub fn moniker_url(bytes: &[u8]) -> Option<String> {
    let start = memchr::memmem::find(bytes, URL_MONIKER)? + URL_MONIKER.len();
    utf16(Cursor::at(bytes, start).counted().ok()?).split('\0').next().map(Into::into)
}

/// A sheet or the shared strings of an .xlsb.
pub fn read_binary_part(part: &[u8], strings: &mut Vec<String>, haul: &mut Haul) -> Step {
    let mut rest = Cursor(part);
    let wide = |mut value: Cursor| value.u32().and_then(|count| value.string(count, true));
    while !rest.is_empty() {
        let (id, length) = (varint(&mut rest)?, varint(&mut rest)?);
        let value = rest.take(length)?;
        let mut cell = Cursor::at(value, 8);
        match id {
            0 => haul.separate("\n"),
            2 => haul.text(&packed_number(cell.u32()?)),
            5 | 9 => haul.text(&number(cell.0)),
            6 | 8 => haul.text(&wide(cell)?),
            7 => haul.text(strings.get(cell.u32()?).map_or("", String::as_str)),
            19 => strings.push(wide(Cursor::at(value, 1))?),
            _ => {}
        }
        haul.separate("\t");
    }
    Ok(())
}

fn varint(rest: &mut Cursor) -> Step<usize> {
    let mut number = 0;
    for shift in [0, 7, 14, 21] {
        let byte = rest.u8()?;
        number |= (byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Ok(number)
}
