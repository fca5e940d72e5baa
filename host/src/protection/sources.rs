//! The apps that policies govern, and what each can do.

use postern_plugin_sdk::Ability;
use postern_registry::{EntityType, Manifest};
use postern_store::{TenantDb, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::rules::Treatment;
use crate::{
    error::{Error, Result},
    gateway,
    tenants::TenantContext,
};

const TOO_LATE: &str = "sees mail only after delivery, so it cannot add a header or a subject tag";

/// Each action, the entities that it is for, the ability that it takes of a connector, and what to say without that.
const ACTIONS: [(Treatment, EntityType, Option<Ability>, &str); 9] = [
    (Treatment::Header, EntityType::Email, None, TOO_LATE),
    (Treatment::SubjectTag, EntityType::Email, None, TOO_LATE),
    (Treatment::Junk, EntityType::Email, Some(Ability::Junk), "cannot move mail to a junk folder"),
    (Treatment::RemovePublicLink, EntityType::File, Some(Ability::RemoveLink), "cannot remove a link"),
    (Treatment::RemoveOutsiders, EntityType::File, Some(Ability::RemoveCollaborator), "cannot remove a collaborator"),
    (Treatment::Vault, EntityType::File, Some(Ability::Vault), "cannot move a file to a vault"),
    (Treatment::Tombstone, EntityType::Message, Some(Ability::Tombstone), "cannot replace a message by a notice"),
    (Treatment::Quarantine, EntityType::Email, Some(Ability::Quarantine), "cannot take mail out of a mailbox"),
    (Treatment::Quarantine, EntityType::File, Some(Ability::Quarantine), "cannot quarantine a file"),
];

#[derive(Debug, Serialize, ToSchema)]
pub struct PolicySource {
    pub app_id: String,
    pub label: String,
    pub has_mail: bool,
    /// Whether it has files or chat messages.
    pub has_items: bool,
    /// Whether it has mail before the recipient does.
    pub is_inline: bool,
    /// The actions that it can take.
    pub actions: Vec<Treatment>,
    /// Those that it cannot, although they suit what it has.
    pub unavailable: Vec<UnavailableAction>,
    /// The connections that cannot act, and so stay monitored whatever a policy says.
    pub alert_only: Vec<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct UnavailableAction {
    pub action: Treatment,
    pub reason: String,
}

impl PolicySource {
    fn new(manifest: &Manifest, alert_only: &[(String, String)]) -> Self {
        let (label, is_inline) = (&manifest.label, manifest.id == gateway::APP_ID);
        let has =
            |wanted| if is_inline { wanted == EntityType::Email } else { manifest.entity_types.contains(&wanted) };
        let (mut actions, mut unavailable) = (vec![Treatment::Deliver], Vec::new());
        for (action, _, ability, why) in ACTIONS.into_iter().filter(|(_, wanted, ..)| has(*wanted)) {
            if is_inline || ability.is_some_and(|ability| manifest.actions.contains(&ability)) {
                actions.push(action);
            } else {
                unavailable.push(UnavailableAction { action, reason: format!("{label} {why}.") });
            }
        }
        actions.dedup();
        Self {
            app_id: manifest.id.clone(),
            label: label.clone(),
            has_mail: has(EntityType::Email),
            has_items: has(EntityType::File) || has(EntityType::Message),
            is_inline,
            actions,
            unavailable,
            alert_only: alert_only
                .iter()
                .filter(|(app, _)| *app == manifest.id)
                .map(|(_, name)| name.clone())
                .collect(),
        }
    }

    pub fn obstacle(&self, treatment: Treatment) -> Option<String> {
        let stated = self.unavailable.iter().find(|one| one.action == treatment).map(|one| one.reason.clone());
        let unsuited = || format!("The action {treatment} is for nothing that {} has.", self.label);
        (!self.actions.contains(&treatment)).then(|| stated.unwrap_or_else(unsuited))
    }
}

/// The gateway, then every enabled connector that brings in content.
pub async fn list(db: &TenantDb, tenant: &TenantContext) -> Result<Vec<PolicySource>> {
    let text = "SELECT app_id, label FROM connections
                WHERE tenant_id = $tenant AND actions IN ('[]', '[\"revoke_sessions\"]') ORDER BY label";
    let alert_only: Vec<(String, String)> = db.all(sql!(text)).await?;
    let inline = tenant.host_apps.iter().filter(|manifest| manifest.id == gateway::APP_ID);
    let manifests = tenant.plugins.iter().map(|plugin| plugin.manifest());
    let connectors = manifests.filter(|one| one.is_connector() && !one.entity_types.is_empty());
    Ok(inline.chain(connectors).map(|manifest| PolicySource::new(manifest, &alert_only)).collect())
}

pub async fn find(db: &TenantDb, tenant: &TenantContext, app_id: &str) -> Result<PolicySource> {
    let mut all = list(db, tenant).await?;
    match all.iter().position(|source| source.app_id == app_id) {
        Some(at) => Ok(all.swap_remove(at)),
        None => {
            let known: Vec<_> = all.iter().map(|source| source.app_id.as_str()).collect();
            let detail = format!("{app_id:?} takes no policy here; these apps do: {}.", known.join(", "));
            Err(Error::invalid("unknown_app", detail))
        }
    }
}
