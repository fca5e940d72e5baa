//! People who sign in. An account is global; memberships tie it to tenants.

use std::net::IpAddr;

use axum::http::StatusCode;
use postern_store::{DeploymentDb, DeploymentTx, Id, sql};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{passwords, throttle};
use crate::{
    address,
    audit::{Actor, ActorKind},
    error::{Error, Result},
};

#[derive(Debug, Clone, Serialize, ToSchema, postern_store::Row)]
pub struct Account {
    pub id: Id,
    pub email: String,
    pub name: String,
    pub is_operator: bool,
}

impl Account {
    /// The account as an actor outside any tenant.
    pub fn actor(&self) -> Actor {
        Actor::new(if self.is_operator { ActorKind::Operator } else { ActorKind::Visitor }, &self.email)
    }
}

/// Never an account that a tenant's identity provider brought: those have no password, and no claim to an address.
pub async fn find(db: &DeploymentDb, email: &str) -> Result<Option<Account>> {
    let text = "SELECT id, email, name, is_operator FROM accounts WHERE email = $1 AND provider_tenant IS NULL";
    Ok(db.optional(sql!(text, email)).await?)
}

pub async fn has_operator(db: &DeploymentDb) -> Result<bool> {
    Ok(db.scalar(sql!("SELECT EXISTS (SELECT 1 FROM accounts WHERE is_operator)")).await?)
}

/// Checks a password, throttled. The refusal is the same whether or not the account exists.
pub async fn authenticate(db: &DeploymentDb, email: &str, password: &str, peer: IpAddr) -> Result<Account> {
    let email = address::email(email)?;
    throttle::count_attempt(db, &email, peer).await?;
    let text = "SELECT password_hash FROM accounts WHERE email = $1 AND provider_tenant IS NULL";
    let hash = db.column(sql!(text, email)).await?.pop();
    if passwords::verify(password, hash).await?
        && let Some(account) = find(db, &email).await?
    {
        throttle::forgive(db, &email, peer).await?;
        return Ok(account);
    }
    let mut tx = db.begin().await?;
    Actor::new(ActorKind::Visitor, peer.to_string())
        .record_for_operators(&mut tx, "sign_in.failed", &email, json!({}))
        .await?;
    tx.commit().await?;
    Err(Error::refused(StatusCode::UNAUTHORIZED, "wrong_password", "The email address or the password is wrong."))
}

/// Asks someone who is signed in for their password again.
pub async fn confirm_password(db: &DeploymentDb, account: &Account, password: &str, peer: IpAddr) -> Result<()> {
    match authenticate(db, &account.email, password, peer).await {
        // A 401 would tell the client that its session has ended.
        Err(Error::Refused { status: StatusCode::UNAUTHORIZED, code, .. }) => {
            Err(Error::invalid(code, "The current password is wrong."))
        }
        checked => checked.map(drop),
    }
}

pub async fn change_password(db: &DeploymentDb, account: &Account, password: &str) -> Result<()> {
    let hash = passwords::hash(password).await?;
    let mut tx = db.begin().await?;
    replace_password(&mut tx, account, &hash).await?;
    Ok(tx.commit().await?)
}

/// Also ends every session and reset link of the account.
pub(super) async fn replace_password(tx: &mut DeploymentTx, account: &Account, hash: &str) -> Result<()> {
    tx.execute(sql!("UPDATE accounts SET password_hash = $1 WHERE id = $2", hash, account.id)).await?;
    tx.execute(sql!("DELETE FROM sessions WHERE account_id = $1", account.id)).await?;
    tx.execute(sql!("DELETE FROM password_resets WHERE account_id = $1", account.id)).await?;
    account.actor().record_for_operators(tx, "password.changed", &account.email, json!({})).await
}
