//! One transaction, from `MAIL` to the commit that its 250 waits for.

use std::sync::Arc;

use postern_mail::{Content, Message};
use postern_store::{Id, Time};

use super::routing::Router;
use crate::{
    entities::email::Direction,
    error::Result,
    gateway::{
        envelope::{Envelope, Origin, Recipient},
        relay::stamp,
    },
    ingest,
    node::Node,
    scan::Subject,
    tenants::TenantContext,
};

/// Postfix's limit too.
const MAX_HOPS: usize = 50;
/// A message can come back to the same people once, by way of a forward or a list.
const MAX_PASSES: usize = 2;

pub struct Transaction {
    pub router: Router,
    /// Its origin and direction are set for each tenant.
    envelope: Envelope,
    /// A tenant without recipients was sent a journal copy.
    shares: Vec<(Arc<TenantContext>, Vec<Recipient>)>,
    /// Accepted or not.
    pub recipients_named: u64,
}

impl Transaction {
    pub fn new(envelope: Envelope) -> Self {
        let router = Router::new(envelope.client_ip, &envelope.sender);
        Self { router, envelope, shares: Vec::new(), recipients_named: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.shares.is_empty()
    }

    pub fn is_utf8(&self) -> bool {
        self.envelope.is_utf8
    }

    pub fn add(&mut self, tenant: Arc<TenantContext>, recipient: Option<Recipient>) {
        let at = self.shares.iter().position(|(known, _)| known.id == tenant.id).unwrap_or(self.shares.len());
        if at == self.shares.len() {
            self.shares.push((tenant, Vec::new()));
        }
        let recipients = &mut self.shares[at].1;
        if let Some(new) = recipient.filter(|new| recipients.iter().all(|known| known.address != new.address)) {
            recipients.push(new);
        }
    }

    /// Gives the reply, once every tenant's share is on disk.
    pub async fn commit(self, node: &Node, bytes: Vec<u8>) -> Result<String> {
        let subject = Subject::parse_unblocking(String::new(), Content::Email(bytes.into()), node.limits).await?;
        if subject.message().is_some_and(|message| self.is_looping(message)) {
            return Ok("554 5.4.6 Mail loop detected".to_owned());
        }
        let mut first: Option<Id> = None;
        for (tenant, recipients) in &self.shares {
            let stored = if recipients.is_empty() {
                ingest::smtp::store_journal(node, tenant, &subject).await?
            } else {
                let envelope = self.envelope_for(tenant, recipients);
                ingest::smtp::store_inline(node, tenant, &subject, &envelope, recipients).await?
            };
            tracing::info!(tenant = %tenant.id, entity = %stored.id, client = %self.envelope.client_ip, "mail accepted");
            first.get_or_insert(stored.id);
        }
        Ok(format!("250 2.0.0 Queued as {}", first.unwrap_or(Id(0))))
    }

    fn is_looping(&self, message: &Message) -> bool {
        let passes = |tenant: &TenantContext, recipients: &[Recipient]| {
            let mark = stamp::loop_mark(tenant.id, recipients.iter().map(|recipient| recipient.address.as_str()));
            let marks = message.headers.iter().filter(|header| header.name.eq_ignore_ascii_case(stamp::LOOP_HEADER));
            marks.filter(|header| header.value == mark).count()
        };
        message.hops.len() >= MAX_HOPS
            || self.shares.iter().any(|(tenant, recipients)| passes(tenant, recipients) >= MAX_PASSES)
    }

    fn envelope_for(&self, tenant: &TenantContext, recipients: &[Recipient]) -> Envelope {
        let (origin, direction) = if recipients.iter().any(|recipient| !recipient.is_internal) {
            (Origin::OwnNetwork, Direction::Outgoing)
        } else if tenant.gateway.is_front_relay(self.envelope.client_ip) {
            // Even with one of the tenant's addresses as its sender, which anyone outside can claim.
            (Origin::FrontRelay, Direction::Incoming)
        } else if self.router.is_from(tenant) {
            (Origin::OwnNetwork, Direction::Internal)
        } else {
            (Origin::Outside, Direction::Incoming)
        };
        Envelope { origin, direction, received_at: Time::now(), ..self.envelope.clone() }
    }
}
