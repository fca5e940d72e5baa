//! Mail to an account rather than from a tenant. It is tried once and stored nowhere, so no outbox shows it.

use postern_store::Id;

use super::{Mail, compose, relay, seal, smtp};
use crate::{
    brands,
    error::{Error, Result},
    node::Node,
};

/// `tenant` lends its brand, and will know the mail as our own.
pub async fn send_directly(node: &Node, tenant: Option<Id>, mail: &Mail) -> Result<()> {
    let stored =
        relay::read(&node.store.deployment()).await?.ok_or_else(|| Error::conflict("no_relay", relay::MISSING))?;
    let brand = match tenant {
        Some(id) => node.tenant(id).await?.config.brand.clone(),
        None => brands::load(&node.store.deployment(), brands::DEFAULT_ID).await?,
    };
    let base_url = crate::settings::base_url(&node.store.deployment()).await?;
    let mail = mail.clone().rebased(&base_url, &brand.url(&base_url));
    let mut message = compose::message(Id::generate(), &mail, &stored.relay.from, &brand, Vec::new())?;
    if let Some(id) = tenant {
        seal::add(node, id, &mut message);
    }
    let outcome = smtp::send(node, &stored.relay, stored.password(node)?, &message).await;
    outcome.map_err(|unsent| Error::invalid("relay_failed", unsent.cause))
}
