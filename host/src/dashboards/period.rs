//! Whole days in one time zone, and the steps in which a chart shows them.

use jiff::{Timestamp, ToSpan, civil::Date, tz::TimeZone};
use postern_store::{Time, words};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::tallies::HOUR;
use crate::{
    error::{Error, Result},
    schedules::{Cadence, Frequency},
};

const USUAL_DAYS: i32 = 30;
const MAX_DAYS: i32 = 731;

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PeriodForm {
    /// The first day, such as 2026-01-31. The period has 30 days when this is left out.
    pub from: Option<String>,
    /// The last day; today when left out.
    pub to: Option<String>,
    /// An IANA name. UTC when left out.
    pub time_zone: Option<String>,
}

words! {
    pub enum ChartStep {
        Hour = "hour",
        Day = "day",
        Week = "week",
    }
}

/// From `start` until just before `end`.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: Time,
    pub end: Time,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DashboardPeriod)]
pub struct Period {
    #[schema(value_type = String, format = Date)]
    pub from: Date,
    #[schema(value_type = String, format = Date)]
    pub to: Date,
    pub time_zone: String,
    step: ChartStep,
    #[serde(skip)]
    pub(super) whole: Span,
    /// As many days, just before.
    #[serde(skip)]
    pub(super) previous: Span,
    #[serde(skip)]
    pub(super) steps: Vec<Span>,
}

fn invalid(detail: impl std::fmt::Display) -> Error {
    Error::invalid("invalid_period", detail)
}

fn zone(name: &str) -> Result<TimeZone> {
    let known = TimeZone::get(name.trim()).ok().filter(|zone| !zone.is_unknown());
    known.ok_or_else(|| invalid(format!("There is no time zone {name:?}; write it like Europe/Paris.")))
}

fn day(typed: &str) -> Result<Date> {
    let date = Date::strptime("%Y-%m-%d", typed.trim()).ok().filter(|date| (1973..=2100).contains(&date.year()));
    date.ok_or_else(|| invalid(format!("{typed:?} is not a day from 1973 to 2100, such as 2026-01-31.")))
}

/// Tallies are kept by the hour, so where a zone is a fraction of one from UTC, its days begin that much earlier.
fn start_of(date: Date, zone: &TimeZone) -> Result<Time> {
    let midnight = zone.to_timestamp(date.at(0, 0, 0, 0)).map_err(invalid)?;
    Ok(Time(midnight.as_millisecond() / HOUR * HOUR))
}

fn date_at(time: Time, zone: &TimeZone) -> Result<Date> {
    Ok(zone.to_datetime(Timestamp::from_millisecond(time.0).map_err(invalid)?).date())
}

impl Period {
    pub fn parse(form: &PeriodForm) -> Result<Self> {
        let zone = zone(form.time_zone.as_deref().unwrap_or("UTC"))?;
        let to = form.to.as_deref().map_or_else(|| date_at(Time::now(), &zone), day)?;
        let from = form.from.as_deref().map_or_else(|| Ok(to.saturating_sub((USUAL_DAYS - 1).days())), day)?;
        Self::new(from, to, &zone)
    }

    /// The last whole day, seven days or calendar month before `time`.
    pub fn before(time: Time, cadence: &Cadence) -> Result<Self> {
        let zone = zone(&cadence.time_zone)?;
        let today = date_at(time, &zone)?;
        let (end, length) = match cadence.frequency {
            Frequency::Daily => (today, 1.day()),
            Frequency::Weekly => (today, 7.days()),
            Frequency::Monthly => (today.first_of_month(), 1.month()),
        };
        Self::new(end.saturating_sub(length), end.saturating_sub(1.day()), &zone)
    }

    fn new(from: Date, to: Date, zone: &TimeZone) -> Result<Self> {
        let days = (to - from).get_days() + 1;
        if !(1..=MAX_DAYS).contains(&days) {
            return Err(invalid(format!("The last day must not be before the first, nor {MAX_DAYS} days after it.")));
        }
        let after = |count: i32| start_of(from.saturating_add(count.days()), zone);
        let whole = Span { start: after(0)?, end: after(days)? };
        let every = |count: usize| (0..days).step_by(count).map(after).collect::<Result<Vec<_>>>();
        let (step, starts) = match days {
            ..=2 => (ChartStep::Hour, (whole.start.0..whole.end.0).step_by(HOUR as usize).map(Time).collect()),
            3..=92 => (ChartStep::Day, every(1)?),
            _ => (ChartStep::Week, every(7)?),
        };
        let ends = starts.iter().skip(1).chain([&whole.end]);
        Ok(Self {
            from,
            to,
            time_zone: zone.iana_name().unwrap_or("UTC").to_owned(),
            step,
            whole,
            previous: Span { start: after(-days)?, end: whole.start },
            steps: starts.iter().zip(ends).map(|(&start, &end)| Span { start, end }).collect(),
        })
    }

    pub fn text(&self) -> String {
        if self.from == self.to { self.from.to_string() } else { format!("{} to {}", self.from, self.to) }
    }
}
