//! A point on the globe, and a database's record of one.

use std::fmt;

use serde_json::Value;

const MICRODEGREES: f64 = 1e6;

/// In millionths of a degree.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Position {
    pub north: i64,
    pub east: i64,
}

impl Position {
    /// Services write 0, 0 for a place that they do not know.
    pub fn new(latitude: Option<f64>, longitude: Option<f64>) -> Option<Self> {
        let (north, east) = latitude.zip(longitude)?;
        let exact = |degrees: f64| (degrees * MICRODEGREES).round() as i64;
        (north.abs() <= 90.0 && east.abs() <= 180.0 && (north, east) != (0.0, 0.0))
            .then(|| Self { north: exact(north), east: exact(east) })
    }

    /// From the form in which it is displayed.
    pub fn parse(text: &str) -> Option<Self> {
        let (north, east) = text.split_once(',')?;
        Self::new(north.parse().ok(), east.parse().ok())
    }

    pub fn latitude(self) -> f64 {
        self.north as f64 / MICRODEGREES
    }

    pub fn longitude(self) -> f64 {
        self.east as f64 / MICRODEGREES
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{},{}", self.latitude(), self.longitude())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub city: Option<String>,
    pub region: Option<String>,
    pub country: Option<String>,
    pub position: Position,
}

impl Place {
    /// Each field is looked for in GeoIP2's layout, and then in the flat one.
    pub(super) fn read(record: &Value) -> Option<Self> {
        let field = |paths: [&str; 2]| paths.into_iter().find_map(|path| record.pointer(path));
        let text = |paths| field(paths)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        // The flat layout has 32-bit numbers, whose later digits are noise.
        let degrees = |paths| Some((field(paths)?.as_f64()? * 1e4).round() / 1e4);
        Some(Self {
            position: Position::new(
                degrees(["/location/latitude", "/latitude"]),
                degrees(["/location/longitude", "/longitude"]),
            )?,
            city: text(["/city/names/en", "/city"]),
            region: text(["/subdivisions/0/names/en", "/state1"]),
            country: text(["/country/iso_code", "/country_code"]),
        })
    }
}

/// Two letters, in upper case.
pub fn country_code(typed: &str) -> Option<String> {
    let code = typed.trim().to_ascii_uppercase();
    (code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_uppercase()))
        .then(|| if code == "UK" { "GB".to_owned() } else { code })
}
