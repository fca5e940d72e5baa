//! A file's sensitivity labels.

use postern_plugin_sdk::{FetchInput, Fields, Result, Value};

use super::item::{Drive, version_of};
use crate::Call;

pub const ROLE: &str = "SensitivityLabels.Read.All";
/// How the extensions of the formats that can carry one begin.
const FORMATS: [&str; 8] = ["doc", "dot", "xls", "xlt", "ppt", "pps", "pot", "pdf"];

/// Their names, or their ids where no name is to be had. `None` if they are not wanted, or cannot be read now.
pub fn of(input: &FetchInput, drive: &Drive, item: &Value) -> Result<Option<Vec<String>>> {
    let extension = item.text("name").rsplit('.').next().unwrap_or_default().to_lowercase();
    if !input.wants_labels || !FORMATS.iter().any(|format| extension.starts_with(format)) {
        return Ok(None);
    }
    // A label is part of the content.
    let known = input.known.as_ref().filter(|known| known.detail.has("labels") && input.has_version(&version_of(item)));
    if let Some(known) = known {
        return Ok(Some(known.detail.texts("labels")));
    }
    let Some(answer) = drive.request("POST", item.text("id"), "/extractSensitivityLabels").attempt()? else {
        return Ok(None);
    };
    // Microsoft's example wraps them in `value`, and its schema does not.
    let assigned = [answer.list("labels"), answer.list("value/labels")].concat();
    if assigned.is_empty() {
        return Ok(Some(Vec::new()));
    }
    let catalogue = drive.graph.get("security/dataSecurityAndGovernance/sensitivityLabels");
    let defined = if catalogue.attempt()?.is_some() { catalogue.list()? } else { Vec::new() };
    let name_of = |id: &str| {
        let mut all = defined.iter().flat_map(|label| label.list("sublabels").iter().chain([label]));
        let label = all.find(|label| label.text("id").eq_ignore_ascii_case(id));
        label.and_then(|label| label.optional("displayName").or_else(|| label.optional("name"))).unwrap_or(id.into())
    };
    Ok(Some(assigned.iter().map(|label| name_of(label.text("sensitivityLabelId"))).collect()))
}
