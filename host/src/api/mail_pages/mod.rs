//! The pages that links in altered mail lead to. They need no account and no script: the signed link is the credential.

mod attachments;
mod click;
mod layout;

use std::sync::Arc;

use axum::{Router, routing::get};

use crate::{
    error::{Error, Result},
    node::Node,
    protection::CopyId,
    safeguards::{links, originals, tickets::Ticket},
    tenants::TenantContext,
};

pub fn routes() -> Router<Arc<Node>> {
    Router::new()
        .route(&format!("{}{{token}}", links::PATH), get(click::follow).post(click::follow))
        .route(&format!("{}{{token}}", originals::PATH), get(attachments::show).post(attachments::submit))
}

/// `None` unless one of its tenant's keys has signed the token for that purpose.
async fn admit(node: &Node, token: &str, purpose: &str) -> Result<Option<(Arc<TenantContext>, CopyId)>> {
    let Some(ticket) = Ticket::read(token) else { return Ok(None) };
    match node.tenant(ticket.tenant).await {
        Ok(tenant) => Ok(tenant.link_keys.have_signed(&ticket, purpose).then_some((tenant, ticket.copy))),
        Err(Error::Refused { .. }) => Ok(None),
        Err(fault) => Err(fault),
    }
}
