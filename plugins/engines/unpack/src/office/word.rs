//! Word 97 to 2003 (MS-DOC): text by the piece table, fields, and the attached template.

use super::{
    compound::{Compound, Stream},
    encryption::legacy::Key,
    fields::Fields,
};
use crate::{
    bytes::Cursor,
    gap::{Gap, Step},
    haul::Haul,
};

const WORD_97: usize = 0xc0;
const IS_ENCRYPTED: usize = 0x100;
const USES_TABLE_1: usize = 0x200;
const IS_OBFUSCATED: usize = 0x8000;
/// The start of the header is never encrypted.
const PLAIN_START: usize = 68;
const CIPHER_BLOCK: usize = 512;
const IS_NARROW: usize = 1 << 30;
/// Where the header gives the place and length of each in the table stream.
const ASSOCIATED_STRINGS: usize = 0x19a;
const PIECES: usize = 0x1a2;

pub fn read(file: &Compound, stream: &Stream, haul: &mut Haul) -> Step {
    let mut document = file.read(stream, haul)?;
    let flags = Cursor::at(&document, 10).u16()?;
    let table_name = if flags & USES_TABLE_1 == 0 { "0table" } else { "1table" };
    let table = if flags & IS_ENCRYPTED != 0 {
        let table = file.read_named(&stream.folder, table_name, haul).ok().filter(|_| flags & IS_OBFUSCATED == 0);
        decrypt(&mut document, &table.ok_or_else(Gap::encrypted)?, haul)?
    } else if Cursor::at(&document, 2).u16()? < WORD_97 {
        return Err(Gap::unsupported("documents older than Word 97 cannot be read"));
    } else {
        file.read_named(&stream.folder, table_name, haul)?
    };
    let structure = |offset| {
        let mut place = Cursor::at(&document, offset);
        Cursor::at(&table, place.u32()?).take(place.u32()?).map(Cursor)
    };
    if let Ok(template) = structure(ASSOCIATED_STRINGS).and_then(template) {
        haul.remote("remote_template", &template);
    }
    read_pieces(structure(PIECES)?, &document, haul)
}

/// Decrypts the document in place, and gives the table.
fn decrypt(document: &mut Vec<u8>, table: &[u8], haul: &mut Haul) -> Step<Vec<u8>> {
    let key = Key::unlock(table, haul)?;
    let mut plain = key.decrypt(document, CIPHER_BLOCK);
    plain.iter_mut().zip(&*document).take(PLAIN_START).for_each(|(byte, stored)| *byte = *stored);
    *document = plain;
    // This cipher moves objects out of their storages, so only their fields show that there are any.
    let has = |field: &[u8]| memchr::memmem::find(document, field).is_some();
    if key.is_crypto_api && (has(b"\x13 EMBED ") || has(b"\x13\0 \0E\0M\0B\0E\0D\0")) {
        haul.note(Gap::unsupported("the objects in an encrypted binary document cannot be opened"));
    }
    Ok(key.decrypt(table, CIPHER_BLOCK))
}

/// The second string of the table.
fn template(mut strings: Cursor) -> Step<String> {
    strings.take(6)?;
    let mut next = || strings.u16().and_then(|count| strings.string(count, true));
    next().and(next())
}

fn read_pieces(mut rest: Cursor, document: &[u8], haul: &mut Haul) -> Step {
    // Formatting comes first.
    while rest.u8()? == 1 {
        let length = rest.u16()?;
        rest.take(length)?;
    }
    let table = rest.counted()?;
    let count = table.len().saturating_sub(4) / 12;
    let mut fields = Fields::default();
    for index in 0..count {
        let mut bounds = Cursor::at(table, index * 4);
        let (start, end) = (bounds.u32()?, bounds.u32()?);
        let place = Cursor::at(table, (count + 1) * 4 + index * 8 + 2).u32()?;
        let is_wide = place & IS_NARROW == 0;
        let offset = if is_wide { place } else { (place & !IS_NARROW) / 2 };
        let text = Cursor::at(document, offset).string(end.saturating_sub(start), is_wide)?;
        haul.spend(text.len())?;
        for character in text.chars() {
            let mut buffer = [0; 4];
            let character = &*character.encode_utf8(&mut buffer);
            match character {
                "\u{13}" => fields.begin(),
                "\u{14}" => fields.separate(haul),
                "\u{15}" => fields.end(haul),
                _ if fields.push(character) => {}
                "\r" | "\u{b}" | "\u{c}" => haul.separate("\n"),
                "\t" | "\u{7}" => haul.separate("\t"),
                "\u{1e}" => haul.text("-"),
                _ if character >= " " => haul.text(character),
                _ => {}
            }
        }
    }
    fields.finish(haul);
    Ok(())
}
