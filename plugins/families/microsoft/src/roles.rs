//! The application permissions that a connection's token carries, and the report that names the missing ones.

use postern_plugin_sdk::{Ability, Connection, ConnectionReport, Error, HttpRequest, Result};

use crate::{Graph, failure};

const ALWAYS_REQUIRED: [&str; 2] = ["User.Read.All", "GroupMember.Read.All"];

/// Each permission, with others that it includes. Any `ReadWrite` includes its `Read` as well.
const INCLUDES: [(&str, &[&str]); 6] = [
    ("Directory.Read.All", &["User.Read.All", "GroupMember.Read.All"]),
    ("Group.Read.All", &["GroupMember.Read.All", "Channel.ReadBasic.All"]),
    ("User.ReadWrite.All", &["User.RevokeSessions.All"]),
    ("Sites.Read.All", &["Files.Read.All"]),
    ("Sites.ReadWrite.All", &["Files.ReadWrite.All"]),
    ("Sites.FullControl.All", &["Sites.Read.All", "Files.Read.All", "Files.ReadWrite.All"]),
];

pub struct Roles(pub Vec<String>);

impl Roles {
    /// Fails by name unless the token carries all that is `required`. It is a new token, since one from before an
    /// admin's latest consent lacks what that added.
    pub fn require(connection: &Connection, required: &[&str]) -> Result<Self> {
        let probe = Graph::new(connection, "directory")?.select("users", "id").query(&[("$top", "1")]);
        let response = HttpRequest { renews_token: true, ..probe }.send()?;
        let roles = Self(response.granted.clone());
        let missing: Vec<_> = ALWAYS_REQUIRED.iter().chain(required).copied().filter(|one| !roles.has(one)).collect();
        if !missing.is_empty() && matches!(response.status, 200 | 403) {
            let names = missing.join(" and ");
            return Err(Error::needs_person(format!("the application needs an admin's consent to {names}")));
        }
        if response.status == 200 { Ok(roles) } else { Err(failure(&response)) }
    }

    pub fn has(&self, wanted: &str) -> bool {
        let includes = |held: &str| {
            held == wanted || INCLUDES.iter().any(|(wider, narrower)| *wider == held && narrower.contains(&wanted))
        };
        self.0.iter().any(|held| includes(held) || includes(&held.replace("ReadWrite", "Read")))
    }
}

/// The application may be permitted more than its admin wants of this connection.
pub fn ensure_may_act(connection: &Connection) -> Result<()> {
    if connection.settings.flag("read_only") {
        Err(Error::failed("the connection is set to read only"))
    } else {
        Ok(())
    }
}

pub struct Report {
    pub roles: Roles,
    is_read_only: bool,
    report: ConnectionReport,
}

impl Report {
    pub fn begin(connection: &Connection, required: &[&str]) -> Result<Self> {
        let tenant = connection.settings.text("tenant_id")?;
        if tenant.len() != 36 || !tenant.chars().all(|character| character.is_ascii_hexdigit() || character == '-') {
            return Err(Error::needs_person("the tenant ID must be the GUID on the application's Overview page"));
        }
        let is_read_only = connection.settings.flag("read_only");
        let summary =
            if is_read_only { "Signed in to Microsoft 365, to read only" } else { "Signed in to Microsoft 365" };
        let report = ConnectionReport { summary: summary.into(), ..ConnectionReport::default() };
        Ok(Self { roles: Roles::require(connection, required)?, is_read_only, report })
    }

    /// Warns of the `loss` unless the connection has that permission.
    pub fn wish(&mut self, role: &str, loss: &str) -> bool {
        let has_it = self.roles.has(role);
        if !has_it {
            self.warn(format!("Without {role}, {loss}."));
        }
        has_it
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.report.warnings.push(warning.into());
    }

    /// Offers the actions if the connection may act and has all of these permissions.
    pub fn offer(&mut self, actions: &[Ability], roles: &[&str], loss: &str) {
        if !self.is_read_only && roles.iter().filter(|role| !self.wish(role, loss)).count() == 0 {
            self.report.actions.extend(actions);
        }
    }

    pub fn end(self) -> Result<ConnectionReport> {
        Ok(self.report)
    }
}
