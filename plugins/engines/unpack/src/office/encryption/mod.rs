//! Office's encryption (MS-OFFCRYPTO).

mod agile;
pub mod legacy;
mod standard;

use postern_documents::{compound::Compound, passwords::Work};
use postern_plugin_sdk::Blob;

use crate::{
    bytes::Cursor,
    gap::{Gap, Step},
    haul::Haul,
};

/// Excel tries this before it asks, so a file that has it opens like a plain one.
const DEFAULT_PASSWORD: Option<&str> = Some("VelvetSweatshop");
const MAX_ROUNDS: u32 = 1_000_000;

type Hash = fn(&[u8], &[u8]) -> Vec<u8>;

/// The zip inside an encrypted OOXML document.
pub fn decrypt_package(file: &Compound, haul: &mut Haul) -> Step<Blob> {
    let info = file.read_named("", "encryptioninfo", haul).map_err(|_| Gap::encrypted())?;
    let package = file.read_named("", "encryptedpackage", haul)?;
    let mut plain = match info.as_slice() {
        [4, 0, 4, 0, _, _, _, _, description @ ..] => agile::decrypt(description, &package, haul)?,
        [2..=4, 0, 2, 0, header @ ..] => standard::decrypt(header, &package, haul)?,
        _ => return Err(Gap::encrypted()),
    };
    plain.truncate(Cursor(&package).u32()?);
    Ok(Blob::write(&plain)?)
}

/// What follows the package's length.
fn ciphertext(package: &[u8]) -> &[u8] {
    Cursor::at(package, 8).0
}

fn hash<D: sha2::Digest>(first: &[u8], second: &[u8]) -> Vec<u8> {
    D::new().chain_update(first).chain_update(second).finalize().to_vec()
}

fn stretch(hash: Hash, salt: &[u8], password: &str, rounds: u32, work: &mut Work) -> Step<Vec<u8>> {
    if rounds > MAX_ROUNDS {
        return Err(Gap::past_limit("its key is stretched more than a million times"));
    }
    work.spend(2 * u64::from(rounds))?;
    let start = hash(salt, &postern_documents::passwords::utf16(password));
    Ok((0..rounds).fold(start, |digest, round| hash(&round.to_le_bytes(), &digest)))
}
