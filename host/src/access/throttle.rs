//! Slows password guessing. An attempt is counted before it is checked, so parallel guesses gain nothing.

use std::{net::IpAddr, time::Duration};

use axum::http::StatusCode;
use postern_store::{DeploymentDb, DeploymentTx, Id, Time, sql};

use super::secrets;
use crate::error::{Error, Result};

const WINDOW: Duration = Duration::from_secs(15 * 60);

/// The tightest count is for one account from one address, so a stranger cannot easily lock its owner out.
fn counters(email: &str, peer: IpAddr) -> [(String, i64); 3] {
    [(format!("{peer} {email}"), 10), (format!("{peer} "), 100), (format!(" {email}"), 100)]
        .map(|(key, limit)| (secrets::hash(&key), limit))
}

pub async fn count_attempt(db: &DeploymentDb, email: &str, peer: IpAddr) -> Result<()> {
    count(db, counters(email, peer), "failed sign-ins").await
}

/// Keeps the portal's sign-in form from flooding a mailbox.
pub async fn count_link_request(db: &DeploymentDb, email: &str, peer: IpAddr) -> Result<()> {
    let counters =
        [(format!("link\n{peer} {email}"), 5), (format!("link\n{peer} "), 100), (format!("link\n {email}"), 10)];
    count(db, counters.map(|(key, limit)| (secrets::hash(&key), limit)), "requests for a link").await
}

/// For the account from anywhere: whoever gets this far has its password or its mailbox.
pub async fn count_code(db: &DeploymentDb, account: Id) -> Result<()> {
    count(db, [(code_counter(account), 5)], "wrong codes").await
}

pub async fn forgive_codes(tx: &mut DeploymentTx, account: Id) -> Result<()> {
    tx.execute(sql!("DELETE FROM sign_in_attempts WHERE key = $1", code_counter(account))).await?;
    Ok(())
}

fn code_counter(account: Id) -> String {
    secrets::hash(&format!("code\n{account}"))
}

/// Each step of single sign-on costs requests to a provider. A whole office can share the address.
pub async fn count_sso_step(db: &DeploymentDb, peer: IpAddr) -> Result<()> {
    count(db, [(secrets::hash(&format!("sso\n{peer}")), 600)], "sign-ins").await
}

async fn count<const N: usize>(db: &DeploymentDb, counters: [(String, i64); N], what: &str) -> Result<()> {
    let now = Time::now();
    let mut tx = db.begin().await?;
    for (key, limit) in counters {
        tx.execute(sql!("DELETE FROM sign_in_attempts WHERE key = $1 AND expires_at <= $2", key, now)).await?;
        let (attempts, expires_at): (i64, Time) = tx
            .one(sql!(
                "INSERT INTO sign_in_attempts (key, attempts, expires_at) VALUES ($1, 1, $2)
                 ON CONFLICT (key) DO UPDATE SET attempts = sign_in_attempts.attempts + 1 RETURNING attempts, expires_at",
                key,
                now + WINDOW
            ))
            .await?;
        if attempts > limit {
            let minutes = (expires_at.0 - now.0) / 60_000 + 1;
            let detail = format!("Too many {what}. Try again in {minutes} min.");
            return Err(Error::refused(StatusCode::TOO_MANY_REQUESTS, "throttled", detail));
        }
    }
    Ok(tx.commit().await?)
}

/// Takes back an attempt that succeeded.
pub async fn forgive(db: &DeploymentDb, email: &str, peer: IpAddr) -> Result<()> {
    let [(both, _), (by_peer, _), (by_email, _)] = counters(email, peer);
    let mut tx = db.begin().await?;
    tx.execute(sql!("DELETE FROM sign_in_attempts WHERE key = $1", both)).await?;
    for key in [by_peer, by_email] {
        tx.execute(sql!("UPDATE sign_in_attempts SET attempts = attempts - 1 WHERE key = $1", key)).await?;
    }
    Ok(tx.commit().await?)
}
