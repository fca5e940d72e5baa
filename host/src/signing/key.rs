//! One key, and the form of what it encrypts.

use hmac::{Hmac, KeyInit, Mac};
use postern_store::Id;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use sha2::Sha256;

use crate::access::secrets;

/// Begins every sealed value, so that a rotation can find them in any column.
pub const MARK: &[u8] = b"sealed\x00\x01";
const TAG_BYTES: usize = 24;
const FINGERPRINT_BYTES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key(pub(super) [u8; 32]);

impl Key {
    pub fn random() -> Self {
        Self(secrets::random_bytes())
    }

    pub fn from_hex(text: &str) -> Option<Self> {
        let mut key = [0; 32];
        hex::decode_to_slice(text, &mut key).ok().map(|()| Self(key))
    }

    pub fn to_hex(self) -> String {
        hex::encode(self.0)
    }

    /// Names the key without giving it away.
    pub fn fingerprint(&self) -> String {
        hex::encode(self.fingerprint_bytes())
    }

    fn fingerprint_bytes(&self) -> Vec<u8> {
        self.mac("key fingerprint", &[]).finalize().into_bytes()[..FINGERPRINT_BYTES].to_vec()
    }

    pub(super) fn sign(&self, purpose: &str, payload: &[u8]) -> Vec<u8> {
        [&self.mac(purpose, payload).finalize().into_bytes()[..TAG_BYTES], payload].concat()
    }

    pub(super) fn verify<'a>(&self, purpose: &str, signed: &'a [u8]) -> Option<&'a [u8]> {
        let (tag, payload) = signed.split_at_checked(TAG_BYTES)?;
        self.mac(purpose, payload).verify_truncated_left(tag).ok().map(|()| payload)
    }

    pub(super) fn seal(&self, purpose: &str, row: Id, mut bytes: Vec<u8>) -> Vec<u8> {
        let nonce: [u8; NONCE_LEN] = *secrets::random_bytes().first_chunk().expect("a nonce is shorter than a secret");
        (self.cipher(purpose, row))
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes)
            .expect("secrets are small");
        [MARK, &self.fingerprint_bytes(), &row.0.to_be_bytes(), &nonce, purpose.as_bytes(), &[0], &bytes].concat()
    }

    fn cipher(&self, purpose: &str, row: Id) -> LessSafeKey {
        let derived = self.mac(&format!("seal {purpose}"), &row.0.to_be_bytes()).finalize().into_bytes();
        LessSafeKey::new(
            UnboundKey::new(&CHACHA20_POLY1305, &derived).expect("SHA-256 gives a key of the right length"),
        )
    }

    fn mac(&self, purpose: &str, payload: &[u8]) -> Hmac<Sha256> {
        let mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes any key length");
        mac.chain_update(purpose).chain_update([0]).chain_update(payload)
    }
}

/// A sealed value says under which key, and for what, it was encrypted.
pub struct Sealed<'a> {
    pub fingerprint: String,
    pub row: Id,
    pub purpose: &'a str,
    nonce: [u8; NONCE_LEN],
    ciphertext: &'a [u8],
}

impl<'a> Sealed<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let (fingerprint, rest) = bytes.strip_prefix(MARK)?.split_at_checked(FINGERPRINT_BYTES)?;
        let (row, rest) = rest.split_first_chunk()?;
        let (nonce, rest) = rest.split_first_chunk()?;
        let (purpose, rest) = rest.split_at(memchr::memchr(0, rest)?);
        Some(Self {
            fingerprint: hex::encode(fingerprint),
            row: Id(i64::from_be_bytes(*row)),
            purpose: std::str::from_utf8(purpose).ok()?,
            nonce: *nonce,
            ciphertext: &rest[1..],
        })
    }

    pub fn open(&self, keys: &[Key]) -> Option<Vec<u8>> {
        let cipher = keys.iter().find(|key| key.fingerprint() == self.fingerprint)?.cipher(self.purpose, self.row);
        let mut bytes = self.ciphertext.to_vec();
        let plain = cipher.open_in_place(Nonce::assume_unique_for_key(self.nonce), Aad::empty(), &mut bytes).ok()?;
        Some(plain.to_vec())
    }
}
