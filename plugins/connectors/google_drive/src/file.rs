//! Reads one file as it is now.

use postern_google::{Outcome, scope};
use postern_plugin_sdk::{
    Change, CloudFile, FetchInput, Fields, FileContent, Holder, Party, Result, Value, json, object,
};

use crate::{
    content,
    drive::{FOLDER, SHORTCUT, parent_of},
    labels,
    locate::{self, Located},
    permissions,
};

pub fn fetch(input: &FetchInput) -> Result<Vec<Change>> {
    let FetchInput { connection, hint, known, .. } = input;
    let leads = [&hint.detail, known.as_ref().map_or(&Value::Null, |known| &known.detail)];
    let mut found = Located::find(connection, scope::READ_FILES, &hint.provider_id, &leads)?;
    // A quarantine that was cut short may have moved it without the host's knowledge.
    if let (None, Some(_), Ok(keeper)) = (&found, known, locate::keeper(connection)) {
        let quarantine = json!({ "user": keeper });
        found =
            Located::find(connection, scope::READ_FILES, &hint.provider_id, &[&quarantine]).settled()?.unwrap_or(None);
    }
    match found {
        Some(found) if known.is_none() && (found.file.flag("trashed") || !found.is_home) => Ok(Vec::new()),
        Some(found) => describe(input, &found),
        None => Ok(vec![hint.removed()]),
    }
}

pub fn describe(input: &FetchInput, found: &Located) -> Result<Vec<Change>> {
    let Located { drive, file, .. } = found;
    if [FOLDER, SHORTCUT].contains(&file.text("mimeType")) {
        return Ok(Vec::new());
    }
    let ancestors = drive.ancestors(file)?;
    let permissions = permissions::read(&input.connection, found, &ancestors)?;
    let is_public = permissions.iter().any(|permission| permission.holder == Holder::Anyone);
    let labels = if input.wants_labels { labels::of(&input.connection, found)? } else { Vec::new() };
    // Drive's own `version` also rises when the sharing changes.
    let marks = ["sha256Checksum", "md5Checksum", "headRevisionId", "modifiedTime"];
    let version = marks.iter().find_map(|mark| file.optional(mark)).unwrap_or_default();
    let content =
        if input.has_version(&version) { FileContent::Unchanged } else { content::read(found, input.max_bytes)? };

    let shared_drive = ancestors.last().filter(|top| top.at("id") == file.at("driveId")).map(|top| top.text("name"));
    let path: Vec<_> = ancestors.iter().rev().map(|folder| folder.text("name")).collect();
    let mut places: Vec<_> = parent_of(file).into_iter().collect();
    places.extend(ancestors.iter().filter_map(parent_of));
    let owner = file.list("owners").first().unwrap_or(&Value::Null);
    Ok(vec![Change::File(Box::new(CloudFile {
        provider_id: found.id().into(),
        version,
        content,
        name: file.text("name").into(),
        mime_type: file.text("mimeType").into(),
        size: file.number("size").unwrap_or_default(),
        // A public file's address is its public link.
        url: file.optional("webViewLink").filter(|_| !is_public),
        // Others can still open what is in the trash, so it does not count as deleted.
        folder_name: if file.flag("trashed") { Some("Trash".into()) } else { Some(path.join("/")) },
        owner: Party {
            id: owner.text("permissionId").into(),
            name: shared_drive.unwrap_or(owner.text("displayName")).into(),
            email: owner.text("emailAddress").to_lowercase(),
        },
        created_at: file.time("createdTime"),
        updated_at: file.time("modifiedTime"),
        permissions,
        labels,
        places,
        detail: found.detail(),
        particulars: object(json!({
            "shared_drive": shared_drive,
            "read_as": drive.api.user,
            "last_changed_by": file.at("lastModifyingUser/emailAddress"),
            "scanned_as": content::export_of(file).map(|(format, _)| format),
            "in_trash": file.flag("trashed"),
            "editors_can_share": file.at("writersCanShare"),
            "viewers_can_download": !file.flag("copyRequiresWriterPermission"),
        })),
        ..CloudFile::default()
    }))])
}
