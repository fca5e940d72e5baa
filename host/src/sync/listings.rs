//! Finds what has gone from a service that only gives whole lists.

use postern_plugin_sdk::Kind;
use postern_store::{Id, TenantTx, sql};

use super::word;
use crate::error::Result;

pub async fn begin(tx: &mut TenantTx, connection: Id, stream: &str, kind: Kind) -> Result<()> {
    let text = "UPDATE stream_listings SET is_seen = FALSE
                WHERE tenant_id = $tenant AND connection_id = $1 AND stream_id = $2 AND kind = $3";
    tx.execute(sql!(text, connection, stream, word(kind))).await?;
    Ok(())
}

pub async fn note(tx: &mut TenantTx, connection: Id, stream: &str, kind: Kind, provider_id: &str) -> Result<()> {
    if matches!(kind, Kind::User | Kind::Group | Kind::Grant | Kind::Stream) {
        let text = "INSERT INTO stream_listings (tenant_id, connection_id, stream_id, kind, provider_id, is_seen)
                    VALUES ($tenant, $1, $2, $3, $4, TRUE)
                    ON CONFLICT (tenant_id, connection_id, stream_id, kind, provider_id) DO UPDATE SET is_seen = TRUE";
        tx.execute(sql!(text, connection, stream, word(kind), provider_id)).await?;
    }
    Ok(())
}

/// Gives the ids that the listing did not have.
pub async fn end(tx: &mut TenantTx, connection: Id, stream: &str, kind: Kind) -> Result<Vec<String>> {
    let text =
        "DELETE FROM stream_listings WHERE tenant_id = $tenant AND connection_id = $1 AND stream_id = $2 AND kind = $3
                AND NOT is_seen RETURNING provider_id";
    Ok(tx.column(sql!(text, connection, stream, word(kind))).await?)
}
