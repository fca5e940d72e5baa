//! A file has only the ids of its labels and choices. The Drive Labels API has their names.

use postern_google::{Api, Outcome, scope};
use postern_plugin_sdk::{Connection, Fields, Result, Value, host::http::encode};

use crate::{drive::path_of, locate::Located};

const AS_ADMIN: (&str, &str) = ("useAdminAccess", "true");

fn api(connection: &Connection) -> Result<Api> {
    Api::as_admin(connection, "labels_url", "/v2/labels", scope::FILE_LABELS)
}

pub fn probe(connection: &Connection) -> Result<Value> {
    api(connection)?.get("", &[AS_ADMIN, ("pageSize", "1")])
}

/// `Title: Choice` for each choice that is made, and the title alone for a label with none.
pub fn of(connection: &Connection, found: &Located) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for applied in found.drive.api.list(&path_of(found.id(), "/listLabels"), &[("maxResults", "100")], "labels")? {
        let id = applied.text("id");
        let label = api(connection)?.get(&format!("/{}", encode(id)), &[AS_ADMIN, ("view", "LABEL_VIEW_FULL")]);
        let label = label.settled()?.unwrap_or_default();
        let title = label.optional("properties/title").unwrap_or_else(|| id.into());
        let before = names.len();
        for field in label.list("fields") {
            let selected = applied.at("fields")[field.text("id")].list("selection");
            let chosen =
                field.list("selectionOptions/choices").iter().filter(|choice| selected.contains(choice.at("id")));
            names.extend(chosen.map(|choice| format!("{title}: {}", choice.text("properties/displayName"))));
        }
        if names.len() == before {
            names.push(title);
        }
    }
    Ok(names)
}
