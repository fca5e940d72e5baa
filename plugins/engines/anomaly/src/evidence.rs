//! Logins as an analyst reads them.

use postern_plugin_sdk::{
    Login, Value, json,
    time::{self, MINUTE},
};

/// "Leeds, GB", or else its address.
pub fn place(login: &Login) -> String {
    let names = Vec::from_iter([&login.city, &login.country].into_iter().flatten().map(String::as_str));
    if names.is_empty() {
        login.ip_address.as_deref().unwrap_or("an unknown place").to_owned()
    } else {
        names.join(", ")
    }
}

pub fn login(login: &Login) -> Value {
    json!({
        "at": time::format(login.at),
        "is_success": login.is_success,
        "ip_address": login.ip_address,
        "city": login.city,
        "region": login.region,
        "country": login.country,
        "application": login.application,
        "user_agent": login.user_agent,
    })
}

pub fn duration(milliseconds: i64) -> String {
    match (milliseconds + MINUTE / 2) / MINUTE {
        0 => "under a minute".to_owned(),
        1 => "a minute".to_owned(),
        minutes @ ..120 => format!("{minutes} minutes"),
        minutes => format!("{} hours", (minutes + 30) / 60),
    }
}

/// With a comma before the thousands. Nothing here reaches a million.
pub fn number(value: i64) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", value / 1000, value % 1000) }
}

pub fn ids(logins: &[&Login]) -> Vec<String> {
    logins.iter().map(|login| login.id.clone()).collect()
}
