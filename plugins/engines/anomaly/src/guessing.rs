//! A success after a run of failures.

use postern_plugin_sdk::{Anomaly, Finding, Login, Severity, time::HOUR};

use crate::evidence;

/// `logins` are one user's, oldest first.
pub fn judge(logins: &[&Login], least_failures: i64) -> Vec<Anomaly> {
    let successes = logins.iter().enumerate().filter(|(_, login)| login.is_success);
    successes.filter_map(|(at, success)| after_failures(&logins[..at], success, least_failures)).collect()
}

fn after_failures(earlier: &[&Login], success: &Login, least_failures: i64) -> Option<Anomaly> {
    let is_same_address = |login: &Login| login.ip_address == success.ip_address;
    // The user's own login from elsewhere does not end a stranger's run.
    let is_in_run = |login: &&Login| success.at - login.at <= HOUR && !(login.is_success && is_same_address(login));
    let mut run = Vec::from_iter(earlier.iter().copied().rev().take_while(is_in_run).filter(|login| !login.is_success));
    run.reverse();
    let failures: i64 = run.iter().map(|login| i64::from(login.count.unwrap_or(1))).sum();
    // Nor does a stranger's run make the user's own login suspect.
    if failures < least_failures || !run.iter().any(|login| is_same_address(login)) {
        return None;
    }
    let (first, last) = (*run.first()?, *run.last()?);
    run.push(success);
    let (place, time) = (evidence::place(success), evidence::duration(success.at - first.at));
    let summary = format!("Signed in from {place} after {failures} failed attempts in {time}.");
    let finding = Finding::new("success_after_failures", Severity::High, summary)
        .with("failures", failures)
        .with("logins", [first, last, success].map(evidence::login).to_vec());
    run.iter().any(|login| login.is_new).then(|| Anomaly {
        key: format!("guessed {}", success.id),
        title: format!("Success after a run of failures for {}", success.user),
        party: success.user.clone(),
        cites: evidence::ids(&run),
        finding,
    })
}
