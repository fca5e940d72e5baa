//! 7z's AES-256, whose key is stretched with SHA-256.

use std::{
    collections::BTreeMap,
    io::{self, Cursor, Read},
};

use postern_documents::{
    ciphers::{Aes, BLOCK},
    passwords::{Work, utf16},
};
use sha2::{Digest, Sha256};

use crate::{bytes, gap::Step};

pub type Key = [u8; 32];

/// In place of a number of rounds: the salt and the password are the key.
const UNSTRETCHED: usize = 0x3f;
const CHUNK: u64 = 16 << 10;

pub struct Settings<'a> {
    /// The logarithm of the number of rounds.
    power: usize,
    salt: &'a [u8],
    vector: &'a [u8],
}

impl<'a> Settings<'a> {
    pub fn parse(properties: &'a [u8]) -> Step<Self> {
        let mut rest = bytes::Cursor(properties);
        let first = rest.u8()?;
        let lengths = if first & 0xc0 == 0 { 0 } else { rest.u8()? };
        let salt = rest.take((first >> 7) + (lengths >> 4))?;
        Ok(Self { power: first & 0x3f, salt, vector: rest.take((first >> 6 & 1) + (lengths & 0xf))? })
    }
}

/// Kept, because the blocks of an archive usually share one.
#[derive(Default)]
pub struct Keys(BTreeMap<(usize, Vec<u8>), Key>);

impl Keys {
    pub fn derive(&mut self, settings: &Settings, password: &str, work: &mut Work) -> Step<Key> {
        let seed = [settings.salt, &utf16(password)].concat();
        if settings.power == UNSTRETCHED {
            return Ok(std::array::from_fn(|at| seed.get(at).copied().unwrap_or(0)));
        }
        let id = (settings.power, seed);
        if let Some(key) = self.0.get(&id) {
            return Ok(*key);
        }
        let (rounds, mut hash) = (1_u64 << settings.power, Sha256::new());
        work.spend_bytes(rounds.saturating_mul(id.1.len() as u64 + 8))?;
        for round in 0..rounds {
            hash.update(&id.1);
            hash.update(round.to_le_bytes());
        }
        Ok(*self.0.entry(id).or_insert(hash.finalize().into()))
    }
}

pub struct Decrypting<R> {
    source: R,
    cipher: Aes,
    vector: Vec<u8>,
    plain: Cursor<Vec<u8>>,
}

impl<R> Decrypting<R> {
    pub fn new(source: R, settings: &Settings, key: &Key) -> Step<Self> {
        Ok(Self { source, cipher: Aes::new(key)?, vector: settings.vector.into(), plain: Cursor::default() })
    }
}

impl<R: Read> Read for Decrypting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.plain.position() == self.plain.get_ref().len() as u64 {
            let mut chunk = Vec::new();
            self.source.by_ref().take(CHUNK).read_to_end(&mut chunk)?;
            self.plain = Cursor::new(self.cipher.decrypt_chain(&self.vector, &chunk));
            self.vector = chunk.split_off(chunk.len().saturating_sub(BLOCK));
        }
        self.plain.read(buffer)
    }
}
