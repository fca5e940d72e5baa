//! Ids that sort by time: 42 bits of milliseconds, 10 of node and 11 of sequence.

use std::{
    fmt,
    str::FromStr,
    sync::atomic::{AtomicI64, Ordering},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Time;

const SEQUENCE_BITS: u32 = 11;
pub(crate) const NODE_BITS: u32 = 10;
const TIME_SHIFT: u32 = SEQUENCE_BITS + NODE_BITS;

pub(crate) static NODE: AtomicI64 = AtomicI64::new(0);
/// The last id's time and sequence, without the node bits between them.
static LAST_TICK: AtomicI64 = AtomicI64::new(0);

/// Sixteen hex digits on the wire, so that the text sorts like the number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, utoipa::ToSchema)]
#[schema(value_type = String, example = "3364a1f0c2e01800")]
pub struct Id(pub i64);

impl Id {
    /// Greater than every id that this process has generated before.
    pub fn generate() -> Self {
        let now = Time::now().0 << SEQUENCE_BITS;
        let next = |last: i64| now.max(last + 1);
        let (Ok(last) | Err(last)) =
            LAST_TICK.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |last| Some(next(last)));
        let (millis, sequence) = (next(last) >> SEQUENCE_BITS, next(last) & ((1 << SEQUENCE_BITS) - 1));
        Self(millis << TIME_SHIFT | NODE.load(Ordering::Relaxed) << SEQUENCE_BITS | sequence)
    }

    /// A random id within the second of `time`, so that old mail sorts by its own date.
    /// Two in one second can collide, though rarely, so the caller retries on [`Error::Duplicate`](crate::Error).
    pub fn within_second_of(time: Time) -> Self {
        let random = getrandom::u64().expect("the system has a random generator");
        Self(((time.0.max(0) / 1000 * 1000) << TIME_SHIFT) + (random % (1000 << TIME_SHIFT)) as i64)
    }

    /// No id of that time or later is smaller.
    pub fn first_at(time: Time) -> Self {
        Self(time.0.max(0) << TIME_SHIFT)
    }

    pub fn time(self) -> Time {
        Time(self.0 >> TIME_SHIFT)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl FromStr for Id {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_hex = text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let number = i64::from_str_radix(text, 16).ok().filter(|_| is_hex);
        number.map(Self).ok_or_else(|| format!("{text:?} is not an id, which has 16 hex digits"))
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_rise_even_within_one_millisecond() {
        let ids: Vec<_> = (0..10_000).map(|_| Id::generate()).collect();
        assert!(ids.windows(2).all(|pair| pair[0] < pair[1] && pair[0].to_string() < pair[1].to_string()));
        assert_eq!(ids[0].to_string().parse(), Ok(ids[0]));
    }

    #[test]
    fn old_ids_keep_their_second() {
        assert_eq!(Id::within_second_of(Time(1_030_000_000_999)).time().0 / 1000, 1_030_000_000);
    }
}
