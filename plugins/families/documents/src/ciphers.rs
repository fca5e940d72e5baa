//! AES in the modes that documents and archives use, and RC4.

use aes::{
    Aes128, Aes192, Aes256, Block,
    cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit},
};

use crate::gap::{Gap, Step};

pub const BLOCK: usize = 16;

/// Its methods leave a last, partial block as it is.
pub enum Aes {
    Short(Box<Aes128>),
    Medium(Box<Aes192>),
    Long(Box<Aes256>),
}

impl Aes {
    pub fn new(key: &[u8]) -> Step<Self> {
        let cipher = match key.len() {
            16 => Aes128::new_from_slice(key).map(Box::new).map(Self::Short),
            24 => Aes192::new_from_slice(key).map(Box::new).map(Self::Medium),
            _ => Aes256::new_from_slice(key).map(Box::new).map(Self::Long),
        };
        cipher.map_err(|_| Gap::damaged("its key has a length that AES does not take"))
    }

    pub fn encrypt_blocks(&self, bytes: &mut [u8]) {
        let (blocks, _) = Block::slice_as_chunks_mut(bytes);
        match self {
            Self::Short(cipher) => cipher.encrypt_blocks(blocks),
            Self::Medium(cipher) => cipher.encrypt_blocks(blocks),
            Self::Long(cipher) => cipher.encrypt_blocks(blocks),
        }
    }

    pub fn decrypt_blocks(&self, bytes: &mut [u8]) {
        let (blocks, _) = Block::slice_as_chunks_mut(bytes);
        match self {
            Self::Short(cipher) => cipher.decrypt_blocks(blocks),
            Self::Medium(cipher) => cipher.decrypt_blocks(blocks),
            Self::Long(cipher) => cipher.decrypt_blocks(blocks),
        }
    }

    /// CBC mode. A short initial vector is padded with zeros, and a last, partial block is dropped.
    pub fn decrypt_chain(&self, vector: &[u8], bytes: &[u8]) -> Vec<u8> {
        let mut plain = bytes[..bytes.len() / BLOCK * BLOCK].to_vec();
        self.decrypt_blocks(&mut plain);
        if let Some((first, rest)) = plain.split_at_mut_checked(BLOCK) {
            xor(first, vector);
            xor(rest, bytes);
        }
        plain
    }
}

pub fn xor(bytes: &mut [u8], mask: &[u8]) {
    bytes.iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
}

/// The key must not be empty.
pub fn rc4(key: &[u8], bytes: &[u8]) -> Vec<u8> {
    let (mut state, mut j): ([u8; 256], u8) = (std::array::from_fn(|at| at as u8), 0);
    for i in 0..256 {
        j = j.wrapping_add(state[i]).wrapping_add(key[i % key.len()]);
        state.swap(i, j.into());
    }
    j = 0;
    let decrypt = |(at, byte): (usize, &u8)| {
        let i = (at + 1) % 256;
        j = j.wrapping_add(state[i]);
        state.swap(i, j.into());
        byte ^ state[usize::from(state[i].wrapping_add(state[usize::from(j)]))]
    };
    bytes.iter().enumerate().map(decrypt).collect()
}
