//! A brand's logo. It travels and is stored as a data URL, and its type is read from its bytes.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const MAX_KB: usize = 100;
const SVG: &str = "image/svg+xml";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Image {
    pub media_type: String,
    pub bytes: Bytes,
}

impl Image {
    pub fn new(bytes: Vec<u8>) -> Result<Self, String> {
        if bytes.len() > MAX_KB * 1000 {
            return Err(format!("a logo can be at most {MAX_KB} kB"));
        }
        let is_svg =
            |text: &str| text.trim_start_matches('\u{feff}').trim_start().starts_with('<') && text.contains("<svg");
        let media_type = match &bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            other if std::str::from_utf8(other).is_ok_and(is_svg) => SVG,
            _ => return Err("a logo must be an SVG, PNG or JPEG image".into()),
        };
        Ok(Self { media_type: media_type.into(), bytes: bytes.into() })
    }

    /// Mail programs show no SVG.
    pub fn suits_mail(&self) -> bool {
        self.media_type != SVG
    }

    pub fn digest(&self) -> String {
        hex::encode(&Sha256::digest(&self.bytes)[..8])
    }
}

impl TryFrom<String> for Image {
    type Error = String;

    fn try_from(url: String) -> Result<Self, String> {
        let encoded = url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
        let bytes = encoded.and_then(|(_, text)| BASE64_STANDARD.decode(text).ok());
        Self::new(bytes.ok_or("a logo must be a data URL in base64")?)
    }
}

impl From<Image> for String {
    fn from(image: Image) -> Self {
        format!("data:{};base64,{}", image.media_type, BASE64_STANDARD.encode(&image.bytes))
    }
}
