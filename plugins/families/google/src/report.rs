//! What a connection test finds out, by trying each scope.

use postern_plugin_sdk::{Ability, Connection, ConnectionReport, Error, Result};

use crate::{Outcome, directory};

pub struct Report {
    found: ConnectionReport,
    may_act: bool,
}

pub fn check_may_act(connection: &Connection) -> Result<()> {
    if connection.settings.flag("read_only") {
        return Err(Error::needs_person("the connection is set to read only"));
    }
    Ok(())
}

impl Report {
    pub fn begin(connection: &Connection, summary: String) -> Result<Self> {
        let found = ConnectionReport { summary, ..ConnectionReport::default() };
        let mut report = Self { found, may_act: check_may_act(connection).is_ok() };
        report.optional("Groups are not read", directory::probe_groups(connection))?;
        Ok(report)
    }

    /// Gives whether the probe worked, and otherwise warns of the loss.
    pub fn optional<T>(&mut self, loss: &str, probe: Result<T>) -> Result<bool> {
        let refusal = probe.settled()?.err();
        self.found
            .warnings
            .extend(refusal.iter().map(|cause| format!("{loss}: {}.", cause.message.trim_end_matches('.'))));
        Ok(refusal.is_none())
    }

    /// A read-only connection does not even ask for a token that could act.
    pub fn offer<T>(&mut self, actions: &[Ability], loss: &str, probe: impl FnOnce() -> Result<T>) -> Result<bool> {
        let is_offered = self.may_act && self.optional(loss, probe())?;
        if is_offered {
            self.found.actions.extend(actions);
        }
        Ok(is_offered)
    }

    pub fn finish(self) -> ConnectionReport {
        self.found
    }
}
