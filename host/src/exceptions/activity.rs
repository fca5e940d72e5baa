//! The exceptions of a tool that judges logins. What one of them covers is kept from the tool.

use std::net::IpAddr;

use ipnet::IpNet;
use postern_registry::{Tool, ValueKind};
use postern_store::{Id, Time};

use super::{by_address, types};
use crate::{plugins::trust, tenants::TenantContext};

enum Covered<'a> {
    Network(IpNet),
    Country(&'a str),
    User(&'a str),
}

/// Those in force now.
pub struct Exemptions<'a>(Vec<(Id, Covered<'a>)>);

impl<'a> Exemptions<'a> {
    pub fn of(tenant: &'a TenantContext, tool: &Tool) -> Self {
        let (kinds, now) = (types(tool, &tenant.config.flags), Time::now());
        let all = tenant.exceptions.get(&tool.id).into_iter().flatten();
        let in_force = all.filter(|exception| exception.allows() && exception.expires_at.is_none_or(|end| end > now));
        let entries = in_force.filter_map(|exception| {
            let value = exception.value.as_str();
            let covered = match kinds.iter().find(|kind| kind.id == exception.exception_type)?.value_kind {
                ValueKind::Network => Covered::Network(trust::network(value)?),
                ValueKind::Country => Covered::Country(value),
                ValueKind::User => Covered::User(tenant.directory.primary_address(value).unwrap_or(value)),
                _ => return None,
            };
            Some((exception.id, covered))
        });
        Self(entries.collect())
    }

    /// The first that covers it.
    pub fn find(&self, user: &str, address: Option<&str>, country: Option<&str>) -> Option<Id> {
        let address = address.and_then(|address| address.parse::<IpAddr>().ok());
        let covers = |covered: &Covered| match *covered {
            Covered::Network(range) => address.is_some_and(|address| range.contains(&address)),
            Covered::Country(code) => country == Some(code),
            Covered::User(wanted) => user == wanted || user.contains('@') && by_address(user, wanted).is_some(),
        };
        self.0.iter().find(|(_, covered)| covers(covered)).map(|(id, _)| *id)
    }
}
