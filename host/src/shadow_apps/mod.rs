//! The outside apps in use, as tools with `finds_apps` infer them from mail and OAuth grants.

mod fields;
mod grants;
mod read;
mod sightings;

pub use grants::{examine_all_grants, examine_grants};
use postern_store::{Id, Json, TenantDb, Time, sql, words};
pub use read::{ShadowApp, ShadowAppDetails, details, list};
use serde::Deserialize;
use serde_json::json;
pub use sightings::{Sightings, add_recipient};
use utoipa::ToSchema;

use crate::{
    audit::Actor,
    error::{Error, Result},
};

const MAX_NOTE_CHARS: usize = 1000;

words! {
    pub enum ShadowAppStatus {
        /// Nobody has decided, or it has gained risky access since.
        New = "new",
        Approved = "approved",
        Dismissed = "dismissed",
    }
}

#[derive(Deserialize, ToSchema)]
pub struct ShadowAppDecision {
    status: ShadowAppStatus,
    #[serde(default)]
    note: String,
}

/// It holds for the risky access that the app has now. Anyone can give an OAuth client an approved app's name.
pub async fn decide(db: &TenantDb, actor: &Actor, id: Id, decision: ShadowAppDecision) -> Result<ShadowApp> {
    let (status, note) = (decision.status, decision.note.trim());
    if note.chars().count() > MAX_NOTE_CHARS {
        return Err(Error::invalid("invalid_note", format!("A note can have at most {MAX_NOTE_CHARS} characters.")));
    }
    let app = read::find(db, id).await?;
    let is_decided = status != ShadowAppStatus::New;
    let mut tx = db.begin().await?;
    tx.execute(sql!(
        "UPDATE shadow_apps SET status = $2, note = $3, decided_by = $4, decided_at = $5, decided_risks = $6
         WHERE tenant_id = $tenant AND id = $1",
        id,
        status,
        note,
        is_decided.then_some(&actor.name),
        is_decided.then(Time::now),
        Json(&app.risks)
    ))
    .await?;
    let details = json!({ "id": id, "status": status, "note": note });
    actor.record(&mut tx, "shadow_app.decided", &app.name, details).await?;
    tx.commit().await?;
    read::find(db, id).await
}
