//! Thirty days of sign-ins: a routine, and three attacks. Every address is from a range kept for documentation.

use postern_plugin_sdk::{
    Change, Forwarding, SignIn,
    time::{DAY, HOUR, MINUTE},
};

use crate::people::*;

#[derive(Clone, Copy)]
struct Place {
    address: &'static str,
    /// City, region, country, latitude and longitude.
    location: Option<(&'static str, &'static str, &'static str, f64, f64)>,
}

const OFFICE: Place = Place { address: "192.0.2.10", location: Some(("Bristol", "England", "GB", 51.4545, -2.5879)) };
const BATH: Place = Place { address: "192.0.2.71", location: Some(("Bath", "England", "GB", 51.3811, -2.359)) };
const WAREHOUSE: Place = Place { address: "192.0.2.24", location: Some(("Newport", "Wales", "GB", 51.5842, -2.9977)) };
const PARIS: Place =
    Place { address: "198.51.100.8", location: Some(("Paris", "Île-de-France", "FR", 48.8566, 2.3522)) };
const ALMATY: Place = Place { address: "198.51.100.40", location: Some(("Almaty", "Almaty", "KZ", 43.2389, 76.8897)) };
const DARJEELING: Place =
    Place { address: "198.51.100.77", location: Some(("Darjeeling", "West Bengal", "IN", 27.041, 88.2663)) };
const OSLO: Place = Place { address: "198.51.100.93", location: Some(("Oslo", "Oslo", "NO", 59.9139, 10.7522)) };
const MOBILE: Place = Place { address: "2001:db8:40::17", location: None };
const SYDNEY: Place =
    Place { address: "203.0.113.45", location: Some(("Sydney", "New South Wales", "AU", -33.8688, 151.2093)) };
const ASHBURN: Place =
    Place { address: "203.0.113.99", location: Some(("Ashburn", "Virginia", "US", 39.0438, -77.4874)) };
const FRANKFURT: Place =
    Place { address: "203.0.113.180", location: Some(("Frankfurt", "Hesse", "DE", 50.1109, 8.6821)) };
const STRANGER: &str = "203.0.113.7";

/// Who went where, and how many days ago they left and came back. They do not sign in on those two days.
const TRIPS: [(Person, Place, i64, i64); 3] =
    [(YUKI, DARJEELING, 20, 12), (NATALIA, ALMATY, 17, 9), (INGRID, OSLO, 28, 23)];
const APPLICATIONS: [&str; 3] = ["Mail", "Files", "Chat"];
const BROWSERS: [&str; 3] = ["Firefox on Windows", "Safari on macOS", "Chrome on Windows"];
const SCRIPT: &str = "python-requests/2.32";

fn workplace(user: &str) -> Place {
    [(CHLOE, PARIS), (OWEN, WAREHOUSE)].iter().find(|(one, _)| one.id == user).map_or(OFFICE, |&(_, place)| place)
}

pub fn usual_address(user: &str) -> String {
    if STAFF.iter().any(|one| one.id == user) { workplace(user).address } else { STRANGER }.into()
}

pub fn changes(start: i64) -> Vec<Change> {
    let midnight = |days_ago: i64| (start.div_euclid(DAY) - days_ago) * DAY;
    let mut all: Vec<_> = (0..30).flat_map(|days_ago| routine(days_ago, midnight(days_ago))).collect();
    all.retain(|sign_in| sign_in.at <= start);

    // A password spray: two guesses at everybody, from one address.
    let guesses = (0..).zip(STAFF.iter().chain(&STAFF));
    all.extend(guesses.map(|(n, user)| failed(scripted(user, midnight(4) + HOUR + n * 20_000, ASHBURN))));

    // An impossible journey.
    let morning = midnight(3) + 7 * HOUR;
    all.extend([sign_in(&MARCUS, morning, OFFICE), sign_in(&MARCUS, morning + 40 * MINUTE, SYDNEY)]);

    // A password guessed at last, after which the mail is forwarded.
    let night = midnight(2) + 2 * HOUR;
    all.extend((0..14).map(|n| failed(scripted(&PRIYA, night + n * 30_000, FRANKFURT))));
    all.push(scripted(&PRIYA, night + 7 * MINUTE, FRANKFURT));
    let forwarding = Forwarding {
        provider_id: "forwarding".into(),
        at: night + 12 * MINUTE,
        user: PRIYA.party(),
        to: "fernhollow.invoices@postbox.example".into(),
        ip_address: Some(FRANKFURT.address.into()),
    };

    all.sort_by_key(|sign_in| sign_in.at);
    all.into_iter().map(|sign_in| Change::SignIn(Box::new(sign_in))).chain([Change::Forwarding(forwarding)]).collect()
}

/// Two or three each on a working day, and hardly any at the weekend.
fn routine(days_ago: i64, midnight: i64) -> Vec<SignIn> {
    // 1970 began on a Thursday.
    let is_weekend = matches!(midnight / DAY % 7, 2 | 3);
    let mut day = Vec::new();
    for (number, user) in (0..).zip(&STAFF) {
        let roll = |what: i64, sides: i64| scatter(days_ago * 1000 + number * 100 + what) % sides;
        let usual = workplace(user.id);
        let place =
            match TRIPS.iter().find(|(one, _, left, back)| one.id == user.id && (back..=left).contains(&&days_ago)) {
                Some(&(_, _, left, back)) if days_ago == left || days_ago == back => continue,
                Some(&(_, abroad, ..)) => abroad,
                None if usual.address == OFFICE.address && (is_weekend || roll(0, 6) == 0) => BATH,
                None => usual,
            };
        for visit in 0..if is_weekend { i64::from(roll(1, 4) == 0) } else { 2 + roll(1, 2) } {
            let at = midnight + (8 + visit * 3) * HOUR + roll(10 + visit, 2 * HOUR);
            let success = SignIn {
                application: Some(APPLICATIONS[roll(20 + visit, 3) as usize].into()),
                user_agent: Some(BROWSERS[number as usize % BROWSERS.len()].into()),
                ..sign_in(user, at, if roll(30 + visit, 60) == 0 { MOBILE } else { place })
            };
            if roll(40 + visit, 30) == 0 {
                let at = at - 15_000;
                day.push(failed(SignIn { provider_id: format!("{}/{at}", user.id), at, ..success.clone() }));
            }
            day.push(success);
        }
    }
    day
}

/// Looks random, and is the same every time.
fn scatter(seed: i64) -> i64 {
    let mix = |value: u64| (value ^ (value >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(seed as u64 + 1)) >> 33) as i64
}

fn sign_in(user: &Person, at: i64, Place { address, location }: Place) -> SignIn {
    SignIn {
        provider_id: format!("{}/{at}", user.id),
        at,
        user: user.party(),
        is_success: true,
        ip_address: Some(address.into()),
        city: location.map(|(city, ..)| city.into()),
        region: location.map(|(_, region, ..)| region.into()),
        country: location.map(|(_, _, country, ..)| country.into()),
        latitude: location.map(|(.., latitude, _)| latitude),
        longitude: location.map(|(.., longitude)| longitude),
        application: Some(APPLICATIONS[0].into()),
        user_agent: Some(BROWSERS[1].into()),
        ..SignIn::default()
    }
}

fn scripted(user: &Person, at: i64, place: Place) -> SignIn {
    SignIn { user_agent: Some(SCRIPT.into()), ..sign_in(user, at, place) }
}

fn failed(attempt: SignIn) -> SignIn {
    SignIn { is_success: false, failure_reason: Some("Wrong password".into()), ..attempt }
}
