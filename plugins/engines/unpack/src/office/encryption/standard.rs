//! The standard encryption of Office 2007: AES in ECB mode, under a key from SHA-1.

use postern_documents::ciphers::{Aes, xor};
use sha1::Sha1;

use super::{DEFAULT_PASSWORD, ciphertext, hash, stretch};
use crate::{bytes::Cursor, gap::Step, haul::Haul};

const ROUNDS: u32 = 50_000;

/// What follows the version, here and in RC4 CryptoAPI.
pub struct Header<'a> {
    pub key_length: usize,
    pub salt: &'a [u8],
    /// Sixteen random bytes and their hash, both encrypted.
    pub verifier: Vec<u8>,
}

impl<'a> Header<'a> {
    pub fn parse(bytes: &'a [u8]) -> Step<Self> {
        let mut rest = Cursor::at(bytes, 4);
        let key_length = Cursor::at(rest.counted()?, 16).u32()? / 8;
        let (salt, random, _hash_length) = (rest.counted()?, rest.take(16)?, rest.u32()?);
        Ok(Self { key_length, salt, verifier: [random, rest.take_up_to(32)].concat() })
    }
}

pub fn is_verified(hash: super::Hash, verifier: &[u8]) -> bool {
    verifier.split_at_checked(16).is_some_and(|(random, digest)| digest.starts_with(&hash(random, &[])))
}

pub fn decrypt(header: &[u8], package: &[u8], haul: &mut Haul) -> Step<Vec<u8>> {
    let cipher = haul.unlock(DEFAULT_PASSWORD, |password, work| {
        let mut header = Header::parse(header)?;
        let digest = hash::<Sha1>(&stretch(hash::<Sha1>, header.salt, password, ROUNDS, work)?, &[0; 4]);
        let half = |filler| {
            let mut block = [filler; 64];
            xor(&mut block, &digest);
            hash::<Sha1>(&block, &[])
        };
        let cipher = Aes::new(Cursor(&[half(0x36), half(0x5c)].concat()).take(header.key_length)?)?;
        cipher.decrypt_blocks(&mut header.verifier);
        Ok(is_verified(hash::<Sha1>, &header.verifier).then_some(cipher))
    })?;
    let mut plain = ciphertext(package).to_vec();
    cipher.decrypt_blocks(&mut plain);
    Ok(plain)
}
