//! Browser sessions, kept on the server so that signing out really ends one.

use std::{net::IpAddr, time::Duration};

use postern_store::{DeploymentDb, Id, TenantTx, Time, sql};
use serde_json::json;

use super::{accounts::Account, members::Access, secrets};
use crate::error::Result;

pub const IDLE_LIMIT: Duration = Duration::from_secs(12 * 3600);
pub const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
/// Of a session from an identity provider, which tells nobody when it disables a user.
pub const CONFINED_LIFETIME: Duration = Duration::from_secs(12 * 3600);
/// Use is recorded this coarsely, so that most requests write nothing.
pub(super) const TOUCH_INTERVAL: Duration = Duration::from_secs(300);

#[derive(Debug, Clone, postern_store::Row)]
pub struct Session {
    #[row(flatten)]
    pub account: Account,
    pub csrf_token: String,
    /// The tenant whose identity provider vouched for the account. The session then opens only that tenant and its
    /// customers, is no operator's, and cannot change the account.
    pub provider_tenant: Option<Id>,
    pub(super) token_hash: String,
    last_used_at: Time,
}

impl Session {
    /// An MSP's provider also vouches for the MSP's technicians, but not for what they are in their own right.
    pub fn may_open(&self, access: &Access) -> bool {
        self.provider_tenant.is_none_or(|only| only == access.tenant_id || Some(only) == access.standing.msp_id)
    }
}

/// Gives the cookie's value with the session.
pub async fn start(db: &DeploymentDb, account: Account, peer: IpAddr) -> Result<(String, Session)> {
    let token = secrets::generate();
    let session = Session {
        account,
        csrf_token: secrets::generate(),
        provider_tenant: None,
        token_hash: secrets::hash(&token),
        last_used_at: Time::now(),
    };
    let mut tx = db.begin().await?;
    tx.execute(sql!(
        "INSERT INTO sessions (token_hash, account_id, csrf_token, created_at, last_used_at) VALUES ($1, $2, $3, $4, $4)",
        session.token_hash,
        session.account.id,
        session.csrf_token,
        session.last_used_at
    ))
    .await?;
    let account = &session.account;
    account.actor().record_for_operators(&mut tx, "sign_in", &account.email, json!({ "from": peer })).await?;
    tx.commit().await?;
    Ok((token, session))
}

/// On the word of the tenant's identity provider. Gives the cookie's value.
pub(super) async fn start_confined(tx: &mut TenantTx, account: &Account, peer: IpAddr) -> Result<String> {
    let token = secrets::generate();
    let text = "INSERT INTO sessions (token_hash, account_id, csrf_token, provider_tenant, created_at, last_used_at)
                VALUES ($1, $2, $3, $tenant, $4, $4)";
    tx.execute(sql!(text, secrets::hash(&token), account.id, secrets::generate(), Time::now())).await?;
    account.actor().record(tx, "sso.sign_in", &account.email, json!({ "from": peer })).await?;
    Ok(token)
}

pub async fn resume(db: &DeploymentDb, token: &str) -> Result<Option<Session>> {
    let now = Time::now();
    let session: Option<Session> = db
        .optional(sql!(
            "SELECT id, email, name, is_operator AND sessions.provider_tenant IS NULL AS is_operator,
                    csrf_token, sessions.provider_tenant, token_hash, last_used_at
             FROM sessions JOIN accounts ON accounts.id = account_id
             WHERE token_hash = $1 AND last_used_at > $2 AND sessions.created_at > $3
               AND (sessions.provider_tenant IS NULL OR sessions.created_at > $4)",
            secrets::hash(token),
            now - IDLE_LIMIT,
            now - LIFETIME,
            now - CONFINED_LIFETIME
        ))
        .await?;
    if let Some(session) = session.as_ref().filter(|session| session.last_used_at < now - TOUCH_INTERVAL) {
        db.execute(sql!("UPDATE sessions SET last_used_at = $1 WHERE token_hash = $2", now, session.token_hash))
            .await?;
    }
    Ok(session)
}

pub async fn end(db: &DeploymentDb, session: &Session) -> Result<()> {
    db.execute(sql!("DELETE FROM sessions WHERE token_hash = $1", session.token_hash)).await?;
    Ok(())
}

/// A provider's session can end only the sessions of that provider.
pub async fn end_all(db: &DeploymentDb, session: &Session) -> Result<()> {
    let (account, only) = (&session.account, session.provider_tenant);
    let mut tx = db.begin().await?;
    let text = "DELETE FROM sessions WHERE account_id = $1 AND ($2 OR provider_tenant = $3)";
    tx.execute(sql!(text, account.id, only.is_none(), only)).await?;
    let details = json!({ "single_sign_on": only.is_some() });
    account.actor().record_for_operators(&mut tx, "sign_out.everywhere", &account.email, details).await?;
    Ok(tx.commit().await?)
}
