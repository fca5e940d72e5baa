//! Times as services write them, and logs that are read by time. Needs the feature `time`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub const MINUTE: i64 = 60_000;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// From RFC 3339, with any offset, to milliseconds since 1970.
pub fn parse(text: &str) -> Option<i64> {
    text.parse::<Timestamp>().ok().map(|time| time.as_millisecond())
}

/// In UTC and whole seconds, as `2026-01-31T08:00:00Z`.
pub fn format(milliseconds: i64) -> String {
    Timestamp::from_second(milliseconds.div_euclid(1000)).unwrap_or_default().to_string()
}

/// The cursor of a log that has none of its own, and whose records can arrive late.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub from: i64,
    pub to: i64,
    /// The service's token for the next page within the window. `None` once the window is read.
    pub next: Option<String>,
}

impl Window {
    /// The window to ask for: the same while it has pages, and otherwise one that overlaps the last and ends now.
    pub fn after(last: Option<Self>, earliest: i64, overlap: i64, now: i64) -> Self {
        match last {
            Some(open) if open.next.is_some() => open,
            last => Self { from: last.map_or(earliest, |read| earliest.max(read.to - overlap)), to: now, next: None },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_any_offset_and_precision() {
        assert_eq!(parse("2026-01-31T00:00:00.1234567-08:00"), parse("2026-01-31T08:00:00.123Z"));
        assert_eq!(parse("2026-01-31T08:00:00.9Z").map(format).unwrap(), "2026-01-31T08:00:00Z");
        assert_eq!(parse("2026-01-31 08:00"), None);
    }

    #[test]
    fn a_window_moves_only_after_its_last_page() {
        let first = Window::after(None, 100, 50, 1000);
        let open = Window { next: Some("2".into()), ..first.clone() };
        assert_eq!(Window::after(Some(open.clone()), 100, 50, 2000), open);
        assert_eq!(Window::after(Some(first), 100, 50, 2000), Window { from: 950, to: 2000, next: None });
    }
}
