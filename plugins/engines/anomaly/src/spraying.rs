//! One address that fails as many users.

use std::collections::BTreeSet;

use postern_plugin_sdk::{
    Anomaly, Finding, Login, Severity,
    time::{DAY, HOUR},
};

use crate::evidence;

const MAX_NAMED: usize = 50;

fn users<'a>(logins: impl IntoIterator<Item = &'a &'a Login>) -> BTreeSet<&'a str> {
    logins.into_iter().map(|login| login.user.as_str()).collect()
}

/// `logins` are those from the address, oldest first. A spray is one event a day.
pub fn judge(address: &str, logins: &[&Login], least_users: usize) -> Vec<Anomaly> {
    // Behind an office's address, people mistype and then get in, and most get in at once.
    let successes = Vec::from_iter(logins.iter().copied().filter(|login| login.is_success));
    let admitted = users(&successes);
    let failures = Vec::from_iter(logins.iter().copied().filter(|login| !admitted.contains(login.user.as_str())));
    let (mut is_sprayed, mut start) = (vec![false; failures.len()], 0);
    for (end, last) in failures.iter().enumerate() {
        start += failures[start..end].partition_point(|login| last.at - login.at > HOUR);
        let refused = users(&failures[start..=end]).len();
        if refused >= least_users && refused > admitted.len() {
            is_sprayed[start..=end].fill(true);
        }
    }
    let sprayed = Vec::from_iter(failures.iter().zip(is_sprayed).filter_map(|(login, is)| is.then_some(*login)));
    let sprays = sprayed.chunk_by(|one, next| one.at / DAY == next.at / DAY || next.at - one.at <= HOUR);
    sprays
        .filter(|spray| spray.iter().chain(&successes).any(|login| login.is_new))
        .map(|spray| anomaly(address, spray, &successes))
        .collect()
}

fn anomaly(address: &str, spray: &[&Login], successes: &[&Login]) -> Anomaly {
    let admitted = &users(successes);
    let (first, last, refused) = (spray[0], spray[spray.len() - 1], users(spray));
    let summary = format!(
        "{} failed attempts on {} accounts in {}, from {}.",
        spray.len(),
        refused.len(),
        evidence::duration(last.at - first.at),
        evidence::place(first)
    );
    let named = |users: &BTreeSet<&str>| Vec::from_iter(users.iter().take(MAX_NAMED).map(|user| (*user).to_owned()));
    let severity = if admitted.is_empty() { Severity::Medium } else { Severity::High };
    let finding = Finding::new("password_spray", severity, summary)
        .with("failures", spray.len())
        .with("accounts", refused.len())
        .with("users", named(&refused))
        .with("signed_in", named(admitted))
        .with("logins", [first, last].map(evidence::login).to_vec());
    Anomaly {
        key: format!("spray {} {address}", first.at / DAY),
        title: format!("Password spraying from {address}"),
        party: address.to_owned(),
        cites: evidence::ids(&[spray, successes].concat()),
        finding,
    }
}
