//! How much each app has brought in, and what was found in it.

use std::collections::BTreeMap;

use postern_store::{TenantDb, sql};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Result;

type Counts = BTreeMap<String, i64>;

#[derive(Default, Serialize, ToSchema)]
pub struct AppStatistics {
    /// By entity type, attachments apart: `email`, `file`, `message`, `user`, `group` and `login`.
    #[schema(value_type = HashMap<String, i64>)]
    entities: Counts,
    /// Of its emails, files and messages.
    #[schema(value_type = HashMap<String, i64>)]
    verdicts: Counts,
    /// Of the files and messages that still exist.
    #[schema(value_type = HashMap<String, i64>)]
    exposures: Counts,
    /// The same of files alone.
    #[schema(value_type = HashMap<String, i64>)]
    file_exposures: Counts,
    /// By event type. Empty for a caller who may not read events.
    #[schema(value_type = HashMap<String, i64>)]
    open_events: Counts,
}

type Part = fn(&mut AppStatistics) -> &mut Counts;

const PARTS: [(Part, &str); 5] = [
    (
        |app| &mut app.entities,
        "SELECT app_id, kind, CAST(SUM(count) AS BIGINT) FROM tallies WHERE tenant_id = $tenant GROUP BY 1, 2 HAVING SUM(count) > 0",
    ),
    (
        |app| &mut app.entities,
        "SELECT c.app_id, a.kind, COUNT(*) FROM app_accounts a JOIN connections c ON c.tenant_id = a.tenant_id AND c.id = a.connection_id
         WHERE a.tenant_id = $tenant AND NOT a.is_removed GROUP BY 1, 2",
    ),
    (
        |app| &mut app.verdicts,
        "SELECT app_id, outcome, CAST(SUM(count) AS BIGINT) FROM tallies WHERE tenant_id = $tenant AND kind <> 'login'
         GROUP BY 1, 2 HAVING SUM(count) > 0",
    ),
    (
        |app| &mut app.exposures,
        "SELECT app_id, exposure, COUNT(*) FROM items WHERE tenant_id = $tenant AND NOT is_deleted GROUP BY 1, 2",
    ),
    (
        |app| &mut app.file_exposures,
        "SELECT app_id, exposure, COUNT(*) FROM items WHERE tenant_id = $tenant AND kind = 'file' AND NOT is_deleted GROUP BY 1, 2",
    ),
];

const OPEN_EVENTS: (Part, &str) = (
    |app| &mut app.open_events,
    "SELECT app_id, event_type, COUNT(*) FROM events WHERE tenant_id = $tenant AND state IN ('new', 'in_progress') GROUP BY 1, 2",
);

/// By app id. An app that has brought in nothing is left out.
pub async fn by_app(db: &TenantDb, with_events: bool) -> Result<BTreeMap<String, AppStatistics>> {
    let mut apps: BTreeMap<String, AppStatistics> = BTreeMap::new();
    for (part, text) in PARTS.into_iter().chain(with_events.then_some(OPEN_EVENTS)) {
        for (app_id, key, count) in db.all::<(String, String, i64)>(sql!(text)).await? {
            part(apps.entry(app_id).or_default()).insert(key, count);
        }
    }
    Ok(apps)
}
