//! Column types that read and write the same way on both databases.

use std::{fmt, ops, time::Duration};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};

use crate::{Id, tables::Datum};

/// Milliseconds since 1970 in the database; RFC 3339 on the wire.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, utoipa::ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Time(pub i64);

impl Time {
    pub fn now() -> Self {
        Self(jiff::Timestamp::now().as_millisecond())
    }
}

impl ops::Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0 + duration.as_millis() as i64)
    }
}

impl ops::Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0 - duration.as_millis() as i64)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        jiff::Timestamp::from_millisecond(self.0).unwrap_or_default().fmt(formatter)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(jiff::Timestamp::deserialize(deserializer)?.as_millisecond()))
    }
}

/// A value kept as JSON in a text column.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Json<T>(pub T);

impl<T> ops::Deref for Json<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// What one value of a row decodes to.
pub trait Column: Sized {
    fn decode(datum: &Datum) -> Result<Self, String>;
}

macro_rules! columns {
    ($($type:ty, $expected:literal: $($pattern:pat => $value:expr),+;)+) => {$(
        impl Column for $type {
            fn decode(datum: &Datum) -> Result<Self, String> {
                match datum {
                    $($pattern => Ok($value),)+
                    _ => Err(concat!("expected ", $expected).into()),
                }
            }
        }
    )+};
}

columns! {
    bool, "a boolean": Datum::Boolean(flag) => *flag, Datum::Integer(number) => *number != 0;
    i64, "a number": Datum::Integer(number) => *number;
    Id, "an id": Datum::Integer(number) => Self(*number);
    Time, "a time": Datum::Integer(number) => Self(*number);
    String, "text": Datum::Text(text) => text.clone();
    Vec<u8>, "bytes": Datum::Bytes(bytes) => bytes.clone();
}

impl<T: Column> Column for Option<T> {
    fn decode(datum: &Datum) -> Result<Self, String> {
        if matches!(datum, Datum::Null) { Ok(None) } else { T::decode(datum).map(Some) }
    }
}

impl<T: DeserializeOwned> Column for Json<T> {
    fn decode(datum: &Datum) -> Result<Self, String> {
        serde_json::from_str(datum.text()?).map(Self).map_err(|error| error.to_string())
    }
}

impl Datum {
    pub fn text(&self) -> Result<&str, String> {
        if let Self::Text(text) = self { Ok(text) } else { Err("expected text".into()) }
    }
}

/// Declares an enum whose variants are the same words in the database, in JSON and in the OpenAPI document.
#[macro_export]
macro_rules! words {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident = $word:tt,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        $visibility enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl $crate::Param for $name {
            const NULL: $crate::Value = $crate::Value::String(None);

            fn to_value(&self) -> $crate::Value {
                self.as_str().into()
            }
        }

        impl $crate::Column for $name {
            fn decode(datum: &$crate::tables::Datum) -> std::result::Result<Self, String> {
                match datum.text()? {
                    $($word => Ok(Self::$variant),)+
                    other => Err(format!("{other:?} is no {}", stringify!($name))),
                }
            }
        }
    };
}
