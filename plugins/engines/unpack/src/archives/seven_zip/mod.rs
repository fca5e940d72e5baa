//! 7z. Read here, because `sevenz-rust2` imports JavaScript on this target.

mod cipher;
mod header;

use std::io::{Read, Seek, SeekFrom};

use flate2::read::DeflateDecoder;
use lzma_rust2::{Lzma2Reader, LzmaReader, filter::bcj::BcjReader};
use postern_plugin_sdk::Blob;

use self::{
    cipher::{Decrypting, Key, Keys, Settings},
    header::{Block, Coder, Header, damaged},
};
use crate::{
    bytes::Cursor,
    gap::{Gap, Reason, Step},
    haul::Haul,
};

const SIGNATURE_HEADER_LENGTH: u64 = 32;
const PLAIN_HEADER: u8 = 0x01;
const PACKED_HEADER: u8 = 0x17;
const AES: &[u8] = &[0x06, 0xf1, 0x07, 0x01];
const MAX_DICTIONARY: u64 = 256 << 20;

pub fn open(blob: Blob, haul: &mut Haul) -> Step {
    let start = blob.read(12, 16)?;
    let &[offset, size] = start.as_chunks().0 else { return Err(damaged()) };
    if size == [0; 8] && blob.size == SIGNATURE_HEADER_LENGTH {
        return Ok(());
    }
    let mut keys = Keys::default();
    let mut header = haul.part(packed(blob, u64::from_le_bytes(offset), u64::from_le_bytes(size))?)?;
    if let [PACKED_HEADER, rest @ ..] = header.as_slice() {
        let blocks = Header(Cursor(rest)).blocks()?;
        let reader = open_block(blob, blocks.first().ok_or_else(damaged)?, &mut keys, haul)?;
        header = haul.part(reader)?;
    }
    let [PLAIN_HEADER, rest @ ..] = header.as_slice() else { return Err(damaged()) };
    let (blocks, names) = Header(Cursor(rest)).read()?;
    let mut names = names.into_iter();
    for block in blocks.iter().filter(|block| !block.file_sizes.is_empty()) {
        let files: Vec<_> = block.file_sizes.iter().map(|&size| (names.next().unwrap_or_default(), size)).collect();
        match open_block(blob, block, &mut keys, haul) {
            Ok(reader) => extract(reader, &files, haul)?,
            Err(gap) if gap.reason == Reason::Encrypted => files.iter().for_each(|(name, _)| haul.locked(name)),
            Err(gap) => haul.note(gap),
        }
    }
    Ok(())
}

fn extract(mut block: impl Read, files: &[(String, u64)], haul: &mut Haul) -> Step {
    for (name, size) in files {
        let mut content = block.by_ref().take(*size);
        haul.child(name, &mut content)?;
        if content.limit() > 0 {
            haul.note(Gap::damaged("its data is damaged or cut short"));
            break;
        }
    }
    Ok(())
}

fn packed(blob: Blob, offset: u64, size: u64) -> Step<impl Read> {
    let mut reader = blob.reader();
    reader.seek(SeekFrom::Start(offset.saturating_add(SIGNATURE_HEADER_LENGTH).min(blob.size)))?;
    Ok(reader.take(size))
}

/// The cipher cannot tell a wrong password, so the checksum of the block's first file does.
fn open_block(blob: Blob, block: &Block, keys: &mut Keys, haul: &mut Haul) -> Step<Box<dyn Read>> {
    let Some(coder) = block.coders.iter().find(|coder| coder.method == AES) else {
        return decode(blob, block, &Key::default());
    };
    let (Some(checksum), Some(&size @ 1..)) = (block.checksum, block.file_sizes.first()) else {
        return Err(Gap::encrypted());
    };
    let key = haul.unlock(None, |password, work| {
        work.spend(1000)?;
        let key = keys.derive(&Settings::parse(&coder.properties)?, password, work)?;
        let Ok(content) = decode(blob, block, &key) else { return Ok(None) };
        Ok(work.verify(content, size, checksum)?.then_some(key))
    })?;
    decode(blob, block, &key)
}

fn decode(blob: Blob, block: &Block, key: &Key) -> Step<Box<dyn Read>> {
    let feeder = |&at: &usize| block.bonds.iter().find(|bond| bond.0 == at as u64).map(|bond| bond.1 as usize);
    let chain: Vec<_> = std::iter::successors(Some(block.last_coder()?), feeder).take(block.coders.len()).collect();
    let source: Box<dyn Read> = Box::new(packed(blob, block.offset, block.packed_size)?);
    chain.into_iter().rev().try_fold(source, |source, at| {
        let coder = block.coders.get(at).ok_or_else(unsupported)?;
        Ok(Box::new(decoder(coder, source, key)?.take(coder.output_size)) as Box<dyn Read>)
    })
}

fn decoder(coder: &Coder, source: Box<dyn Read>, key: &Key) -> Step<Box<dyn Read>> {
    // No more of a dictionary is ever used than there is output.
    let dictionary = |size: u64| match size.min(coder.output_size).max(4096) {
        size @ ..=MAX_DICTIONARY => Ok(size as u32),
        _ => Err(Gap::past_limit("unpacking it needs too much memory")),
    };
    Ok(match (coder.method.as_slice(), coder.properties.as_slice()) {
        ([0x00], _) => source,
        (AES, properties) => Box::new(Decrypting::new(source, &Settings::parse(properties)?, key)?),
        ([0x21], &[bits @ ..=40]) => {
            Box::new(Lzma2Reader::new(source, dictionary((2 | u64::from(bits & 1)) << (bits / 2 + 11))?, None))
        }
        ([0x03, 0x01, 0x01], [properties, size @ ..]) => {
            let size = dictionary(Cursor(size).u32()? as u64)?;
            Box::new(LzmaReader::new_with_props(source, coder.output_size, *properties, size, None)?)
        }
        ([0x04, 0x01, 0x08], _) => Box::new(DeflateDecoder::new(source)),
        ([0x03, 0x03, 0x01, 0x03], _) => Box::new(BcjReader::new_x86(source, 0)),
        _ => return Err(unsupported()),
    })
}

fn unsupported() -> Gap {
    Gap::unsupported("it is compressed by a method that cannot be read")
}
