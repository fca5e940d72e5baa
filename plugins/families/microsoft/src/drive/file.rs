//! Reads one file as it is now.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use postern_plugin_sdk::{
    CloudFile, Connection, Error, ErrorKind, FetchInput, Fields, FileContent, Result, Value, json, object,
};

use super::{
    access,
    item::{Drive, LANE, version_of},
    labels, quarantine,
};
use crate::{Call, Graph, directory::party};

/// `None` if there is no such file, or if it is only the notice that stands for one in quarantine.
pub fn fetch_file(input: &FetchInput, provider_id: &str) -> Result<Option<Box<CloudFile>>> {
    let (drive, id) = Drive::of(&input.connection, provider_id)?;
    let Some(item) = drive.item(id).find()?.filter(|item| item.has("file")) else { return Ok(None) };
    let read = || match quarantine::is_notice(&drive, &item)? {
        true => Ok(None),
        false => describe(input, &drive, &item).map(|file| Some(Box::new(file))),
    };
    // A folder that has gone in the meantime does not show that the file has.
    read().map_err(|error| if error.kind == ErrorKind::Gone { Error::unreachable(error) } else { error })
}

/// The `provider_id` and the drive of the file at a URL, if it is one of the organisation's.
pub fn resolve_link(connection: &Connection, url: &str) -> Result<Option<(String, Value)>> {
    let share = format!("shares/u!{}/driveItem", BASE64_URL_SAFE_NO_PAD.encode(url));
    let found = Graph::new(connection, LANE)?.select(&share, "id,file,parentReference").attempt()?;
    let Some(item) = found.filter(|item| item.has("file")) else { return Ok(None) };
    let provider_id = format!("{}/{}", item.required("parentReference/driveId")?, item.required("id")?);
    let about = Drive::of(connection, &provider_id)?.0.about().attempt()?;
    Ok(about.map(|about| (provider_id, about)))
}

fn describe(input: &FetchInput, drive: &Drive, item: &Value) -> Result<CloudFile> {
    let (about, folders, version) = (drive.about().read()?, drive.folders_above(item)?, version_of(item));
    let names: Vec<_> = folders.iter().rev().filter(|one| !one.has("root")).map(|one| one.text("name")).collect();
    let is_library = about.text("driveType") == "documentLibrary";
    let labels = labels::of(input, drive, item)?;
    Ok(CloudFile {
        provider_id: drive.provider_id(item.text("id")),
        permissions: access::read(drive, item, &folders, about.text("name"))?,
        content: content(input, drive, item, &version)?,
        version,
        name: item.text("name").into(),
        mime_type: item.text("file/mimeType").into(),
        size: item.number("size").unwrap_or_default(),
        url: item.optional("webUrl"),
        folder_name: Some(format!("/{}", names.join("/"))),
        owner: party(if is_library { item.at("createdBy/user") } else { about.at("owner/user") }),
        created_at: item.time("createdDateTime"),
        updated_at: item.time("lastModifiedDateTime"),
        places: folders.iter().map(|folder| drive.provider_id(folder.text("id"))).collect(),
        known_as: item.optional("sharepointIds/listItemUniqueId").map(|id| id.to_lowercase()),
        detail: json!({ "labels": labels }),
        labels: labels.unwrap_or_default(),
        particulars: object(json!({
            "site": item.optional("sharepointIds/siteUrl"),
            "library": about.optional("name"),
            "changed_by": item.optional("lastModifiedBy/user/displayName"),
            "created_with": item.optional("createdBy/application/displayName"),
            "malware": item.has("malware").then(|| item.optional("malware/description").unwrap_or("Unnamed".into())),
        })),
        ..CloudFile::default()
    })
}

fn content(input: &FetchInput, drive: &Drive, item: &Value, version: &str) -> Result<FileContent> {
    Ok(if input.has_version(version) {
        FileContent::Unchanged
    } else if item.number("size") > Some(input.max_bytes) {
        FileContent::TooLarge
    } else if item.has("malware") {
        FileContent::Unavailable("Microsoft has flagged it as malware, and allows no download.".into())
    } else {
        let withheld = || FileContent::Unavailable("Microsoft refuses to let it be downloaded.".into());
        drive.download(item.text("id"))?.map_or_else(withheld, FileContent::Bytes)
    })
}
