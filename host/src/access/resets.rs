//! One-time links that set a new password: mailed on request, or printed by the command line.

use std::{net::IpAddr, sync::Arc, time::Duration};

use axum::http::StatusCode;
use postern_store::{DeploymentDb, Id, Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{
    accounts::{self, Account},
    letters, passwords, secrets, throttle, totp,
};
use crate::{
    address,
    audit::{Actor, ActorKind},
    error::{Error, Result},
    mailer,
    node::Node,
    sender::history::domain_of,
    settings,
};

pub const LIFETIME_MINUTES: u64 = 30;

/// What a link offers.
#[derive(Serialize, ToSchema)]
pub struct ResetOffer {
    pub email: String,
    /// Whether it also takes a code from the account's app.
    pub needs_code: bool,
}

#[derive(Deserialize, ToSchema)]
pub struct PasswordReset {
    pub token: String,
    pub password: String,
    pub code: Option<String>,
}

#[derive(postern_store::Row)]
struct Link {
    #[row(flatten)]
    account: Account,
    removes_totp: bool,
}

/// Answers before it looks for the account, so neither the answer nor its timing tells who has one.
///
/// The mail is no job, because jobs and the outbox belong to a tenant and an account does not. If it is lost, the person
/// asks again.
pub async fn request(node: Arc<Node>, typed: &str, peer: IpAddr) -> Result<()> {
    let (db, email) = (node.store.deployment(), address::email(typed)?);
    if !mailer::has_relay(&db).await? {
        let detail = "This portal cannot send mail. Ask its operator for a link.";
        return Err(Error::conflict("no_relay", detail));
    }
    throttle::count_link_request(&db, &email, peer).await?;
    tokio::spawn(async move {
        if let Err(error) = mail(&node, &email, peer).await {
            tracing::warn!("a password reset was not mailed: {error}");
        }
    });
    Ok(())
}

async fn mail(node: &Node, email: &str, peer: IpAddr) -> Result<()> {
    let db = node.store.deployment();
    let Some(account) = accounts::find(&db, email).await? else { return Ok(()) };
    // A mailbox, which some tenant's admin controls, must not be enough to take the whole deployment.
    let letter = if account.is_operator && !totp::status(&db, &account).await?.is_enabled {
        letters::no_reset_for_operator(email)
    } else {
        let visitor = Actor::new(ActorKind::Visitor, peer.to_string());
        letters::reset(email, &issue(&db, &visitor, &account, false).await?)
    };
    // First the tenant whose engines will see the mail arrive.
    let text = "SELECT id FROM tenants
                WHERE id IN (SELECT tenant_id FROM memberships WHERE account_id = $1)
                   OR ($3 AND id IN (SELECT tenant_id FROM tenant_domains WHERE domain = $2))
                ORDER BY id IN (SELECT tenant_id FROM tenant_domains WHERE domain = $2) DESC, id LIMIT 1";
    let tenant: Option<Id> = db.column(sql!(text, account.id, domain_of(email), account.is_operator)).await?.pop();
    mailer::send_directly(node, tenant, &letter).await
}

/// Gives the link. Its base is the deployment's own, whatever host a request named.
pub async fn issue(db: &DeploymentDb, actor: &Actor, account: &Account, removes_totp: bool) -> Result<String> {
    let (token, expires_at) = (secrets::generate(), Time::now() + Duration::from_secs(LIFETIME_MINUTES * 60));
    let mut tx = db.begin().await?;
    tx.execute(sql!("DELETE FROM password_resets WHERE expires_at < $1", Time::now())).await?;
    let text = "INSERT INTO password_resets (token_hash, account_id, removes_totp, expires_at) VALUES ($1, $2, $3, $4)";
    tx.execute(sql!(text, secrets::hash(&token), account.id, removes_totp, expires_at)).await?;
    let details = json!({ "removes_totp": removes_totp });
    actor.record_for_operators(&mut tx, "password.reset_requested", &account.email, details).await?;
    tx.commit().await?;
    // A fragment reaches no log and no Referer.
    Ok(format!("{}/reset#{token}", settings::base_url(db).await?))
}

/// Changes nothing, so a mail scanner that opens the link does not use it up.
pub async fn inspect(db: &DeploymentDb, token: &str) -> Result<ResetOffer> {
    let Link { account, removes_totp } = find(db, token).await?;
    let needs_code = !removes_totp && totp::status(db, &account).await?.is_enabled;
    Ok(ResetOffer { email: account.email, needs_code })
}

/// Ends the account's sessions and its other links.
pub async fn complete(node: &Node, reset: PasswordReset) -> Result<Account> {
    let db = node.store.deployment();
    let Link { account, removes_totp } = find(&db, &reset.token).await?;
    // Before the code, which a weak password would otherwise use up.
    let hash = passwords::hash(&reset.password).await?;
    if !removes_totp {
        totp::check(node, &account, reset.code.as_deref()).await?;
    }
    let mut tx = db.begin().await?;
    if tx.execute(sql!("DELETE FROM password_resets WHERE token_hash = $1", secrets::hash(&reset.token))).await? == 0 {
        return Err(spent());
    }
    if removes_totp {
        totp::remove(&mut tx, &account).await?;
    }
    accounts::replace_password(&mut tx, &account, &hash).await?;
    tx.commit().await?;
    Ok(account)
}

async fn find(db: &DeploymentDb, token: &str) -> Result<Link> {
    let text = "SELECT id, email, name, is_operator, removes_totp FROM password_resets JOIN accounts ON id = account_id
                WHERE token_hash = $1 AND expires_at > $2";
    db.optional(sql!(text, secrets::hash(token), Time::now())).await?.ok_or_else(spent)
}

fn spent() -> Error {
    Error::refused(StatusCode::GONE, "link_spent", "This link has expired, or has been used already.")
}
