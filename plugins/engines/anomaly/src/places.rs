//! Impossible travel, and a user's first login from a country.
//!
//! Both have the key of the stranger place and its day. So a first country that a later login shows to be an
//! impossible journey stays one event, and so does the way there and back.

use postern_plugin_sdk::{
    Anomaly, Finding, Login, Origin, Severity,
    time::{DAY, HOUR, MINUTE},
};

use crate::evidence;

const EARTH_RADIUS_KM: f64 = 6371.0;

pub struct Limits {
    pub max_speed: f64,
    pub min_distance: f64,
    pub learning_days: i64,
}

struct Habits<'a> {
    origins: &'a [&'a Origin],
    /// How long it takes to form one.
    learning: i64,
}

impl Habits<'_> {
    fn since(&self, is_meant: impl Fn(&Origin) -> bool) -> Option<i64> {
        self.origins.iter().filter(|origin| is_meant(origin)).map(|origin| origin.first_at).min()
    }

    /// When the user first came from its country, and from its address. The later, the stranger.
    fn strangeness(&self, login: &Login) -> (i64, i64) {
        let country = self.since(|origin| origin.country == login.country);
        let address = self.since(|origin| origin.ip_address.is_some() && origin.ip_address == login.ip_address);
        (country.unwrap_or(login.at), address.unwrap_or(login.at))
    }

    fn is_familiar(&self, login: &Login) -> bool {
        login.at - self.strangeness(login).1 >= self.learning
    }
}

/// `logins` are one user's, oldest first.
pub fn judge(logins: &[&Login], origins: &[&Origin], limits: &Limits) -> Vec<Anomaly> {
    let habits = Habits { origins, learning: limits.learning_days.saturating_mul(DAY) };
    let successes = logins.iter().copied().filter(|login| login.is_success);
    let located = Vec::from_iter(successes.clone().filter(|login| position(login).is_some()));
    let mut found = Vec::from_iter(located.windows(2).filter_map(|pair| journey(pair[0], pair[1], &habits, limits)));
    found.extend(successes.filter_map(|login| first_country(login, &habits)));
    // The first under a key is the gravest, and the way there rather than back.
    let mut keys = std::collections::BTreeSet::new();
    found.retain(|anomaly| keys.insert(anomaly.key.clone()));
    found
}

fn key(stranger: &Login) -> String {
    format!("place {} {} {}", stranger.country.as_deref().unwrap_or_default(), stranger.at / DAY, stranger.user)
}

fn position(login: &Login) -> Option<(f64, f64)> {
    Some((login.latitude?.to_radians(), login.longitude?.to_radians()))
}

/// Along the globe, by the haversine formula.
fn distance_km((north, east): (f64, f64), (other_north, other_east): (f64, f64)) -> f64 {
    let haversine = |angle: f64| (angle / 2.0).sin().powi(2);
    let arc = haversine(other_north - north) + north.cos() * other_north.cos() * haversine(other_east - east);
    2.0 * EARTH_RADIUS_KM * arc.sqrt().min(1.0).asin()
}

fn journey(from: &Login, to: &Login, habits: &Habits, limits: &Limits) -> Option<Anomaly> {
    let (distance, time) = (distance_km(position(from)?, position(to)?), to.at - from.at);
    let speed = distance / (time.max(MINUTE) as f64 / HOUR as f64);
    // One address is one place, however it was located. Two familiar ones are an office and its VPN.
    let is_explained = from.ip_address.is_some() && from.ip_address == to.ip_address
        || habits.is_familiar(from) && habits.is_familiar(to);
    if !(from.is_new || to.is_new) || is_explained || distance < limits.min_distance || speed <= limits.max_speed {
        return None;
    }
    let summary = format!(
        "Signed in from {} and then from {}: {} km in {}.",
        evidence::place(from),
        evidence::place(to),
        evidence::number(distance.round() as i64),
        evidence::duration(time)
    );
    let finding = Finding::new("impossible_travel", Severity::High, summary)
        .with("distance_km", distance.round() as i64)
        .with("minutes", (time + MINUTE / 2) / MINUTE)
        .with("speed_kmh", speed.round() as i64)
        .with("logins", [from, to].map(evidence::login).to_vec());
    Some(Anomaly {
        key: key(if habits.strangeness(from) > habits.strangeness(to) { from } else { to }),
        title: format!("Impossible travel by {}", to.user),
        party: to.user.clone(),
        cites: evidence::ids(&[from, to]),
        finding,
    })
}

fn first_country(login: &Login, habits: &Habits) -> Option<Anomaly> {
    let country = login.country.as_ref().filter(|_| login.is_new)?;
    let is_first = habits.since(|origin| origin.country == login.country)? == login.at;
    if !is_first || login.at - habits.since(|origin| origin.country.is_some())? < habits.learning {
        return None;
    }
    let earlier = habits.origins.iter().filter(|origin| origin.first_at < login.at);
    let known = std::collections::BTreeSet::from_iter(earlier.filter_map(|origin| origin.country.as_deref()));
    let known = Vec::from_iter(known);
    let summary = format!("Signed in from {}, and before that only from {}.", evidence::place(login), known.join(", "));
    let finding = Finding::new("first_country", Severity::Low, summary)
        .with("country", country.as_str())
        .with("known_countries", known)
        .with("logins", vec![evidence::login(login)]);
    Some(Anomaly {
        key: key(login),
        title: format!("First login from {country} by {}", login.user),
        party: login.user.clone(),
        cites: evidence::ids(&[login]),
        finding,
    })
}
