//! New forwarding of a user's mail to the outside.

use postern_plugin_sdk::{Anomaly, Finding, NewForwarding, Severity, time};

pub fn judge(forwarding: &NewForwarding) -> Option<Anomaly> {
    let NewForwarding { id, at, user, to, is_internal, ip_address, .. } = forwarding;
    let destination = if to.is_empty() { "an address outside the organisation" } else { to };
    let finding =
        Finding::new("outside_forwarding", Severity::High, format!("Began to forward mail to {destination}."))
            .with("to", to.as_str())
            .with("at", time::format(*at))
            .with("ip_address", ip_address.clone());
    (!is_internal).then(|| Anomaly {
        key: format!("forwarding {id}"),
        title: format!("New outside forwarding by {user}"),
        party: user.clone(),
        cites: vec![id.clone()],
        finding,
    })
}
