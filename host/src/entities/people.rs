//! The profile of a user or a group: their directory entry, and their accounts in each app.

use postern_plugin_sdk::Ability;
use postern_store::{Id, Json, TenantDb, sql};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    directory::EntryKind,
    error::{Error, Result},
};

const MAX_LISTED: usize = 1000;

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct Related {
    #[serde(rename = "entityId")]
    pub id: Id,
    pub kind: EntryKind,
    pub name: String,
    pub email: Option<String>,
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct AppAccount {
    pub id: Id,
    pub app_id: String,
    /// The connection's name.
    pub connection: String,
    pub provider_id: String,
    pub is_suspended: bool,
    pub is_admin: bool,
    /// Whether the service no longer has it.
    pub is_removed: bool,
    #[row(skip)]
    pub can_revoke_sessions: bool,
    #[serde(skip)]
    actions: Json<Vec<Ability>>,
}

#[derive(Serialize, ToSchema)]
pub struct PersonProfile {
    #[serde(flatten)]
    pub entry: Related,
    pub aliases: Vec<String>,
    /// Those of which it is a direct member. Each list holds up to 1,000.
    pub groups: Vec<Related>,
    pub members: Vec<Related>,
    pub member_count: i64,
    pub accounts: Vec<AppAccount>,
}

macro_rules! entries {
    ($ids:literal) => {
        concat!(
            "SELECT e.id, e.kind, e.name, (SELECT address FROM directory_addresses WHERE tenant_id = $tenant AND entry_id = e.id AND is_primary) AS email
             FROM directory_entries e WHERE e.tenant_id = $tenant AND e.id IN (", $ids, ") ORDER BY e.name_fold, e.id LIMIT $2"
        )
    };
}

pub async fn find(db: &TenantDb, id: Id) -> Result<Option<Related>> {
    Ok(db.optional(sql!(entries!("$1"), id, 1usize)).await?)
}

/// With `app_id`, only that app's accounts are listed.
pub async fn profile(db: &TenantDb, kind: EntryKind, id: Id, app_id: Option<&str>) -> Result<PersonProfile> {
    let entry = find(db, id).await?.filter(|entry| entry.kind == kind).ok_or_else(|| Error::not_found(kind))?;
    let text = "SELECT a.*, c.app_id, c.label AS connection, c.actions
                FROM app_accounts a JOIN connections c ON c.tenant_id = a.tenant_id AND c.id = a.connection_id
                WHERE a.tenant_id = $tenant AND a.entry_id = $1 AND c.app_id = COALESCE($2, c.app_id) ORDER BY c.app_id, a.id";
    let mut accounts: Vec<AppAccount> = db.all(sql!(text, id, app_id)).await?;
    for account in accounts.iter_mut().filter(|account| kind == EntryKind::User && !account.is_removed) {
        account.can_revoke_sessions = account.actions.contains(&Ability::RevokeSessions);
    }
    let aliases = "SELECT address FROM directory_addresses WHERE tenant_id = $tenant AND entry_id = $1 AND NOT is_primary ORDER BY address";
    let groups = entries!("SELECT group_id FROM directory_members WHERE tenant_id = $tenant AND member_id = $1");
    let members = entries!("SELECT member_id FROM directory_members WHERE tenant_id = $tenant AND group_id = $1");
    let count = "SELECT COUNT(*) FROM directory_members WHERE tenant_id = $tenant AND group_id = $1";
    Ok(PersonProfile {
        entry,
        aliases: db.column(sql!(aliases, id)).await?,
        groups: db.all(sql!(groups, id, MAX_LISTED)).await?,
        members: db.all(sql!(members, id, MAX_LISTED)).await?,
        member_count: db.scalar(sql!(count, id)).await?,
        accounts,
    })
}
