//! What a scan learned about an entity beside its results, kept for profiles, previews and outside engines.

use postern_plugin_sdk::{Authentication, Link};
use postern_store::{Id, Json, TenantDb, TenantTx, sql};
use serde::{Deserialize, Serialize};

use crate::error::Result;

pub(super) const KEPT_ITEMS: usize = 500;
const KEPT_URL_BYTES: usize = 2000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub links: Vec<Link>,
    /// The links as engines unwrapped and normalised them.
    pub urls: Vec<String>,
    pub authentication: Option<Authentication>,
    /// Whether the gateway must pass an email on as it is.
    pub is_unalterable: bool,
    /// A file's type by its content.
    pub kind: Option<String>,
    /// Of its own macros and those of the files inside it.
    pub macro_hashes: Vec<String>,
    /// The paths of the files inside it.
    pub contents: Vec<String>,
}

impl Facts {
    pub async fn read(db: &TenantDb, entity: Id) -> Result<Self> {
        let stored = db
            .column(sql!("SELECT facts FROM entity_facts WHERE tenant_id = $tenant AND entity_id = $1", entity))
            .await?;
        Ok(stored.into_iter().next().map(|Json(facts)| facts).unwrap_or_default())
    }

    pub(super) async fn store(mut self, tx: &mut TenantTx, entity: Id) -> Result<()> {
        self.links.truncate(KEPT_ITEMS);
        for texts in [&mut self.urls, &mut self.macro_hashes, &mut self.contents] {
            texts.truncate(KEPT_ITEMS);
        }
        for url in self.links.iter_mut().map(|link| &mut link.url).chain(&mut self.urls) {
            url.truncate(url.floor_char_boundary(KEPT_URL_BYTES));
        }
        let text = "INSERT INTO entity_facts (tenant_id, entity_id, facts) VALUES ($tenant, $1, $2) ON CONFLICT (tenant_id, entity_id) DO UPDATE SET facts = $2";
        tx.execute(sql!(text, entity, Json(self))).await?;
        Ok(())
    }
}
