//! The second step after a password: a code from an authenticator app, or a recovery code. Each is good once.

use axum::http::StatusCode;
use postern_store::{DeploymentDb, DeploymentTx, Time, sql};
use serde::Serialize;
use serde_json::json;
use totp_rs::{Builder, Secret, Totp};
use utoipa::ToSchema;

use super::{accounts::Account, secrets, sessions::Session, throttle};
use crate::{
    brands::Brand,
    error::{Error, Result},
    node::Node,
    settings,
};

const SEALED_AS: &str = "authenticator keys";
const KEY_BYTES: usize = 20;
const RECOVERY_CODES: usize = 10;
/// Enough that a fast hash of one cannot be searched.
const RECOVERY_BYTES: usize = 10;

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct TotpStatus {
    pub is_enabled: bool,
    pub recovery_codes_left: i64,
}

#[derive(Serialize, ToSchema)]
pub struct TotpEnrolment {
    /// In base 32, for typing.
    pub secret: String,
    /// For a QR code.
    pub otpauth_url: String,
}

pub async fn status(db: &DeploymentDb, account: &Account) -> Result<TotpStatus> {
    let text =
        "SELECT EXISTS (SELECT 1 FROM second_factors WHERE account_id = $1 AND last_step IS NOT NULL) AS is_enabled,
                       (SELECT COUNT(*) FROM recovery_codes WHERE account_id = $1) AS recovery_codes_left";
    Ok(db.one(sql!(text, account.id)).await?)
}

/// Nothing changes for the account until [`confirm`] has shown that the app holds the key.
pub async fn enrol(node: &Node, account: &Account, brand: &Brand) -> Result<TotpEnrolment> {
    let db = node.store.deployment();
    let secret = Secret::from(&secrets::random_bytes()[..KEY_BYTES]).to_base32();
    let text = "INSERT INTO second_factors (account_id, secret) VALUES ($1, $2)
                ON CONFLICT (account_id) DO UPDATE SET secret = $2 WHERE second_factors.last_step IS NULL";
    let sealed = node.key.seal(SEALED_AS, account.id, &secret);
    if db.execute(sql!(text, account.id, sealed.as_slice())).await? == 0 {
        return Err(Error::conflict("totp_enabled", "Two-step sign-in is on already. Turn it off to change the app."));
    }
    // The app lists the key under the brand's host, or else the portal's. A colon would end a part of that label.
    let portal = url::Url::parse(&brand.url(&settings::base_url(&db).await?)).map_err(anyhow::Error::from)?;
    let [issuer, name] = [portal.host_str().unwrap_or_default(), &account.email].map(|part| part.replace(':', "-"));
    let labelled = builder(&secret)?.with_issuer(Some(issuer)).with_account_name(name).build();
    let otpauth_url = labelled.and_then(|totp| totp.to_url()).map_err(anyhow::Error::from)?;
    Ok(TotpEnrolment { secret, otpauth_url })
}

/// Gives the recovery codes. Ends the other sessions, so that every one that remains has passed the second step.
pub async fn confirm(node: &Node, session: &Session, code: &str) -> Result<Vec<String>> {
    let (db, account) = (node.store.deployment(), &session.account);
    let no_enrolment = || Error::conflict("no_enrolment", "No app is waiting to be confirmed. Start again.");
    let text = "SELECT secret FROM second_factors WHERE account_id = $1 AND last_step IS NULL";
    let sealed: Vec<u8> = db.column(sql!(text, account.id)).await?.pop().ok_or_else(no_enrolment)?;
    throttle::count_code(&db, account.id).await?;
    let step = step_of(node, account, &sealed, &normalised(code))?
        .ok_or_else(|| Error::invalid("wrong_code", "The code is wrong. Check the clock of the app's device."))?;

    let mut tx = db.begin().await?;
    let text = "UPDATE second_factors SET last_step = $3 WHERE account_id = $1 AND secret = $2 AND last_step IS NULL";
    if tx.execute(sql!(text, account.id, sealed.as_slice(), step)).await? == 0 {
        return Err(no_enrolment());
    }
    let text = "DELETE FROM sessions WHERE account_id = $1 AND token_hash <> $2";
    tx.execute(sql!(text, account.id, session.token_hash)).await?;
    let codes = add_recovery_codes(&mut tx, account).await?;
    throttle::forgive_codes(&mut tx, account.id).await?;
    account.actor().record_for_operators(&mut tx, "totp.enabled", &account.email, json!({})).await?;
    tx.commit().await?;
    Ok(codes)
}

/// Every way to a session with a password passes here. An account without an app needs no code.
pub async fn check(node: &Node, account: &Account, code: Option<&str>) -> Result<()> {
    let db = node.store.deployment();
    let text = "SELECT secret FROM second_factors WHERE account_id = $1 AND last_step IS NOT NULL";
    let Some(sealed) = db.column::<Vec<u8>>(sql!(text, account.id)).await?.pop() else { return Ok(()) };
    let refusal = |code, detail: &str| Error::refused(StatusCode::UNAUTHORIZED, code, detail);
    let code = normalised(code.unwrap_or_default());
    if code.is_empty() {
        return Err(refusal("code_required", "Enter the code from your authenticator app, or a recovery code."));
    }
    throttle::count_code(&db, account.id).await?;

    let is_recovery = code.len() == 2 * RECOVERY_BYTES;
    let using_up = if is_recovery {
        sql!("DELETE FROM recovery_codes WHERE account_id = $1 AND code_hash = $2", account.id, secrets::hash(&code))
    } else {
        // A wrong code has no step, and a null is greater than nothing.
        let step = step_of(node, account, &sealed, &code)?;
        sql!("UPDATE second_factors SET last_step = $2 WHERE account_id = $1 AND last_step < $2", account.id, step)
    };
    let mut tx = db.begin().await?;
    if tx.execute(using_up).await? == 0 {
        account.actor().record_for_operators(&mut tx, "totp.failed", &account.email, json!({})).await?;
        tx.commit().await?;
        return Err(refusal("wrong_code", "The code is wrong, or has been used already."));
    }
    if is_recovery {
        account.actor().record_for_operators(&mut tx, "totp.recovery_code_used", &account.email, json!({})).await?;
    }
    throttle::forgive_codes(&mut tx, account.id).await?;
    Ok(tx.commit().await?)
}

/// The old ones stop working.
pub async fn renew_recovery_codes(db: &DeploymentDb, account: &Account) -> Result<Vec<String>> {
    if !status(db, account).await?.is_enabled {
        return Err(Error::conflict("totp_disabled", "Two-step sign-in is off."));
    }
    let mut tx = db.begin().await?;
    tx.execute(sql!("DELETE FROM recovery_codes WHERE account_id = $1", account.id)).await?;
    let codes = add_recovery_codes(&mut tx, account).await?;
    account.actor().record_for_operators(&mut tx, "totp.recovery_codes_renewed", &account.email, json!({})).await?;
    tx.commit().await?;
    Ok(codes)
}

pub async fn remove(tx: &mut DeploymentTx, account: &Account) -> Result<()> {
    if tx.execute(sql!("DELETE FROM second_factors WHERE account_id = $1", account.id)).await? > 0 {
        account.actor().record_for_operators(tx, "totp.disabled", &account.email, json!({})).await?;
    }
    Ok(())
}

async fn add_recovery_codes(tx: &mut DeploymentTx, account: &Account) -> Result<Vec<String>> {
    let mut codes = Vec::new();
    for _ in 0..RECOVERY_CODES {
        let code = hex::encode(&secrets::random_bytes()[..RECOVERY_BYTES]);
        let text = "INSERT INTO recovery_codes (account_id, code_hash) VALUES ($1, $2)";
        tx.execute(sql!(text, account.id, secrets::hash(&code))).await?;
        codes.push([&code[..5], &code[5..10], &code[10..15], &code[15..]].join("-"));
    }
    Ok(codes)
}

/// The time step whose code this is: the present one or a neighbour.
fn step_of(node: &Node, account: &Account, sealed: &[u8], code: &str) -> Result<Option<i64>> {
    let secret: String = node.key.unseal(SEALED_AS, account.id, sealed)?;
    let totp: Totp = builder(&secret)?.build().map_err(anyhow::Error::from)?;
    Ok(totp.check(code, Time::now().0 as u64 / 1000).map(|step| step as i64))
}

/// The library's defaults are those of every app: SHA-1, six digits, thirty seconds.
fn builder(secret: &str) -> Result<Builder> {
    Ok(Builder::new().with_secret(Secret::try_from_base32(secret).map_err(anyhow::Error::from)?))
}

fn normalised(typed: &str) -> String {
    typed.replace(|c: char| c.is_whitespace() || c == '-', "").to_ascii_lowercase()
}
