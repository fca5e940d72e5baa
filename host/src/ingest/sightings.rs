//! Records that a connector has found a message in a mailbox.

use postern_store::{Id, Json, TenantTx, fold, jobs::Priority, sql};

use super::{Delivery, copies::NewCopy, rows::NewEntity};
use crate::{error::Result, protection, shadow_apps};

/// A copy that the gateway sent to that mailbox, or that has moved there from another folder, is this one. It keeps
/// whatever has been decided about it.
pub async fn place(
    tx: &mut TenantTx,
    new: &NewEntity<'_>,
    email: Id,
    found: &NewCopy,
    at: &Delivery<'_>,
) -> Result<()> {
    let text = "SELECT id FROM email_copies c
                WHERE tenant_id = $tenant AND email_id = $1 AND mailbox = $2
                  AND (stream_id = $3 OR connection_id = $4 AND (provider_id = $5 OR state = 'gone')
                       OR stream_id IS NULL AND NOT is_quarantine AND NOT EXISTS (
                      SELECT 1 FROM gateway_deliveries d WHERE d.tenant_id = c.tenant_id AND d.email_id = c.email_id
                      AND d.copy_id = c.id AND d.state || '' IN ('waiting', 'held')))
                ORDER BY stream_id IS NULL, stream_id <> $3, id LIMIT 1";
    let provider_id = &at.email.provider_id;
    let copy = match tx.column(sql!(text, email, found.mailbox, at.stream.id, at.connection, provider_id)).await?.pop()
    {
        Some(copy) => copy,
        None => {
            if found.is_internal && !found.mailbox.is_empty() {
                shadow_apps::add_recipient(tx, email, &found.mailbox).await?;
            }
            new.insert_copy(tx, email, found).await?
        }
    };
    let folder = new.arrival.folder_name;
    tx.execute(sql!(
        "UPDATE email_copies SET connection_id = $3, stream_id = $4, provider_id = $5, blob_sha256 = $6, folder_name = $7,
                                 folder_name_fold = $8, particulars = $9
         WHERE tenant_id = $tenant AND email_id = $1 AND id = $2",
        email,
        copy,
        at.connection,
        at.stream.id,
        provider_id,
        new.blob.sha256,
        folder,
        folder.map(fold),
        Json(&at.email.particulars)
    ))
    .await?;
    protection::copy_found(tx, new.tenant, email, copy, new.arrival.priority == Priority::Backfill).await
}
