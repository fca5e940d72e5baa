//! Sign-ins and forwardings from a saved answer of the Reports API.

use postern_plugin_sdk::{Error, Fields, ImportInput, Imported, Result, Value};

use crate::audit;

pub fn parse(input: &ImportInput) -> Result<Vec<Imported>> {
    let is_login = |record: &Value| record.text("id/applicationName") == "login";
    if !input.records.iter().any(is_login) {
        return Err(Error::invalid("these are no login activities of Google's Reports API"));
    }
    let mut found = Vec::new();
    for (record, activity) in input.records.iter().enumerate().filter(|(_, activity)| is_login(activity)) {
        let imported = |change| Imported { record, time: activity.text("id/time").into(), change };
        found.extend(audit::changes_in(activity).into_iter().map(imported));
    }
    Ok(found)
}
