//! The two RC4 ciphers of Word and Excel 97 to 2003, which take a new key for each block of a stream.

use md5::Md5;
use postern_documents::{ciphers::rc4, passwords::utf16};
use sha1::Sha1;

use super::{
    DEFAULT_PASSWORD, Hash, hash,
    standard::{Header, is_verified},
};
use crate::{
    bytes::Cursor,
    gap::{Gap, Step},
    haul::Haul,
};

/// Of an export-grade key, which is padded with zeros.
const SHORT_KEY: usize = 5;
const FULL_KEY: usize = 16;

pub struct Key {
    hash: Hash,
    seed: Vec<u8>,
    length: usize,
    pub is_crypto_api: bool,
}

impl Key {
    /// The header starts with its version.
    pub fn unlock(header: &[u8], haul: &mut Haul) -> Step<Self> {
        haul.unlock(DEFAULT_PASSWORD, |password, _| {
            let (key, verifier) = match header {
                [1, 0, 1, 0, rest @ ..] => {
                    let mut rest = Cursor(rest);
                    let salted = [&hash::<Md5>(&utf16(password), &[])[..SHORT_KEY], rest.take(16)?].concat();
                    let seed = hash::<Md5>(&salted.repeat(16), &[])[..SHORT_KEY].to_vec();
                    (Self { hash: hash::<Md5>, seed, length: FULL_KEY, is_crypto_api: false }, rest.take(32)?.to_vec())
                }
                [2..=4, 0, 2, 0, rest @ ..] => {
                    let header = Header::parse(rest)?;
                    let seed = hash::<Sha1>(header.salt, &utf16(password));
                    let length = header.key_length.clamp(SHORT_KEY, FULL_KEY);
                    (Self { hash: hash::<Sha1>, seed, length, is_crypto_api: true }, header.verifier)
                }
                _ => return Err(Gap::encrypted()),
            };
            Ok(is_verified(key.hash, &key.decrypt(&verifier, usize::MAX)).then_some(key))
        })
    }

    pub fn decrypt(&self, stream: &[u8], block_size: usize) -> Vec<u8> {
        let decrypt = |(number, block): (u32, &[u8])| {
            let mut key = (self.hash)(&self.seed, &number.to_le_bytes());
            key.truncate(self.length);
            if self.length == SHORT_KEY {
                key.resize(FULL_KEY, 0);
            }
            rc4(&key, block)
        };
        (0..).zip(stream.chunks(block_size)).flat_map(decrypt).collect()
    }
}
