//! The standard security handler, revisions 2 to 6. An empty password only restricts printing or editing.

use md5::Md5;
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::syntax::{NULL, Object};
use crate::{
    ciphers::{Aes, BLOCK, rc4, xor},
    passwords::spellings,
};

/// What the standard pads a password with, and so the whole of an empty one.
const PADDING: &[u8; 32] = b"\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08\
                             \x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a";
const MAX_PASSWORD: usize = 127;

#[derive(Clone, Copy, PartialEq)]
enum Cipher {
    Identity,
    Rc4,
    Aes128,
    Aes256,
}

pub struct Key {
    key: Vec<u8>,
    settings: Object,
}

impl Key {
    /// `None` unless it is the user's or the owner's password.
    pub fn new(settings: &Object, file_id: &[u8], password: &str) -> Option<Self> {
        let revision = settings.get("R").count()?;
        let key = spellings(password).iter().find_map(|password| {
            if revision >= 5 {
                return modern_key(settings, revision, &password[..password.len().min(MAX_PASSWORD)]);
            }
            let (legacy, padded) = (Legacy { settings, revision }, [password, &PADDING[..]].concat());
            legacy.key(&padded[..32], file_id).or_else(|| legacy.key(&legacy.user_password(&padded[..32])?, file_id))
        })?;
        Some(Self { key, settings: settings.clone() })
    }

    fn cipher(&self, name: &Object) -> Cipher {
        match self.settings.get("CF").get(str::from_utf8(name.bytes()).unwrap_or_default()).get("CFM").bytes() {
            _ if self.settings.get("V").count().unwrap_or(1) < 4 => Cipher::Rc4,
            b"V2" => Cipher::Rc4,
            b"AESV2" => Cipher::Aes128,
            b"AESV3" => Cipher::Aes256,
            _ => Cipher::Identity,
        }
    }

    pub fn decrypt_stream(&self, id: (u32, u32), stream: &Object, bytes: &[u8]) -> Vec<u8> {
        let first = |key| stream.get(key).items().first().unwrap_or(&NULL);
        let name = match stream.get("Type").bytes() {
            _ if first("Filter").bytes() == b"Crypt" => first("DecodeParms").get("Name"),
            b"Metadata" if is_metadata_plain(&self.settings) => &NULL,
            b"EmbeddedFile" if !self.settings.get("EFF").is_null() => self.settings.get("EFF"),
            _ => self.settings.get("StmF"),
        };
        self.decrypt(self.cipher(name), id, bytes)
    }

    pub fn decrypt_strings(&self, id: (u32, u32), object: &mut Object) {
        match object {
            Object::String(bytes) => *bytes = self.decrypt(self.cipher(self.settings.get("StrF")), id, bytes),
            Object::Array(items) => items.iter_mut().for_each(|item| self.decrypt_strings(id, item)),
            Object::Dictionary(entries, _) => entries.iter_mut().for_each(|(_, item)| self.decrypt_strings(id, item)),
            _ => {}
        }
    }

    fn decrypt(&self, cipher: Cipher, (number, generation): (u32, u32), bytes: &[u8]) -> Vec<u8> {
        let salt: &[u8] = if cipher == Cipher::Aes128 { b"sAlT" } else { b"" };
        let digest =
            Md5::digest([&self.key, &number.to_le_bytes()[..3], &generation.to_le_bytes()[..2], salt].concat());
        let key = match cipher {
            Cipher::Identity => return bytes.into(),
            Cipher::Rc4 => return rc4(&digest[..(self.key.len() + 5).min(16)], bytes),
            Cipher::Aes128 => &digest[..],
            Cipher::Aes256 => &self.key,
        };
        let (vector, bytes) = bytes.split_at_checked(BLOCK).unwrap_or_default();
        let mut plain = Aes::new(key).map(|cipher| cipher.decrypt_chain(vector, bytes)).unwrap_or_default();
        plain.truncate(plain.len().saturating_sub(plain.last().map_or(0, |&padding| padding.min(16).into())));
        plain
    }
}

fn is_metadata_plain(settings: &Object) -> bool {
    settings.get("EncryptMetadata").bytes() == b"false"
}

/// Revisions 2 to 4.
struct Legacy<'a> {
    settings: &'a Object,
    revision: usize,
}

impl Legacy<'_> {
    fn key(&self, padded: &[u8], file_id: &[u8]) -> Option<Vec<u8>> {
        let permissions = (self.settings.get("P").number()? as i64 as u32).to_le_bytes();
        let marker: &[u8] = if self.revision == 4 && is_metadata_plain(self.settings) { &[0xff; 4] } else { &[] };
        let key = self.stretch(&[padded, self.owner_entry()?, &permissions, file_id, marker].concat(), self.length());
        let start =
            if self.revision == 2 { PADDING.to_vec() } else { Md5::digest([PADDING, file_id].concat()).to_vec() };
        self.settings.get("U").bytes().starts_with(&self.scramble(&key, start)).then_some(key)
    }

    /// The owner's password encrypts the user's.
    fn user_password(&self, padded: &[u8]) -> Option<Vec<u8>> {
        Some(self.scramble(&self.stretch(padded, 16), self.owner_entry()?.into()))
    }

    fn owner_entry(&self) -> Option<&[u8]> {
        self.settings.get("O").bytes().get(..32)
    }

    fn length(&self) -> usize {
        match self.revision {
            2 => 5,
            3 => (self.settings.get("Length").count().unwrap_or(40) / 8).clamp(5, 16),
            _ => 16,
        }
    }

    fn stretch(&self, seed: &[u8], carried: usize) -> Vec<u8> {
        let rounds = if self.revision == 2 { 0 } else { 50 };
        (0..rounds).fold(Md5::digest(seed), |digest, _| Md5::digest(&digest[..carried]))[..self.length()].to_vec()
    }

    /// Its own inverse.
    fn scramble(&self, key: &[u8], bytes: Vec<u8>) -> Vec<u8> {
        let rounds = if self.revision == 2 { 1 } else { 20 };
        (0..rounds).fold(bytes, |bytes, round| rc4(&key.iter().map(|byte| byte ^ round).collect::<Vec<_>>(), &bytes))
    }
}

fn modern_key(settings: &Object, revision: usize, password: &[u8]) -> Option<Vec<u8>> {
    let user = settings.get("U").bytes().get(..48)?;
    [("U", "UE", &user[..0]), ("O", "OE", user)].into_iter().find_map(|(entry, wrapped, extra)| {
        let entry = settings.get(entry).bytes().get(..48)?;
        let hash = |salt: &[u8]| {
            let start = Sha256::digest([password, salt, extra].concat()).to_vec();
            if revision == 5 { Some(start) } else { harden(start, password, extra) }
        };
        if hash(&entry[32..40])? != entry[..32] {
            return None;
        }
        Some(Aes::new(&hash(&entry[40..])?).ok()?.decrypt_chain(&[], settings.get(wrapped).bytes().get(..32)?))
    })
}

/// Algorithm 2.B of ISO 32000-2, which ends within 288 rounds.
fn harden(mut key: Vec<u8>, password: &[u8], extra: &[u8]) -> Option<Vec<u8>> {
    for round in 1.. {
        let (cipher, mut data) = (Aes::new(&key[..16]).ok()?, [password, &key, extra].concat().repeat(64));
        let mut previous = &key[16..32];
        for block in data.chunks_exact_mut(BLOCK) {
            xor(block, previous);
            cipher.encrypt_blocks(block);
            previous = block;
        }
        key = match data[..16].iter().map(|&byte| usize::from(byte)).sum::<usize>() % 3 {
            0 => Sha256::digest(&data).to_vec(),
            1 => Sha384::digest(&data).to_vec(),
            _ => Sha512::digest(&data).to_vec(),
        };
        if round >= 64 && usize::from(*data.last()?) + 32 <= round {
            break;
        }
    }
    Some(key[..32].into())
}
