//! One file for each kind of sensitive data.

mod cards;
mod cloud_keys;
pub mod custom;
mod ibans;
pub mod national_ids;
mod private_keys;

pub use cloud_keys::prepare;
use postern_plugin_sdk::Severity;

use crate::{config::Config, hits::Hits, text::Text};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detector {
    Card,
    Iban,
    NationalId,
    CloudKey,
    PrivateKey,
    Word,
    Pattern,
}

pub fn run(text: &Text, config: &Config, hits: &mut Hits) {
    for detector in Detector::ALL.into_iter().filter(|&detector| config.is_on(detector)) {
        match detector {
            Detector::Card => cards::find(text, hits),
            Detector::Iban => ibans::find(text, hits),
            Detector::NationalId => national_ids::find(text, &config.countries(), hits),
            Detector::CloudKey => cloud_keys::find(text.as_str(), hits),
            Detector::PrivateKey => private_keys::find(text.as_str(), hits),
            Detector::Word => config.custom.find_words(text, hits),
            Detector::Pattern => config.custom.find_patterns(text, hits),
        }
    }
}

impl Detector {
    pub const ALL: [Self; 7] =
        [Self::Card, Self::Iban, Self::NationalId, Self::CloudKey, Self::PrivateKey, Self::Word, Self::Pattern];

    pub fn code(self) -> &'static str {
        match self {
            Self::Card => "payment_card",
            Self::Iban => "iban",
            Self::NationalId => "national_id",
            Self::CloudKey => "cloud_key",
            Self::PrivateKey => "private_key",
            Self::Word => "custom_word",
            Self::Pattern => "custom_pattern",
        }
    }

    /// Singular and plural.
    pub fn nouns(self) -> (&'static str, &'static str) {
        match self {
            Self::Card => ("payment card number", "payment card numbers"),
            Self::Iban => ("IBAN", "IBANs"),
            Self::NationalId => ("national id", "national ids"),
            Self::CloudKey => ("cloud key", "cloud keys"),
            Self::PrivateKey => ("private key", "private keys"),
            Self::Word => ("listed word", "listed words"),
            Self::Pattern => ("match of a listed pattern", "matches of listed patterns"),
        }
    }

    pub fn severity(self) -> Severity {
        match self {
            Self::Iban | Self::Word | Self::Pattern => Severity::Medium,
            Self::Card | Self::NationalId | Self::CloudKey | Self::PrivateKey => Severity::High,
        }
    }
}
