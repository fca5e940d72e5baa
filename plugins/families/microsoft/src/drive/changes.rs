//! Finds sites and drives, and what has changed in each drive.

use postern_plugin_sdk::{
    Change, FetchInput, Fields, Hint, HttpRequest, Kind, Page, Result, Stream, SyncInput, Value, json,
};

use super::{
    SHARING_ROLE,
    item::{Drive, LANE},
};
use crate::{Call, Graph, feed, path};

const SHOW_SHARING: &str =
    "deltashowremovedasdeleted, deltatraversepermissiongaps, deltashowsharingchanges, hierarchicalsharing";

pub fn sync_sites(input: &SyncInput) -> Result<Page> {
    let first = Graph::new(&input.connection, LANE)?.get("sites/getAllSites");
    feed::follow(input, first, &[Kind::Stream], |batch| {
        let stream_of = |site: &Value| {
            let name = ["displayName", "name", "webUrl"].iter().find_map(|key| site.optional(key)).unwrap_or_default();
            Change::Stream(Box::new(Stream::new(format!("site/{}", site.text("id")), name).every(3600)))
        };
        Ok(batch.entries.iter().filter(|site| !site.flag("isPersonalSite")).map(stream_of).collect())
    })
}

/// Those of a user or a site.
pub fn sync_drives(input: &SyncInput, list: &str) -> Result<Page> {
    let first = Graph::new(&input.connection, LANE)?.select(list, "id,name");
    let holder = input.stream.owner.as_ref().and_then(|owner| owner.addresses.first()).unwrap_or(&input.stream.label);
    feed::follow(input, first, &[Kind::Stream], |batch| {
        let stream_of = |drive: &Value| {
            let stream =
                Stream::new(format!("drive/{}", drive.text("id")), format!("{holder}: {}", drive.text("name")));
            let detail = json!({ "shows_sharing": batch.roles.has(SHARING_ROLE) });
            Change::Stream(Box::new(stream.with_detail(detail).every(120)))
        };
        Ok(batch.entries.iter().map(stream_of).collect())
    })
}

pub fn sync_items(input: &SyncInput, drive: &str) -> Result<Page> {
    let mut first = Graph::new(&input.connection, LANE)?.get(&path!("drives/{}/root/delta", drive));
    if input.stream.detail.flag("shows_sharing") {
        first = first.header("prefer", SHOW_SHARING);
    }
    feed::follow(input, first, &[], |batch| {
        let mut changes = Vec::new();
        for item in batch.entries {
            let (id, is_old) = (format!("{drive}/{}", item.text("id")), batch.is_first_round);
            let hint = |kind| Change::Stale(Hint::new(kind, &id, is_old, Value::Null));
            if item.has("deleted") {
                // It need not say whether it was a file, and a folder's files need not follow.
                changes.extend([hint(Kind::File), Change::StaleIn { place: id.clone() }]);
            } else if item.has("file") {
                let touched = item.time("lastModifiedDateTime").max(item.time("createdDateTime"));
                if !is_old || touched.is_none() || touched >= input.backfill_since {
                    changes.push(hint(Kind::File));
                }
            } else if !is_old && item.has("@microsoft.graph.sharedChanged") {
                changes.push(Change::Stale(Hint::new(Kind::Other, &id, false, json!({ "folder": id }))));
            }
        }
        Ok(changes)
    })
}

/// One page of a folder whose sharing has changed. Every file below it is affected, however old.
pub fn walk_folder(input: &FetchInput) -> Result<Vec<Change>> {
    let detail = &input.hint.detail;
    let (drive, folder) = Drive::of(&input.connection, detail.text("folder"))?;
    let first = drive.request("GET", folder, "/children").query(&[("$select", "id,file"), ("$top", "999")]);
    let page = HttpRequest { url: detail.optional("next").unwrap_or_else(|| first.url.clone()), ..first }.read()?;
    let hint_for = |child: &Value| {
        let id = drive.provider_id(child.text("id"));
        match child.has("file") {
            true => Hint::new(Kind::File, id, false, Value::Null),
            false => Hint::new(Kind::Other, &id, false, json!({ "folder": id })),
        }
    };
    let rest = page.optional("@odata.nextLink").map(|next| {
        let (id, number) = (detail.text("folder"), detail.number("page").unwrap_or(1) + 1);
        Hint::new(
            Kind::Other,
            format!("{id} page {number}"),
            false,
            json!({ "folder": id, "next": next, "page": number }),
        )
    });
    Ok(page.list("value").iter().map(hint_for).chain(rest).map(Change::Stale).collect())
}
