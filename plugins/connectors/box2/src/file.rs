//! Reads one file as its owner sees it.

use postern_plugin_sdk::{
    Change, CloudFile, Error, ErrorKind, FetchInput, Fields, FileContent, Result, Save, Value, json, object,
};

use crate::{
    api::{Api, code_of},
    sharing::{self, party},
};

pub const FIELDS: &str = "name,size,sha1,etag,file_version,version_number,parent,path_collection,owned_by,created_at,\
    modified_at,modified_by,shared_link,is_accessible_via_shared_link,is_externally_owned,classification,lock,\
    comment_count,tags";

pub enum Search<'a> {
    /// `api` acts as the owner, unless that is an outsider.
    Found {
        api: Api<'a>,
        item: Value,
    },
    Missing,
    /// The first user, who should own it, cannot be asked.
    Refused(Error),
}

/// Box also answers 404 to a user who has merely lost sight of an item, so each of `users` is asked in turn.
pub fn search<'a>(api: &Api<'a>, path: &str, fields: &str, users: &[&str]) -> Result<Search<'a>> {
    let ask = |api: &Api| api.get(path).query(&[("fields", fields)]).send();
    let mut first = None;
    for (at, user) in users.iter().enumerate() {
        if user.is_empty() || users[..at].contains(user) {
            continue;
        }
        let api = api.as_user(user);
        let response = ask(&api)?;
        match api.accept(&response) {
            Ok(item) if item.text("owned_by/id") == *user || item.flag("is_externally_owned") => {
                return Ok(Search::Found { api, item });
            }
            // A collaborator sees only part of its path.
            Ok(item) => {
                let owner = api.as_user(&item.required("owned_by/id")?);
                return Ok(match owner.accept(&ask(&owner)?) {
                    Ok(item) => Search::Found { api: owner, item },
                    Err(error) if error.kind == ErrorKind::Failed => Search::Found { api, item },
                    Err(error) => return Err(error),
                });
            }
            Err(_) if code_of(&response) == "trashed" => return Ok(Search::Missing),
            Err(error) if error.kind == ErrorKind::Gone => first = first.or(Some(Search::Missing)),
            Err(error) if error.kind == ErrorKind::Failed => first = first.or(Some(Search::Refused(error))),
            Err(error) => return Err(error),
        }
    }
    Ok(first.unwrap_or_else(|| Search::Refused(Error::failed("Box named no user who can reach it"))))
}

pub fn fetch(api: &Api, input: &FetchInput) -> Result<Vec<Change>> {
    let FetchInput { hint, known, .. } = input;
    let last_owner = known.as_ref().map_or("", |known| known.detail.text("owner"));
    let users = [hint.detail.text("owner"), last_owner, hint.detail.text("actor")];
    match search(api, &format!("files/{}", hint.provider_id), FIELDS, &users)? {
        Search::Found { item, .. } if item.flag("is_externally_owned") && known.is_none() => Ok(Vec::new()),
        Search::Found { api, item } => Ok(vec![describe(&api, &item, input)?]),
        Search::Missing => Ok(vec![hint.removed()]),
        Search::Refused(error) if known.is_some() => Err(error),
        Search::Refused(error) => {
            Ok(vec![Change::Skipped { provider_id: hint.provider_id.clone(), reason: error.message }])
        }
    }
}

/// From the top down, without the root, which every user has under the same id.
pub fn ancestors(file: &Value) -> impl Iterator<Item = &Value> {
    file.list("path_collection/entries").iter().filter(|folder| folder.text("id") != "0")
}

pub fn describe(api: &Api, file: &Value, input: &FetchInput) -> Result<Change> {
    let (id, version) = (file.required("id")?, file.required("file_version/id")?);
    let size = file.number("size").unwrap_or_default();
    let permissions = sharing::permissions(api, file)?;
    let content = match size {
        _ if input.has_version(&version) => FileContent::Unchanged,
        size if size > input.max_bytes => FileContent::TooLarge,
        _ => download(api, &id, &version)?,
    };
    let path: Vec<_> = file.list("path_collection/entries").iter().map(|folder| folder.text("name")).collect();
    let label = file.optional("classification/name").filter(|_| input.wants_labels);
    Ok(Change::File(Box::new(CloudFile {
        url: Some(format!("{}/file/{id}", api.web)),
        provider_id: id,
        version,
        content,
        name: file.text("name").into(),
        size,
        folder_name: Some(path.join("/")),
        owner: party(file.at("owned_by")),
        created_at: file.time("created_at"),
        updated_at: file.time("modified_at"),
        permissions,
        places: ancestors(file).map(|folder| folder.text("id").into()).collect(),
        detail: json!({ "owner": api.user }),
        particulars: object(json!({
            "file_id": file["id"],
            "version": file["version_number"],
            "sha1": file["sha1"],
            "modified_by": file.at("modified_by/login"),
            "classification": label,
            "locked_by": file.at("lock/created_by/login"),
            "comments": file["comment_count"],
            "tags": Some(file.texts("tags")).filter(|tags| !tags.is_empty()),
            "link_access": file.at("shared_link/effective_access"),
            "link_has_password": file.at("shared_link/is_password_enabled"),
            "link_previews": file.at("shared_link/preview_count"),
            "link_downloads": file.at("shared_link/download_count"),
        })),
        labels: label.into_iter().collect(),
        ..CloudFile::default()
    })))
}

fn download(api: &Api, id: &str, version: &str) -> Result<FileContent> {
    let response = api.get(&format!("files/{id}/content")).query(&[("version", version)]).save(Save::Blob).send()?;
    match (response.status, response.blob, code_of(&response)) {
        (202, ..) => Err(Error::unreachable("Box has not finished storing it")),
        (200, Some(blob), _) => Ok(FileContent::Bytes(blob)),
        (403, _, code) if !code.is_empty() && code != "insufficient_scope" => {
            Ok(FileContent::Unavailable(format!("Box does not allow it to be downloaded ({code}).")))
        }
        // The file was there a moment ago, so this does not show that it is gone.
        (404, ..) => Err(Error::failed("Box did not find its content")),
        _ => Err(api.refusal(&response)),
    }
}
