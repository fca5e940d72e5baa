//! Encrypted zip entries: ZipCrypto through the library, and WinZip's AES.

use std::io::{Cursor, Read, Seek};

use deflate64::Deflate64Decoder;
use flate2::bufread::DeflateDecoder;
use hmac::{Hmac, KeyInit, Mac};
use postern_documents::{
    ciphers::{Aes, BLOCK, xor},
    passwords::{Work, spellings},
};
use sha1::Sha1;
use zip::{CompressionMethod, HasZipMetadata, ZipArchive};

use crate::{
    gap::{Gap, Step},
    haul::Haul,
};

const ROUNDS: u32 = 1000;
const VERIFIER_LENGTH: usize = 2;
const MAC_LENGTH: usize = 10;

pub fn open<'a>(
    archive: &'a mut ZipArchive<impl Read + Seek>,
    index: usize,
    haul: &mut Haul,
) -> Step<Box<dyn Read + 'a>> {
    let entry = archive.by_index_raw(index).map_err(|_| Gap::encrypted())?;
    let (aes, method, size, checksum) =
        (entry.get_metadata().aes_mode, entry.compression(), entry.size(), entry.crc32());
    drop(entry);
    if let Some((strength, ..)) = aes {
        let key_length = 8 + 8 * strength as usize;
        let packed = unlock(haul, |password, work| match archive.by_index_raw(index) {
            Ok(entry) => decrypt(entry, key_length, password, work),
            Err(_) => Ok(None),
        })?;
        return decompress(Cursor::new(packed), method);
    }
    // One wrong password in 256 passes the cipher's own check, so only the checksum tells.
    let password = unlock(haul, |password, work| {
        work.spend(100)?;
        let Ok(entry) = archive.by_index_decrypt(index, password) else { return Ok(None) };
        Ok(work.verify(entry, size, checksum)?.then(|| password.to_vec()))
    })?;
    Ok(Box::new(archive.by_index_decrypt(index, &password).map_err(|_| Gap::encrypted())?))
}

fn unlock<T>(haul: &mut Haul, mut attempt: impl FnMut(&[u8], &mut Work) -> Step<Option<T>>) -> Step<T> {
    haul.unlock(None, |password, work| {
        spellings(password).iter().find_map(|password| attempt(password, work).transpose()).transpose()
    })
}

fn decrypt(mut entry: impl Read, key_length: usize, password: &[u8], work: &mut Work) -> Step<Option<Vec<u8>>> {
    work.spend(4 * u64::from(ROUNDS))?;
    let (mut start, mut keys) = (vec![0; key_length / 2 + VERIFIER_LENGTH], vec![0; 2 * key_length + VERIFIER_LENGTH]);
    entry.read_exact(&mut start)?;
    let (salt, verifier) = start.split_at(key_length / 2);
    pbkdf2::pbkdf2_hmac::<Sha1>(password, salt, ROUNDS, &mut keys);
    if !keys.ends_with(verifier) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    work.spend_bytes(4 * entry.read_to_end(&mut bytes)? as u64)?;
    let code = bytes.split_off(bytes.len().saturating_sub(MAC_LENGTH));
    let mac = Hmac::<Sha1>::new_from_slice(&keys[key_length..][..key_length]).map_err(|_| Gap::encrypted())?;
    if mac.chain_update(&bytes).finalize().into_bytes()[..MAC_LENGTH] != code[..] {
        return Ok(None);
    }
    let (cipher, mut counters) = (Aes::new(&keys[..key_length])?, 1_u128..);
    for chunk in bytes.chunks_mut(256 * BLOCK) {
        let mut mask: Vec<_> =
            counters.by_ref().take(chunk.len().div_ceil(BLOCK)).flat_map(u128::to_le_bytes).collect();
        cipher.encrypt_blocks(&mut mask);
        xor(chunk, &mask);
    }
    Ok(Some(bytes))
}

fn decompress(packed: Cursor<Vec<u8>>, method: CompressionMethod) -> Step<Box<dyn Read>> {
    Ok(match method {
        CompressionMethod::Stored => Box::new(packed),
        CompressionMethod::Deflated => Box::new(DeflateDecoder::new(packed)),
        CompressionMethod::Deflate64 => Box::new(Deflate64Decoder::with_buffer(packed)),
        _ => return Err(super::zip::unknown_method()),
    })
}
