//! A copy: where it is, what has befallen it, and whether it can be reached.

use postern_store::{Id, Json, Statement, TenantDb, TenantTx, Time, sql, words};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Mode, rules::Treatment};
use crate::{
    entities::email::RecipientField,
    error::{Error, Result},
    gateway::{self, DeliveryState},
    safeguards::Alterations,
    scan::Verdict,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct CopyId {
    pub email: Id,
    pub copy: Id,
}

words! {
    pub enum CopyState {
        /// It has never been taken from its recipient.
        Delivered = "delivered",
        Quarantined = "quarantined",
        Restored = "restored",
        /// It was no longer in its folder when it was to be moved.
        Gone = "gone",
    }
}

words! {
    pub enum RestoreState {
        Requested = "requested",
        Declined = "declined",
        Restored = "restored",
    }
}

/// One recipient's instance of an email.
#[derive(Debug, Serialize, ToSchema, postern_store::Row)]
pub struct EmailCopy {
    #[serde(rename = "entity_id")]
    pub email_id: Id,
    #[serde(rename = "copy_id")]
    pub id: Id,
    /// As addressed; empty when the message names nobody.
    pub recipient: String,
    /// The primary address, when `recipient` is an alias.
    pub mailbox: String,
    pub name: String,
    pub field: RecipientField,
    pub is_internal: bool,
    pub folder_name: Option<String>,
    pub state: CopyState,
    pub is_quarantine: bool,
    /// How far the gateway has got with it. Null if it never passed through.
    #[row(skip)]
    pub delivery: Option<DeliveryState>,
    /// Whether it can be quarantined or, if it is, restored.
    #[row(skip)]
    pub can_quarantine: bool,
    /// Why not.
    #[row(skip)]
    pub obstacle: Option<String>,
    /// Whether it was there before its mailbox was followed. No policy acts on such mail by itself.
    pub is_backfill: bool,
    #[serde(rename = "mta_mode")]
    pub policy_mode: Option<Mode>,
    /// What the policy did or, in monitor mode, would have done.
    pub policy_action: Option<Treatment>,
    #[serde(rename = "matched_workflows")]
    #[schema(value_type = Vec<String>)]
    pub matched_rules: Json<Vec<String>>,
    /// Why the policy's action could not be taken.
    pub action_error: Option<String>,
    /// The verdict for which it was quarantined.
    pub held_for: Option<Verdict>,
    pub quarantined_at: Option<Time>,
    pub quarantined_by: Option<String>,
    pub restored_at: Option<Time>,
    pub restored_by: Option<String>,
    /// How the last request to restore it stands.
    pub restore_state: Option<RestoreState>,
    pub restoration_request_dt: Option<Time>,
    pub restore_requested_by: Option<String>,
    pub restore_commentary: Option<String>,
    pub declined_at: Option<Time>,
    pub declined_by: Option<String>,
    pub restore_decline_reason: Option<String>,
    /// Whether a person has quarantined it, released it or declined to. Policies then leave it alone.
    pub is_person_decided: bool,
    #[serde(flatten)]
    #[row(flatten)]
    pub alterations: Alterations,
    #[serde(skip)]
    pub is_inline: bool,
    /// Whether a connector has found it in a mailbox.
    #[serde(skip)]
    pub(super) is_found: bool,
    /// That connector's id, while the connection exists.
    #[serde(skip)]
    pub(super) connector: Option<String>,
    #[serde(skip)]
    pub(super) connector_can_act: bool,
    /// Whether a connector has, or may have, removed it.
    #[serde(skip)]
    pub(super) has_receipt: bool,
    /// Whether retention has deleted the bytes that a restore would need.
    #[serde(skip)]
    pub is_expired: bool,
}

impl EmailCopy {
    pub fn key(&self) -> CopyId {
        CopyId { email: self.email_id, copy: self.id }
    }

    /// Whether the gateway has not passed it on.
    pub(super) fn is_at_gateway(&self) -> bool {
        !self.is_found && self.delivery.is_some_and(|state| state != DeliveryState::Delivered)
    }

    fn with_delivery(mut self, delivery: Option<DeliveryState>) -> Self {
        self.delivery = delivery;
        self.obstacle = self.find_obstacle();
        self.can_quarantine = self.obstacle.is_none();
        self
    }

    fn find_obstacle(&self) -> Option<String> {
        let why = match (self.is_found, self.delivery) {
            _ if self.is_expired => "its content was deleted at the end of its retention period",
            _ if self.is_at_gateway() || self.connector_can_act => return None,
            (true, _) if self.connector.is_none() => "the connection that found it has been removed",
            (true, _) => "its connection is disabled, or can only read mail",
            (false, Some(_)) if self.is_internal => "it has been delivered, and no connector has found it in a mailbox",
            (false, Some(_)) => "it has left the organisation",
            (false, None) => "the portal was given only a copy of it, by an import or a journal",
        };
        Some(format!("It cannot be {}: {why}.", if self.is_quarantine { "restored" } else { "recalled" }))
    }
}

/// All of an email's copies, or with `only` one of them.
fn select(email: Id, only: Option<Id>) -> Statement {
    sql!(
        "SELECT c.*, c.stream_id IS NOT NULL AS is_found, c.receipt IS NOT NULL AS has_receipt, n.app_id AS connector,
                COALESCE(n.can_quarantine AND a.is_enabled, FALSE) AS connector_can_act,
                (SELECT content_expired_at FROM entities WHERE tenant_id = $tenant AND id = $1) IS NOT NULL AS is_expired
         FROM email_copies c
         LEFT JOIN connections n ON n.tenant_id = c.tenant_id AND n.id = c.connection_id
         LEFT JOIN apps a ON a.tenant_id = n.tenant_id AND a.id = n.app_id
         WHERE c.tenant_id = $tenant AND c.email_id = $1 AND c.id BETWEEN $2 AND $3 ORDER BY c.id",
        email,
        only.unwrap_or(Id(0)),
        only.unwrap_or(Id(i64::MAX))
    )
}

fn with_deliveries(copies: Vec<EmailCopy>, states: &std::collections::HashMap<Id, DeliveryState>) -> Vec<EmailCopy> {
    let complete = |copy: EmailCopy| {
        let delivery = states.get(&copy.id).copied();
        copy.with_delivery(delivery)
    };
    copies.into_iter().map(complete).collect()
}

pub async fn read(db: &TenantDb, email: Id) -> Result<Vec<EmailCopy>> {
    Ok(with_deliveries(db.all(select(email, None)).await?, &gateway::read_states(db, email).await?))
}

pub(super) async fn read_in(tx: &mut TenantTx, email: Id, only: Option<Id>) -> Result<Vec<EmailCopy>> {
    let copies = tx.all(select(email, only)).await?;
    Ok(with_deliveries(copies, &gateway::states(tx, email).await?))
}

/// Makes other transactions wait that would decide anything about the email.
pub async fn lock_email(tx: &mut TenantTx, email: Id) -> Result<()> {
    tx.execute(sql!("UPDATE entities SET scans = scans WHERE tenant_id = $tenant AND id = $1", email)).await?;
    Ok(())
}

pub async fn lock(tx: &mut TenantTx, id: CopyId) -> Result<EmailCopy> {
    lock_email(tx, id.email).await?;
    read_in(tx, id.email, Some(id.copy)).await?.pop().ok_or_else(|| Error::not_found("copy"))
}
