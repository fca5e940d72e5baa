//! The encodings of a PDF's streams.

use flate2::bufread::{DeflateDecoder, ZlibDecoder};
use weezl::{BitOrder, LzwStatus, decode::Decoder};

use super::syntax::Object;
use crate::{
    allowance::Allowance,
    bytes::{Cursor, from_hex},
    gap::{Gap, Step},
};

const MAX_LENGTH: usize = 64 << 20;

pub fn decode(filter: &[u8], parameters: &Object, bytes: Vec<u8>, allowance: &mut Allowance) -> Step<Vec<u8>> {
    match filter {
        b"FlateDecode" | b"Fl" => unpredict(inflate(&bytes, allowance)?, parameters),
        b"LZWDecode" | b"LZW" => unpredict(lzw(&bytes, parameters, allowance)?, parameters),
        b"ASCIIHexDecode" | b"AHx" => Ok(from_hex(&bytes)),
        b"ASCII85Decode" | b"A85" => ascii85(&bytes, allowance),
        b"RunLengthDecode" | b"RL" => run_length(Cursor(&bytes), allowance),
        b"DCTDecode" | b"DCT" | b"Crypt" => Ok(bytes),
        _ => Err(Gap::unsupported("one of its streams has an encoding that cannot be read")),
    }
}

/// Readers put up with a wrong header or checksum.
fn inflate(bytes: &[u8], allowance: &mut Allowance) -> Step<Vec<u8>> {
    match allowance.lenient_part(DeflateDecoder::new(Cursor::at(bytes, 2).0))? {
        (plain, false) if plain.is_empty() && bytes.len() > 2 => {
            allowance.part(ZlibDecoder::new(bytes.trim_ascii_start()))
        }
        (plain, _) => Ok(plain),
    }
}

fn append(plain: &mut Vec<u8>, more: &[u8], allowance: &mut Allowance) -> Step {
    if plain.len() > MAX_LENGTH {
        return Err(Gap::past_limit("one of its parts is larger than 64 MiB"));
    }
    plain.extend(more);
    allowance.spend(more.len())
}

fn lzw(mut bytes: &[u8], parameters: &Object, allowance: &mut Allowance) -> Step<Vec<u8>> {
    let is_early = parameters.get("EarlyChange").count() != Some(0);
    let mut decoder = if is_early { Decoder::with_tiff_size_switch } else { Decoder::new }(BitOrder::Msb, 8);
    let (mut plain, mut buffer) = (Vec::new(), [0; 4096]);
    loop {
        let progress = decoder.decode_bytes(bytes, &mut buffer);
        bytes = &bytes[progress.consumed_in..];
        append(&mut plain, &buffer[..progress.consumed_out], allowance)?;
        if !matches!(progress.status, Ok(LzwStatus::Ok)) {
            return Ok(plain);
        }
    }
}

fn ascii85(bytes: &[u8], allowance: &mut Allowance) -> Step<Vec<u8>> {
    let word = |digits: &[u8]| {
        let padded = digits.iter().chain(&[84; 5]).take(5);
        padded.fold(0u32, |word, &digit| word.wrapping_mul(85).wrapping_add(digit.into())).to_be_bytes()
    };
    let (mut plain, mut digits) = (Vec::new(), Vec::new());
    for &byte in bytes.iter().take_while(|&&byte| byte != b'~') {
        match byte {
            b'z' => digits = vec![0; 5],
            b'!'..=b'u' => digits.push(byte - b'!'),
            _ => {}
        }
        if digits.len() == 5 {
            append(&mut plain, &word(&digits), allowance)?;
            digits.clear();
        }
    }
    plain.extend(&word(&digits)[..digits.len().saturating_sub(1)]);
    Ok(plain)
}

fn run_length(mut rest: Cursor, allowance: &mut Allowance) -> Step<Vec<u8>> {
    let mut plain = Vec::new();
    loop {
        match rest.u8() {
            Ok(length @ ..=127) => append(&mut plain, rest.take_up_to(length + 1), allowance)?,
            Ok(length @ 129..) => append(&mut plain, &rest.take_up_to(1).repeat(257 - length), allowance)?,
            _ => return Ok(plain),
        }
    }
}

/// Undoes the row filters that PDF borrows from PNG and TIFF.
fn unpredict(bytes: Vec<u8>, parameters: &Object) -> Step<Vec<u8>> {
    let number = |key, default| parameters.get(key).count().unwrap_or(default).max(1);
    let (predictor, bits) = (number("Predictor", 1), number("Colors", 1).saturating_mul(number("BitsPerComponent", 8)));
    if predictor == 1 {
        return Ok(bytes);
    } else if predictor < 10 && number("BitsPerComponent", 8) != 8 {
        return Err(Gap::unsupported("one of its streams has an encoding that cannot be read"));
    }
    let (pixel, width) = (bits.div_ceil(8), bits.saturating_mul(number("Columns", 1)).div_ceil(8));
    let mut plain: Vec<u8> = Vec::with_capacity(bytes.len());
    for row in bytes.chunks(width + usize::from(predictor >= 10)) {
        let (method, row) = if predictor >= 10 { (row[0], &row[1..]) } else { (1, row) };
        for (column, byte) in row.iter().enumerate() {
            let back = |distance: usize| plain.len().checked_sub(distance).map_or(0, |at| i32::from(plain[at]));
            let (left, corner) = if column < pixel { (0, 0) } else { (back(pixel), back(width + pixel)) };
            let above = back(width);
            let guess = match method {
                1 => left,
                2 => above,
                3 => (left + above) / 2,
                4 => [left, above, corner]
                    .into_iter()
                    .min_by_key(|near| (left + above - corner - near).abs())
                    .unwrap_or(0),
                _ => 0,
            };
            plain.push(byte.wrapping_add(guess as u8));
        }
    }
    Ok(plain)
}
