//! The file behind a link in an email, looked for as its sender and its recipients.

use postern_google::{directory, scope};
use postern_plugin_sdk::{Change, FetchInput, Fields, Result, json};

use crate::{file, locate::Located};

/// From `…/d/ID/…` or `…?id=ID`. `/d/e/…` is a published copy, whose address does not hold the id.
fn file_id(url: &str) -> Option<&str> {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let in_path = path.split('/').skip_while(|segment| *segment != "d").nth(1);
    let id = in_path.or_else(|| query.split('&').find_map(|pair| pair.strip_prefix("id=")))?;
    (id.len() >= 10 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))).then_some(id)
}

pub fn fetch(input: &FetchInput) -> Result<Vec<Change>> {
    let FetchInput { connection, hint, .. } = input;
    let Some(id) = file_id(&hint.provider_id) else { return Ok(Vec::new()) };
    for address in hint.detail.texts("recipients").into_iter().chain(hint.detail.optional("sender")) {
        if let Some(user) = directory::active_user(connection, &address)?
            && let Some(found) = Located::find(connection, scope::READ_FILES, id, &[&json!({ "user": user })])?
            && found.is_home
        {
            return file::describe(input, &found);
        }
    }
    Ok(Vec::new())
}
