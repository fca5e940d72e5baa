//! The `smtp_gateway` app: stores what the gateway has accepted.

use std::collections::HashMap;

use postern_mail::Content;
use postern_store::{Id, Json, TenantTx, jobs::Priority, sql};

use super::{Arrival, Stored, rows::NewEntity};
use crate::{
    error::Result,
    gateway::{
        APP_ID,
        envelope::{Envelope, Recipient},
    },
    node::Node,
    scan::Subject,
    tenants::TenantContext,
};

/// Mail that waits at the gateway for its verdict.
#[derive(Clone, Copy)]
pub struct Inline<'a> {
    pub envelope: &'a Envelope,
    pub recipients: &'a [Recipient],
}

fn arrival(subject: &Subject) -> Arrival<'_> {
    Arrival { app_id: APP_ID, delivery: None, folder_name: None, received_at: None, priority: Priority::Live, subject }
}

pub async fn store_inline(
    node: &Node,
    tenant: &TenantContext,
    subject: &Subject,
    envelope: &Envelope,
    recipients: &[Recipient],
) -> Result<Stored> {
    super::store_from(node, tenant, arrival(subject), Some(Inline { envelope, recipients })).await
}

/// A copy of mail that has gone its own way. It is scanned, and never relayed.
pub async fn store_journal(node: &Node, tenant: &TenantContext, subject: &Subject) -> Result<Stored> {
    // Exchange wraps the message in a report.
    let report = subject
        .message()
        .filter(|message| message.headers.iter().any(|header| header.name.eq_ignore_ascii_case("x-ms-journal-report")));
    let unwrapped = match report.and_then(|report| report.attachments.first()).filter(|file| file.is_message) {
        Some(file) => {
            Some(Subject::parse_unblocking(String::new(), Content::Email(file.bytes.clone()), node.limits).await?)
        }
        None => None,
    };
    super::store_from(node, tenant, arrival(unwrapped.as_ref().unwrap_or(subject)), None).await
}

impl Inline<'_> {
    pub(super) async fn record(self, tx: &mut TenantTx, new: &NewEntity<'_>, stored: Stored) -> Result<()> {
        let text =
            "INSERT INTO gateway_receipts (tenant_id, email_id, blob_sha256, envelope) VALUES ($tenant, $1, $2, $3)";
        tx.execute(sql!(text, stored.id, new.blob.sha256, Json(self.envelope))).await?;
        let mut copies: HashMap<String, Id> = HashMap::new();
        if !stored.is_new {
            let text = "UPDATE emails SET direction = $2 WHERE tenant_id = $tenant AND id = $1";
            tx.execute(sql!(text, stored.id, self.envelope.direction)).await?;
            // A journal copy has named these recipients already.
            let text = "SELECT mailbox, id FROM email_copies WHERE tenant_id = $tenant AND email_id = $1 AND stream_id IS NULL";
            copies.extend(tx.all::<(String, Id)>(sql!(text, stored.id)).await?);
        }
        for copy in new.copies {
            if !copies.contains_key(&copy.mailbox) {
                copies.insert(copy.mailbox.clone(), new.insert_copy(tx, stored.id, copy).await?);
            }
        }
        for recipient in self.recipients {
            let text = "INSERT INTO gateway_deliveries (tenant_id, email_id, id, copy_id, recipient, state)
                        VALUES ($tenant, $1, $2, $3, $4, 'waiting')";
            tx.execute(sql!(text, stored.id, Id::generate(), copies[&recipient.mailbox], recipient.address)).await?;
        }
        Ok(())
    }
}
