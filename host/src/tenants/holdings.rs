//! What would be lost for good with a tenant, because Postern alone has it or knows how to give it back.

use postern_store::{Statement, TenantTx, sql};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::{Error, Result};

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct Holdings {
    /// Copies in quarantine.
    pub held_mail: i64,
    /// Copies that the gateway has accepted, and not yet passed on.
    pub undelivered_mail: i64,
    /// Files and chat messages that have been taken from their place.
    pub held_items: i64,
}

/// What the indexes can count, for a list of many tenants.
pub(super) fn statement() -> Statement {
    sql!(
        "SELECT (SELECT COUNT(*) FROM email_copies WHERE tenant_id = $tenant AND is_quarantine) AS held_mail,
                (SELECT COUNT(*) FROM gateway_deliveries WHERE tenant_id = $tenant AND state IN ('waiting', 'queued'))
                    AS undelivered_mail,
                (SELECT COUNT(*) FROM items WHERE tenant_id = $tenant AND NOT is_deleted AND hold IS NOT NULL) AS held_items"
    )
}

/// Also counts what is half moved, attachments that wait for a password, and mail that the next hop refused for good.
fn in_full() -> Statement {
    sql!(
        "SELECT (SELECT COUNT(*) FROM email_copies WHERE tenant_id = $tenant
                 AND (is_quarantine OR receipt IS NOT NULL OR password_status <> 'released')) AS held_mail,
                (SELECT COUNT(*) FROM gateway_deliveries WHERE tenant_id = $tenant
                 AND (state IN ('waiting', 'queued') OR state = 'failed' AND copy_id IS NOT NULL)) AS undelivered_mail,
                (SELECT COUNT(*) FROM items WHERE tenant_id = $tenant
                 AND NOT is_deleted AND (hold IS NOT NULL OR receipt IS NOT NULL)) AS held_items"
    )
}

/// Gives what is about to be lost, and refuses unless that is nothing or `is_forced`.
pub(super) async fn check(tx: &mut TenantTx, tenant: &str, is_forced: bool) -> Result<Holdings> {
    let holdings: Holdings = tx.one(in_full()).await?;
    let Holdings { held_mail, undelivered_mail, held_items } = holdings;
    if is_forced || held_mail + undelivered_mail + held_items == 0 {
        return Ok(holdings);
    }
    let detail = format!(
        "Deleting {tenant} would lose mail or files (held emails: {held_mail}, undelivered emails: {undelivered_mail}, \
         held files and chat messages: {held_items}). Release or deliver them first, or force the deletion."
    );
    Err(Error::conflict("tenant_holds_mail", detail))
}
