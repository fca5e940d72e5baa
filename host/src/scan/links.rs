//! An entity's links: which of them findings name, and those past the few that a scan keeps.

use std::collections::HashSet;

use postern_plugin_sdk::{Finding, Link};
use postern_store::{Id, TenantDb};

use super::{Facts, ScanResult, Subject, facts::KEPT_ITEMS};
use crate::{
    access::letters,
    entities::{self, EntityType},
    error::Result,
    limits::Limits,
    safeguards,
    tenants::TenantContext,
};

const MAX_LISTED: usize = 100_000;

/// The form in which a link is compared with evidence.
pub fn key(url: &str) -> String {
    url.trim_end_matches('/').to_ascii_lowercase()
}

pub fn keys_named_by(finding: &Finding) -> HashSet<String> {
    finding.evidence.values().filter_map(|value| value.as_str()).map(key).collect()
}

/// So that padding cannot push a harmful link out of those that are kept.
pub(super) fn put_named_first(links: &mut [Link], results: &[ScanResult]) {
    if links.len() > KEPT_ITEMS {
        let findings = results.iter().flat_map(|result| result.findings.iter());
        let named: HashSet<String> = findings.flat_map(keys_named_by).collect();
        links.sort_by_cached_key(|link| !named.contains(&key(&link.url)));
    }
}

/// The kept links or, for an email that may have more, those of its original and the kept ones of its attachments.
pub async fn all(db: &TenantDb, tenant: &TenantContext, id: Id, limits: Limits) -> Result<Vec<Link>> {
    let entity = entities::find(db, id).await?;
    let kept = Facts::read(db, id).await?.links;
    if kept.len() < KEPT_ITEMS || entity.entity_type != EntityType::Email || entity.content_expired_at.is_some() {
        return Ok(kept);
    }
    let Subject::Email(message) = entities::read_subject(db, id, limits).await? else { return Ok(kept) };
    let mut links = tokio::task::spawn_blocking(move || postern_mail::links::find(&message, MAX_LISTED).links).await?;
    safeguards::links::see_through(db, tenant, &mut links).await;
    letters::hide_tokens(&mut links)?;
    links.extend(kept.into_iter().filter(|link| link.file.is_some()));
    links.truncate(MAX_LISTED);
    Ok(links)
}
