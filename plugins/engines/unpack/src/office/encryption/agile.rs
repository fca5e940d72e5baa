//! The agile encryption of Office 2010 and later, whose parameters are described in XML.

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{EagerHash, Hmac, KeyInit, Mac};
use postern_documents::ciphers::Aes;
use sha1::Sha1;
use sha2::{Sha256, Sha384, Sha512};

use super::{DEFAULT_PASSWORD, Hash, ciphertext, hash, stretch};
use crate::{
    gap::{Gap, Step},
    haul::Haul,
    text::{
        self,
        markup::{Tag, Token, Tokens},
    },
};

const SEGMENT: usize = 4096;
const MAX_SALT: usize = 256;

/// An attribute, and the constant that sets its key or its initial vector apart from the others.
type Secret = (&'static str, u64);

const VERIFIER: Secret = ("encryptedVerifierHashInput", 0xfea7_d276_3b4b_9e79);
const VERIFIER_HASH: Secret = ("encryptedVerifierHashValue", 0xd7aa_0f6d_3061_344e);
const KEY: Secret = ("encryptedKeyValue", 0x146e_0be7_abac_d0d6);
const MAC_KEY: Secret = ("encryptedHmacKey", 0x5fb2_ad01_0cb9_e1f6);
const MAC_VALUE: Secret = ("encryptedHmacValue", 0xa067_7f02_b22c_8433);

struct Parameters {
    hash: Hash,
    mac: Hash,
    salt: Vec<u8>,
    key_length: usize,
}

impl Parameters {
    fn parse(tag: &Tag) -> Step<Self> {
        let (hash, mac): (Hash, Hash) = match &*tag.get("hashAlgorithm").replace('-', "") {
            "SHA1" => (hash::<Sha1>, mac::<Sha1>),
            "SHA256" => (hash::<Sha256>, mac::<Sha256>),
            "SHA384" => (hash::<Sha384>, mac::<Sha384>),
            "SHA512" => (hash::<Sha512>, mac::<Sha512>),
            _ => return Err(Gap::encrypted()),
        };
        let salt = binary(tag, "saltValue");
        let is_known = tag.get("cipherAlgorithm") == "AES" && tag.get("cipherChaining") == "ChainingModeCBC";
        match tag.get("keyBits").parse::<usize>() {
            Ok(bits @ (128 | 192 | 256)) if is_known && salt.len() <= MAX_SALT => {
                Ok(Self { hash, mac, salt, key_length: bits / 8 })
            }
            _ => Err(Gap::encrypted()),
        }
    }

    fn cipher(&self, mut key: Vec<u8>) -> Step<Aes> {
        key.resize(self.key_length, 0x36);
        Aes::new(&key)
    }
}

pub fn decrypt(description: &[u8], package: &[u8], haul: &mut Haul) -> Step<Vec<u8>> {
    let description = text::decode(description);
    let find = |name: &str, attribute: &str| {
        Tokens::new(&description).find_map(|token| match token {
            Token::Open(tag) if tag.name == name && !tag.get(attribute).is_empty() => Some(tag),
            _ => None,
        })
    };
    let data = Parameters::parse(&find("keyData", "saltValue").ok_or_else(Gap::encrypted)?)?;
    let cipher = data.cipher(unwrap_key(&find("encryptedKey", "spinCount").ok_or_else(Gap::encrypted)?, haul)?)?;
    let decrypt = |label: &[u8], bytes: &[u8]| cipher.decrypt_chain(&(data.hash)(&data.salt, label), bytes);
    if let Some(tag) = find("dataIntegrity", MAC_VALUE.0) {
        let [mut key, value] = [MAC_KEY, MAC_VALUE].map(|(name, id)| decrypt(&id.to_be_bytes(), &binary(&tag, name)));
        key.truncate((data.hash)(&[], &[]).len());
        if !value.starts_with(&(data.mac)(&key, package)) {
            haul.note(Gap::damaged("it was changed after it was encrypted"));
        }
    }
    let mut plain = Vec::with_capacity(package.len());
    for (number, segment) in (0_u32..).zip(ciphertext(package).chunks(SEGMENT)) {
        plain.extend(decrypt(&number.to_le_bytes(), segment));
    }
    Ok(plain)
}

fn unwrap_key(tag: &Tag, haul: &mut Haul) -> Step<Vec<u8>> {
    let (parameters, rounds) = (Parameters::parse(tag)?, tag.get("spinCount").parse().unwrap_or(u32::MAX));
    let Parameters { hash, salt, .. } = &parameters;
    haul.unlock(DEFAULT_PASSWORD, |password, work| {
        let digest = stretch(*hash, salt, password, rounds, work)?;
        let reveal = |(name, id): Secret| {
            let cipher = parameters.cipher(hash(&digest, &id.to_be_bytes()));
            cipher.map(|cipher| cipher.decrypt_chain(salt, &binary(tag, name)))
        };
        let mut verifier = reveal(VERIFIER)?;
        verifier.truncate(salt.len());
        reveal(VERIFIER_HASH)?.starts_with(&hash(&verifier, &[])).then(|| reveal(KEY)).transpose()
    })
}

fn binary(tag: &Tag, attribute: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(tag.get(attribute).trim()).unwrap_or_default()
}

fn mac<D: EagerHash>(key: &[u8], bytes: &[u8]) -> Vec<u8> {
    let mac = Hmac::<D>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(bytes).finalize().into_bytes().to_vec()
}
