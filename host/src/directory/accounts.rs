//! Users and groups as each connection reports them. An account that goes keeps its directory entry, so that old mail
//! and files still have their owner, but leaves that service's groups.

use std::{collections::BTreeMap, sync::Arc};

use postern_plugin_sdk::{Ability, Account, ActInput, ActOutput, Action, Group, Kind, Target};
use postern_registry::Export;
use postern_store::{Id, Json, TenantDb, TenantTx, sql};
use serde_json::json;

use super::{
    EntryKind,
    merge::{Named, merge},
};
use crate::{
    audit::Actor,
    error::{Error, Result},
    node::Node,
    sync, tenants,
};

/// The memberships that a connection reports, `$1`, narrowed by a condition on the group `g`, `x` or the member `m`.
macro_rules! memberships {
    ($condition:literal) => {
        concat!(
            "SELECT g.tenant_id, g.entry_id, m.entry_id FROM app_members x
             JOIN app_accounts g ON g.tenant_id = x.tenant_id AND g.id = x.group_id
             JOIN app_accounts m ON m.tenant_id = x.tenant_id AND m.connection_id = g.connection_id AND m.provider_id = x.member
             JOIN directory_entries one ON one.tenant_id = x.tenant_id AND one.id = g.entry_id
             JOIN directory_entries other ON other.tenant_id = x.tenant_id AND other.id = m.entry_id
             WHERE x.tenant_id = $tenant AND g.entry_id <> m.entry_id AND ",
            $condition
        )
    };
}

macro_rules! join {
    ($condition:literal) => {
        concat!(
            "INSERT INTO directory_members (tenant_id, group_id, member_id) ",
            memberships!($condition),
            " ON CONFLICT DO NOTHING"
        )
    };
}

macro_rules! leave {
    ($condition:literal) => {
        concat!(
            "DELETE FROM directory_members WHERE tenant_id = $tenant AND (tenant_id, group_id, member_id) IN (",
            memberships!($condition),
            ")"
        )
    };
}

async fn lock_directory(tx: &mut TenantTx) -> Result<()> {
    tx.execute(sql!("UPDATE tenants SET revision = revision WHERE id = $tenant")).await?;
    Ok(())
}

async fn change_members(tx: &mut TenantTx, statement: postern_store::Statement) -> Result<()> {
    if tx.execute(statement).await? > 0 { tenants::mark_changed(tx).await } else { Ok(()) }
}

pub async fn store_user(tx: &mut TenantTx, connection: Id, user: &Account) -> Result<()> {
    store(tx, connection, EntryKind::User, user).await.map(drop)
}

pub async fn store_group(tx: &mut TenantTx, connection: Id, group: &Group) -> Result<()> {
    let Group { provider_id, name, addresses, .. } = group.clone();
    let id = store(tx, connection, EntryKind::Group, &Account { provider_id, name, addresses, ..Account::default() })
        .await?;
    let members: Json<BTreeMap<_, _>> =
        Json(group.members.iter().filter(|id| id.len() <= 500).map(|id| (id, "")).collect());
    change_members(tx, sql!(leave!("x.group_id = $2 AND x.member NOT IN (SELECT key FROM $pairs)"), members, id))
        .await?;
    for text in [
        "DELETE FROM app_members WHERE tenant_id = $tenant AND group_id = $2 AND member NOT IN (SELECT key FROM $pairs)",
        "INSERT INTO app_members (tenant_id, group_id, member) SELECT $tenant, $2, key FROM $pairs WHERE TRUE ON CONFLICT DO NOTHING",
    ] {
        tx.execute(sql!(text, members, id)).await?;
    }
    change_members(tx, sql!(join!("x.group_id = $1 AND NOT m.is_removed"), id)).await
}

async fn store(tx: &mut TenantTx, connection: Id, kind: EntryKind, account: &Account) -> Result<Id> {
    lock_directory(tx).await?;
    let text = "SELECT entry_id, name, addresses FROM app_accounts
                WHERE tenant_id = $tenant AND connection_id = $1 AND provider_id = $2 AND kind = $3";
    let known: Option<(Option<Id>, String, Json<Vec<String>>)> =
        tx.optional(sql!(text, connection, account.provider_id, kind)).await?;
    let (mut linked, name, Json(addresses)) = known.unwrap_or_default();
    let now = Named::new(&account.name, &account.addresses);
    if linked.is_none() && now.addresses.is_empty() {
        // A vendor's apps each report the same group. A name alone says nothing: anybody can give a group any.
        let text = "SELECT a.entry_id FROM connections c CROSS JOIN app_accounts a
                    WHERE c.tenant_id = $tenant AND a.tenant_id = $tenant AND a.connection_id = c.id AND a.provider_id = $1
                      AND a.kind = $2 AND a.name = $3 AND a.entry_id IS NOT NULL";
        linked = tx.column(sql!(text, account.provider_id, kind, now.name)).await?.pop();
    }
    let entry = if account.is_guest { None } else { merge(tx, kind, linked, &Named { name, addresses }, &now).await? };
    let id = tx
        .scalar(sql!(
            "INSERT INTO app_accounts (tenant_id, id, connection_id, provider_id, kind, name, addresses, is_suspended, is_guest,
                                       is_admin, is_removed, entry_id)
             VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, FALSE, $10)
             ON CONFLICT (tenant_id, connection_id, provider_id, kind) DO UPDATE
             SET name = $5, addresses = $6, is_suspended = $7, is_guest = $8, is_admin = $9, is_removed = FALSE, entry_id = $10
             RETURNING id",
            Id::generate(),
            connection,
            account.provider_id,
            kind,
            now.name,
            Json(&now.addresses),
            account.is_suspended,
            account.is_guest,
            account.is_admin,
            entry
        ))
        .await?;
    change_members(tx, sql!(join!("x.member = $1 AND m.id = $2"), account.provider_id, id)).await.map(|()| id)
}

pub async fn remove(tx: &mut TenantTx, connection: Id, kind: Kind, provider_id: &str) -> Result<()> {
    lock_directory(tx).await?;
    let kind = if kind == Kind::Group { EntryKind::Group } else { EntryKind::User };
    let text = "UPDATE app_accounts SET is_removed = TRUE
                WHERE tenant_id = $tenant AND connection_id = $1 AND provider_id = $2 AND kind = $3 RETURNING id";
    for id in tx.column::<Id>(sql!(text, connection, provider_id, kind)).await? {
        change_members(tx, sql!(leave!("x.member = $1 AND m.id = $2"), provider_id, id)).await?;
        change_members(tx, sql!(leave!("x.group_id = $1"), id)).await?;
        tx.execute(sql!("DELETE FROM app_members WHERE tenant_id = $tenant AND group_id = $1", id)).await?;
    }
    Ok(())
}

/// Signs the user of that account out everywhere.
pub async fn revoke_sessions(node: &Arc<Node>, db: &TenantDb, actor: &Actor, account: Id) -> Result<()> {
    let text = "SELECT a.connection_id, a.provider_id, a.entry_id, c.actions
                FROM app_accounts a JOIN connections c ON c.tenant_id = a.tenant_id AND c.id = a.connection_id
                WHERE a.tenant_id = $tenant AND a.id = $1 AND a.kind = 'user'";
    let (connection, provider_id, entry, Json(abilities)): (Id, String, Option<Id>, Json<Vec<Ability>>) =
        db.optional(sql!(text, account)).await?.ok_or_else(|| Error::not_found("account"))?;
    let session =
        sync::open_session(node, db, connection).await?.filter(|_| abilities.contains(&Ability::RevokeSessions));
    let mut session = session.ok_or_else(|| Error::conflict("cannot_act", "Its connection cannot end sessions."))?;
    let input = ActInput {
        connection: session.connection.for_plugin(),
        stream: Default::default(),
        target: Target { kind: Kind::User, ..Target::default() },
        action: Action::RevokeSessions { provider_id },
    };
    if let Err(error) = node.sandbox.call::<ActOutput>(&mut session, Export::Act, &input).await {
        let (label, cause) = (&session.plugin.manifest().label, error.cause());
        return Err(Error::conflict(
            "action_failed",
            format!("{label} could not do it: {}.", cause.trim_end_matches('.')),
        ));
    }
    let (target, details) = (entry.unwrap_or(account).to_string(), json!({ "app": session.plugin.id() }));
    actor.record_alone(db, "user.sessions_revoked", &target, details).await
}
