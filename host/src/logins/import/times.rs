//! An export's times. Only the whole file shows whether its days or its months come first.

use std::sync::LazyLock;

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use postern_store::{Time, words};
use regex::Regex;

use super::Options;
use crate::{
    error::{Error, Result},
    spreadsheet,
};

const DAY: f64 = 86_400_000.0;
/// The first of January 1970, as Excel counts days.
const EXCEL_EPOCH: f64 = 25_569.0;

words! {
    pub enum DateOrder {
        DayFirst = "day_first",
        MonthFirst = "month_first",
    }
}

/// A date that ends in its year, such as `3/4/2026 8:10`.
struct YearLast<'a> {
    first: u32,
    second: u32,
    year: u32,
    /// Nobody writes the month first with dots.
    has_dots: bool,
    rest: &'a str,
}

impl<'a> YearLast<'a> {
    fn find(typed: &'a str) -> Option<Self> {
        static FORM: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^([0-9]{1,2})([/.-])([0-9]{1,2})[/.-]([0-9]{4}|[0-9]{2})\b,?(.*)$")
                .expect("the pattern is fixed")
        });
        let (_, [first, separator, second, year, rest]) = FORM.captures(typed)?.extract();
        let year = year.parse::<u32>().ok()? + if year.len() == 2 { 2000 } else { 0 };
        Some(Self { first: first.parse().ok()?, second: second.parse().ok()?, year, has_dots: separator == ".", rest })
    }

    fn only_order(&self) -> Option<DateOrder> {
        match (self.first, self.second) {
            (13.., 13..) => None,
            (13.., _) => Some(DateOrder::DayFirst),
            (_, 13..) => Some(DateOrder::MonthFirst),
            _ => self.has_dots.then_some(DateOrder::DayFirst),
        }
    }

    fn day(&self, order: DateOrder) -> String {
        let (month, day) =
            if order == DateOrder::DayFirst { (self.second, self.first) } else { (self.first, self.second) };
        format!("{}-{month:02}-{day:02}", self.year)
    }
}

pub struct Clock {
    order: DateOrder,
    zone: TimeZone,
}

impl Clock {
    /// Refuses a file whose dates could be read both ways. `place` names a record by its index.
    pub fn for_file<'a>(
        times: impl Iterator<Item = (usize, &'a str)>,
        options: &Options,
        place: impl Fn(usize) -> String,
    ) -> Result<Self> {
        let zone = match &options.time_zone {
            None => TimeZone::UTC,
            Some(name) => TimeZone::get(name.trim()).map_err(|_| {
                Error::invalid("invalid_time_zone", format!("{name:?} is not a time zone such as Europe/London."))
            })?,
        };
        if let Some(order) = options.date_order {
            return Ok(Self { order, zone });
        }
        let (mut day_first, mut month_first, mut either) = (None, None, None);
        for (record, typed) in times {
            let Some(date) = YearLast::find(typed) else { continue };
            let example = match date.only_order() {
                Some(DateOrder::DayFirst) => &mut day_first,
                Some(DateOrder::MonthFirst) => &mut month_first,
                None if date.first != date.second && date.first <= 12 => &mut either,
                None => continue,
            };
            example.get_or_insert_with(|| (format!("{}: {typed:?}", place(record)), date));
        }
        let doubt = match (day_first, month_first, either) {
            (Some((one, _)), Some((other, _)), _) => {
                format!("{one} has the day first, but {other} has the month first")
            }
            (None, None, Some((one, date))) => {
                let [as_day, as_month] = [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| date.day(order));
                format!("{one} could be {as_day} or {as_month}, and no other date in the file settles it")
            }
            (Some(_), ..) => return Ok(Self { order: DateOrder::DayFirst, zone }),
            _ => return Ok(Self { order: DateOrder::MonthFirst, zone }),
        };
        Err(Error::invalid("ambiguous_date", format!("{doubt}. Say whether the day or the month comes first.")))
    }

    /// In milliseconds since 1970, or why not.
    pub fn read(&self, typed: &str) -> std::result::Result<i64, String> {
        let typed = typed.trim();
        let Some(at) = self.instant(typed).filter(|at| *at >= 0) else {
            return Err(format!("{typed:?} is not a date and time such as 2027-01-31 08:10."));
        };
        if at > Time::now().0 + 366 * DAY as i64 { Err(format!("{typed:?} is in the future.")) } else { Ok(at) }
    }

    fn instant(&self, typed: &str) -> Option<i64> {
        if let Ok(number) = typed.replace(',', ".").parse::<f64>() {
            return match typed.find(|c: char| !c.is_ascii_digit()).unwrap_or(typed.len()) {
                13 => Some(number as i64),
                10 => Some((number * 1000.0) as i64),
                5 => self.in_zone(((number - EXCEL_EPOCH) * DAY / 1000.0).round() as i64 * 1000),
                _ => None,
            };
        }
        // A day alone would put every login at midnight, and so make every journey impossible.
        if !typed.contains(':') {
            return None;
        }
        let ordered = YearLast::find(typed).map_or_else(|| typed.to_owned(), |date| date.day(self.order) + date.rest);
        let text = Vec::from_iter(ordered.split_whitespace()).join(" ");
        let (local, is_utc) = match [" UTC", " GMT"].into_iter().find_map(|name| text.strip_suffix(name)) {
            Some(local) => (local, true),
            None => (text.as_str(), false),
        };
        if let Ok(exact) = local.replace(" +", "+").replace(" -", "-").parse::<Timestamp>() {
            return Some(exact.as_millisecond());
        }
        let as_utc = match local.parse::<DateTime>() {
            Ok(plain) => TimeZone::UTC.to_timestamp(plain).ok()?.as_millisecond(),
            Err(_) => spreadsheet::time(local).ok()?.0,
        };
        if is_utc { Some(as_utc) } else { self.in_zone(as_utc) }
    }

    /// From what a clock on the wall showed, read as if it were in UTC.
    fn in_zone(&self, as_utc: i64) -> Option<i64> {
        let shown = TimeZone::UTC.to_datetime(Timestamp::from_millisecond(as_utc).ok()?);
        Some(self.zone.to_timestamp(shown).ok()?.as_millisecond())
    }
}
