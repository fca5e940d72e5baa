//! The anomaly engine. It keeps nothing: the host shows it new activity with the history around it, and makes one
//! event of whatever it finds under one key.

mod evidence;
mod forwarding;
mod guessing;
mod places;
mod spraying;

use std::collections::BTreeMap;

use postern_plugin_sdk::{ActivityInput, Anomaly, Engine, Login, Result};

struct Anomalies;

impl Engine for Anomalies {
    fn judge_activity(input: ActivityInput) -> Result<Vec<Anomaly>> {
        let setting = |id| input.settings.number(id).map(|number| number.max(1));
        let limits = places::Limits {
            max_speed: setting("max_speed")? as f64,
            min_distance: setting("min_distance")? as f64,
            learning_days: setting("learning_days")?,
        };
        let mut found = Vec::new();
        for (user, logins) in grouped(&input.logins, |login| Some(&login.user).filter(|user| !user.is_empty())) {
            let origins = Vec::from_iter(input.origins.iter().filter(|origin| origin.user == *user));
            found.extend(places::judge(&logins, &origins, &limits));
            found.extend(guessing::judge(&logins, setting("failures_before_success")?));
        }
        for (address, logins) in grouped(&input.logins, |login| login.ip_address.as_ref()) {
            found.extend(spraying::judge(address, &logins, setting("sprayed_users")? as usize));
        }
        found.extend(input.forwardings.iter().filter_map(forwarding::judge));
        Ok(found)
    }
}

/// The groups that hold something new, each still oldest first.
fn grouped(logins: &[Login], key: fn(&Login) -> Option<&String>) -> BTreeMap<&String, Vec<&Login>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for login in logins {
        if let Some(key) = key(login) {
            groups.entry(key).or_default().push(login);
        }
    }
    groups.retain(|_, logins| logins.iter().any(|login| login.is_new));
    groups
}

postern_plugin_sdk::export!(engine: Anomalies);
