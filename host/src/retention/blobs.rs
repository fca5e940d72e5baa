//! Frees the old blobs that nothing needs any more, whatever left them behind.

use postern_store::{Id, Param, Statement, Store, TenantDb, Time, blobs, sql};

use crate::error::Result;

const BATCH: usize = 100;
const REFERENCE: &str = "blob_sha256";

/// A condition on `blobs`. Any table with a column `blob_sha256` keeps the blobs that it names.
async fn is_unused(store: &Store) -> Result<String> {
    let mut conditions = Vec::new();
    for table in store.tables().await?.iter().filter(|table| table.has_column(REFERENCE)) {
        // These two keep the hash of content that has expired.
        let is_live = match table.name.as_str() {
            "entities" => "r.content_expired_at IS NULL",
            "items" => {
                "EXISTS (SELECT 1 FROM entities e WHERE e.tenant_id = $tenant AND e.id = r.id AND e.content_expired_at IS NULL)"
            }
            _ => "TRUE",
        };
        conditions.push(format!(
            "NOT EXISTS (SELECT 1 FROM {} r WHERE r.tenant_id = $tenant AND r.{REFERENCE} = blobs.sha256 AND {is_live})",
            table.name
        ));
    }
    Ok(conditions.join(" AND "))
}

/// Gives the number of bytes.
pub async fn free(store: &Store, db: &TenantDb, cutoff: Time) -> Result<u64> {
    let is_unused = is_unused(store).await?;
    let next = format!(
        "SELECT stored_at, sha256 FROM blobs WHERE tenant_id = $tenant AND stored_at < $1 AND (stored_at, sha256) > ($2, $3)
         AND {is_unused} ORDER BY stored_at, sha256 LIMIT {BATCH}"
    );
    let delete = format!(
        "DELETE FROM blobs WHERE tenant_id = $tenant AND sha256 = $1 AND {is_unused} RETURNING size, object_id"
    );
    let (mut after, mut freed) = ((Time(-1), String::new()), 0);
    loop {
        let values = vec![cutoff.to_value(), after.0.to_value(), after.1.to_value()];
        let batch: Vec<(Time, String)> = db.all(Statement::composed(next.clone(), values)).await?;
        if batch.is_empty() {
            return Ok(freed);
        }
        let (mut tx, mut objects) = (db.begin().await?, Vec::new());
        for blob in batch {
            after = blob;
            // Whoever is storing the same bytes has this lock, and the next statement sees them once they are done.
            let lock = "SELECT sha256 FROM blobs WHERE tenant_id = $tenant AND sha256 = $1 $skip_locked";
            if tx.column::<String>(sql!(lock, after.1)).await?.is_empty() {
                continue;
            }
            let statement = Statement::composed(delete.clone(), vec![after.1.to_value()]);
            if let Some((size, object)) = tx.optional::<(i64, Option<Id>)>(statement).await? {
                freed += size as u64;
                objects.extend(object);
            }
        }
        tx.commit().await?;
        blobs::release(db, &objects).await?;
    }
}
