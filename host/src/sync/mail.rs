//! What a connector says of mail: that it has come, moved or gone.

use bytes::Bytes;
use postern_mail::Content;
use postern_plugin_sdk::{EmailUpdate, NewEmail, Stream};
use postern_store::{Id, Json, TenantDb, TenantTx, Time, fold, jobs::Priority, sql};

use crate::{
    error::{Error, Result},
    ingest::{self, Arrival, Delivery},
    node::Node,
    plugins::capabilities::Session,
    scan::Subject,
};

pub async fn is_known(db: &TenantDb, connection: Id, provider_id: &str) -> Result<bool> {
    let text = "SELECT EXISTS (SELECT 1 FROM email_copies WHERE tenant_id = $tenant AND provider_id = $2 AND connection_id = $1)";
    Ok(db.scalar(sql!(text, connection, provider_id)).await?)
}

pub async fn store(node: &Node, session: &Session, stream: &Stream, email: &NewEmail, bytes: Bytes) -> Result<()> {
    if bytes.len() > node.limits.sizes().email_bytes {
        let limit = node.limits.max_email_mb;
        return Err(Error::too_large(format!("it is larger than the limit of {limit} MB for an email")));
    }
    let subject = Subject::parse_unblocking(String::new(), Content::Email(bytes), node.limits).await?;
    let (connection, received_at) = (session.connection.id, email.received_at.map(Time));
    let is_backfill = super::is_backfill(connection, email.is_backfill, email.received_at);
    let arrival = Arrival {
        app_id: session.plugin.id(),
        delivery: Some(Delivery { connection, stream, email }),
        folder_name: email.folder_name.as_deref().or(stream.folder_name.as_deref()),
        received_at,
        priority: if is_backfill { Priority::Backfill } else { Priority::Live },
        subject: &subject,
    };
    ingest::store(node, &session.tenant, arrival).await.map(drop)
}

/// A copy in quarantine keeps the folder that it was taken from.
pub async fn update(tx: &mut TenantTx, connection: Id, stream: &Stream, update: &EmailUpdate) -> Result<()> {
    let folder = update.folder_name.as_deref().or(stream.folder_name.as_deref());
    tx.execute(sql!(
        "UPDATE email_copies SET folder_name = $4, folder_name_fold = $5, particulars = $6,
                state = CASE WHEN state = 'gone' THEN 'delivered' ELSE state END,
                stream_id = CASE WHEN EXISTS (
                    SELECT 1 FROM email_copies twin WHERE twin.tenant_id = $tenant AND twin.email_id = email_copies.email_id
                    AND twin.mailbox = email_copies.mailbox AND twin.stream_id = $3) THEN stream_id ELSE $3 END
         WHERE tenant_id = $tenant AND provider_id = $2 AND connection_id = $1 AND receipt IS NULL",
        connection,
        update.provider_id,
        stream.id,
        folder,
        folder.map(fold),
        Json(&update.particulars)
    ))
    .await?;
    Ok(())
}

/// Only the stream that a copy belongs to can say so: to any other, a move looks the same.
pub async fn remove(tx: &mut TenantTx, connection: Id, stream: &str, provider_id: &str) -> Result<()> {
    let text = "UPDATE email_copies SET state = 'gone'
                WHERE tenant_id = $tenant AND provider_id = $3 AND connection_id = $1 AND stream_id = $2
                  AND receipt IS NULL AND NOT is_quarantine";
    tx.execute(sql!(text, connection, stream, provider_id)).await?;
    Ok(())
}
