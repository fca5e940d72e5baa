//! The numbers by which ten countries know their people.

use std::ops::Range;

use super::Detector;
use crate::{
    checksums::{self, digits, value, weighted_sum},
    context::{Context, Labels, Naming},
    hits::Hits,
    shape,
    text::Text,
};

pub struct Scheme {
    pub country: &'static str,
    name: &'static str,
    /// Shapes that little else has, and those that count only near a label.
    distinctive: &'static [&'static str],
    common: &'static [&'static str],
    labels: Labels,
    is_valid: fn(&[u8]) -> bool,
}

pub static SCHEMES: [Scheme; 10] = [
    Scheme {
        country: "US",
        name: "US Social Security number",
        distinctive: &["###-##-####"],
        common: &["### ## ####", "#########"],
        labels: Labels::new("ssn|ssns|ss#|social security|soc sec"),
        is_valid: ssn,
    },
    Scheme {
        country: "GB",
        name: "UK National Insurance number",
        distinctive: &["AA ## ## ## A"],
        common: &["AA######A", "AA ###### A"],
        labels: Labels::new("national insurance|nino|ni"),
        is_valid: nino,
    },
    Scheme {
        country: "CA",
        name: "Canadian Social Insurance Number",
        distinctive: &[],
        common: &["### ### ###", "#########"],
        labels: Labels::new("sin|social insurance|assurance sociale"),
        is_valid: |number| !matches!(number[0], b'0' | b'8') && checksums::luhn(number),
    },
    Scheme {
        country: "IN",
        name: "Indian Aadhaar number",
        distinctive: &[],
        common: &["#### #### ####", "############"],
        labels: Labels::new("aadhaar|aadhar|uidai|आधार"),
        is_valid: |number| number[0] >= b'2' && checksums::verhoeff(number),
    },
    Scheme {
        country: "BR",
        name: "Brazilian CPF",
        distinctive: &["###.###.###-##"],
        common: &["###########", "#########-##"],
        labels: Labels::new("cpf|cadastro de pessoa|cadastro de pessoas"),
        is_valid: cpf,
    },
    Scheme {
        country: "DE",
        name: "German tax id",
        distinctive: &[],
        common: &["## ### ### ###", "###########"],
        labels: Labels::new("steuer-id|steuerid|steueridentifikationsnummer|identifikationsnummer|idnr|tax id|tin"),
        is_valid: steuer_id,
    },
    Scheme {
        country: "ES",
        name: "Spanish DNI or NIE",
        distinctive: &["##.###.###-A"],
        common: &["########A", "######## A", "A#######A", "A ####### A"],
        labels: Labels::new("dni|d.n.i|nie|n.i.e|nif|documento nacional|identidad"),
        is_valid: dni,
    },
    Scheme {
        country: "FR",
        name: "French social security number",
        distinctive: &["# ## ## #* ### ### ##"],
        common: &["######*########", "######*###### ##"],
        labels: Labels::new("nir|insee|sécurité sociale|securite sociale|sécu|carte vitale|social security"),
        is_valid: nir,
    },
    Scheme {
        country: "IT",
        name: "Italian codice fiscale",
        distinctive: &["AAAAAA##A##A###A"],
        common: &["AAAAAA**A**A***A"],
        labels: Labels::new("codice fiscale|c.f|cf|fiscal code|tax code"),
        is_valid: codice_fiscale,
    },
    Scheme {
        country: "NL",
        name: "Dutch BSN",
        distinctive: &[],
        common: &["#########", "####.##.###", "### ### ###"],
        labels: Labels::new("bsn|burgerservicenummer|sofinummer|citizen service number"),
        is_valid: |number| weighted_sum(number, (2..=9).rev()) % 11 == u32::from(number[8] - b'0'),
    },
];

pub fn find(text: &Text, countries: &[String], hits: &mut Hits) {
    let chosen = SCHEMES.iter().filter(|scheme| countries.iter().any(|country| country == scheme.country));
    let schemes: Vec<_> = chosen.map(|scheme| (scheme, Context::new(text, &scheme.labels))).collect();
    let plain = text.as_str();
    // Most tokens are short words. One that begins a number has digits right after it.
    let is_near_digits =
        |token: &Range<usize>| plain.as_bytes()[token.start..].iter().take(token.len() + 2).any(u8::is_ascii_digit);
    for token in text.tokens().filter(is_near_digits) {
        for (scheme, context) in &schemes {
            let mut shapes = scheme.distinctive.iter().chain(scheme.common).enumerate();
            let fit = shapes.find_map(|(index, shape)| Some((index, shape::fit(shape, plain.as_bytes(), &token)?)));
            let Some((index, range)) = fit else { continue };
            let number = shape::compact(&plain[range.clone()]);
            // Forms show 000-00-0000 and the like as examples.
            if number.iter().all(|&byte| byte == number[0]) || !(scheme.is_valid)(&number) {
                continue;
            }
            let naming = context.naming(&range);
            if naming == Naming::Named || naming == Naming::Unnamed && index < scheme.distinctive.len() {
                hits.add(Detector::NationalId, scheme.name, &plain[range]);
            }
        }
    }
}

fn ssn(number: &[u8]) -> bool {
    !matches!(value(&number[..3]), 0 | 666 | 900..) && value(&number[3..5]) != 0 && value(&number[5..]) != 0
}

fn nino(number: &[u8]) -> bool {
    !b"DFIQUV".contains(&number[0])
        && !b"DFIOQUV".contains(&number[1])
        && !matches!(&number[..2], b"BG" | b"GB" | b"KN" | b"NK" | b"NT" | b"TN" | b"ZZ")
        && matches!(number[8], b'A'..=b'D')
}

fn cpf(number: &[u8]) -> bool {
    let check = |at: u32| weighted_sum(number, (2..=at + 1).rev()) * 10 % 11 % 10;
    digits(&number[9..]).eq([check(9), check(10)])
}

/// Of its first ten digits, exactly one repeats: twice or three times.
fn steuer_id(number: &[u8]) -> bool {
    let counts = (b'0'..=b'9').map(|digit| number[..10].iter().filter(|&&one| one == digit).count());
    let repeats: Vec<_> = counts.filter(|&count| count > 1).collect();
    number[0] != b'0' && matches!(repeats[..], [2 | 3]) && checksums::mod_11_10(number)
}

fn dni(number: &[u8]) -> bool {
    let first = match number[0] {
        digit @ b'0'..=b'9' => digit - b'0',
        letter @ b'X'..=b'Z' => letter - b'X',
        _ => return false,
    };
    let serial = u64::from(first) * 10_000_000 + value(&number[1..8]);
    b"TRWAGMYFPDXBNJZSQVHLCKE"[(serial % 23) as usize] == number[8]
}

fn nir(number: &[u8]) -> bool {
    // Corsica's departments count as 19 and 18.
    let department: &[u8] = match &number[5..7] {
        b"2A" => b"19",
        b"2B" => b"18",
        digits if digits[1].is_ascii_digit() => digits,
        _ => return false,
    };
    let rest = checksums::mod_97(number[..5].iter().chain(department).chain(&number[7..13]));
    matches!(number[0], b'1'..=b'4' | b'7' | b'8') && u64::from(97 - rest) == value(&number[13..])
}

fn codice_fiscale(code: &[u8]) -> bool {
    const ODD: [u8; 26] =
        [1, 0, 5, 7, 9, 13, 15, 17, 19, 21, 2, 4, 18, 20, 11, 3, 6, 8, 12, 14, 16, 10, 22, 25, 24, 23];
    let ranks = code[..15].iter().map(|&byte| byte - if byte.is_ascii_digit() { b'0' } else { b'A' });
    let values = ranks.enumerate().map(|(index, rank)| if index % 2 == 0 { ODD[usize::from(rank)] } else { rank });
    b"ABCDEHLMPRST".contains(&code[8]) && values.map(u32::from).sum::<u32>() % 26 == u32::from(code[15] - b'A')
}
