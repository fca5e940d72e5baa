//! What people have done to files, as their services logged it.

use postern_store::{Id, Json, TenantDb, Time, sql};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{error::Result, items::Item};

/// Stored as the SDK's `Party`.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct EventUser {
    #[serde(rename = "fullName", alias = "name")]
    full_name: String,
    email: String,
    id: String,
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct FileEvent {
    #[row(rename = "at")]
    time: Time,
    #[row(rename = "party")]
    #[schema(value_type = EventUser)]
    user: Json<EventUser>,
    /// In the service's own word.
    #[serde(rename = "eventType")]
    event_type: String,
    description: String,
    ip_address: Option<String>,
    /// Null for a file that was never read.
    file_id: Option<Id>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct FileEventPage {
    /// Newest first.
    rows: Vec<FileEvent>,
    total_rows: i64,
}

pub async fn of_file(db: &TenantDb, file: &Item, page: u32, size: u32) -> Result<FileEventPage> {
    let (known_as, size) = (super::cut(&file.known_as), i64::from(size));
    let text = "SELECT *, $5 AS file_id FROM file_events WHERE tenant_id = $tenant AND file = $1 AND app_id = $2
                ORDER BY at DESC, id DESC LIMIT $3 OFFSET $4";
    let rows = db.all(sql!(text, known_as, file.app_id, size, i64::from(page) * size, file.id)).await?;
    let text = "SELECT COUNT(*) FROM file_events WHERE tenant_id = $tenant AND file = $1 AND app_id = $2";
    Ok(FileEventPage { rows, total_rows: db.scalar(sql!(text, known_as, file.app_id)).await? })
}

/// From that address, or from any that is known.
pub async fn from_address(
    db: &TenantDb,
    app_id: Option<&str>,
    address: Option<&str>,
    page: u32,
    size: u32,
) -> Result<FileEventPage> {
    let size = i64::from(size);
    let text = "SELECT v.*, (SELECT MAX(id) FROM items WHERE tenant_id = $tenant AND known_as = v.file AND app_id = v.app_id) AS file_id
                FROM file_events v WHERE tenant_id = $tenant AND app_id = COALESCE($1, app_id) AND ip_address = COALESCE($2, ip_address)
                ORDER BY id DESC LIMIT $3 OFFSET $4";
    let rows = db.all(sql!(text, app_id, address, size, i64::from(page) * size)).await?;
    let text = "SELECT COUNT(*) FROM file_events
                WHERE tenant_id = $tenant AND app_id = COALESCE($1, app_id) AND ip_address = COALESCE($2, ip_address)";
    Ok(FileEventPage { rows, total_rows: db.scalar(sql!(text, app_id, address)).await? })
}
