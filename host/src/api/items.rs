//! Files and chat messages in connected apps: who can reach them, what has happened to them, and acting on them.

use postern_store::{Id, Json as Stored, TenantDb, sql};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    extract::{Json, Path, Query},
    profiles::{ANY_APP, InApp, Rows, checked, rows},
};
use crate::{
    access::roles::Permission::{Quarantine, ReadContent, ReadEntities},
    activity::{
        self,
        file_events::{self, FileEventPage},
    },
    entities::{
        self, EntityType,
        file::{self, FileProfile},
    },
    error::{Error, Result},
    flags::Flags,
    items::{
        self, Item,
        permissions::{self, PermissionPage},
    },
    protection::{
        self,
        items::{ItemAction, ItemActionResult},
        timeline::{self, TimelineEntry},
    },
    scan::Subject,
};

const MAX_ROWS: u32 = 1000;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(file_permissions))
        .routes(routes!(list_file_events))
        .routes(routes!(ip_events))
        .routes(routes!(act_on_item))
        .routes(routes!(item_history))
        .routes(routes!(message_text))
        .routes(routes!(linked_files))
        .routes(routes!(particulars))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OfFile {
    #[serde(alias = "entity_id")]
    file_id: Id,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// From 0.
    page: Option<u32>,
    /// Up to 1,000. 20 permissions or 100 events when left out.
    size: Option<u32>,
}

impl Paging {
    fn size_or(&self, default: u32) -> Result<u32> {
        let size = Some(self.size.unwrap_or(default)).filter(|size| (1..=MAX_ROWS).contains(size));
        size.ok_or_else(|| Error::invalid("invalid_size", format!("A page has 1 to {MAX_ROWS} rows.")))
    }
}

/// `None` for a file that is in no drive or chat.
async fn item_of(db: &TenantDb, app: &str, of: &OfFile) -> Result<Option<Item>> {
    items::optional(db, checked(db, app, EntityType::File, of.file_id).await?).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct PermissionsPath {
    /// The file's source, or `common` for any.
    app: String,
    /// Any word followed by `_permissions`.
    #[param(example = "file_permissions")]
    kind_permissions: String,
}

/// Who can reach a file, the widest access first
#[utoipa::path(get, path = "/sql_queries/{app}/{kind_permissions}", params(PermissionsPath, OfFile, Paging), responses((status = OK, body = PermissionPage)))]
async fn file_permissions(
    caller: Caller,
    Path(at): Path<PermissionsPath>,
    of: Result<Query<OfFile>>,
    Query(paging): Query<Paging>,
) -> Result<Json<PermissionPage>> {
    if !at.kind_permissions.ends_with("_permissions") {
        return Err(Error::not_found("route"));
    }
    let db = caller.permit(ReadEntities)?;
    let Some(item) = item_of(db, &at.app, &of?.0).await? else { return Ok(Json(PermissionPage::default())) };
    let declared = caller.tenant.plugin(&item.app_id).map_or(&[][..], |plugin| &plugin.manifest().permission_fields);
    permissions::page(db, &item, declared, paging.page.unwrap_or(0), paging.size_or(20)?).await.map(Json)
}

/// What people have done to a file, newest first
#[utoipa::path(get, path = "/sql_queries/{app}/file_events", params(InApp, OfFile, Paging), responses((status = OK, body = FileEventPage)))]
async fn list_file_events(
    caller: Caller,
    Path(at): Path<InApp>,
    Query(of): Query<OfFile>,
    Query(paging): Query<Paging>,
) -> Result<Json<FileEventPage>> {
    let db = caller.permit(ReadEntities)?;
    match item_of(db, &at.app, &of).await? {
        Some(item) => file_events::of_file(db, &item, paging.page.unwrap_or(0), paging.size_or(100)?).await.map(Json),
        None => Ok(Json(FileEventPage::default())),
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FromAddress {
    /// Any that is known, when left out.
    #[serde(alias = "ip")]
    ip_address: Option<String>,
}

/// What was done to files from one IP address, newest first
#[utoipa::path(get, path = "/sql_queries/{app}/ip_events", params(InApp, FromAddress, Paging), responses((status = OK, body = FileEventPage)))]
async fn ip_events(
    caller: Caller,
    Path(at): Path<InApp>,
    Query(from): Query<FromAddress>,
    Query(paging): Query<Paging>,
) -> Result<Json<FileEventPage>> {
    let (db, address) = (caller.permit(ReadEntities)?, activity::ip_address(from.ip_address.as_ref()));
    if let Some(typed) = from.ip_address.filter(|_| address.is_none()) {
        return Err(Error::invalid("invalid_address", format!("{typed:?} is no IP address.")));
    }
    file_events::from_address(db, at.only(), address.as_deref(), paging.page.unwrap_or(0), paging.size_or(100)?)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ItemActionRequest {
    action: ItemAction,
    /// For `remove_permission`.
    permission_id: Option<String>,
}

/// Act on a file or a chat message. It answers once reading the item back has confirmed it
#[utoipa::path(post, path = "/items/{id}/actions", params(("id" = Id, Path)), request_body = ItemActionRequest, responses((status = OK, body = ItemActionResult)))]
async fn act_on_item(
    caller: Caller,
    node: State,
    Path(id): Path<Id>,
    Json(ItemActionRequest { action, permission_id }): Json<ItemActionRequest>,
) -> Result<Json<ItemActionResult>> {
    let db = caller.permit(Quarantine)?;
    if (action == ItemAction::RemovePermission) != permission_id.is_some() {
        return Err(Error::invalid("invalid_action", "remove_permission and permission_id go together."));
    }
    protection::items::at_once(&node, db, &caller.actor, id, action, permission_id).await.map(Json)
}

/// What policies and people have done to a file or a chat message, oldest first
#[utoipa::path(get, path = "/items/{id}/history", params(("id" = Id, Path)), responses((status = OK, body = inline(Rows<TimelineEntry>))))]
async fn item_history(caller: Caller, Path(id): Path<Id>) -> Result<Json<Rows<TimelineEntry>>> {
    let db = caller.permit(ReadEntities)?;
    let entries = timeline::audited(db, items::find(db, id).await?.id).await?;
    Ok(rows(super::disclosure::timeline(&caller, entries)))
}

#[derive(Serialize, ToSchema)]
struct MessageText {
    text: String,
}

/// A chat message's text. Reading it is audited
#[utoipa::path(get, path = "/messages/{id}/text", params(("id" = Id, Path)), responses((status = OK, body = MessageText)))]
async fn message_text(caller: Caller, node: State, Path(id): Path<Id>) -> Result<Json<MessageText>> {
    let db = caller.permit(ReadContent)?;
    let subject = entities::read_subject(db, checked(db, ANY_APP, EntityType::Message, id).await?, node.limits).await?;
    let Subject::File(file) = subject else { return Err(Error::not_found("message")) };
    caller.actor.record_alone(db, "content.read", &id.to_string(), json!({ "part": "text" })).await?;
    Ok(Json(MessageText { text: String::from_utf8_lossy(&file.bytes).into_owned() }))
}

/// The files in connected drives that an email links to
#[utoipa::path(get, path = "/emails/{email_id}/linked_files", params(("email_id" = Id, Path)), responses((status = OK, body = inline(Rows<FileProfile>))))]
async fn linked_files(caller: Caller, Path(email): Path<Id>) -> Result<Json<Rows<FileProfile>>> {
    let (db, mut files) = (caller.permit(ReadEntities)?, Vec::new());
    let linked = items::links::files_of(db, checked(db, ANY_APP, EntityType::Email, email).await?).await?;
    for id in if caller.tenant.config.flags.is_on(Flags::FILES_BEHIND_LINKS) { linked } else { Vec::new() } {
        files.push(file::profile(db, &caller.tenant.config.flags, id).await?);
    }
    Ok(rows(files))
}

#[derive(Serialize, ToSchema)]
struct Particulars {
    /// By the id of the connector that reported them. For an email, they are those of its first copy there.
    #[schema(value_type = HashMap<String, HashMap<String, Value>>)]
    apps: Map<String, Value>,
}

/// What is particular to an email, a file or a message in its own service
#[utoipa::path(get, path = "/entities/{id}/particulars", params(("id" = Id, Path)), responses((status = OK, body = Particulars)))]
async fn particulars(caller: Caller, Path(id): Path<Id>) -> Result<Json<Particulars>> {
    let db = caller.permit(ReadEntities)?;
    let text = "SELECT app_id, particulars FROM (
                    SELECT n.app_id, c.particulars, c.id FROM email_copies c
                    JOIN connections n ON n.tenant_id = c.tenant_id AND n.id = c.connection_id
                    WHERE c.tenant_id = $tenant AND c.email_id = $1
                    UNION ALL SELECT app_id, particulars, id FROM items WHERE tenant_id = $tenant AND id = $1) found
                ORDER BY id DESC";
    let found: Vec<(String, Stored<Value>)> = db.all(sql!(text, entities::find(db, id).await?.id)).await?;
    Ok(Json(Particulars { apps: found.into_iter().map(|(app, Stored(particulars))| (app, particulars)).collect() }))
}
