//! Writes a report into an item's tables.

use postern_plugin_sdk::Permission;
use postern_store::{Id, Json, TenantTx, Time, blobs, fold, sql};

use super::{
    Exposure, Reading, place_key,
    report::{Content, Report},
};
use crate::{address, error::Result, query::index, scan::Verdict};

/// Leaves the rest to the functions below. The id carries the item's date, so that id order is date order.
pub async fn insert(tx: &mut TenantTx, reading: &Reading<'_>, report: &Report<'_>, is_backfill: bool) -> Result<Id> {
    let dated = if report.message.is_some() { report.file.created_at } else { report.file.updated_at };
    let id = dated.map(Time).filter(|time| *time < Time::now()).map_or_else(Id::generate, Id::within_second_of);
    let text =
        "INSERT INTO entities (tenant_id, id, entity_type, app_id, size, verdict, scans, received_at, created_at)
                VALUES ($tenant, $1, $2, $3, 0, $4, 0, $5, $6)";
    let received_at = Time(id.time().0 / 1000 * 1000);
    tx.execute(sql!(text, id, report.kind(), reading.app_id, Verdict::Pending, received_at, Time::now())).await?;
    tx.execute(sql!(
        "INSERT INTO items (tenant_id, id, kind, app_id, connection_id, provider_id, is_backfill, known_as, version, location,
                            owner_id, owner_name, owner_email, exposure, labels, detail, particulars, read_at)
         VALUES ($tenant, $1, $2, $3, $4, $5, $6, '', '', '', '', '', '', 'private', '[]', 'null', '{}', 0)",
        id,
        report.kind(),
        reading.app_id,
        reading.connection,
        report.file.provider_id,
        is_backfill
    ))
    .await?;
    let text = match report.message {
        Some(_) => {
            "INSERT INTO chat_messages (tenant_id, id, sender, sender_fold, channel_name, channel_name_fold, text_fold,
                                        is_external, is_public, is_deleted, tombstoned)
             VALUES ($tenant, $1, '', '', '', '', '', FALSE, FALSE, FALSE, FALSE)"
        }
        None => {
            "INSERT INTO files (tenant_id, id, position, name, name_fold, mime_type) VALUES ($tenant, $1, 0, '', '', '')"
        }
    };
    tx.execute(sql!(text, id)).await?;
    Ok(id)
}

/// Where it is and who can reach it, which is kept up even while it is held.
pub async fn write_place(tx: &mut TenantTx, id: Id, reading: &Reading<'_>, report: &Report<'_>) -> Result<()> {
    let file = &report.file;
    tx.execute(sql!(
        "UPDATE items SET connection_id = $2, stream_id = COALESCE($3, stream_id), provider_id = $4, known_as = $5, location = $6,
                exposure = $7, detail = $8, read_at = $9, is_deleted = FALSE
         WHERE tenant_id = $tenant AND id = $1",
        id,
        reading.connection,
        reading.stream,
        file.provider_id,
        file.known_as.as_ref().unwrap_or(&file.provider_id),
        report.location,
        report.exposure,
        Json(&file.detail),
        reading.read_at
    ))
    .await?;
    if report.message.is_some() {
        let text = "UPDATE chat_messages SET tombstoned = $2, is_deleted = FALSE WHERE tenant_id = $tenant AND id = $1";
        tx.execute(sql!(text, id, report.is_tombstoned())).await?;
        return Ok(());
    }
    tx.execute(sql!("DELETE FROM item_places WHERE tenant_id = $tenant AND item_id = $1", id)).await?;
    let places: Vec<_> = file.places.iter().map(|place| [place_key(place)]).collect();
    let text = "INSERT INTO item_places (tenant_id, item_id, place) SELECT $tenant, $2, value ->> 0 FROM $rows WHERE TRUE ON CONFLICT DO NOTHING";
    tx.execute(sql!(text, Json(places), id)).await?;
    write_permissions(tx, id, &report.permissions).await
}

pub async fn write_permissions(tx: &mut TenantTx, id: Id, permissions: &[(Exposure, Permission)]) -> Result<()> {
    tx.execute(sql!("DELETE FROM item_permissions WHERE tenant_id = $tenant AND item_id = $1", id)).await?;
    let mut rows = Vec::new();
    for (position, (exposure, permission)) in permissions.iter().enumerate() {
        let party = if permission.party.email.is_empty() { &permission.party.name } else { &permission.party.email };
        rows.push((position, exposure, fold(party).replace('\0', ""), serde_json::to_string(permission)?));
    }
    let text = "INSERT INTO item_permissions (tenant_id, item_id, position, exposure, party, permission)
                SELECT $tenant, $2, CAST(value ->> 0 AS BIGINT), value ->> 1, value ->> 2, value ->> 3 FROM $rows";
    tx.execute(sql!(text, Json(rows), id)).await?;
    Ok(())
}

/// What its user knows it by.
pub async fn write_description(tx: &mut TenantTx, id: Id, reading: &Reading<'_>, report: &Report<'_>) -> Result<()> {
    let file = &report.file;
    let owner = address::canonical(&file.owner.email.to_lowercase());
    let is_web = |url: &&String| url::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    tx.execute(sql!(
        "UPDATE items SET url = $2, folder_name = $3, folder_name_fold = $4, owner_id = $5, owner_name = $6, owner_email = $7,
                made_at = $8, updated_at = $9, labels = $10, chat = $11, attached_to = COALESCE($12, attached_to), particulars = $13
         WHERE tenant_id = $tenant AND id = $1",
        id,
        file.url.as_ref().filter(is_web),
        file.folder_name,
        file.folder_name.as_deref().map(fold),
        file.owner.id,
        file.owner.name,
        reading.tenant.directory.primary_address(&owner).unwrap_or(&owner),
        file.created_at,
        file.updated_at,
        Json(&file.labels),
        file.chat.as_ref().map(Json),
        file.attached_to,
        Json(&file.particulars)
    ))
    .await?;
    if let Some(message) = report.message {
        let (chat, sender) = (&message.chat, if owner.is_empty() { &file.owner.name } else { &owner });
        tx.execute(sql!(
            "UPDATE chat_messages SET sender = $2, sender_fold = $3, channel_name = $4, channel_name_fold = $5, actor_id = $6,
                    team_id = $7, channel_id = $8, conversation_id = $9, is_external = $10, is_public = $11, updated_at = $12
             WHERE tenant_id = $tenant AND id = $1",
            id,
            sender,
            fold(sender),
            chat.channel_name,
            fold(&chat.channel_name),
            file.owner.id,
            chat.team_id,
            chat.channel_id,
            chat.conversation_id,
            chat.is_external,
            chat.is_public,
            message.edited_at
        ))
        .await?;
        return Ok(());
    }
    let guessed = || mime_guess::from_path(&file.name).first_raw().unwrap_or(postern_mail::File::UNKNOWN_TYPE);
    let mime_type = if file.mime_type.is_empty() { guessed() } else { &file.mime_type };
    let text = "UPDATE files SET name = $2, name_fold = $3, mime_type = $4 WHERE tenant_id = $tenant AND id = $1";
    tx.execute(sql!(text, id, file.name, fold(&file.name), mime_type)).await?;
    tx.execute(sql!("DELETE FROM item_labels WHERE tenant_id = $tenant AND item_id = $1", id)).await?;
    for label in &file.labels {
        let text = "INSERT INTO item_labels (tenant_id, item_id, label, label_fold) VALUES ($tenant, $1, $2, $3) ON CONFLICT DO NOTHING";
        tx.execute(sql!(text, id, label, fold(label))).await?;
    }
    Ok(())
}

/// Stores again the content that retention had deleted. Gives false if the report does not have it.
pub async fn renew_content(tx: &mut TenantTx, id: Id, report: &Report<'_>) -> Result<bool> {
    let Content::Bytes(blob, _) = &report.content else { return Ok(false) };
    blobs::insert(tx, blob).await?;
    let text = "UPDATE entities SET renewed_at = $2, content_expired_at = NULL WHERE tenant_id = $tenant AND id = $1";
    tx.execute(sql!(text, id, Time::now())).await?;
    Ok(true)
}

/// What anyone has said of the content before it no longer counts.
pub async fn write_content(tx: &mut TenantTx, id: Id, reading: &Reading<'_>, report: &Report<'_>) -> Result<()> {
    let (hashes, unread) = match &report.content {
        Content::Bytes(blob, hashes) => {
            blobs::insert(tx, blob).await?;
            (Some(hashes), None)
        }
        Content::Unread(result) => (None, Some(Json(result))),
        Content::Unchanged => return Ok(()),
    };
    let text = "UPDATE items SET blob_sha256 = $2, unread = $3 WHERE tenant_id = $tenant AND id = $1";
    tx.execute(sql!(text, id, report.sha256(), unread)).await?;
    let text = "UPDATE entities SET size = $2, verdict = $3, corrected_verdict = NULL, correction = NULL,
                       renewed_at = $4, content_expired_at = NULL
                WHERE tenant_id = $tenant AND id = $1";
    tx.execute(sql!(text, id, report.file.size.min(i64::MAX as u64) as i64, Verdict::Pending, Time::now())).await?;
    let statement = match report.message {
        Some(message) => sql!(
            "UPDATE chat_messages SET text_fold = $2 WHERE tenant_id = $tenant AND id = $1",
            id,
            index::searchable_text(if message.is_tombstoned { "" } else { &message.text })
        ),
        None => sql!(
            "UPDATE files SET md5 = $2, sha1 = $3, sha256 = $4 WHERE tenant_id = $tenant AND id = $1",
            id,
            hashes.filter(|_| reading.tenant.config.flags.md5_storage).map(|hashes| &hashes.md5),
            hashes.map(|hashes| &hashes.sha1),
            report.sha256()
        ),
    };
    tx.execute(statement).await?;
    Ok(())
}
