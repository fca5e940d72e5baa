//! Finished reports, kept in the database in chunks: every node can serve them, and none holds one in memory.

use std::pin::pin;

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt, stream};
use postern_store::{Id, TenantDb, Time, sql};
use serde::Serialize;
use tokio::io::AsyncReadExt;
use utoipa::ToSchema;

use crate::error::{Error, Result};

const CHUNK_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Serialize, ToSchema, postern_store::Row)]
pub struct StoredFile {
    pub id: Id,
    pub name: String,
    pub content_type: String,
    pub size: i64,
}

/// Stores `content` from its current position. Each chunk is a transaction, so that the writer is never held for long.
pub async fn store(db: &TenantDb, name: &str, content_type: &str, content: std::fs::File) -> Result<StoredFile> {
    let size = content.metadata()?.len() as i64;
    let file = StoredFile { id: Id::generate(), name: name.into(), content_type: content_type.into(), size };
    let text = "INSERT INTO report_files (tenant_id, id, name, content_type, size, created_at)
                VALUES ($tenant, $1, $2, $3, $4, $5)";
    db.execute(sql!(text, file.id, name, content_type, size, Time::now())).await?;
    let mut content = tokio::fs::File::from_std(content);
    for position in 0i64.. {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
        if (&mut content).take(CHUNK_BYTES).read_to_end(&mut chunk).await? == 0 {
            break;
        }
        let text = "INSERT INTO report_chunks (tenant_id, file_id, position, content) VALUES ($tenant, $1, $2, $3)";
        db.execute(sql!(text, file.id, position, chunk.as_slice())).await?;
    }
    Ok(file)
}

pub async fn find(db: &TenantDb, id: Id) -> Result<StoredFile> {
    let file = db.optional(sql!("SELECT * FROM report_files WHERE tenant_id = $tenant AND id = $1", id)).await?;
    file.ok_or_else(|| Error::not_found("report file"))
}

/// Fails, rather than ends early, if the file is removed meanwhile.
pub fn read(db: TenantDb, file: &StoredFile) -> impl Stream<Item = Result<Bytes>> + Send + use<> {
    let (id, chunks) = (file.id, (file.size as u64).div_ceil(CHUNK_BYTES) as i64);
    stream::try_unfold(0i64, move |position| {
        let db = db.clone();
        async move {
            if position == chunks {
                return Ok(None);
            }
            let text = "SELECT content FROM report_chunks WHERE tenant_id = $tenant AND file_id = $1 AND position = $2";
            let content: Vec<u8> = db.scalar(sql!(text, id, position)).await?;
            Ok::<_, Error>(Some((Bytes::from(content), position + 1)))
        }
    })
}

pub async fn read_whole(db: &TenantDb, id: Id) -> Result<(StoredFile, Vec<u8>)> {
    let file = find(db, id).await?;
    let (mut chunks, mut whole) = (pin!(read(db.clone(), &file)), Vec::new());
    while let Some(chunk) = chunks.try_next().await? {
        whole.extend_from_slice(&chunk);
    }
    Ok((file, whole))
}
