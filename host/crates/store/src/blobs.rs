//! Bytes, addressed by their SHA-256 within a tenant.
//!
//! Small ones live in the database. A large one is synced to the object store first, under a name of its own, so
//! a row never points at nothing and the sweep can never remove what a concurrent writer is about to refer to.

use std::{collections::HashSet, time::Duration};

use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::{ObjectStoreExt, path::Path};
use sha2::{Digest, Sha256};

use crate::{Error, Id, Result, Store, TenantDb, TenantTx, Time, snapshot::are_objects_held, sql};

const INLINE_LIMIT: usize = 256 * 1024;

/// Bytes that are ready for [`insert`].
pub struct Staged {
    pub sha256: String,
    pub size: usize,
    place: Place,
}

enum Place {
    Inline(Bytes),
    Object(Id),
}

/// Does the slow part, before the transaction.
pub async fn stage(db: &TenantDb, bytes: Bytes) -> Result<Staged> {
    let size = bytes.len();
    if size < INLINE_LIMIT {
        return Ok(Staged { sha256: hex::encode(Sha256::digest(&bytes)), size, place: Place::Inline(bytes) });
    }
    let hashed = bytes.clone();
    let digest = tokio::task::spawn_blocking(move || Sha256::digest(&hashed)).await.map_err(std::io::Error::from)?;
    let id = Id::generate();
    db.store.objects.put(&object_path(db.tenant_id(), id), bytes.into()).await?;
    Ok(Staged { sha256: hex::encode(digest), size, place: Place::Object(id) })
}

/// Locks a row that is there already without changing it, so that retention cannot free it before the commit.
pub async fn insert(tx: &mut TenantTx, blob: &Staged) -> Result<()> {
    let (object_id, content) = match &blob.place {
        Place::Inline(bytes) => (None, Some(&bytes[..])),
        Place::Object(id) => (Some(*id), None),
    };
    tx.execute(sql!(
        "INSERT INTO blobs (tenant_id, sha256, size, object_id, content, stored_at) VALUES ($tenant, $1, $2, $3, $4, $5)
         ON CONFLICT (tenant_id, sha256) DO UPDATE SET size = excluded.size WHERE FALSE",
        blob.sha256,
        blob.size,
        object_id,
        content,
        Time::now()
    ))
    .await?;
    Ok(())
}

pub async fn read(db: &TenantDb, sha256: &str) -> Result<Bytes> {
    let row: Option<(Option<Id>, Option<Vec<u8>>)> = db
        .optional(sql!("SELECT object_id, content FROM blobs WHERE tenant_id = $tenant AND sha256 = $1", sha256))
        .await?;
    match row {
        Some((Some(id), _)) => Ok(db.store.objects.get(&object_path(db.tenant_id(), id)).await?.bytes().await?),
        Some((_, Some(content))) => Ok(content.into()),
        _ => Err(Error::MissingBlob(sha256.to_owned())),
    }
}

/// Removes this tenant's objects that are older than `grace` and that no row refers to. Gives their number.
pub async fn sweep(db: &TenantDb, grace: Duration) -> Result<usize> {
    let cutoff = Time::now() - grace;
    let referred = sql!("SELECT object_id FROM blobs WHERE tenant_id = $tenant AND object_id IS NOT NULL");
    let referred: HashSet<Id> = db.column(referred).await?.into_iter().collect();
    if are_objects_held(&db.store).await? {
        return Ok(0);
    }
    remove_objects(&db.store, db.tenant_id(), |id| id.time() <= cutoff && !referred.contains(&id)).await
}

/// Removes objects whose rows have been deleted. While a backup runs, they are left to a later [`sweep`].
pub async fn release(db: &TenantDb, objects: &[Id]) -> Result<()> {
    if !objects.is_empty() && !are_objects_held(&db.store).await? {
        for id in objects {
            delete_object(&db.store, &object_path(db.tenant_id(), *id)).await?;
        }
    }
    Ok(())
}

/// Another node may have been first.
pub(crate) async fn delete_object(store: &Store, path: &Path) -> Result<()> {
    match store.objects.delete(path).await {
        Err(object_store::Error::NotFound { .. }) => Ok(()),
        outcome => Ok(outcome?),
    }
}

/// Removes every object of a tenant whose rows have been deleted.
pub async fn remove_tenant(store: &Store, tenant: Id) -> Result<usize> {
    remove_objects(store, tenant, |_| true).await
}

async fn remove_objects(store: &Store, tenant: Id, is_unwanted: impl Fn(Id) -> bool) -> Result<usize> {
    let mut listing = store.objects.list(Some(&Path::from(tenant.to_string())));
    let mut removed = 0;
    while let Some(object) = listing.try_next().await? {
        if object.location.filename().and_then(|name| name.parse().ok()).is_some_and(&is_unwanted) {
            delete_object(store, &object.location).await?;
            removed += 1;
        }
    }
    Ok(removed)
}

pub(crate) fn object_path(tenant: Id, id: Id) -> Path {
    let name = id.to_string();
    // The id's first digits change every few days, which keeps folders small.
    Path::from(format!("{tenant}/{}/{name}", &name[..4]))
}
