//! Who can reach a file.

use postern_plugin_sdk::{Ability, Holder, Permission};
use postern_registry::PermissionField;
use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql};
use serde::Serialize;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::{Exposure, Item};
use crate::{access::secrets, error::Result};

#[derive(postern_store::Row)]
pub struct Access {
    pub exposure: Exposure,
    pub permission: Json<Permission>,
}

impl Access {
    /// What the API calls it. The provider's own id can be a link that works.
    pub fn key(&self) -> String {
        secrets::hash(&self.permission.id)[..16].to_owned()
    }

    pub fn ability(&self) -> Ability {
        let is_link = self.permission.is_link || self.permission.holder == Holder::Anyone;
        if is_link { Ability::RemoveLink } else { Ability::RemoveCollaborator }
    }

    /// For a sentence, as in "the access of …".
    pub fn holder(&self) -> &str {
        let Permission { holder, party, .. } = &*self.permission;
        match [&party.email, &party.name].into_iter().find(|text| !text.is_empty()) {
            _ if *holder == Holder::Anyone => "anyone with the link",
            Some(named) => named,
            None => "a link",
        }
    }

    /// Why it cannot be removed from this file.
    pub fn obstacle(&self, item: &Item) -> Option<String> {
        let why = match &self.permission.inherited_from {
            Some(parent) => format!("comes from “{parent}”, and can be removed only there"),
            None if self.permission.is_owner => "is an owner's, and cannot be removed".into(),
            None if !item.can(self.ability()) => "cannot be removed through this connection".into(),
            None => return None,
        };
        Some(format!("The access of {} {why}.", self.holder()))
    }
}

const PAGE: &str = "SELECT exposure, permission FROM item_permissions
                    WHERE tenant_id = $tenant AND item_id = $1 AND position >= $2 ORDER BY position LIMIT $3";

/// The widest first.
pub async fn all(db: &TenantDb, item: Id) -> Result<Vec<Access>> {
    Ok(db.all(sql!(PAGE, item, 0usize, i64::MAX)).await?)
}

pub(super) async fn has_new_outsider(tx: &mut TenantTx, item: Id, now: &[(Exposure, Permission)]) -> Result<bool> {
    if !now.iter().any(|(exposure, _)| exposure.is_outside()) {
        return Ok(false);
    }
    let before: Vec<Access> = tx.all(sql!(PAGE, item, 0usize, i64::MAX)).await?;
    let known: std::collections::HashSet<_> = before.iter().map(|old| (old.exposure, &old.permission.id)).collect();
    Ok(now.iter().any(|(exposure, permission)| exposure.is_outside() && !known.contains(&(*exposure, &permission.id))))
}

#[derive(Serialize, ToSchema)]
pub struct PermissionRow {
    /// What removes it.
    permission_id: String,
    username: String,
    #[serde(rename = "userId")]
    user_id: String,
    email: String,
    /// Its role, in the service's own word.
    permissions: Vec<String>,
    /// `user`, `group`, `domain` or `anyone`.
    #[schema(value_type = String)]
    holder: Holder,
    exposure: Exposure,
    is_owner: bool,
    is_link: bool,
    inherited_from: Option<String>,
    expires_at: Option<Time>,
    is_removable: bool,
    /// The app's `permission_fields`, such as `canView`.
    #[serde(flatten)]
    #[schema(value_type = HashMap<String, Value>)]
    fields: Map<String, Value>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct PermissionPage {
    /// The widest first.
    rows: Vec<PermissionRow>,
    total_rows: i64,
    permission_fields: Vec<PermissionField>,
}

pub async fn page(
    db: &TenantDb,
    item: &Item,
    declared: &[PermissionField],
    page: u32,
    size: u32,
) -> Result<PermissionPage> {
    let stored: Vec<Access> = db.all(sql!(PAGE, item.id, i64::from(page) * i64::from(size), i64::from(size))).await?;
    let row = |access: Access| {
        let (permission_id, is_removable) = (access.key(), access.obstacle(item).is_none() && !item.is_out_of_use());
        let Permission { holder, party, role, is_owner, is_link, inherited_from, expires_at, mut fields, .. } =
            access.permission.0;
        let mut row = PermissionRow {
            permission_id,
            username: party.name,
            user_id: party.id,
            email: party.email,
            permissions: Vec::from_iter(Some(role).filter(|role| !role.is_empty())),
            holder,
            exposure: access.exposure,
            is_owner,
            is_link,
            inherited_from,
            expires_at: expires_at.map(Time),
            is_removable,
            fields: Map::new(),
        };
        let own = json!(row);
        fields.retain(|id, _| own.get(id).is_none() && declared.iter().any(|field| field.id == *id));
        row.fields = fields;
        row
    };
    let count = sql!("SELECT COUNT(*) FROM item_permissions WHERE tenant_id = $tenant AND item_id = $1", item.id);
    let (rows, total_rows) = (stored.into_iter().map(row).collect(), db.scalar(count).await?);
    Ok(PermissionPage { rows, total_rows, permission_fields: declared.to_vec() })
}
