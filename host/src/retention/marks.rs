//! Remembers what has expired by its hashes. A connector that reads a mailbox or channel again would otherwise bring
//! it back as new, and a policy would take again what a person has released.

use postern_store::{Id, TenantTx, Time, sql};

use crate::error::Result;

pub(super) async fn leave_for_email(tx: &mut TenantTx, email: Id) -> Result<()> {
    let text = "INSERT INTO expired_marks (tenant_id, mark, expired_at) SELECT $tenant, mark, $2 FROM (
                    SELECT blob_sha256 AS mark FROM email_copies WHERE tenant_id = $tenant AND email_id = $1
                    UNION ALL SELECT fingerprint FROM email_fingerprints WHERE tenant_id = $tenant AND email_id = $1) marks
                WHERE mark IS NOT NULL ON CONFLICT DO NOTHING";
    tx.execute(sql!(text, email, Time::now())).await?;
    Ok(())
}

pub(super) async fn leave_for_message(tx: &mut TenantTx, item: Id) -> Result<()> {
    let text = "INSERT INTO expired_marks (tenant_id, mark, expired_at)
                SELECT $tenant, provider_id || ' ' || COALESCE(blob_sha256, ''), $2 FROM items
                WHERE tenant_id = $tenant AND id = $1 AND kind = 'message' ON CONFLICT DO NOTHING";
    tx.execute(sql!(text, item, Time::now())).await?;
    Ok(())
}

/// Anyone can send mail with an old fingerprint, so that counts only for mail that was there before the expiry.
pub async fn has_email(tx: &mut TenantTx, sha256: &str, fingerprints: [&str; 2], received_at: Time) -> Result<bool> {
    let text = "SELECT EXISTS (SELECT 1 FROM expired_marks WHERE tenant_id = $tenant AND mark IN ($1, $2, $3)
                               AND (mark = $1 OR expired_at > $4))";
    Ok(tx.scalar(sql!(text, sha256, fingerprints[0], fingerprints[1], received_at)).await?)
}

/// An edited message has another hash, and is new.
pub async fn has_message(tx: &mut TenantTx, provider_id: &str, sha256: Option<&String>) -> Result<bool> {
    let mark = format!("{provider_id} {}", sha256.map_or("", String::as_str));
    let text = "SELECT EXISTS (SELECT 1 FROM expired_marks WHERE tenant_id = $tenant AND mark = $1)";
    Ok(tx.scalar(sql!(text, mark)).await?)
}
