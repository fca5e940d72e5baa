//! The objects of deleted tenants. Their removal follows the commit, so it can be cut short, and mail that was arriving
//! at that moment can add one more.

use postern_store::{DeploymentTx, Id, Store, Time, blobs, sql};

use crate::error::Result;

/// Call it in the transaction that deletes the tenant.
pub async fn note(tx: &mut DeploymentTx, tenant: Id) -> Result<()> {
    tx.execute(sql!("INSERT INTO deleted_tenants (id, deleted_at) VALUES ($1, $2)", tenant, Time::now())).await?;
    Ok(())
}

/// Removes what is left, and looks for the last time at the tenants that were deleted before `settled`.
pub async fn remove(store: &Store, settled: Time) -> Result<()> {
    let db = store.deployment();
    let deleted: Vec<Id> = db.column(sql!("SELECT id FROM deleted_tenants")).await?;
    for tenant in deleted {
        blobs::remove_tenant(store, tenant).await?;
        db.execute(sql!("DELETE FROM deleted_tenants WHERE id = $1 AND deleted_at < $2", tenant, settled)).await?;
    }
    Ok(())
}
