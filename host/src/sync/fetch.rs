//! Asks a connector for what a hint names, as it is now.

use postern_plugin_sdk::{Change, ErrorKind, FetchInput, Hint, Kind, Known, Stream};
use postern_registry::Export;
use postern_store::TenantDb;

use super::mail;
use crate::{
    error::Result,
    items,
    node::Node,
    plugins::{CallError, capabilities::Session},
    tenants::Flags,
};

pub type Fetched = std::result::Result<Vec<Change>, CallError>;

pub struct Wanted {
    pub stream: Stream,
    pub hint: Hint,
    pub backfill_since: Option<i64>,
}

pub async fn run(node: &Node, db: &TenantDb, session: &mut Session, wanted: Wanted) -> Result<Fetched> {
    let Wanted { stream, mut hint, backfill_since } = wanted;
    let (connection, sizes) = (session.connection.id, node.limits.sizes());
    let known = match hint.kind {
        Kind::Email => mail::is_known(db, connection, &hint.provider_id).await?.then(Known::default),
        Kind::File | Kind::Message => items::known(db, connection, &hint).await?,
        _ => None,
    };
    if let Some(known) = known.as_ref().filter(|_| hint.detail.is_null()) {
        hint.detail = known.detail.clone();
    }
    let input = FetchInput {
        connection: session.connection.for_plugin(),
        stream,
        max_bytes: if hint.kind == Kind::Email { sizes.email_bytes } else { sizes.file_bytes } as u64,
        hint,
        known,
        backfill_since,
        wants_labels: session.tenant.config.flags.is_on(Flags::SENSITIVITY_LABELS),
    };
    Ok(match node.sandbox.call(session, Export::Fetch, &input).await {
        Err(error) if error.kind() == Some(ErrorKind::Gone) => Ok(vec![input.hint.removed()]),
        outcome => outcome,
    })
}
