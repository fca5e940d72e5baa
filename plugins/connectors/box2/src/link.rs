//! The file behind a link in an email.

use postern_plugin_sdk::{Change, FetchInput, Fields, Result, Value};

use crate::{
    api::Api,
    file::{self, Search},
};

/// Of an email's sender and recipients.
const PEOPLE_TO_ASK: usize = 5;

pub fn fetch(api: &Api, input: &FetchInput) -> Result<Vec<Change>> {
    let address = input.hint.provider_id.split('?').next().unwrap_or_default();
    let (id, users) = match address.split('/').skip(3).collect::<Vec<_>>()[..] {
        ["file", id, ..] if id.parse::<u64>().is_ok() => (id.to_owned(), users_among(api, &input.hint.detail)?),
        ["s" | "v" | "shared", _, ..] => {
            let request = api.get("shared_items").query(&[("fields", "owned_by")]);
            let response = request.header("boxapi", format!("shared_link={address}")).send()?;
            let item = if matches!(response.status, 400 | 403 | 404) { Value::Null } else { api.accept(&response)? };
            if item.text("type") != "file" {
                return Ok(Vec::new());
            }
            (item.required("id")?, vec![item.required("owned_by/id")?])
        }
        _ => return Ok(Vec::new()),
    };
    let users: Vec<_> = users.iter().map(String::as_str).collect();
    match file::search(api, &format!("files/{id}"), file::FIELDS, &users)? {
        Search::Found { api, item } if !item.flag("is_externally_owned") => {
            Ok(vec![file::describe(&api, &item, input)?])
        }
        _ => Ok(Vec::new()),
    }
}

fn users_among(api: &Api, email: &Value) -> Result<Vec<String>> {
    let mut users = Vec::new();
    for address in email.optional("sender").into_iter().chain(email.texts("recipients")).take(PEOPLE_TO_ASK) {
        let found = api.read(api.users("").query(&[("filter_term", &address)]))?;
        let user = found.list("entries").iter().find(|user| user.text("login").eq_ignore_ascii_case(&address));
        users.extend(user.and_then(|user| user.optional("id")));
    }
    Ok(users)
}
