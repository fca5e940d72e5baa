//! Finds one file by its id, wherever in the team it now is, and describes it.

use postern_plugin_sdk::{
    Change, CloudFile, Error, FetchInput, Fields, FileContent, Party, Result, Value, json, object,
};

use crate::{
    api::Api,
    directory,
    sharing::{self, Members},
};

pub struct File {
    pub id: String,
    pub namespace: String,
    /// Its paths start at the namespace.
    pub metadata: Value,
    pub members: Members,
}

/// What `StaleIn` finds a file by: its own path, or that of a folder above it.
pub fn place(namespace: &str, path_lower: &str) -> String {
    format!("ns:{namespace}{path_lower}")
}

pub fn parent_of(path: &str) -> &str {
    &path[..path.rfind('/').unwrap_or_default()]
}

/// `content_hash` is not the file's SHA-256, but unlike `rev` it outlasts a move.
pub fn version_of(metadata: &Value) -> &str {
    if metadata.has("content_hash") { metadata.text("content_hash") } else { metadata.text("rev") }
}

fn metadata_in(api: &Api, namespace: &str, id: &str) -> Result<Option<Value>> {
    let answer = api.inside(namespace).ask("files/get_metadata", json!({ "path": id }))?;
    let found = if answer.is("no_permission") { None } else { answer.found()? };
    let is_nested =
        |file: &Value| file.optional("sharing_info/parent_shared_folder_id").is_some_and(|own| own != namespace);
    Ok(found.filter(|file| file.has("path_lower") && !is_nested(file)))
}

impl File {
    /// `detail` may name the namespace that it was last seen in.
    pub fn find(api: &Api, id: &str, detail: &Value) -> Result<Option<Self>> {
        let guess = detail.optional("namespace");
        let in_place = guess.as_ref().map(|namespace| metadata_in(api, namespace, id)).transpose()?.flatten();
        if let Some((namespace, metadata)) = guess.zip(in_place) {
            return Ok(Some(Self { id: id.into(), namespace, metadata, members: Members::read(api, id)? }));
        }
        let anywhere = api.ask("files/get_metadata", json!({ "path": id }))?.found()?;
        let Some(anywhere) = anywhere.filter(|found| found.text(".tag") == "file") else { return Ok(None) };
        let members = Members::read(api, id)?;
        let namespace = match anywhere.optional("sharing_info/parent_shared_folder_id") {
            Some(shared) => shared,
            None if members.is_foreign() => return Ok(None),
            None => directory::home_of(api, members.owner_id())?,
        };
        let metadata =
            metadata_in(api, &namespace, id)?.ok_or_else(|| Error::failed("Dropbox did not say where it is"))?;
        Ok(Some(Self { id: id.into(), namespace, metadata, members }))
    }

    pub fn detail(&self) -> Value {
        json!({ "namespace": self.namespace })
    }

    fn content(&self, api: &Api, input: &FetchInput) -> Result<FileContent> {
        let answer = match &self.metadata {
            file if input.has_version(version_of(file)) => return Ok(FileContent::Unchanged),
            file if file.number("size").unwrap_or_default() > input.max_bytes => return Ok(FileContent::TooLarge),
            file if file["is_downloadable"] == false => api.download("files/export", &self.id)?,
            file => api.download("files/download", &format!("rev:{}", file.text("rev")))?,
        };
        Ok(match answer.response.blob {
            Some(blob) => FileContent::Bytes(blob),
            None if answer.is("restricted_content") => {
                FileContent::Unavailable("Dropbox restricts its content.".into())
            }
            None if answer.is_any(&["unsupported_file", "non_exportable"]) => {
                FileContent::Unavailable("Dropbox lets it be neither downloaded nor exported.".into())
            }
            // It was there a moment ago, so no refusal shows that it is gone.
            None if answer.is_missing() => return Err(Error::failed("Dropbox did not find its content")),
            None => return Err(answer.refusal()),
        })
    }

    fn describe(&self, api: &Api, input: &FetchInput) -> Result<Change> {
        let (file, path) = (&self.metadata, self.metadata.text("path_lower"));
        let shared = match file.optional("sharing_info/parent_shared_folder_id") {
            Some(id) => api.ask("sharing/get_folder_metadata", json!({ "shared_folder_id": id }))?.value()?,
            None => Value::Null,
        };
        let top = shared.optional("name");
        let folder_name = format!("{}{}", top.as_deref().unwrap_or("Dropbox"), parent_of(file.text("path_display")));
        let paths = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
        let permissions = sharing::permissions(api, self, top.as_deref().unwrap_or("a folder above it"))?;
        let owner = permissions.iter().find(|permission| permission.is_owner).map(|owner| owner.party.clone());
        Ok(Change::File(Box::new(CloudFile {
            provider_id: self.id.clone(),
            version: version_of(file).into(),
            content: self.content(api, input)?,
            name: file.text("name").into(),
            size: file.number("size").unwrap_or_default(),
            folder_name: Some(folder_name),
            owner: owner.unwrap_or_else(|| Party { name: shared.text("owner_team/name").into(), ..Party::default() }),
            updated_at: file.time("server_modified"),
            permissions,
            places: paths.map(|path| place(&self.namespace, path)).collect(),
            detail: self.detail(),
            particulars: object(json!({
                "namespace": self.namespace,
                "shared_folder": top,
                "is_in_team_folder": shared.flag("is_team_folder") || shared.flag("is_inside_team_folder"),
                "revision": file["rev"],
                "content_hash": file["content_hash"],
                "client_modified": file["client_modified"],
                "locked_by": file.at("file_lock_info/lockholder_name"),
                "exported_as": file.at("export_info/export_as"),
            })),
            ..CloudFile::default()
        })))
    }
}

pub fn fetch(api: &Api, input: &FetchInput) -> Result<Vec<Change>> {
    match File::find(api, &input.hint.provider_id, &input.hint.detail)? {
        None => Ok(vec![input.hint.removed()]),
        // The team's namespaces include folders that others have shared with it.
        Some(file) if file.members.is_foreign() && input.known.is_none() => Ok(Vec::new()),
        Some(file) => Ok(vec![file.describe(api, input)?]),
    }
}

pub fn behind_link(api: &Api, input: &FetchInput) -> Result<Vec<Change>> {
    let url = &input.hint.provider_id;
    if !matches!(url.split('/').nth(3), Some("s" | "sh" | "scl")) {
        return Ok(Vec::new());
    }
    let answer = api.as_ordinary_member().ask("sharing/get_shared_link_metadata", json!({ "url": url }))?;
    let link = if answer.response.status == 409 { Value::Null } else { answer.value()? };
    let Some(id) = link.optional("id").filter(|_| link.text(".tag") == "file") else { return Ok(Vec::new()) };
    let ours = File::find(api, &id, &Value::Null)?.filter(|file| !file.members.is_foreign());
    ours.iter().map(|file| file.describe(api, input)).collect()
}
