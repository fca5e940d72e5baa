//! The passwords to try on a file, and a bound on the work that the file can make of it.

use std::io::{self, Read};

use encoding_rs::WINDOWS_1252;

use crate::gap::{Gap, Step};

const MAX_PASSWORDS: usize = 20;
/// Enough for all of them on a file from Office or 7-Zip.
const MAX_WORK: u64 = 12_000_000;
const BYTES_PER_UNIT: u64 = 64;
/// The letters that the DOS code pages 437 and 850 share, from 0x80 on.
const DOS_LETTERS: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑ";

#[derive(Default)]
pub(crate) struct Passwords {
    list: Vec<String>,
    work: Work,
}

impl Passwords {
    pub fn new(list: &[String]) -> Self {
        Self { list: list.iter().take(MAX_PASSWORDS).cloned().collect(), work: Work(MAX_WORK) }
    }

    pub fn find<T>(
        &mut self,
        unasked: Option<&str>,
        mut attempt: impl FnMut(&str, &mut Work) -> Step<Option<T>>,
    ) -> Step<Option<T>> {
        if let Some(password) = unasked
            && let Some(unlocked) = attempt(password, &mut self.work)?
        {
            return Ok(Some(unlocked));
        }
        for at in 0..self.list.len() {
            if let Some(unlocked) = attempt(&self.list[at], &mut self.work)? {
                // An archive's next entry most likely has the same one.
                self.list.swap(0, at);
                return Ok(Some(unlocked));
            }
        }
        Ok(None)
    }
}

/// What is left, in units that take about as long as hashing one block.
#[derive(Default)]
pub struct Work(u64);

impl Work {
    pub fn spend(&mut self, units: u64) -> Step {
        let left = self.0.checked_sub(units);
        self.0 = left.ok_or_else(|| Gap::past_limit("trying passwords on it takes more work than the limit allows"))?;
        Ok(())
    }

    pub fn spend_bytes(&mut self, bytes: u64) -> Step {
        self.spend(bytes.div_ceil(BYTES_PER_UNIT))
    }

    /// Whether all of `length` bytes can be read, and have this CRC-32.
    pub fn verify(&mut self, content: impl Read, length: u64, checksum: u32) -> Step<bool> {
        let mut content = flate2::CrcReader::new(content.take(length.min(self.0 * BYTES_PER_UNIT + 1)));
        let wanted = content.get_ref().limit();
        // An error shows as missing bytes.
        let _ = io::copy(&mut content, &mut io::sink());
        let read = wanted - content.get_ref().limit();
        self.spend_bytes(read)?;
        Ok(read == length && content.crc().sum() == checksum)
    }
}

pub fn utf16(password: &str) -> Vec<u8> {
    password.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// For formats that leave the character set to the writer: UTF-8, and the Western sets of Windows and DOS.
pub fn spellings(password: &str) -> Vec<Vec<u8>> {
    let mut spellings = vec![password.as_bytes().to_vec()];
    if !password.is_ascii() {
        let (windows, _, is_lossy) = WINDOWS_1252.encode(password);
        spellings.extend((!is_lossy).then(|| windows.into_owned()));
        let dos = |letter: char| match letter {
            '\0'..='\x7f' => Some(letter as u8),
            'ß' => Some(0xe1),
            _ => DOS_LETTERS.chars().position(|known| known == letter).map(|at| 0x80 + at as u8),
        };
        spellings.extend(password.chars().map(dos).collect::<Option<Vec<_>>>());
    }
    spellings
}
