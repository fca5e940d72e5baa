//! What the bell in the portal shows. Each is stored once, and whether someone sees it is decided when they look.

use std::time::Duration;

use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    access::{owner::Owner, roles::Permission},
    error::Result,
};

/// For this long, the same key brings no second one.
const QUIET: Duration = Duration::from_hours(24);
const KEPT: Duration = Duration::from_hours(30 * 24);
/// For each kind apart, so that a flood of one pushes out no other.
pub const MAX_OF_A_KIND: usize = 200;
const LISTED: usize = 50;
const MAX_TEXT_CHARS: usize = 300;

pub struct Notice<'a> {
    /// One word for all of its sort, such as `event`.
    pub kind: &'static str,
    /// Names the matter within its kind. Posting it again a day later replaces it, unread.
    pub key: &'a str,
    /// Only those who hold it see it.
    pub permission: Permission,
    pub is_urgent: bool,
    pub title: &'a str,
    pub detail: &'a str,
    /// The page that it leads to, below the tenant's: `events/ID`.
    pub path: &'a str,
}

/// Tells everyone who holds its permission. Safe to repeat.
pub async fn post(tx: &mut TenantTx, notice: Notice<'_>) -> Result<()> {
    insert(tx, None, notice).await
}

/// Tells one person. A token has no bell.
pub async fn post_to(tx: &mut TenantTx, owner: &Owner, notice: Notice<'_>) -> Result<()> {
    if owner.is_token { Ok(()) } else { insert(tx, Some(owner.id), notice).await }
}

async fn insert(tx: &mut TenantTx, account: Option<Id>, notice: Notice<'_>) -> Result<()> {
    let (now, short) = (Time::now(), |text: &str| String::from_iter(text.chars().take(MAX_TEXT_CHARS)));
    let (kind, key) = (notice.kind, short(notice.key));
    let text = "DELETE FROM notifications WHERE tenant_id = $tenant AND kind = $1 AND key = $2 AND created_at < $3";
    tx.execute(sql!(text, kind, key, now - QUIET)).await?;
    let statement = sql!(
        "INSERT INTO notifications (tenant_id, id, kind, key, permission, account_id, is_urgent, title, detail, path, created_at)
         VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING",
        Id::generate(),
        kind,
        key,
        notice.permission,
        account,
        notice.is_urgent,
        short(notice.title),
        short(notice.detail),
        notice.path,
        now
    );
    if tx.execute(statement).await? > 0 {
        // Two scans must not wait for each other over the same old row.
        let text = "DELETE FROM notifications WHERE tenant_id = $tenant AND id IN (
                        SELECT id FROM notifications WHERE tenant_id = $tenant AND kind = $1 AND id <= (
                            SELECT id FROM notifications WHERE tenant_id = $tenant AND kind = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)
                        $skip_locked)";
        tx.execute(sql!(text, kind, MAX_OF_A_KIND)).await?;
    }
    Ok(())
}

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct Notification {
    id: Id,
    kind: String,
    is_urgent: bool,
    title: String,
    detail: String,
    /// The page that it leads to, below `/t/TENANT/`.
    path: String,
    created_at: Time,
    is_read: bool,
}

#[derive(Serialize, ToSchema)]
pub struct NotificationList {
    /// The newest 50, the unread before the read.
    pub notifications: Vec<Notification>,
    unread: i64,
}

/// The notifications `n` of the reader `$2`, who holds the permissions in `$1`.
macro_rules! visible {
    () => {
        " FROM notifications n WHERE n.tenant_id = $tenant AND n.permission IN (SELECT value ->> 0 FROM $rows)
          AND (n.account_id IS NULL OR n.account_id = $2)"
    };
}

macro_rules! is_read {
    () => {
        "EXISTS (SELECT 1 FROM notification_reads r
                 WHERE r.tenant_id = n.tenant_id AND r.notification_id = n.id AND r.reader_id = $2)"
    };
}

fn as_rows(held: &[Permission]) -> Json<Vec<[Permission; 1]>> {
    Json(held.iter().map(|&permission| [permission]).collect())
}

pub async fn list(db: &TenantDb, reader: Id, held: &[Permission]) -> Result<NotificationList> {
    let text = concat!("SELECT n.*, ", is_read!(), " AS is_read", visible!(), " ORDER BY is_read, n.id DESC LIMIT $3");
    let notifications = db.all(sql!(text, as_rows(held), reader, LISTED)).await?;
    let text = concat!("SELECT COUNT(*)", visible!(), " AND NOT ", is_read!());
    Ok(NotificationList { notifications, unread: db.scalar(sql!(text, as_rows(held), reader)).await? })
}

/// Marks one as read, or without `only` all of them.
pub async fn mark_read(db: &TenantDb, reader: Id, held: &[Permission], only: Option<Id>) -> Result<()> {
    let text = concat!(
        "INSERT INTO notification_reads (tenant_id, notification_id, reader_id) SELECT n.tenant_id, n.id, $2",
        visible!(),
        " AND ($3 IS NULL OR n.id = $3) ON CONFLICT DO NOTHING"
    );
    db.execute(sql!(text, as_rows(held), reader, only)).await?;
    Ok(())
}

pub async fn sweep(db: &TenantDb, now: Time) -> Result<()> {
    db.execute(sql!("DELETE FROM notifications WHERE tenant_id = $tenant AND created_at < $1", now - KEPT)).await?;
    Ok(())
}
